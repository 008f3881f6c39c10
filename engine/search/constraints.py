"""Required and excluded clauses, as the slots that may be hits and checks on their text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.collection import Rules
from engine.counts import Mask
from engine.search.phrases import Pattern, in_order, simple_words
from engine.search.ranking import Ranker
from engine.search.selection import Listed, Phrased, Selection
from engine.search.view import View


class Constraint(NamedTuple):
    required: bool
    #: A document that meets it has all of these terms,
    terms: set[str]
    #: and one of these,
    alternatives: set[str] | None
    #: and these words in order, followed by one of those.
    phrase: tuple[list[str], list[str]] | None

    @classmethod
    def of(
        cls, rules: Rules, words: list[str], variants: list[str] | None, required: bool
    ) -> "Constraint":
        """For some words and then, after a prefix or a typo, any of the variants."""
        analyzer = rules.analyzer
        ordered = simple_words(words)
        lead, endings = (ordered[:-1], ordered[-1:]) if variants is None else (ordered, variants)
        ending_terms = list(map(analyzer.word_terms, endings))
        are_indexed = all(ending_terms)
        phrase = None
        if lead or rules.settings.char_ngrams or not are_indexed:
            phrase = lead, [first for word in endings for first in in_order(analyzer, word)[:1]]
        return cls(
            required,
            {term for word in words for term in analyzer.word_terms(word)},
            set().union(*ending_terms) if variants is not None and are_indexed else None,
            phrase,
        )


class Check(NamedTuple):
    """A hit's text must hold the pattern, or must not."""

    pattern: Pattern
    required: bool
    suspects: Mask  # by slot: only these can hold it


def constrained(
    view: View, allowed: Selection | None, constraints: Sequence[Constraint]
) -> tuple[Selection | None, list[Check]]:
    """Phrases become checks, unless word order is in memory."""
    ranker, checks = view.ranker, []
    order = view.word_order() if any(each.phrase for each in constraints) else None
    required = [each for each in constraints if each.required]
    if required:
        holders = _suspects(ranker, required)
        allowed = holders.among(allowed.mask) if allowed else holders
    for each in constraints:
        if each.required:
            continue
        holders = _suspects(ranker, [each])
        if each.phrase and not order:
            checks.append(Check(view.transcripts.pattern(*each.phrase), False, holders.mask))
            continue
        if each.phrase and order:
            holders = holders.among(allowed.mask) if allowed else holders
            holders = Phrased(holders, order.finder(*each.phrase), ranker.numbers)
        allowed = allowed.among(~holders.mask) if allowed else Selection(~holders.mask)
    # Required phrases come last, so that the ranker can leave one unread where it would not rank.
    for each in required:
        if each.phrase and allowed and order:
            allowed = Phrased(allowed, order.finder(*each.phrase), ranker.numbers)
        elif each.phrase and allowed:
            checks.append(Check(view.transcripts.pattern(*each.phrase), True, allowed.mask))
    return allowed, checks


def _suspects(ranker: Ranker, constraints: Sequence[Constraint]) -> Selection:
    """The slots that have the terms which all these constraints need."""
    needed = list(set().union(*(each.terms for each in constraints)))
    known = ranker.known(needed)
    if len(known.ids) < len(needed):
        return Listed(np.empty(0, np.uint32), len(ranker.numbers))
    suspects = ranker.holding_all(known.ids)
    for each in constraints:
        if each.alternatives is not None:
            suspects = suspects.among(ranker.holding(ranker.known(list(each.alternatives)).ids))
    return suspects
