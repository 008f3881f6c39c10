"""Who may overwrite an id: the source that holds it, once in a run."""

from collections.abc import Callable
from dataclasses import dataclass, field

from engine.documents import Document, storable
from engine.errors import InputError
from engine.indexing.batch import Batch
from engine.sources.kinds import STANDARD_INPUT
from engine.sources.report import IndexReport, Problem, place_in
from engine.sources.walking import SourceFile
from engine.storage.documents import StoredDocument

_CURE = "use --replace to overwrite it, or --id-prefix to keep both"
_TWICE_CURE = "--replace keeps the last; --id-field, or --id-prefix for each file, keeps all"


@dataclass(slots=True, eq=False)
class Reading:
    """How far a run has come with one file."""

    file: SourceFile
    source: int = 0
    gave_documents: bool = False
    skipped: str | None = None
    #: Some of it could not be read, so it may still hold documents that were not met.
    damaged: bool = False
    #: The next run has to read it again.
    incomplete: bool = False


@dataclass(slots=True)
class Places:
    """For each of some documents, where it was read and whose it is to be."""

    readings: list[Reading] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)

    def extend(self, reading: Reading, lines: list[int], sources: list[int]) -> None:
        self.readings += [reading] * len(lines)
        self.lines += lines
        self.sources += sources

    def pop_first(self, count: int) -> "Places":
        first = Places(self.readings[:count], self.lines[:count], self.sources[:count])
        del self.readings[:count], self.lines[:count], self.sources[:count]
        return first

    def take(self, positions: list[int]) -> "Places":
        return Places(
            [self.readings[at] for at in positions],
            [self.lines[at] for at in positions],
            [self.sources[at] for at in positions],
        )


class Ownership:
    def __init__(self, report: IndexReport, replace: bool, gone: set[int]) -> None:
        #: The sources that this run has yet to mirror. They may turn out to have dropped an id.
        self.unsettled: set[int] = set()
        self._report, self._replace, self._gone = report, replace, gone
        self._readings: dict[int, Reading] = {}
        self._waiting: list[Batch] = []
        # By document number: whether this run has written it or found it unchanged.
        self._met = bytearray()

    def begin_transaction(self, next_document: int) -> None:
        self._met += bytes(next_document - len(self._met))

    def end_transaction(self, next_document: int) -> None:
        self._met += b"\1" * (next_document - len(self._met))

    @property
    def may_have_missed(self) -> bool:
        """False while every document is one that this run has met, as in a first run."""
        return 0 in self._met

    def was_met(self, number: int) -> bool:
        return number >= len(self._met) or bool(self._met[number])

    def batch(self, documents: list[Document], places: Places) -> Batch:
        """Those that can be stored, one for each id. The others are reported."""
        batch = Batch.if_plainly_storable(documents)
        if batch is None:
            kept = self._storable(documents, places)
            batch, places = Batch.of([documents[at] for at in kept]), places.take(kept)
        batch.sources, batch.lines = list(places.sources), places.lines
        # A document of an export goes to its first source, but is reported where it was read.
        self._readings.update(zip(places.sources, places.readings, strict=True))
        return batch

    def may_replace(
        self, batch: Batch, position: int, old: StoredDocument, path_of: Callable[[int], str]
    ) -> bool:
        source = batch.sources[position]
        assert source is not None
        reading = self._readings[source]
        if self._replace:
            clash = None
        elif self.was_met(old.number):
            clash = "occurs twice"
        elif source != reading.source:
            # An export may be older than the file that it was made from.
            is_same = old.source == source and batch.repeats(position, old)
            clash = None if is_same else "is in the collection with other content"
        elif old.source == source or old.source in self._gone:
            clash = None
        elif old.source is None:
            clash = "belongs to a document that a program added"
        elif old.source in self.unsettled:
            self._waiting.append(batch.take([position]))
            reading.incomplete = True
            return False
        else:
            clash = f"already belongs to {_named(path_of(old.source))}"
        if clash:
            cure = _TWICE_CURE if old.source == source else _CURE
            self.fail(reading, batch.lines[position], f"the id {old.id!r} {clash}; {cure}")
        elif old.number < len(self._met):
            self._met[old.number] = True
        return not clash

    def take_waiting(self) -> list[Batch]:
        """Records that may have moved between files, to be tried again when all are mirrored."""
        self.unsettled.clear()
        waiting, self._waiting = self._waiting, []
        return waiting

    def fail(self, reading: Reading, line: int, reason: str) -> None:
        reading.incomplete = True
        self._report.failed.append(Problem(place_in(_named(reading.file.path), line), reason))

    def _storable(self, documents: list[Document], places: Places) -> list[int]:
        positions: dict[str, int] = {}
        for position, document in enumerate(documents):
            reading, line = places.readings[position], places.lines[position]
            try:
                document_id = storable(document).id
            except InputError as error:
                reading.damaged = True
                self.fail(reading, line, str(error))
                continue
            if document_id in positions and not self._replace:
                self.fail(reading, line, f"the id {document_id!r} occurs twice; {_TWICE_CURE}")
            else:
                positions[document_id] = position
        return sorted(positions.values())


def _named(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path
