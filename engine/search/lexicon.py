"""The collection's own words, for prefixes, typos and suggestions."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from engine.storage import codec, wording
from engine.storage.transaction import Transaction

# Sorting a block's words costs about as much as this many scans of them.
_SCANS_BEFORE_SORTING = 30


def allowed_typos(word: str) -> int:
    """More edits than these turn a word into too many unrelated ones."""
    return 0 if len(word) < 3 else 1 if len(word) < 6 else 2


class _Block:
    """One segment's words, and the change in how often each occurs."""

    def __init__(self, words: bytes, occurrences: bytes) -> None:
        self._text = " " + words.decode(errors="replace")
        self._changes = codec.unpack_array(occurrences, "<i8", self._text.count(" "))
        self._scans = 0

    def starting_with(self, prefix: str) -> Iterator[tuple[str, int]]:
        self._scans += 1
        if self._scans > _SCANS_BEFORE_SORTING:
            order, key = self._order, self._words.__getitem__
            first = bisect_left(order, prefix, key=key)
            for position in order[first : bisect_left(order, prefix + "\U0010ffff", key=key)]:
                yield self._words[position], int(self._changes[position])
            return
        position = counted_to = 0
        for found in re.finditer(f" {re.escape(prefix)}[^ ]*", self._text):
            position += self._text.count(" ", counted_to, found.start())
            counted_to = found.start()
            yield found[0][1:], int(self._changes[position])

    def near(self, word: str, typos: int) -> Iterator[tuple[str, int, int]]:
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        for near, distance, position in extract(
            word, self._words, scorer=OSA.distance, score_cutoff=typos, limit=None
        ):
            yield near, int(distance), int(self._changes[position])

    @cached_property
    def _words(self) -> list[str]:
        return self._text[1:].split(" ")

    @cached_property
    def _order(self) -> list[int]:
        return sorted(range(len(self._words)), key=self._words.__getitem__)


class Lexicon:
    def __init__(self, transaction: Transaction, earlier: "Lexicon | None") -> None:
        """A segment's row never changes, so those that an earlier lexicon has are not read."""
        held = earlier._blocks if earlier else {}
        segments = wording.spelling_segments(transaction)
        self._blocks: dict[int, _Block] = {each: held[each] for each in segments if each in held}
        new = [each for each in segments if each not in held]
        for segment, words, occurrences in wording.spelling_rows(transaction, new):
            self._blocks[segment] = _Block(words, occurrences)

    def starting_with(self, prefix: str) -> Counter[str]:
        """Each such word, and how often it occurs."""
        counts: Counter[str] = Counter()
        for block in self._blocks.values():
            counts.update(dict(block.starting_with(prefix)))
        return +counts

    def near(self, word: str) -> dict[str, int]:
        """The words within a few typos, with how many: the nearest first, then the commonest."""
        counts: dict[tuple[int, str], int] = defaultdict(int)
        for block in self._blocks.values():
            for near, distance, change in block.near(word, allowed_typos(word)):
                counts[distance, near] += change
        ordered = sorted(counts, key=lambda each: (each[0], -counts[each], each[1]))
        return {near: distance for distance, near in ordered if counts[distance, near] > 0}
