"""Top-k over a resident collection, on all cores for a batch."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain, repeat
from typing import Any, NamedTuple

import numpy as np

from engine.collection import Collection, Rules
from engine.cores import available_cores
from engine.counts import Floats, Ints, Mask
from engine.errors import DocumentNotFoundError
from engine.results import Hit
from engine.search import kernels
from engine.search.impacts import Impacts
from engine.search.ranking import (
    TIE_MARGIN,
    Candidates,
    Cut,
    Selection,
    Selections,
    Top,
    Vector,
    best_hits,
)
from engine.search.resident import Resident
from engine.storage.state import State
from engine.storage.terms import Terms

# Queries a kernel call: enough to hide its fixed cost, and few enough to share out evenly.
_QUERIES_A_TASK = 128
# Where no more than one document of this many is allowed, scoring them all beats any sweep.
_SCORE_ALL_FROM = 256
_EACH_ONCE = np.empty(0, np.int32)
_NOT_GIVEN = np.empty(0)

Queries = tuple[Ints, Ints, Ints]  # offsets, term ids, and counts unless each counts once
Found = tuple[Ints, Ints, Floats]  # offsets, slots, scores


class _Sweep(NamedTuple):
    """Where the kernel looks."""

    impacts: Impacts
    slots: int
    allowed: Ints
    members: Ints


class TunedRanker:
    """Not thread-safe: the Searcher's lock keeps updates and searches apart."""

    is_resident = True

    def __init__(self, collection: Collection, threads: int | None) -> None:
        self.resident = Resident(collection)
        self._threads = threads or available_cores()
        self._idle_scratch: list[tuple[Any, ...]] = []
        self.rules: Rules = collection.rules
        self.is_split = self.rules.settings.is_split
        self._all = Selection(np.ones(len(self.resident.ids), np.bool_)).bits

    @property
    def state(self) -> State:
        return self.resident.state

    @property
    def numbers(self) -> Ints:
        return self.resident.numbers[: self.resident.slots]

    @property
    def live(self) -> Mask:
        return self.resident.live[: self.resident.slots]

    @property
    def selections(self) -> Selections:
        return self.resident.selections

    def known(self, names: Sequence[str]) -> Terms:
        term_ids, all_frequencies = self.resident.term_ids, self.resident.frequencies
        found = sorted(
            (term, name)
            for name in names
            if (term := term_ids.get(name)) is not None and all_frequencies[term]
        )
        ids = np.array([term for term, _ in found], np.int64)
        frequencies = all_frequencies[ids]
        return Terms(ids, [name for _, name in found], frequencies, frequencies)

    def holding(self, term_ids: Ints) -> Mask:
        return self.resident.impacts.holding(term_ids, self.resident.slots)

    def holding_all(self, term_ids: Ints) -> Mask:
        return self.resident.impacts.holding_all(term_ids, self.resident.slots)

    def top(self, vector: Vector, allowed: Selection | None, min_score: float) -> Top:
        term_ids = vector.terms.ids.astype(np.int32)
        query = (np.array([0, len(term_ids)]), term_ids, _EACH_ONCE)
        self.resident.cover_count(1)

        resident = self.resident
        impacts = resident.bm25() if vector.scoring == "bm25" else resident.impacts
        sweep = _Sweep(impacts, resident.slots, self._all, impacts.members)
        if allowed and (narrow := resident.narrowed(impacts, allowed)):
            sweep = _Sweep(narrow, len(narrow.members), self._all, narrow.members)
        elif allowed and allowed.size * _SCORE_ALL_FROM <= resident.slots:
            members = allowed.mask.nonzero()[0]
            sweep = sweep._replace(slots=0, members=members[resident.live[members]])
        elif allowed:
            sweep = sweep._replace(allowed=allowed.bits)

        def find(depth: int) -> Found:
            return self._find(query, Cut(depth, 0, min_score), -1, vector.weights, sweep)

        everything = None if sweep.slots else find(1)

        def to_depth(depth: int) -> Candidates:
            _, slots, scores = everything or find(depth)
            if len(slots) > 2 * depth:
                kept = scores >= np.partition(scores, -depth)[-depth] - TIE_MARGIN
                slots, scores = slots[kept], scores[kept]
            return Candidates(slots, resident.ids[slots].tolist(), scores)

        return to_depth

    def search(self, texts: Sequence[str], cut: Cut) -> list[list[Hit]]:
        if not cut.depth:
            return [[] for _ in texts]
        if len(texts) <= _QUERIES_A_TASK:
            return self._hits(self._find(self._queries(texts), cut), cut)
        starts = range(0, len(texts), _QUERIES_A_TASK)
        tasks = (self._queries(texts[start : start + _QUERIES_A_TASK]) for start in starts)
        if self._threads == 1:
            return [hits for task in tasks for hits in self._hits(self._find(task, cut), cut)]
        # Only kernels go to the pool: Python code in two threads would fight over the GIL.
        with ThreadPoolExecutor(self._threads, "termdex-search") as pool:
            finds = pool.map(self._find, tasks, repeat(cut))
            return [hits for found in finds for hits in self._hits(found, cut)]

    def similar(self, document_id: str, cut: Cut) -> list[Hit]:
        slot = self.resident.slot_of(document_id)
        if slot is None:
            raise DocumentNotFoundError(document_id)
        if not cut.depth:
            return []
        counted = self.resident.counted
        query = (counted.offsets[slot : slot + 2], counted.keys, counted.counts)
        return self._hits(self._find(query, cut, excluded=slot), cut)[0]

    def _queries(self, texts: Sequence[str]) -> Queries:
        resident = self.resident
        analyzed = list(map(resident.rules.analyzer.analyze, texts))
        sizes = list(map(len, analyzed))
        resident.cover_count(max(sizes, default=0))
        ids = map(resident.term_ids.get, chain.from_iterable(analyzed), repeat(-1))
        return np.array([0, *accumulate(sizes)]), np.fromiter(ids, np.int32), _EACH_ONCE

    def _find(
        self,
        queries: Queries,
        cut: Cut,
        excluded: int = -1,
        weights: Floats = _NOT_GIVEN,
        sweep: _Sweep | None = None,
    ) -> Found:
        resident = self.resident
        impacts, slots, allowed, members = sweep or (
            resident.impacts, resident.slots, self._all, resident.impacts.members
        )  # fmt: skip
        try:
            scratch = self._idle_scratch.pop()
        except IndexError:
            scratch = (
                np.zeros(len(resident.frequencies), np.int32),
                np.zeros(kernels.WINDOW, np.float32),
                np.empty(len(resident.ids), np.int64),
                np.empty(len(resident.ids), np.float32),
            )
        counted, depth = resident.counted, min(cut.depth, resident.slots + 1)
        found = kernels.top_k(
            *queries, weights, allowed, excluded, depth, float(cut.min_score), TIE_MARGIN,
            slots, resident.base, resident.discounts, resident.frequencies, resident.tf,
            counted.offsets, counted.keys, counted.counts,
            impacts.factors, impacts.group_factors, resident.norms, impacts.saturations,
            members, impacts.lists, impacts.list_slots, impacts.list_impacts,
            impacts.columns, impacts.column_maxima, *scratch,
        )  # fmt: skip
        self._idle_scratch.append(scratch)
        return found

    def _hits(self, found: Found, cut: Cut) -> list[list[Hit]]:
        offsets, slots, scores = found
        return best_hits(offsets.tolist(), self.resident.ids[slots].tolist(), scores, cut)
