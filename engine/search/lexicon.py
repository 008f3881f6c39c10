"""The collection's own words, for prefixes, typos and suggestions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from engine.counts import Ints, offsets_of, ranges
from engine.storage import codec, wording
from engine.storage.transaction import Transaction

# Sorting a block's words costs about as much as this many scans of them.
_SCANS_BEFORE_SORTING = 6
# Words are sorted by this many bytes, as one number.
_HEAD = 8


def allowed_typos(word: str) -> int:
    """More edits than these turn a word into too many unrelated ones."""
    return 0 if len(word) < 3 else 1 if len(word) < 6 else 2


def _outlines(text: str) -> tuple[Ints, Ints]:
    """For words that each follow a space: where those spaces are, and a bit for each letter."""
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    starts = (codes == ord(" ")).nonzero()[0]
    letters = np.bitwise_or.reduceat(np.uint32(1) << (codes & 31), starts)
    return np.append(starts, len(codes)), letters


class _Block:
    """One segment's words, and the change in how often each occurs."""

    def __init__(self, words: bytes, occurrences: bytes) -> None:
        self._text = " " + words.decode(errors="replace")
        self._changes = codec.unpack_array(occurrences, "<i8", self._text.count(" "))
        self._scans = 0

    def starting_with(self, prefix: str) -> dict[str, int]:
        self._scans += 1
        if self._scans > _SCANS_BEFORE_SORTING:
            return self._looked_up(prefix)
        matched, position, counted_to = {}, 0, 0
        for found in re.finditer(f" {re.escape(prefix)}[^ ]*", self._text):
            position += self._text.count(" ", counted_to, found.start())
            counted_to = found.start()
            matched[found[0][1:]] = int(self._changes[position])
        return matched

    def near(self, word: str, typos: int) -> Iterator[tuple[str, int, int]]:
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        starts, letters = self._outlines
        own = _outlines(" " + word)[1]
        # A typo changes the length by one at most, and brings or takes one letter at most.
        alike = (np.abs(starts[1:] - starts[:-1] - 1 - len(word)) <= typos) & (
            np.maximum(np.bitwise_count(letters & ~own), np.bitwise_count(own & ~letters)) <= typos
        )
        places = alike.nonzero()[0]
        spans = map(slice, (starts[places] + 1).tolist(), starts[places + 1].tolist())
        words = list(map(self._text.__getitem__, spans))
        for near, distance, at in extract(
            word, words, scorer=OSA.distance, score_cutoff=typos, limit=None
        ):
            yield near, int(distance), int(self._changes[places[at]])

    @cached_property
    def _outlines(self) -> tuple[Ints, Ints]:
        return _outlines(self._text)

    @cached_property
    def _sorted(self) -> tuple[Ints, bytes, Ints, Ints]:
        """The heads, the text, its offsets and the changes. A short word's head runs on past it."""
        data = np.frombuffer(self._text.encode() + bytes(_HEAD), np.uint8)
        starts = (data == ord(" ")).nonzero()[0]
        heads = np.ndarray(len(data) - _HEAD, ">u8", data, 1, (1,))[starts].astype(np.uint64)
        order = heads.argsort()
        offsets = offsets_of(np.diff(starts, append=len(data) - _HEAD)[order])
        text = data[ranges(starts[order], offsets)].tobytes()
        return heads[order], text, offsets, self._changes[order]

    def _looked_up(self, prefix: str) -> dict[str, int]:
        heads, text, offsets, changes = self._sorted
        head = prefix.encode()[:_HEAD]
        least, most = (int.from_bytes(head.ljust(_HEAD, fill)) for fill in (b"\0", b"\xff"))
        first, last = heads.searchsorted(np.array([least, most + 1], np.uint64)).tolist()
        words = text[offsets[first] : offsets[last]].decode().split(" ")[1:]
        found = zip(words, changes[first:last].tolist(), strict=True)
        if len(head) < _HEAD:
            return dict(found)
        return {word: change for word, change in found if word.startswith(prefix)}


class Lexicon:
    def __init__(self, transaction: Transaction, earlier: "Lexicon | None") -> None:
        """A segment's row never changes, so those that an earlier lexicon has are not read."""
        held = earlier._blocks if earlier else {}
        segments = wording.spelling_segments(transaction)
        self._blocks: dict[int, _Block] = {each: held[each] for each in segments if each in held}
        new = [each for each in segments if each not in held]
        for segment, words, occurrences in wording.spelling_rows(transaction, new):
            self._blocks[segment] = _Block(words, occurrences)

    def starting_with(self, prefix: str) -> dict[str, int]:
        """Each such word, and how often it occurs."""
        counts: dict[str, int] = {}
        for block in self._blocks.values():
            changes = block.starting_with(prefix)
            for word in changes.keys() & counts.keys():
                changes[word] += counts[word]
            counts |= changes
        if min(counts.values(), default=1) > 0:
            return counts
        return {word: count for word, count in counts.items() if count > 0}

    def near(self, word: str) -> dict[str, int]:
        """The words within a few typos, with how many: the nearest first, then the commonest."""
        counts: dict[tuple[int, str], int] = defaultdict(int)
        for block in self._blocks.values():
            for near, distance, change in block.near(word, allowed_typos(word)):
                counts[distance, near] += change
        ordered = sorted(counts, key=lambda each: (each[0], -counts[each], each[1]))
        return {near: distance for distance, near in ordered if counts[distance, near] > 0}
