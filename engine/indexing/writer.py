"""One write transaction: adds, replacements and removals, in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import islice
from typing import NamedTuple

from engine.collection import Collection, Store
from engine.errors import InputError
from engine.indexing import segments, wholes
from engine.indexing.backlog import Backlog
from engine.indexing.batch import Batch
from engine.indexing.draft import Draft
from engine.indexing.numbering import CompiledNumbering
from engine.indexing.seen import SeenIds
from engine.indexing.tokens import Tokens
from engine.indexing.vocabulary import Analysed, Vocabulary, analyse
from engine.parts import parent_id
from engine.results import Changes
from engine.storage import documents, sources
from engine.storage.documents import StoredDocument
from engine.storage.state import advance, write_state

# So many are read ahead, to see whether the write is large enough for numba.
COMPILED_FROM_BATCHES = 7
_REMOVALS_A_STEP = 2000

#: Says whether the document at a position in a batch may take the place of a stored one.
MayReplace = Callable[[Batch, int, StoredDocument], bool]


@contextmanager
def writing(store: Store) -> Iterator["Writer"]:
    """Commits all that was written, or nothing if the block raises."""
    with store.writing() as collection, writer_for(collection, store) as writer:
        yield writer


@contextmanager
def writer_for(collection: Collection, store: Store) -> Iterator["Writer"]:
    with closing(Backlog()) as backlog:
        writer = Writer(collection, backlog, store)
        yield writer
        writer.finish()


def optimize(store: Store) -> None:
    with store.writing() as collection:
        segments.begin_epoch(collection, compact=True)
        known = [each.id for each in sources.everything(collection.transaction)]
        sources.remove_unused(collection.transaction, known)  # a path can be a secret too
        write_state(collection.transaction, collection.state)
    store.database.vacuum()


class _Prepared(NamedTuple):
    batch: Batch
    #: What is stored of it, and for each row the position of its document in the batch.
    rows: Batch
    owners: Sequence[int]
    analysis: Future[Analysed] | None


class Writer:
    def __init__(self, collection: Collection, backlog: Backlog, store: Store) -> None:
        self.changes = Changes()
        self._collection = collection
        self._backlog = backlog
        self._overlap = store.database.concurrent
        self._cluster = store.cluster
        self._compiled = False
        self._moved = False  # whether any unchanged document went to another source
        self._open_draft: Draft | None = None
        self._mostly_known = False  # whether most of the latest batch was left unwritten
        self._latest_ids: list[str] = []  # their rows may be held in the backlog
        # In a collection that was empty, only an id that was seen can be stored already.
        self._seen = None if collection.state.documents else SeenIds()

    @property
    def collection(self) -> Collection:
        """For use once the writes so far have reached the transaction."""
        self._backlog.wait()
        return self._collection

    def add(self, batches: Iterable[Batch], may_replace: MayReplace | None = None) -> None:
        """Batches hold whole documents, and `changes` counts those, also where they are split."""
        prepared = map(self._prepare, batches)
        ahead = deque(islice(prepared, COMPILED_FROM_BATCHES))
        self._compiled = len(ahead) == COMPILED_FROM_BATCHES or CompiledNumbering.repays(
            sum(each.rows.contents.work for each in ahead)
        )
        if len(ahead) > 1 and self._overlap:
            self._backlog.start()
        with ThreadPoolExecutor(1, "termdex-tokenize") as pool:
            while ahead:
                current, draft = ahead.popleft(), self._draft()
                ahead.extend(islice(prepared, 1 if current.analysis or not ahead else 0))
                rows, tokens = self._admitted(draft, current, may_replace)
                if ahead and not current.analysis and not self._mostly_known:
                    draft.vocabulary.look_ahead(ahead[0].rows.contents, pool)
                if rows:
                    draft.add(rows, tokens)
                    self._latest_ids = current.batch.ids

    def remove(self, ids: Iterable[str]) -> None:
        """The ids of whole documents."""
        ids = iter(ids)
        while some := list(islice(ids, _REMOVALS_A_STEP)):
            draft = self._draft()
            if stored := wholes.stored_parts(self.collection, some):
                draft.remove([part for parts in stored.values() for part in parts])
                self.changes.removed += len(stored)
            if self._collection.rules.settings.is_split:
                self._refuse_parts([each for each in some if each not in stored])

    def finish(self) -> None:
        if self._open_draft is not None:
            self._open_draft.flush(last=True)
            self._open_draft = None
        collection, changes = self.collection, self.changes
        if not changes.added + changes.updated + changes.removed and not self._moved:
            return
        advance(collection.transaction, collection.state)
        if segments.epoch_is_over(collection.state):
            segments.begin_epoch(collection)
        segments.merge_latest(collection)
        write_state(collection.transaction, collection.state)

    def _prepare(self, batch: Batch) -> _Prepared:
        rules, analysis = self._collection.rules, None
        rows, owners = wholes.split_batch(batch, rules.settings.split)
        if self._cluster is not None:
            task = (self._collection.state.settings, rules.analyzer.version, rows.contents)
            analysis = self._cluster.executor().submit(analyse, *task)
        return _Prepared(batch, rows, owners, analysis)

    def _admitted(
        self, draft: Draft, prepared: _Prepared, may_replace: MayReplace | None
    ) -> tuple[Batch, Tokens]:
        """The rows to write and their chunks, once what they replace has been removed.

        Analysis comes first, while the database is busy, unless most of it would be wasted.
        """
        batch, rows, owners, analysis = prepared
        tokens = None
        if analysis:
            tokens = draft.vocabulary.adopt(analysis.result())
        elif not self._mostly_known:
            tokens = draft.vocabulary.tokenize(rows.contents)
        if stored := self._stored(batch.ids):
            written = self._make_room(draft, batch, stored, may_replace)
            kept = [row for row, owner in enumerate(owners) if owner in written]
            rows, tokens = rows.take(kept), tokens and tokens.take(kept)
        else:
            self.changes.added += len(batch)
        self._mostly_known = 2 * len(rows) < len(owners)
        return rows, tokens or draft.vocabulary.tokenize(rows.contents)

    def _refuse_parts(self, ids: list[str]) -> None:
        for part in documents.with_ids(self._collection.transaction, ids):
            raise InputError(f"{part.id!r} is a part; remove or replace {parent_id(part.id)!r}")

    def _stored(self, ids: list[str]) -> dict[str, list[StoredDocument]]:
        if self._seen is not None:
            ids = [ids[position] for position in self._seen.add(ids).nonzero()[0].tolist()]
        if not ids:
            return {}
        if not set(ids).isdisjoint(self._latest_ids):
            self._backlog.release()
        self._backlog.wait_for_released()
        return wholes.stored_parts(self._collection, ids)

    def _make_room(
        self,
        draft: Draft,
        batch: Batch,
        stored: dict[str, list[StoredDocument]],
        may_replace: MayReplace | None,
    ) -> set[int]:
        """Remove the stored documents that the batch replaces. Returns the positions to write."""
        written, replaced = set(), []
        moved: dict[int | None, list[int]] = {}
        for position, parts in enumerate(map(stored.get, batch.ids)):
            if parts is None:
                self.changes.added += 1
                written.add(position)
                continue
            old = wholes.whole(batch.ids[position], parts)
            if may_replace is not None and not may_replace(batch, position, old):
                continue
            if not batch.repeats(position, old):
                self.changes.updated += 1
                written.add(position)
                replaced += parts
                continue
            self.changes.unchanged += 1
            if old.source != batch.sources[position]:
                moved.setdefault(batch.sources[position], []).extend(part.number for part in parts)
        for source, numbers in moved.items():
            documents.set_source(self.collection.transaction, numbers, source)
            self._moved = True
        if replaced:
            draft.remove(replaced)
        return written

    def _draft(self) -> Draft:
        vocabulary = None
        if self._open_draft is not None:
            if not self._open_draft.is_full:
                return self._open_draft
            vocabulary = self._open_draft.flush(last=False)
        if vocabulary is None:
            rules, state = self._collection.rules, self._collection.state
            vocabulary = Vocabulary(rules.analyzer, state.next_term, compiled=self._compiled)
        self._open_draft = Draft(self._collection, self._backlog, vocabulary)
        return self._open_draft
