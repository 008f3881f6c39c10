"""Indexing files: documents from `sources` go to a writer, and what goes wrong goes to a report."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass

from engine.collection import Store
from engine.documents import Document, storable, storable_id
from engine.errors import InputError
from engine.indexing.batch import Batch, groups
from engine.indexing.writer import Writer, writing
from engine.sources.reading import is_readable, open_source, read_documents
from engine.sources.report import IndexReport, Problem
from engine.sources.walking import STANDARD_INPUT, SourceFile, find_files
from engine.storage import sources
from engine.storage.documents import StoredDocument

_CURE = "use --replace to overwrite it, or --id-prefix to keep both"
_LINES_A_REPORT = 4096


@dataclass(slots=True)
class _Places:
    """Where each document of a batch was read."""

    sources: list[int]
    lines: list[int]


class Ingest:
    """One run of `index`."""

    def __init__(
        self,
        store: Store,
        replace: bool,
        id_prefix: str,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        self._store = store
        self._replace = replace
        self._id_prefix = id_prefix
        self._progress = progress or (lambda done, total: None)
        self._report = IndexReport()
        self._paths: dict[int, str] = {}
        self._places = _Places([], [])
        # A stored document was met in this run if it is new or was found unchanged.
        self._first_number = 0
        self._met = bytearray()

    def run(self, paths: Iterable[str]) -> IndexReport:
        report, files = self._report, []
        for file in find_files(paths, report.failed):
            if is_readable(file.path):
                files.append(file)
            elif not self._store.database.owns(file.path):
                report.skipped.append(Problem(file.path, "not a kind of file that termdex reads"))
        if report.failed and not files:
            return report  # a mistyped path leaves no empty collection behind
        with writing(self._store) as writer:
            collection = writer.collection
            ids = sources.register(collection.transaction, [storable_id(f.path) for f in files])
            self._paths = {ids[storable_id(file.path)]: file.path for file in files}
            self._first_number = collection.state.next_document
            self._met = bytearray(self._first_number)
            writer.add(
                map(self._batch, groups(self._read(files))),
                lambda batch, position, old: self._may_replace(writer, batch, position, old),
            )
        return IndexReport(**asdict(writer.changes), skipped=report.skipped, failed=report.failed)

    def _read(self, files: list[SourceFile]) -> Iterator[Document]:
        streamed = any(file.path == STANDARD_INPUT for file in files)
        done, total = 0, 0 if streamed else sum(file.size for file in files)
        for source, file in zip(self._paths, files, strict=True):
            try:
                with open_source(file.path) as opened:
                    for line, document in read_documents(opened, file.path):
                        if isinstance(document, str):
                            self._fail(source, line, document)
                            continue
                        if line:
                            document.id = self._id_prefix + document.id
                        self._places.sources.append(source)
                        self._places.lines.append(line)
                        yield document
                        if line and not line % _LINES_A_REPORT and opened.seekable():
                            self._progress(done + opened.tell(), total)
            except (OSError, UnicodeError) as error:
                self._fail(source, 0, getattr(error, "strerror", None) or str(error))
            done += file.size
            self._progress(done, total)

    def _batch(self, documents: list[Document]) -> Batch:
        places, self._places = self._places, _Places([], [])
        batch = Batch.if_plainly_storable(documents)
        if batch is None:
            kept = self._storable(documents, places)
            batch = Batch.of([documents[position] for position in kept])
            places = _Places([places.sources[p] for p in kept], [places.lines[p] for p in kept])
        batch.sources, batch.lines = list(places.sources), places.lines
        return batch

    def _storable(self, documents: list[Document], places: _Places) -> list[int]:
        """The positions of the documents that can be stored, one for each id."""
        positions: dict[str, int] = {}
        for position, document in enumerate(documents):
            try:
                document_id = storable(document).id
                if document_id in positions and not self._replace:
                    raise InputError(f"the id {document_id!r} occurs twice; {_CURE}")
                positions[document_id] = position
            except InputError as error:
                self._fail(places.sources[position], places.lines[position], str(error))
        return sorted(positions.values())

    def _may_replace(
        self, writer: Writer, batch: Batch, position: int, old: StoredDocument
    ) -> bool:
        source = batch.sources[position]
        assert source is not None
        if self._replace:
            return True
        if old.number >= self._first_number or self._met[old.number]:
            clash = "occurs twice"
        elif old.source is None:
            clash = "belongs to a document that a program added"
        elif old.source != source:
            holder = sources.path_of(writer.collection.transaction, old.source)
            clash = f"already belongs to {_named(holder)}"
        else:
            self._met[old.number] = True
            return True
        self._fail(source, batch.lines[position], f"the id {old.id!r} {clash}; {_CURE}")
        return False

    def _fail(self, source: int, line: int, reason: str) -> None:
        name = _named(self._paths[source])
        self._report.failed.append(Problem(f"{name}:{line}" if line else name, reason))


def _named(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path
