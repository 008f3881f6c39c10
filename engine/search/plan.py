"""A query resolved against one collection: what to weigh, who may be a hit, and what to verify."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.counts import Floats, Ints
from engine.search.constraints import Check, Constraint, constrained
from engine.search.options import Options
from engine.search.phrases import in_order
from engine.search.query import Clause
from engine.search.ranking import Vector
from engine.search.view import View
from engine.weighting import bm25_idf

if TYPE_CHECKING:
    from engine.search.meaning import Blend

# What each typo leaves of a word's weight: the word as typed counts for most.
_A_TYPO = 0.5


class Plan:
    def __init__(self, view: View, options: Options) -> None:
        self.view, self.options = view, options
        self.allowed = view.selection(options.where)
        self.checks: list[Check] = []
        #: How much the query has of each term, before idf.
        self.amounts: dict[str, float] = {}
        #: The words that prefixes and typos stand for.
        self.variants: list[str] = []
        self.is_constrained = False
        #: A document to leave out, with all its parts.
        self.excluded: str | None = None
        #: Ranks in place of the view's ranker, in a semantic search.
        self.blend: Blend | None = None

    def add_counts(self, counted: Mapping[str, int]) -> None:
        amounts = list(counted.values())
        if self.options.scoring == "cosine" and max(amounts, default=1) > 1:
            amounts = self.view.rules.weighting.tf(np.array(amounts)).tolist()
        self.amounts.update(zip(counted, amounts, strict=True))

    def add_clauses(self, clauses: Sequence[Clause]) -> None:
        rules, texts, groups, constraints = self.view.rules, [], [], []
        for clause in clauses:
            if clause.kind == "words" and not clause.sign:
                texts.append(clause.text)
                continue
            words, variants = self._resolved(clause)
            if clause.sign and (words or variants is not None):
                endings = None if variants is None else list(variants)
                constraints.append(Constraint.of(rules, words, endings, clause.sign == "+"))
            if clause.sign != "-":
                texts.append(clause.text if variants is None else " ".join(words))
                groups.append(variants)
        if constraints:
            self.is_constrained = any(each.required for each in constraints)
            self.allowed, self.checks = constrained(self.view, self.allowed, constraints)
        self.add_counts(Counter(rules.analyzer.analyze(" ".join(texts))))
        for group in filter(None, groups):
            self._add_variants(group)

    def vector(self) -> Vector:
        known = self.view.ranker.known(list(self.amounts))
        amounts = np.array(list(map(self.amounts.__getitem__, known.names)), np.float64)
        idf = self.idf(known.frequencies)
        if self.options.scoring == "bm25":
            return Vector("bm25", known, idf, amounts * idf)
        return Vector("cosine", known, idf, self.view.rules.weighting.query_weights(amounts, idf))

    def idf(self, frequencies: Ints) -> Floats:
        idf = bm25_idf if self.options.scoring == "bm25" else self.view.rules.weighting.idf
        return idf(self.view.state.documents, frequencies)

    def _resolved(self, clause: Clause) -> tuple[list[str], dict[str, float] | None]:
        """The clause's fixed words and, for a prefix or a typo, what its last may be."""
        rules = self.view.rules
        words = rules.analyzer.words(clause.text)
        if clause.kind not in ("prefix", "typos") or not words:
            return words, None
        last, lexicon = words[-1], self.view.lexicon
        parts = in_order(rules.analyzer, last)
        if len(parts) > 1 and last == "".join(parts):
            return words, None  # a script without spaces matches inside words anyway
        if clause.kind == "prefix":
            variants = dict.fromkeys(lexicon.starting_with(last), 1.0)
        else:
            near = {last: 0} | lexicon.near(last)
            variants = {word: _A_TYPO**typos for word, typos in near.items()}
        # max_po* asks for compounds, and not for `max` and `po` too.
        return ([] if len(parts) > 1 else in_order(rules.analyzer, clause.text)[:-1]), variants

    def _add_variants(self, variants: dict[str, float]) -> None:
        """All count as much as the commonest: else a rare misspelling would outrank the word."""
        self.variants += variants
        terms, sizes = self.view.rules.analyzer.terms_of_each(list(variants))
        each = list(variants.values())
        if sizes.count(1) < len(sizes):
            each = np.repeat(each, sizes).tolist()
        shares = dict(zip(terms[::-1], each[::-1], strict=True))  # a term's first is its largest
        known = self.view.ranker.known(list(shares))
        idf = np.abs(self.idf(known.frequencies))
        # For a cosine, idf counts on the document's side too.
        power = 2 if self.options.scoring == "cosine" else 1
        least = idf.min(where=idf > 0, initial=np.inf)
        evened = (least / np.maximum(idf, least)) ** power if idf.any() else idf
        amounts = evened * list(map(shares.__getitem__, known.names))
        added = dict(zip(known.names, amounts.tolist(), strict=True))
        self.amounts = added | {t: max(had, added.get(t, 0)) for t, had in self.amounts.items()}
