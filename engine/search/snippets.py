"""The part of a document to show with a hit: the window with the most of the query in it.

A long text is never analysed whole. A string search for how the wanted words begin proposes a few
windows, and only those are analysed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import islice
from os.path import commonprefix
from typing import NamedTuple

from engine.search.marking import Marker, Token

SNIPPET_CHARACTERS = 200
_LEAD_CHARACTERS = 40
_SPAN = SNIPPET_CHARACTERS - _LEAD_CHARACTERS
_MOST_NEEDLES = 24
_MOST_PHRASE_STARTS = 50_000  # tried in a text; only a book has so many of one word
_PLACES_A_NEEDLE = 100
_PROPOSED_WINDOWS = 4
_BLOCK = 4096
_PHRASE = " "  # no word has this key
_TO_NEXT_WORD = re.compile(r"[^\W_]{0,20}+[\W_]{0,20}+")
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？]|\n\s*\n")
_SPACE = re.compile(r"\s+")


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]
    offset: int  # of its first match in the document's text


class Snippets:
    def __init__(self, marker: Marker, runs_of_words: Iterable[Sequence[str]] = ()) -> None:
        """The runs are the query's words in order, which are best shown where they stand so."""
        self.marker = marker
        # Whole numbers, so that equal windows tie whatever the order of adding.
        self._weights = {
            key: round(weight * (10**5 if key in marker.minor else 10**6))
            for key, weight in marker.weights.items()
        }
        keys: dict[str, str] = {}
        for word, key in marker.key_of.items():
            if key not in marker.minor or len(marker.minor) == len(marker.weights):
                keys[self._beginning(word)] = key
        heaviest = nlargest(_MOST_NEEDLES, keys, key=lambda each: self._weights[keys[each]])
        self._needles = [(each, keys[each]) for each in heaviest]
        phrases = islice((run for run in runs_of_words if 1 < len(run) < 20), 3)
        self._phrases = [list(map(self._beginning, words)) for words in phrases]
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
            tokens = self.marker.matches(text)
        else:
            proposed = self._windows(text, self._probable_matches(text), _PROPOSED_WINDOWS)
            tokens = [each for region in _around(proposed) for each in self._matches(text, *region)]
        if not tokens and len(text) > 2 * SNIPPET_CHARACTERS:
            # The words are spelled otherwise here, or only the title has them.
            stop = _BLOCK if self.marker.any_in(title) else len(text)
            blocks = ((at, at + _BLOCK + _LEAD_CHARACTERS) for at in range(0, stop, _BLOCK))
            holding = (block for block in blocks if self.marker.any_in(text[slice(*block)]))
            tokens = next(filter(None, (self._matches(text, *block) for block in holding)), [])
        return next(iter(self._windows(text, tokens, 1)), 0)

    def _matches(self, text: str, start: int, stop: int) -> list[Token]:
        tokens = self.marker.matches(text[start:stop], start)
        # The edge may have cut the first word.
        if tokens and tokens[0][0] == start and _is_within_word(text, start):
            return [token for token in tokens if token[0] > start]
        return tokens

    def _probable_matches(self, text: str) -> list[Token]:
        lowered = text.replace("İ", "i").lower()  # the only letter that lower() makes longer
        tokens = [
            (at, at + len(needle), key)
            for needle, key in self._needles
            if needle in lowered
            for at in islice(_word_starts(needle, lowered), _PLACES_A_NEEDLE)
        ]
        for beginnings in self._phrases:
            if all(map(lowered.__contains__, beginnings)):
                tokens += islice(_phrase_tokens(beginnings, lowered), _PLACES_A_NEEDLE)
        return sorted(tokens)

    def _windows(self, text: str, tokens: list[Token], count: int) -> list[int]:
        """Where the best begin. Distinct words count most, then neighbours, then repeats."""
        weights, scored = self._weights, []
        # The window slides from the end to the start. It holds the tokens from `first` to `last`.
        last, distinct = len(tokens) - 1, 0
        earliest = dict.fromkeys(weights, len(tokens))
        joined = [0] * len(tokens)  # for each token, its weight and the next one's if they touch
        after, after_key = -1, ""
        for first in range(last, -1, -1):
            start, stop, key = tokens[first]
            if earliest[key] > last:
                distinct += weights[key]
            earliest[key] = first
            while (leaving := tokens[last])[0] >= start + _SPAN:
                if earliest[leaving[2]] == last:
                    distinct -= weights[leaving[2]]
                last -= 1
            if stop <= after and key != after_key and not text[stop:after][:40].strip():
                joined[first] = weights[key] + weights[after_key]
            after, after_key = start, key
            together = max(joined[first:last]) if last > first else 0
            repeats = last - first + 1 if last - first < 5 else 5
            scored.append((-distinct * (100 + repeats) - 50 * together, start))
        best: list[int] = []
        for _, start in sorted(scored):
            for other in best:
                if abs(start - other) <= _LEAD_CHARACTERS:
                    break
            else:
                best.append(start)
                if len(best) == count:
                    break
        return best


def _around(starts: list[int]) -> list[tuple[int, int]]:
    """The stretches that windows and their leads cover, ascending and apart."""
    regions: list[tuple[int, int]] = []
    for start in sorted(starts):
        lead = max(start - _LEAD_CHARACTERS, 0)
        if regions and lead <= regions[-1][1]:
            lead = regions.pop()[0]
        regions.append((lead, start + _SPAN))
    return regions


def _word_starts(needle: str, text: str) -> Iterator[int]:
    """Not by a regular expression, which would take longer to compile than this to search."""
    at = text.find(needle)
    while at >= 0:
        if text[at - 1] == " " or not _is_within_word(text, at):
            yield at
        at = text.find(needle, at + len(needle))


def _phrase_tokens(beginnings: list[str], text: str) -> Iterator[Token]:
    for start in islice(_word_starts(beginnings[0], text), _MOST_PHRASE_STARTS):
        stop = start + len(beginnings[0])
        for beginning in beginnings[1:]:
            gap = _TO_NEXT_WORD.match(text, stop)
            if not (gap and text.startswith(beginning, gap.end())):
                break
            stop = gap.end() + len(beginning)
        else:
            yield start, stop, _PHRASE


def _is_within_word(text: str, at: int) -> bool:
    """Only for ASCII, where it is certain."""
    return at > 0 and (pair := text[at - 1 : at + 1]).isalnum() and pair.isascii()


def _start_before(text: str, first: int) -> int:
    """The start of the first match's sentence if that is near, else of a word a little before."""
    lead = max(first - _LEAD_CHARACTERS, 0)
    if not lead:
        return 0
    before = text[lead:first]
    sentences = list(_SENTENCE_END.finditer(before))
    found = sentences[-1] if sentences else _SPACE.search(before)
    return lead + (found.end() if found else 0)
