"""Finding words in order in stored text. The index has no positions; it only names candidates."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from engine.collection import Rules

_MAX_KEPT_CHUNKS = 300_000
# A long text is read this many bytes at a time, so that an early match ends the work.
_STRIDE = 4096


class Wording(dict[bytes, str]):
    """A text as a line of keys, one for each word in order. Remembers each chunk's part of it."""

    def __init__(self, rules: Rules) -> None:
        self._analyzer = rules.analyzer
        self._is_spelled = bool(rules.settings.char_ngrams)

    def keys_of(self, words: list[str]) -> list[str]:
        """What two words share if they match: the stem, or the spelling under character n-grams."""
        return words if self._is_spelled else self._analyzer.terms(words)

    def in_order(self, text: str) -> list[str]:
        """The words without the compounds and the pairs of characters, which repeat others."""
        words = self._analyzer.words(text)
        if len(words) == 1:
            return words
        return [word for word in words if len(self._analyzer.words(word)) == 1]

    def __missing__(self, chunk: bytes) -> str:
        if len(self) >= _MAX_KEPT_CHUNKS:
            self.clear()
        line = "".join(f"{key} " for key in self.keys_of(self.in_order(chunk.decode())))
        if len(chunk) <= 200:
            self[chunk] = line
        return line

    def has(self, text: str, pattern: "Pattern") -> bool:
        spaced = text.encode(errors="replace").translate(self._analyzer.byte_table)
        line, start = " ", 0
        while start < len(spaced):
            stop = spaced.find(b" ", start + _STRIDE) + 1 or len(spaced)
            line = line[-pattern.reach :] + "".join(
                map(self.__getitem__, spaced[start:stop].split())
            )
            if pattern.is_in(line):
                return True
            start = stop
        return False


@lru_cache(maxsize=4)
def wording_for(rules: Rules) -> Wording:
    return Wording(rules)


class Pattern(NamedTuple):
    """Some words in order, and then one of several."""

    lead: str
    endings: frozenset[str]
    reach: int  # no match is longer

    @classmethod
    def of(cls, keys: list[str], endings: Iterable[str]) -> "Pattern":
        lead, last = " ".join(["", *keys, ""]), frozenset(endings)
        return cls(lead, last, len(lead) + max(map(len, last), default=0) + 1)

    def is_in(self, line: str) -> bool:
        at = line.find(self.lead)
        while at >= 0:
            start = at + len(self.lead)
            if line[start : line.find(" ", start)] in self.endings:
                return True
            at = line.find(self.lead, at + 1)
        return False
