"""Choosing the top-k strategy, and keeping what it has in memory current."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeVar

from engine.collection import Collection, Store
from engine.errors import DocumentNotFoundError
from engine.results import Hit
from engine.search.loading import Checkpoint, Loading
from engine.search.plain import NormBounds, PlainRanker
from engine.search.ranking import Cut, NeedsTransaction, Ranker, TextRanker
from engine.search.view import Lookups, View
from engine.storage.state import State

if TYPE_CHECKING:
    from engine.search.tuned import TunedRanker

# An Index that has been asked this often will be asked again: load numba and the collection.
WARM_AFTER_QUERIES = 16
DEFAULT_MEMORY_LIMIT = 4 * 2**30
_POLL_SECONDS = 0.0001

Result = TypeVar("Result")


def resident_bytes(state: State) -> int:
    """About what the tuned path takes, as measured on English text."""
    return 22 * state.postings + 200 * state.documents + 200 * state.next_term


class Searcher:
    """Calls read the collection in memory together, and take no lock while it is current.

    Each lists itself as a reader and only then looks at `_tuned`. An update takes `_tuned` away
    and only then waits for the readers to leave.
    """

    def __init__(self, store: Store, memory_limit: int, threads: int | None) -> None:
        self._store, self._version = store, store.database.version
        self._memory_limit, self._threads = memory_limit, threads
        self._lock = threading.Lock()  # for changing what is in memory
        self._readers: set[object] = set()
        self._queries: float = 0
        self._tuned: TunedRanker | None = None
        self._loading: Loading[TunedRanker] | None = None
        self._bounds: NormBounds | None = None
        self._lookups = Lookups(memory_limit)

    def rank(self, work: Callable[[TextRanker], Result], queries: int = 1) -> Result:
        """Run `work` on all that is committed, with no transaction if memory is current."""
        if self._tuned is not None:
            try:
                return self._from_memory(work)
            except NeedsTransaction:
                pass
        with self.snapshot(queries) as view:
            return work(view.ranker if view else _NoDocuments())

    def read(self, work: Callable[[View], Result], queries: int = 1) -> Result | None:
        """Like rank, for work that may turn out to need the tables. None before the first write."""
        if self._tuned is not None:
            try:
                return self._from_memory(lambda tuned: work(View(tuned, self._lookups, None)))
            except NeedsTransaction:
                pass
        with self.snapshot(queries) as view:
            return work(view) if view else None

    @contextmanager
    def snapshot(self, queries: float = 1) -> Iterator[View | None]:
        """A ranker, and the collection at the very version that it ranks."""
        self._queries += queries
        with ExitStack() as stack:
            collection, tuned, loading = self._begin(stack)
            if loading:
                stack.close()
                loading.wait(queries)
                collection, tuned, _ = self._begin(stack)
            if collection is None:
                yield None
            else:
                yield View(tuned or self._plain(collection), self._lookups, collection.transaction)

    def warm(self) -> None:
        with self.snapshot(math.inf):
            pass

    def release(self) -> None:
        self._queries = 0  # first, or a call that waits for the load would begin another
        with self._lock:
            if self._loading:
                self._loading.cancel()
            if tuned := self._taken():
                tuned.close()
            self._loading = self._bounds = None
            self._lookups = Lookups(self._memory_limit)

    def _from_memory(self, work: Callable[["TunedRanker"], Result]) -> Result:
        version, reader = self._version(), object()
        try:
            self._readers.add(reader)
            tuned = self._tuned
            if tuned is None or tuned.version != version:
                raise NeedsTransaction
            return work(tuned)
        finally:
            self._readers.discard(reader)

    def _begin(
        self, stack: ExitStack
    ) -> tuple[Collection | None, "TunedRanker | None", "Loading[TunedRanker] | None"]:
        """Open a snapshot, with the same in memory or else a load to wait for, if either is due."""
        if self._queries < WARM_AFTER_QUERIES:
            return stack.enter_context(self._store.reading()), None, None
        # Memory first and the snapshot second, so that the snapshot is never the older.
        with self._lock:
            if (loading := self._loading) and loading.is_done:
                self._loading = self._bounds = None
                self._tuned = loading.result()
            collection = stack.enter_context(self._store.reading())
            if collection is None:
                return None, None, None
            if tuned := self._caught_up(collection):
                stack.callback(self._readers.discard, stack)
                self._readers.add(stack)
            elif not self._loading and resident_bytes(collection.state) <= self._memory_limit:
                self._loading = Loading(self._store, self._load, collection)
            return collection, tuned, self._loading

    def _load(self, collection: Collection, checkpoint: Checkpoint) -> "TunedRanker":
        from engine.search.tuned import TunedRanker

        return TunedRanker(self._store, self._memory_limit, self._threads, collection, checkpoint)

    def _caught_up(self, collection: Collection) -> "TunedRanker | None":
        if self._tuned is None or self._tuned.version == collection.state.version:
            return self._tuned
        tuned = self._taken()
        try:
            if tuned and tuned.update(collection):
                self._tuned = tuned
        finally:
            if tuned and not self._tuned:
                tuned.close()
        return self._tuned

    def _taken(self) -> "TunedRanker | None":
        """What is in memory, once no call reads it. A failure now leaves no half-updated copy."""
        tuned, self._tuned = self._tuned, None
        while self._readers:
            time.sleep(_POLL_SECONDS)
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
