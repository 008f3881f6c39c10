"""Top-k over a resident collection, on all cores for a batch."""

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise, repeat

import numpy as np

from engine.collection import Collection, Store
from engine.cores import available_cores
from engine.counts import Ints, Mask
from engine.errors import DocumentNotFoundError
from engine.results import Hit
from engine.search.impacts import DENSE_FROM
from engine.search.kernels import top_k
from engine.search.layout import UNKNOWN, Box, Phrase, Query, Scope, Tally, boxed
from engine.search.loading import Checkpoint
from engine.search.ranking import Candidates, Cut, Top, Vector, hits_of
from engine.search.resident import Resident
from engine.search.selection import Phrased, Selection
from engine.search.term_ids import END, TermIds
from engine.search.word_order import KeptWordOrder, WordOrder
from engine.storage.terms import Terms
from engine.storage.transaction import Transaction

# Queries a kernel call: enough to hide its fixed cost, and few enough to share out evenly.
_QUERIES_A_TASK = 100
# Where no more than one document of this many is allowed, looking each up beats a sweep.
_LIST_FROM = DENSE_FROM
_NO_SLOT = -1
_EVERYWHERE, _NO_PHRASE = Scope(), Phrase()
_NO_CANDIDATES = Candidates(np.empty(0, np.int64), [], np.empty(0))


class _Desk:
    """What one thread's kernel writes in, and a box of that with the collection, for plain text."""

    box: Box

    def __init__(self, resident: Resident) -> None:
        self.room = Query.with_room(len(resident.frequencies)), Tally.with_room(len(resident.ids))
        #: The counts that the box has tf weights for; 0 if it is out of date.
        self.counts = 0


