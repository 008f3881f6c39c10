"""Carrying out a plan, in transactions that each leave the collection ready to go on from."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from functools import lru_cache, partial
from itertools import chain
from operator import attrgetter

from engine.collection import Store
from engine.documents import Document, storable_id
from engine.indexing.batch import Batch, groups
from engine.indexing.writer import Writer, writing
from engine.ingest.ownership import Ownership, Places, Reading
from engine.ingest.plan import Plan, Progress, Request
from engine.sources.chunk import Chunk
from engine.sources.extraction import extract
from engine.sources.report import IndexReport, Problem
from engine.sources.walking import SourceFile
from engine.storage import sources
from engine.storage.sources import StoredSource

# A commit may recompute all norms, so each comes after as long again as the run has taken.
FIRST_COMMIT_SECONDS = 5.0
_LONGEST_TRANSACTION_SECONDS = 600.0
# Within a file a commit saves less, because the next run reads the file from its start.
_PATIENCE_WITHIN_A_FILE = 6
# Some ten passages.
_LONG_CHARACTERS = 12_000


class Run:
    def __init__(self, store: Store, plan: Plan, request: Request, report: IndexReport) -> None:
        self._store, self._plan, self._request, self._report = store, plan, request, report
        self._ownership = Ownership(report, request.replace, {each.id for each in plan.gone})
        self._readings = {
            file.path: Reading(file, incomplete=file.is_pipe) for file in plan.to_read
        }
        self._places = Places()
        self._finished: list[Reading] = []  # since the last commit
        self._exhausted = False
        self._characters = self._long_characters = 0

    def complete(self, executor: Executor | None, progress: Progress | None) -> None:
        _wait_for_the_clock(self._plan.to_read)
        started = time.monotonic()
        with closing(extract(self._plan.to_read, self._request.options, executor)) as extracted:
            chunks = self._chunks(extracted, progress or (lambda done, total: None))
            # A slow pipe is waited for here, where no other writer waits in turn.
            chunks = chain([next(chunks)], chunks) if self._readings else chunks
            while not self._exhausted:
                seconds = max(FIRST_COMMIT_SECONDS, time.monotonic() - started)
                with writing(self._store) as writer:
                    self._transact(writer, chunks, min(seconds, _LONGEST_TRANSACTION_SECONDS))
                self._report.count(writer.changes)

    def _transact(
        self, writer: Writer, chunks: Iterator[tuple[Reading, Chunk | None]], seconds: float
    ) -> None:
        ownership = self._ownership
        ownership.begin_transaction(writer.collection.state.next_document)
        # In each transaction, because another run may have dropped a source meanwhile.
        pending = {storable_id(path): each for path, each in self._readings.items()}
        ids = sources.register(writer.collection.transaction, dict.fromkeys(pending))
        for path, reading in pending.items():
            reading.source = ids[path]
            if self._request.mirrors(reading.file):
                ownership.unsettled.add(reading.source)

        @lru_cache
        def path_of(source: int) -> str:
            return sources.with_id(writer.collection.transaction, source).path

        may_replace = partial(ownership.may_replace, path_of=path_of)
        documents = chain.from_iterable(self._documents(writer, chunks, seconds))
        writer.add(map(self._batch, groups(documents)), may_replace)
        self._drop_what_was_not_met(writer)
        if self._exhausted:
            writer.add(ownership.take_waiting(), may_replace)
            self._remove_gone(writer)
            is_long = self._long_characters > self._characters / 2
            self._report.suggest_split = is_long and not writer.collection.rules.settings.is_split
        self._stamp_finished(writer)
        ownership.end_transaction(writer.collection.state.next_document)

    def _chunks(
        self, extracted: Iterable[tuple[SourceFile, Iterable[Chunk]]], progress: Progress
    ) -> Iterator[tuple[Reading, Chunk | None]]:
        """None follows a file's last chunk."""
        files = self._plan.to_read
        done, total = 0, 0 if any(f.is_pipe for f in files) else sum(f.size for f in files)
        for file, chunks in extracted:
            reading = self._readings[file.path]
            for chunk in chunks:
                yield reading, chunk
                progress(done + int(file.size * chunk.progress), total)
            done += file.size
            yield reading, None

    def _documents(
        self, writer: Writer, chunks: Iterator[tuple[Reading, Chunk | None]], seconds: float
    ) -> Iterator[list[Document]]:
        """Until it is time to commit."""
        started = time.monotonic()
        for reading, chunk in chunks:
            if chunk is None:
                self._finished.append(self._readings.pop(reading.file.path))
            else:
                self._take_note(writer, reading, chunk)
                yield chunk.documents
            patience = 1 if chunk is None else _PATIENCE_WITHIN_A_FILE
            if self._readings and time.monotonic() - started >= seconds * patience:
                return
        self._exhausted = True

    def _take_note(self, writer: Writer, reading: Reading, chunk: Chunk) -> None:
        if reading.file.walked:
            self._leave_out_own_backup(reading, chunk)
        path = reading.file.path
        if chunk.skipped and not self._request.prune and self._plan.holds_documents(reading.source):
            # As when a dump has failed: more likely an accident than a wish.
            kept = "its earlier documents are kept, and --prune removes them"
            chunk.failures.append((0, f"{chunk.skipped}; {kept}"))
            chunk.skipped = None
        for line, reason in chunk.failures:
            reading.damaged = True
            self._ownership.fail(reading, line, reason)
        if chunk.skipped:
            reading.skipped = chunk.skipped
            self._report.skipped.append(Problem(path, chunk.skipped))
        self._report.notes += [Problem(path, note) for note in chunk.notes]
        reading.gave_documents |= bool(chunk.documents)
        self._places.extend(reading, chunk.lines, self._owners(writer, reading, chunk))

    def _owners(self, writer: Writer, reading: Reading, chunk: Chunk) -> list[int]:
        """The source of each document: the file, or for an export the one that it names."""
        owners = [reading.source] * len(chunk.documents)
        # An export that lies in a folder is no instruction to restore what that folder lost.
        if chunk.origins and not reading.file.walked and not self._request.options.id_prefix:
            ids = sources.register(writer.collection.transaction, dict(chunk.origins.values()))
            for position, origin in chunk.origins.items():
                owners[position] = ids[origin.path]
            reading.incomplete = True  # no count of its own shows that they are still there
        return owners

    def _leave_out_own_backup(self, reading: Reading, chunk: Chunk) -> None:
        """An export of the folder that lies in it would bring back the files that were deleted."""
        own = {at for at, origin in chunk.origins.items() if self._plan.walks(origin.path)}
        if own:
            kept = [at for at in range(len(chunk.documents)) if at not in own]
            chunk.documents = [chunk.documents[at] for at in kept]
            chunk.lines = [chunk.lines[at] for at in kept]
            note = Problem(reading.file.path, "its copies of this folder's files are left out")
            if note not in self._report.notes:
                self._report.notes.append(note)

    def _batch(self, documents: list[Document]) -> Batch:
        lengths = list(map(len, map(attrgetter("text"), documents)))
        self._characters += sum(lengths)
        self._long_characters += sum(filter(_LONG_CHARACTERS.__lt__, lengths))
        return self._ownership.batch(documents, self._places.pop_first(len(documents)))

    def _drop_what_was_not_met(self, writer: Writer) -> None:
        read = {each.source: each for each in self._finished if not each.damaged}
        stale = []
        if self._ownership.may_have_missed:
            for document_id, source in self._not_met(writer, list(read)):
                if self._request.mirrors(read[source].file):
                    stale.append(document_id)
                else:
                    read[source].incomplete = True  # a later --prune has to find it
        writer.remove(stale)

    def _remove_gone(self, writer: Writer) -> None:
        # By path, because the plan was made before this transaction.
        paths = [each.path for each in self._plan.gone]
        ids = [each.id for each in sources.with_paths(writer.collection.transaction, paths)]
        writer.remove(document_id for document_id, _ in self._not_met(writer, ids))
        sources.remove_unused(writer.collection.transaction, ids)

    def _not_met(self, writer: Writer, source_ids: list[int]) -> list[tuple[str, int]]:
        """The id and source of their documents that this run has neither written nor confirmed."""
        collection = writer.collection
        split = collection.rules.settings.is_split
        return [
            (document_id, source)
            for number, document_id, source in sources.held_documents(
                collection.transaction, source_ids, split
            )
            if not self._ownership.was_met(number)
        ]

    def _stamp_finished(self, writer: Writer) -> None:
        collection = writer.collection
        # One that gave nothing keeps the time of the version whose documents are stored.
        read = [each for each in self._finished if each.gave_documents or not each.damaged]
        begun = {each for each in self._readings.values() if each.gave_documents}
        read += begun
        ids = [each.source for each in read]
        counts = sources.document_counts(
            collection.transaction, ids, collection.rules.settings.is_split
        )
        rows = [
            StoredSource(
                each.source,
                storable_id(each.file.path),
                each.file.modified,
                None if each.incomplete or each in begun else self._plan.stamp(each.file),
                counts.get(each.source, 0),
                each.skipped,
            )
            for each in read
        ]
        sources.rewrite(collection.transaction, rows)
        self._finished = []


def _wait_for_the_clock(files: list[SourceFile]) -> None:
    """File times move in ticks. An edit in the tick of the last one would leave them the same."""
    latest = max((file.changed for file in files), default=0)
    tick = 0.02 if latest % 10**7 else 2.0
    time.sleep(max(0.0, min(tick, latest / 1e9 + tick - time.time())))
