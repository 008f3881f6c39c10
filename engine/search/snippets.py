"""The part of a document to show with a hit: the window with the most of the query in it.

A long text is never analysed whole. A string search for how the wanted words begin proposes a few
windows, and only those are analysed.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import islice, pairwise
from os.path import commonprefix
from typing import NamedTuple

from engine.search.marking import Marker, Token

SNIPPET_CHARACTERS = 200
_LEAD_CHARACTERS = 40
_SPAN = SNIPPET_CHARACTERS - _LEAD_CHARACTERS
_MOST_NEEDLES = 24
_PLACES_A_NEEDLE = 100
_PROPOSED_WINDOWS = 4
_BLOCK = 4096
_PHRASE = " "  # no word has this key


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]
    offset: int  # of its first match in the document's text


class Snippets:
    def __init__(self, marker: Marker, runs_of_words: Iterable[Sequence[str]] = ()) -> None:
        """The runs are the query's words in order, which are best shown where they stand so."""
        self.marker = marker
        self._weights = {
            key: weight / 10 if key in marker.minor else weight
            for key, weight in marker.weights.items()
        }
        keys: dict[str, str] = {}
        for word, key in marker.key_of.items():
            if key not in marker.minor or len(marker.minor) == len(marker.weights):
                keys[self._beginning(word)] = key
        heaviest = nlargest(_MOST_NEEDLES, keys, key=lambda each: self._weights[keys[each]])
        self._needles = [(re.escape(each), keys[each]) for each in heaviest]
        self._needles += [
            (r"[^\W_]{0,20}+[\W_]{0,20}+".join(re.escape(self._beginning(w)) for w in run), _PHRASE)
            for run in islice((run for run in runs_of_words if 1 < len(run) < 20), 3)
        ]
        self._weights[_PHRASE] = sum(self._weights.values())

    def of(self, text: str, title: str = "") -> Snippet:
        first = self._best_start(text, title) if self.marker.weights else 0
        start = 0 if len(text) <= SNIPPET_CHARACTERS else _start_before(text, first)
        # Runs of white space shrink to one, so read further than will be shown.
        read = text[start : start + 4 * SNIPPET_CHARACTERS]
        whole = " ".join(read.split())
        shown = whole[:SNIPPET_CHARACTERS]
        cut_short = len(shown) < len(whole) or bool(text[start + len(read) :][:_BLOCK].strip())
        if len(shown) < len(whole) and shown.rfind(" ") > _SPAN:
            shown = shown.rpartition(" ")[0]
        shown = "…" * (start > 0) + shown + "…" * cut_short
        return Snippet(shown, self.marker.marks(shown) if self.marker.weights else [], first)

    def _beginning(self, word: str) -> str:
        """What a word's other forms probably begin with."""
        shared = commonprefix([word, self.marker.key_of.get(word, word)])  # noqa: RUF071
        return shared if len(shared) > 2 else word

    def _best_start(self, text: str, title: str) -> int:
        if len(text) <= 2 * SNIPPET_CHARACTERS:
            regions = [(0, len(text))]
        else:
            proposed = self._windows(text, self._probable_matches(text), _PROPOSED_WINDOWS)
            regions = [(max(at - _LEAD_CHARACTERS, 0), at + _SPAN) for at in proposed]
        tokens = self._matches(text, regions)
        if not tokens and len(text) > 2 * SNIPPET_CHARACTERS:
            # The words are spelled otherwise here, or only the title has them.
            stop = _BLOCK if self.marker.any_in(title) else len(text)
            blocks = ((at, at + _BLOCK + _LEAD_CHARACTERS) for at in range(0, stop, _BLOCK))
            holding = (block for block in blocks if self.marker.any_in(text[slice(*block)]))
            tokens = next(filter(None, (self._matches(text, [block]) for block in holding)), [])
        return next(iter(self._windows(text, tokens, 1)), 0)

    def _matches(self, text: str, regions: Iterable[tuple[int, int]]) -> list[Token]:
        return sorted(
            {
                Token(first + start, first + stop, key)
                for first, last in regions
                for start, stop, key in self.marker.matches(text[first:last])
                # A region's edge may have cut the word.
                if start or not first or not _is_within_word(text, first)
            }
        )

    def _probable_matches(self, text: str) -> list[Token]:
        lowered = text.replace("İ", "i").lower()  # the only letter that lower() makes longer
        return sorted(
            Token(*found.span(), key)
            for needle, key in self._needles
            for found in islice(_at_word_starts(needle, lowered), _PLACES_A_NEEDLE)
        )

    def _windows(self, text: str, tokens: list[Token], count: int) -> list[int]:
        """Where the best begin. Distinct words count most, then neighbours, then repeats."""
        starts, weights = [token.start for token in tokens], self._weights
        joined = [0.0] + [
            weights[a.key] + weights[b.key]
            if a.key != b.key and b.start >= a.stop and not text[a.stop : b.start][:40].strip()
            else 0.0
            for a, b in pairwise(tokens)
        ]
        scored = []
        for first, start in enumerate(starts):
            last = bisect_left(starts, start + _SPAN, first)
            distinct = sum(map(weights.__getitem__, {token.key for token in tokens[first:last]}))
            together = max(joined[first + 1 : last], default=0)
            scored.append(
                (-round(distinct * (1 + min(last - first, 5) / 100) + together / 2, 6), start)
            )
        best: list[int] = []
        for _, start in sorted(scored):
            if len(best) < count and all(abs(start - other) > _LEAD_CHARACTERS for other in best):
                best.append(start)
        return best


def _at_word_starts(needle: str, text: str) -> Iterable[re.Match[str]]:
    return (
        found for found in re.finditer(needle, text) if not _is_within_word(text, found.start())
    )


def _is_within_word(text: str, at: int) -> bool:
    """Only for ASCII, where it is certain."""
    return at > 0 and (pair := text[at - 1 : at + 1]).isalnum() and pair.isascii()


def _start_before(text: str, first: int) -> int:
    """The start of the first match's sentence if that is near, else of a word a little before."""
    lead = max(first - _LEAD_CHARACTERS, 0)
    if not lead:
        return 0
    before = text[lead:first]
    sentences = list(re.finditer(r"[.!?]\s+|[。！？]|\n\s*\n", before))
    found = sentences[-1] if sentences else re.search(r"\s+", before)
    return lead + (found.end() if found else 0)
