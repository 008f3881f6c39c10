"""Choosing the top-k strategy, and keeping what it has in memory current."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from engine.collection import Collection, Store
from engine.errors import DocumentNotFoundError
from engine.results import Hit
from engine.search.plain import NormBounds, PlainRanker
from engine.search.ranking import Cut, Ranker, TextRanker
from engine.search.view import Lookups, NeedsTransaction, View
from engine.storage.state import State

if TYPE_CHECKING:
    from engine.search.tuned import TunedRanker

# An Index that has been asked this often will be asked again: load numba and the collection.
WARM_AFTER_QUERIES = 32
DEFAULT_MEMORY_LIMIT = 4 * 2**30

Result = TypeVar("Result")


def resident_bytes(state: State) -> int:
    """About what the tuned path takes, as measured on English text."""
    return 22 * state.postings + 200 * state.documents + 200 * state.next_term


class Searcher:
    def __init__(self, store: Store, memory_limit: int, threads: int | None) -> None:
        self._store = store
        self._memory_limit = memory_limit
        self._threads = threads
        self._lock = threading.Lock()
        self._queries = 0
        self._tuned: TunedRanker | None = None
        self._bounds: NormBounds | None = None
        self._lookups = Lookups(memory_limit)

    def rank(self, work: Callable[[TextRanker], Result], queries: int = 1) -> Result:
        """Run `work` on all that is committed, with no transaction if memory is current."""
        if self._tuned is not None:
            version = self._store.database.version()
            with self._lock:
                if self._tuned is not None and self._tuned.resident.version == version:
                    return work(self._tuned)
        with self.snapshot(queries) as view:
            return work(view.ranker if view else _NoDocuments())

    def read(self, work: Callable[[View], Result], queries: int = 1) -> Result | None:
        """Like rank, for work that may turn out to need the tables. None before the first write."""
        if self._tuned is not None:
            version = self._store.database.version()
            with self._lock, suppress(NeedsTransaction):
                if self._tuned is not None and self._tuned.resident.version == version:
                    return work(View(self._tuned, self._lookups, None))
        with self.snapshot(queries) as view:
            return work(view) if view else None

    @contextmanager
    def snapshot(self, queries: int = 1) -> Iterator[View | None]:
        """A ranker, and the collection at the very version that it ranks."""
        self._queries += queries
        if self._queries >= WARM_AFTER_QUERIES:
            # Lock first, so that no snapshot is older than the one already in memory.
            with self._lock, self._store.reading() as collection:
                if collection and (tuned := self._caught_up(collection)):
                    yield View(tuned, self._lookups, collection.transaction)
                    return
        with self._store.reading() as collection:
            if collection is None:
                yield None
            else:
                yield View(self._plain(collection), self._lookups, collection.transaction)

    def warm(self) -> None:
        self.rank(lambda ranker: ranker.search([""], Cut()), WARM_AFTER_QUERIES)

    def release(self) -> None:
        with self._lock:
            self._tuned = self._bounds = None
            self._lookups = Lookups(self._memory_limit)
            self._queries = 0

    def _caught_up(self, collection: Collection) -> "TunedRanker | None":
        # Held only here meanwhile, so that a failure leaves no half-updated copy behind.
        tuned, self._tuned = self._tuned, None
        if tuned and tuned.resident.version != collection.state.version:
            tuned = tuned if tuned.resident.update(collection) else None
        if tuned is None and resident_bytes(collection.state) <= self._memory_limit:
            from engine.search.tuned import TunedRanker

            self._bounds = None
            tuned = TunedRanker(collection, self._threads)
        self._tuned = tuned
        return tuned

    def _plain(self, collection: Collection) -> Ranker:
        bounds = self._bounds
        if bounds is None or bounds.version != collection.state.version:
            bounds = self._bounds = NormBounds(collection)
        return PlainRanker(collection, bounds)


class _NoDocuments:
    is_split = False

    def search(self, texts: Sequence[str], cut: Cut) -> list[list[Hit]]:
        return [[] for _ in texts]

    def similar(self, document_id: str, cut: Cut) -> list[Hit]:
        raise DocumentNotFoundError(document_id)
