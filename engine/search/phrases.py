"""Finding words in order in stored text. The index has no positions; it only names candidates."""

import re
from collections.abc import Callable, Iterable
from itertools import count

from engine.analysis import Analyzer
from engine.collection import Rules

_MAX_KEPT_CHUNKS = 300_000
_LONGEST_KEPT_CHUNK = 200
# A long text is split this many bytes at a time, which keeps the list of its chunks small.
_STRIDE = 1 << 16
_BYTES_A_LINE = 150  # besides its characters
_NO_WORD = "\0"

#: Whether a line holds some words in order.
Pattern = Callable[[str], object]


def keys_of(rules: Rules, words: list[str]) -> list[str]:
    """What two words share if they match: the stem, or the spelling under character n-grams."""
    return words if rules.settings.char_ngrams else rules.analyzer.terms(words)


def in_order(analyzer: Analyzer, text: str) -> list[str]:
    """The words without the compounds and the pairs of characters, which repeat others."""
    words = analyzer.words(text)
    return words if len(words) == 1 else [w for w in words if len(analyzer.words(w)) == 1]


class Transcripts(dict[bytes, str]):
    """Texts as lines with a character for each word, so that a phrase is a substring.

    The dict holds each chunk's part of a line. `lines` keeps those of the documents that were
    read, by number: an Index comes to have positions for the documents where it needs them.
    """

    def __init__(self, rules: Rules, memory_limit: int) -> None:
        self.lines: dict[int, str] = {}
        self._rules, self._memory_limit, self._bytes = rules, memory_limit, 0
        self._codes: dict[str, str] = {}
        self._serials = count(1)

    def pattern(self, lead: list[str], endings: Iterable[str]) -> Pattern:
        """For these words in order, and then one of the endings."""
        start = "".join(map(self._code, keys_of(self._rules, lead)))
        last = set(map(self._code, keys_of(self._rules, list(endings))))
        if len(last) == 1:
            whole = start + last.pop()
            return lambda line: whole in line
        return re.compile(
            f"{re.escape(start)}(?:{'|'.join(map(re.escape, last)) or '(?!)'})"
        ).search

    def transcribe(self, number: int, title: str | None, text: str) -> str:
        line = self._line(title) + _NO_WORD + self._line(text) if title else self._line(text)
        self.lines[number] = line
        self._bytes += 2 * len(line) + _BYTES_A_LINE
        if self._bytes > self._memory_limit:
            self.lines, self._bytes = {}, 0
        return line

    def __missing__(self, chunk: bytes) -> str:
        if len(self) >= _MAX_KEPT_CHUNKS:
            self.clear()
        words = in_order(self._rules.analyzer, chunk.decode())
        line = "".join(map(self._code, keys_of(self._rules, words)))
        if len(chunk) <= _LONGEST_KEPT_CHUNK:
            self[chunk] = line
        return line

    def _line(self, text: str) -> str:
        spaced = text.encode().translate(self._rules.analyzer.byte_table)
        pieces, start = [], 0
        while start < len(spaced):
            stop = spaced.find(b" ", start + _STRIDE) + 1 or len(spaced)
            pieces.append("".join(map(self.__getitem__, spaced[start:stop].split())))
            start = stop
        return "".join(pieces)

    def _code(self, key: str) -> str:
        """One character, or a pair from ranges of their own: no code is found inside another."""
        if (code := self._codes.get(key)) is None:
            high, low = divmod(serial := next(self._serials), 0x4000)
            code = chr(serial) if high < 2 else chr(0x8000 + high) + chr(0xC000 + low)
            code = self._codes.setdefault(key, code)
        return code
