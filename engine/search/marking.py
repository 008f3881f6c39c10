"""Which characters of a short text match a query. Offsets are into the text as it is written."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress, groupby, pairwise
from operator import not_
from string import punctuation

from engine.analysis import Analyzer
from engine.analysis.recent import Recent
from engine.collection import Rules
from engine.search.phrases import in_order

_ASCII_WORD = re.compile(r"[0-9A-Za-z]+")
_JOINTS = (" ", "-", "'", "’")

#: A word's start, stop and key.
Token = tuple[int, int, str]
_Lookup = Callable[[str], tuple[str, ...]]


@lru_cache(maxsize=4)
def _lookups(analyzer: Analyzer) -> tuple[_Lookup, _Lookup]:
    """The words and the keys in a run of text. Most of any snippet is runs that others had."""
    words = Recent(lambda run: tuple(analyzer.words(run)))
    keys = Recent(lambda run: tuple(analyzer.terms(analyzer.words(run))))
    return words.__getitem__, keys.__getitem__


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
        self._lacks_keys = set(keys).isdisjoint
        paired = {
            part
            for word in words
            if not word.isascii() and "".join(parts := in_order(rules.analyzer, word)) == word
            for part in parts
            if part != word
        }
        minor = (self._analyzer.function_words | paired).intersection(words)
        self.minor = {self.key_of[word] for word in minor}
        self._words_of, self._keys_of = _lookups(rules.analyzer)
        self._tokens_of = Recent(self._tokens_in_run)

    def matches(self, text: str, offset: int = 0) -> list[Token]:
        """In order, with the offset added."""
        runs: Iterable[str] = text.split()
        if not self._by_ngrams:  # keys then match exactly, so most runs can be passed over in C
            runs = compress(runs, map(not_, map(self._lacks_keys, map(self._keys_of, runs))))
        tokens, padded, after = [], f" {text} ", 0
        for run in runs:
            at = padded.find(run, after)
            while not (padded[at - 1].isspace() and padded[after := at + len(run)].isspace()):
                at = padded.find(run, at + 1)
            at += offset - 1
            for start, stop, key in self._tokens_of[run]:
                tokens.append((at + start, at + stop, key))
        return tokens

    def marks(self, text: str) -> list[tuple[int, int]]:
        """Ascending and apart."""
        tokens = self.matches(text)
        kept = [key not in self.minor for _, _, key in tokens]
        if any(kept) and not all(kept):
            joints = [
                at for at, (a, b) in enumerate(pairwise(tokens)) if text[a[1] : b[0]] in _JOINTS
            ]
            for at in joints + joints[::-1]:
                kept[at] = kept[at + 1] = kept[at] or kept[at + 1]
            tokens = list(compress(tokens, kept))
        marks: list[tuple[int, int]] = []
        for start, stop, _ in tokens:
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
        if len(keys) == 1 and (bare := run.strip(punctuation)).isalnum():
            return [(at := run.find(bare), at + len(bare), keys[0])]
        wanted = {word: key for word, key in zip(self._words_of(run), keys, strict=True) if key}
        pieces = [
            (start, stop, "".join(self._words_of(run[start:stop])[:1]))
            for start, stop in self._pieces(run)
        ]
        spans = pieces + [(a[0], b[1], a[2] + b[2]) for a, b in pairwise(pieces) if a[1] == b[0]]
        for compound in wanted.keys() - {word for _, _, word in spans}:
            found = re.finditer(re.escape(compound), run, re.IGNORECASE)
            spans += [(*each.span(), compound) for each in found]
        tokens = {(start, stop, wanted[word]) for start, stop, word in spans if word in wanted}
        return sorted(tokens) or [(0, len(run), next(iter(wanted.values())))]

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
                joins = len(self._words_of(character * 2)) == 1
                owners.append(owners[-1] if joins and is_open else at)
                is_open = joins
            else:
                owners.append(None)
                is_open = False
        for start, members in groupby(owners):
            if start is not None:
                yield start, start + len(list(members))
