"""A plan's matches, best first: as deep as it takes to verify enough, with each parent once."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.counts import Ints
from engine.parts import parent_id
from engine.search.plan import Plan
from engine.search.ranking import LEAST_SCORE, Cut, Vector, final_scores
from engine.search.view import View
from engine.storage import wording

# Each round ranks this many times as deep as the last, so all together cost little more than one.
_DEEPENING = 8
# Where some candidates will be dropped, a first round this much deeper usually saves a second.
_SPARE = 4
_MOST_VERIFIED_AT_ONCE = 512


class Match(NamedTuple):
    loss: float  # the score, negated so that matches sort as they are
    id: str  # the parent's, in a collection that is split
    slot: int
    stored_id: str


def best_matches(plan: Plan, vector: Vector, cut: Cut) -> list[Match]:
    depth = min(cut.depth, plan.view.state.documents)
    if not depth:
        return []
    return list(islice(_matches(plan, vector, depth, cut.min_score), min(cut.offset, depth), depth))


def all_matches(plan: Plan, vector: Vector, min_score: float) -> Ints:
    """The document numbers of all matches, with one part for each parent."""
    ranker = plan.view.ranker
    if plan.blend or plan.checks or plan.excluded or ranker.is_split or min_score > 0:
        matches = best_matches(plan, vector, Cut(len(ranker.numbers), 0, min_score))
        return ranker.numbers[[match.slot for match in matches]]
    held = ranker.holding(vector.terms.ids[vector.weights > 0]) & ranker.live
    return ranker.numbers[held & plan.allowed.mask if plan.allowed else held]


def _matches(plan: Plan, vector: Vector, wanted: int, min_score: float) -> Iterator[Match]:
    drops = plan.checks or plan.excluded or plan.view.ranker.is_split
    candidates = _ranked(plan, vector, wanted * _SPARE if drops else wanted, min_score)
    return _distinct_and_verified(plan, candidates, wanted) if drops else candidates


def _distinct_and_verified(plan: Plan, candidates: Iterator[Match], size: int) -> Iterator[Match]:
    seen = {plan.excluded}
    while batch := list(islice(candidates, min(size, _MOST_VERIFIED_AT_ONCE))):
        for match in _verified(plan, [match for match in batch if match.id not in seen]):
            if match.id not in seen:
                seen.add(match.id)
                yield match
        size += size // 2 + 1


def _ranked(plan: Plan, vector: Vector, depth: int, min_score: float) -> Iterator[Match]:
    if not plan.blend and not vector.weights.any():
        return
    ranker = plan.view.ranker
    top = (plan.blend or ranker).top(vector, plan.allowed, min_score)
    floor, given = max(min_score, LEAST_SCORE), 0
    while True:
        slots, ids, scores = top(depth)
        losses = np.negative(final_scores(scores, vector.most)).tolist()
        names = map(parent_id, ids) if ranker.is_split else ids
        found = sorted(zip(losses, names, slots.tolist(), ids, strict=True))
        is_last = len(found) < depth or -found[depth - 1][0] < floor
        # Past the ties at this depth, documents may be missing between the candidates.
        worst = -floor if is_last else found[depth - 1][0]
        while given < len(found) and found[given][0] <= worst:
            yield tuple.__new__(Match, found[given])
            given += 1
        if is_last:
            return
        depth = max(depth, given) * _DEEPENING


def _verified(plan: Plan, matches: list[Match]) -> list[Match]:
    if not plan.checks:
        return matches
    view, slots = plan.view, np.array([match.slot for match in matches], np.int64)
    slots = slots[np.logical_or.reduce([check.suspects[slots] for check in plan.checks])]
    slot_of = dict(zip(view.ranker.numbers[slots].tolist(), slots.tolist(), strict=True))
    failed = {
        slot_of[number]
        for number, line in _lines(view, list(slot_of))
        for pattern, required, suspects in plan.checks
        if bool(pattern(line) and suspects[slot_of[number]]) != required
    }
    return [match for match in matches if match.slot not in failed]


def _lines(view: View, numbers: list[int]) -> Iterator[tuple[int, str]]:
    transcripts, unread = view.transcripts, []
    for number in numbers:
        if (line := transcripts.lines.get(number)) is None:
            unread.append(number)
        else:
            yield number, line
    if unread:
        for number, line in transcripts.transcribe(wording.texts(view.transaction, unread)):
            view.ranker.note_verified(len(line))
            yield number, line
