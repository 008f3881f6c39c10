"""Which characters of a short text match a query. Offsets are into the text as it is written."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, compress, groupby, pairwise
from operator import not_
from typing import NamedTuple

from engine.analysis import Analyzer
from engine.analysis.recent import Recent
from engine.collection import Rules
from engine.search.phrases import in_order

_RUNS = re.compile(r"(\S+)")
_ASCII_WORD = re.compile(r"[0-9A-Za-z]+")


@lru_cache(maxsize=4)
def _keys_of_runs(analyzer: Analyzer) -> Callable[[str], tuple[str, ...]]:
    """Most of any snippet is words that others had before."""
    return Recent(lambda run: tuple(analyzer.terms(analyzer.words(run)))).__getitem__


class Token(NamedTuple):
    start: int
    stop: int
    key: str


class Marker:
    """Knows the wanted words by their keys (stems, lemmas or spellings), each with a weight.

    Function words, and single characters where the query has pairs, are minor: they are marked
    beside another match, as in a phrase, or where nothing else matches.
    """

    def __init__(self, rules: Rules, words: Sequence[str], weights: Iterable[float]) -> None:
        self._analyzer = rules.analyzer
        self._by_ngrams = bool(rules.settings.char_ngrams)
        keys = rules.analyzer.terms(list(words))
        self.key_of = dict(zip(words, keys, strict=True))
        self.weights = dict(zip(keys, weights, strict=True))
        paired = {
            part
            for word in words
            if not word.isascii() and "".join(parts := in_order(rules.analyzer, word)) == word
            for part in parts
            if part != word
        }
        minor = (self._analyzer.function_words | paired).intersection(words)
        self.minor = {self.key_of[word] for word in minor}
        self._keys_of = _keys_of_runs(rules.analyzer)
        self._tokens_of = lru_cache(maxsize=None)(self._tokens_in_run)

    def matches(self, text: str) -> list[Token]:
        pieces = _RUNS.split(text)
        runs, starts = pieces[1::2], list(accumulate(map(len, pieces)))[:-1:2]
        placed: Iterable[tuple[str, int]] = zip(runs, starts, strict=True)
        if not self._by_ngrams:  # keys then match exactly, so most runs can be passed over in C
            unwanted = map(self.weights.keys().isdisjoint, map(self._keys_of, runs))
            placed = compress(placed, map(not_, unwanted))
        return [
            Token(at + start, at + stop, key)
            for run, at in placed
            for start, stop, key in self._tokens_of(run)
        ]

    def marks(self, text: str) -> list[tuple[int, int]]:
        """Ascending and apart."""
        tokens = sorted(self.matches(text))
        kept = {token for token in tokens if token.key not in self.minor}
        for order in (tokens, tokens[::-1]):
            for near, token in pairwise(order):
                gap = text[min(near.stop, token.stop) : max(near.start, token.start)]
                if near in kept and gap in (" ", "-", "'", "’"):
                    kept.add(token)
        marks: list[tuple[int, int]] = []
        for start, stop, _ in sorted(kept) or tokens:
            if marks and start <= marks[-1][1]:
                start, stop = marks[-1][0], max(stop, marks.pop()[1])
            marks.append((start, stop))
        return marks

    def any_in(self, text: str) -> bool:
        """Much quicker than `matches` on a long text."""
        return any(self._wanted(self._analyzer.terms(list(set(self._analyzer.words(text))))))

    def _wanted(self, keys: Sequence[str]) -> list[str]:
        """For each key the wanted one that it matches, or ""."""
        if self._by_ngrams:
            return list(map(self._most_alike, keys))
        return [key if key in self.weights else "" for key in keys]

    @cached_property
    def _ngrams(self) -> dict[str, str]:
        return {gram: key for key in self.weights for gram in self._analyzer.word_terms(key)}

    def _most_alike(self, word: str) -> str:
        grams = self._analyzer.word_terms(word)
        owners = [self._ngrams[gram] for gram in grams if gram in self._ngrams]
        return max(owners, key=owners.count) if owners and 2 * len(owners) >= len(grams) else ""

    def _tokens_in_run(self, run: str) -> list[Token]:
        keys = self._wanted(self._keys_of(run))
        if not any(keys):
            return []
        if len(keys) == 1 and run.isalnum():
            return [Token(0, len(run), keys[0])]
        words = self._analyzer.words(run)
        wanted = {word: key for word, key in zip(words, keys, strict=True) if key}
        pieces = [
            (start, stop, "".join(self._analyzer.words(run[start:stop])[:1]))
            for start, stop in self._pieces(run)
        ]
        spans = pieces + [(a[0], b[1], a[2] + b[2]) for a, b in pairwise(pieces) if a[1] == b[0]]
        for compound in wanted.keys() - {word for _, _, word in spans}:
            found = re.finditer(re.escape(compound), run, re.IGNORECASE)
            spans += [(*each.span(), compound) for each in found]
        tokens = [Token(start, stop, wanted[word]) for start, stop, word in spans if word in wanted]
        return tokens or [Token(0, len(run), next(iter(wanted.values())))]

    def _pieces(self, run: str) -> Iterator[tuple[int, int]]:
        """Each stretch of letters that the analyzer keeps together."""
        if run.isascii():
            yield from (found.span() for found in _ASCII_WORD.finditer(run))
            return
        owners: list[int | None] = []  # for each character, where its piece starts
        is_open = False
        for at, character in enumerate(run):
            category = unicodedata.category(character)
            if category[0] == "M" or (category == "Cf" and character != "\u200b"):
                owners.append(owners[-1] if owners else None)
            elif category[0] in "LN":
                joins = len(self._analyzer.words(character * 2)) == 1
                owners.append(owners[-1] if joins and is_open else at)
                is_open = joins
            else:
                owners.append(None)
                is_open = False
        for start, members in groupby(owners):
            if start is not None:
                yield start, start + len(list(members))
