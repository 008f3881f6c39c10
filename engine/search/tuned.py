"""Top-k over a resident collection, on all cores for a batch."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat
from typing import Any

import numpy as np

from engine.collection import Collection
from engine.counts import Floats, Ints, offsets_of
from engine.errors import DocumentNotFoundError
from engine.results import Hit
from engine.search import kernels
from engine.search.ranking import TIE_MARGIN, Cut, best_hits
from engine.search.resident import Resident

# Queries a kernel call: enough to hide its fixed cost, and few enough to share out evenly.
_QUERIES_A_TASK = 128
_EACH_ONCE = np.empty(0, np.int32)

Queries = tuple[Ints, Ints, Ints]  # offsets, term ids, and counts unless each counts once
Found = tuple[Ints, Ints, Floats]  # offsets, slots, scores


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class TunedRanker:
    """Not thread-safe: the Searcher's lock keeps updates and searches apart."""

    def __init__(self, collection: Collection, threads: int | None) -> None:
        self.resident = Resident(collection)
        self._threads = threads or available_cores()
        self._idle_scratch: list[tuple[Any, ...]] = []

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
        return offsets_of(sizes), np.fromiter(ids, np.int32), _EACH_ONCE

    def _find(self, queries: Queries, cut: Cut, excluded: int = -1) -> Found:
        resident = self.resident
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
            *queries, excluded, depth, float(cut.min_score), TIE_MARGIN,
            resident.slots, resident.base, resident.discounts, resident.frequencies, resident.tf,
            counted.offsets, counted.keys, counted.counts,
            resident.factors, resident.group_factors, resident.norms,
            resident.lists, resident.list_slots, resident.list_impacts,
            resident.columns, resident.column_maxima, *scratch,
        )  # fmt: skip
        self._idle_scratch.append(scratch)
        return found

    def _hits(self, found: Found, cut: Cut) -> list[list[Hit]]:
        offsets, slots, scores = found
        return best_hits(offsets.tolist(), self.resident.ids[slots].tolist(), scores, cut)
