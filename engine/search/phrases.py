"""Finding words in order in stored text. The index has no positions; it only names candidates."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice

from engine.analysis import Analyzer
from engine.analysis.words import is_simple

_MAX_KEPT_CHUNK_BYTES = 1 << 23
# Text is split this many bytes at a time, which keeps the list of its chunks small.
_STRIDE = 1 << 16
_BYTES_A_LINE = 150  # besides its characters
# These end a title and a text. The byte table leaves neither in any chunk.
_ENDS = {b"\0": "\0", b"\1": "\1"}

#: Whether a line holds some words in order.
Pattern = Callable[[str], object]


def in_order(analyzer: Analyzer, text: str) -> list[str]:
    return simple_words(analyzer.words(text))


def simple_words(words: list[str]) -> list[str]:
    return list(filter(is_simple, words))


def chunk_keys(analyzer: Analyzer, chunks: bytes) -> tuple[list[str], list[int]]:
    """For chunks that each end in a space: their words' stems in order, and how many each has."""
    words: list[str] = []
    sizes = []
    for line in analyzer.word_lines(chunks).decode().split("\n")[:-1]:
        own = simple_words(line.split()) if " " in line else line.split()
        words += own
        sizes.append(len(own))
    return analyzer.terms(words), sizes


class Transcripts:
    """Texts as lines with a character for each word, so that a phrase is a substring.

    `lines` keeps those of the documents that were read, by number, so an Index comes to have
    positions where it needs them. Threads may share this: no dict ever loses an entry.
    """

    def __init__(self, analyzer: Analyzer, memory_limit: int) -> None:
        self.lines: dict[int, str] = {}
        self._analyzer, self._memory_limit, self._bytes = analyzer, memory_limit, 0
        self._codes: dict[str, str] = {}
        self._serials = count(len(_ENDS))
        self._chunks, self._chunk_bytes = dict(_ENDS), 0

    def pattern(self, lead: list[str], endings: Iterable[str]) -> Pattern:
        """For these words in order, and then one of the endings."""
        start = "".join(map(self._code, self._analyzer.terms(lead)))
        last = set(map(self._code, self._analyzer.terms(list(endings))))
        if len(last) == 1:
            whole = start + last.pop()
            return lambda line: whole in line
        return re.compile(
            f"{re.escape(start)}(?:{'|'.join(map(re.escape, last)) or '(?!)'})"
        ).search

    def transcribe(self, rows: Iterable[tuple[int, str | None, str]]) -> Iterator[tuple[int, str]]:
        """From numbers, titles and texts. Short ones are worked on together."""
        table, size = self._analyzer.byte_table, 0
        waiting: dict[int, bytes] = {}
        for number, title, text in rows:
            spaced = text.encode().translate(table)
            waiting[number] = (
                title.encode().translate(table) + b" \0 " + spaced if title else spaced
            )
            if (size := size + len(spaced)) > _STRIDE:
                yield from self._transcribed(waiting)
                waiting, size = {}, 0
        if waiting:
            yield from self._transcribed(waiting)

    def _transcribed(self, texts: dict[int, bytes]) -> Iterable[tuple[int, str]]:
        spaced, pieces, start = b" \1 ".join(texts.values()), [], 0
        while start < len(spaced):
            stop = spaced.find(b" ", start + _STRIDE) + 1 or len(spaced)
            chunks = spaced[start:stop].split()
            pieces.append("".join(map(self._learned(chunks).__getitem__, chunks)))
            start = stop
        lines = dict(zip(texts, "".join(pieces).split("\1"), strict=True))
        self.lines.update(lines)
        self._bytes += 2 * sum(map(len, pieces)) + _BYTES_A_LINE * len(lines)
        if self._bytes > self._memory_limit:
            self.lines, self._bytes = {}, 0
        return lines.items()

    def _learned(self, chunks: list[bytes]) -> dict[bytes, str]:
        """Each chunk's part of a line. The analyzer sees each distinct chunk once."""
        if self._chunk_bytes > _MAX_KEPT_CHUNK_BYTES:
            self._chunks, self._chunk_bytes = dict(_ENDS), 0
        known = self._chunks
        if new := list(set(chunks).difference(known)):
            joined = b" ".join([*new, b""])
            self._chunk_bytes += len(joined) + 16 * len(new)
            keys, sizes = chunk_keys(self._analyzer, joined)
            codes = map(self._code, keys)
            parts = ["".join(islice(codes, size)) for size in sizes]
            known.update(zip(new, parts, strict=True))
        return known

    def _code(self, key: str) -> str:
        """One character, or a pair from ranges of their own: no code is found inside another."""
        if (code := self._codes.get(key)) is None:
            high, low = divmod(serial := next(self._serials), 0x4000)
            code = chr(serial) if high < 2 else chr(0x8000 + high) + chr(0xC000 + low)
            code = self._codes.setdefault(key, code)
        return code