class TunedRanker:
    """Threads may search it together. The Searcher keeps `update` apart from all else."""

    def __init__(
        self, store: Store, memory_limit: int, threads: int | None,
        collection: Collection, checkpoint: Checkpoint,
    ) -> None:  # fmt: skip
        self._resident = Resident(collection, checkpoint)
        self._threads = threads or available_cores()
        self._desks: list[_Desk] = []  # the idle ones
        self._word_order = KeptWordOrder(store, memory_limit)
        self.rules = collection.rules
        self.is_split = self.rules.settings.is_split
        self._term_ids = TermIds(self.rules.analyzer, self._resident.term_ids)
        self._follow_resident()
        checkpoint()
        # So that no later call waits for the compiler.
        self.search([""], Cut())
        self._resident.impacts.compile()

    def update(self, collection: Collection) -> bool:
        """Catch up with later writes. After False or an error, this object must be closed."""
        if collection.state.next_term != self.state.next_term:
            self._term_ids = TermIds(self.rules.analyzer, self._resident.term_ids)
        if not self._resident.update(collection):
            return False
        self._follow_resident()
        return True

    def close(self) -> None:
        self._word_order.close()

    def search(self, texts: Sequence[str], cut: Cut) -> list[list[Hit]]:
        if not cut.depth or not texts:
            return [[] for _ in texts]
        if len(texts) <= _QUERIES_A_TASK:
            return self._rankings(self._term_ids.of(texts), _NO_SLOT, cut)
        tasks = [texts[at : at + _QUERIES_A_TASK] for at in range(0, len(texts), _QUERIES_A_TASK)]
        with _collector_paused():
            return _shared_out(lambda task: self.search(task, cut), tasks, self._threads)

    def similar(self, document_id: str, cut: Cut) -> list[Hit]:
        slot = self._resident.slot_of(document_id)
        if slot is None:
            raise DocumentNotFoundError(document_id)
        return self._rankings(END, slot, cut)[0] if cut.depth else []

    def known(self, names: Sequence[str]) -> Terms:
        resident = self._resident
        ids = np.fromiter(map(resident.term_ids.get, names, repeat(UNKNOWN)), np.int64, len(names))
        places = np.logical_and(ids != UNKNOWN, resident.frequencies[ids]).nonzero()[0]
        places = places[ids[places].argsort()]
        ids = ids[places]
        frequencies = resident.frequencies[ids]
        return Terms(ids, list(map(names.__getitem__, places.tolist())), frequencies, frequencies)

    def holding(self, term_ids: Ints) -> Mask:
        return self._resident.impacts.holding(term_ids)

    def holding_all(self, term_ids: Ints) -> Selection:
        return self._resident.impacts.holding_all(term_ids)

    def word_order(self, transaction: Transaction | None) -> WordOrder | None:
        return self._word_order.at(self.state, self.rules, transaction)

    def note_verified(self, words: int) -> None:
        self._word_order.note_verified(words)

    def top(self, vector: Vector, allowed: Selection | None, min_score: float) -> Top:
        resident, phrase = self._resident, _NO_PHRASE
        if isinstance(allowed, Phrased):
            phrase, allowed = allowed.finder.phrase, allowed.suspects
        if allowed and not allowed.size:
            return lambda depth: _NO_CANDIDATES
        impacts = resident.bm25() if vector.scoring == "bm25" else resident.impacts
        scope = Scope(vector.weights)
        if allowed and phrase is _NO_PHRASE and (narrow := resident.narrowed(impacts, allowed)):
            impacts = narrow
        elif allowed and allowed.size * _LIST_FROM <= resident.slots:
            scope = Scope(vector.weights, listed=allowed.slots)
        elif allowed:
            scope = Scope(vector.weights, allowed.bits)
        terms = vector.terms.ids.astype(np.int32).tobytes() + END

        def to_depth(depth: int) -> Candidates:
            desk = self._idle_desk()
            box = boxed(resident.documents(1), impacts.postings, scope, phrase, *desk.room)
            _, slots, scores, _ = top_k(
                box, terms, _NO_SLOT, min(depth, resident.slots + 1), min_score
            )
            self._desks.append(desk)
            return Candidates(slots, resident.ids[slots].tolist(), np.array(scores))

        return to_depth

    def _follow_resident(self) -> None:
        resident = self._resident
        self.state, self.version = resident.state, resident.state.version
        self.numbers, self.live = (
            resident.numbers[: resident.slots],
            resident.live[: resident.slots],
        )
        self.selections = resident.selections
        for desk in self._desks:
            desk.counts = 0

    def _idle_desk(self) -> _Desk:
        try:
            return self._desks.pop()
        except IndexError:
            return _Desk(self._resident)

    def _rankings(self, terms: bytes, like: int, cut: Cut) -> list[list[Hit]]:
        resident, desk = self._resident, self._idle_desk()
        if len(terms) >= 4 * desk.counts:
            documents = resident.documents(len(terms) // 4)
            desk.box = boxed(
                documents, resident.impacts.postings, _EVERYWHERE, _NO_PHRASE, *desk.room
            )
            desk.counts = len(documents.tf)
        depth = min(cut.depth, resident.slots + 1)
        offsets, slots, scores, ties = top_k(desk.box, terms, like, depth, cut.min_score)
        self._desks.append(desk)
        ids = resident.ids[slots].tolist()
        for start, kept, size in ties:
            ids[start : start + size] = sorted(ids[start : start + size])[:kept]
        hits = hits_of(ids, scores)
        rankings = [hits] if len(offsets) == 2 else [hits[a:b] for a, b in pairwise(offsets)]
        return [hits[cut.offset :] for hits in rankings] if cut.offset else rankings


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Hits hold no cycles, yet making thousands sets off collections that outlast the search."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _shared_out(
    rank: Callable[[Sequence[str]], list[list[Hit]]], tasks: list[Sequence[str]], threads: int
) -> list[list[Hit]]:
    """The calling thread works too. While one is in the kernel, another has the GIL."""
    waiting = enumerate(tasks)
    done: list[list[list[Hit]]] = [[] for _ in tasks]

    errors: list[BaseException] = []

    def work() -> None:
        try:
            for at, task in waiting:
                done[at] = rank(task)
        except BaseException as error:
            errors.append(error)
            tasks.clear()  # after an error or Ctrl-C, the others stop too

    # Not an executor, which refuses work once the main thread has ended.
    helpers = [threading.Thread(target=work) for _ in range(min(threads, len(tasks)) - 1)]
    for helper in helpers:
        helper.start()
    work()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
    return list(chain.from_iterable(done))
