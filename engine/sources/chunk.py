"""What a reader makes of a file."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine.documents import Document, storable
from engine.errors import InputError
from engine.sources.report import IndexReport, Problem, place_in


class Origin(NamedTuple):
    """The file from which an exported document was first read."""

    path: str
    modified: int | None


@dataclass(slots=True)
class Chunk:
    """Some of what was read from one file."""

    documents: list[Document] = field(default_factory=list)
    #: The line or row of each document, for messages; 0 stands for the whole file.
    lines: list[int] = field(default_factory=list)
    #: Lines that gave no document, with the reason.
    failures: list[tuple[int, str]] = field(default_factory=list)
    #: By position in `documents`.
    origins: dict[int, Origin] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    skipped: str | None = None
    #: How much of the file has been read, from 0 to 1.
    progress: float = 0.0

    def usable(self, path: str, report: IndexReport) -> list[tuple[str, Document]]:
        """Each storable document, after its place. The rest of the chunk goes to the report."""
        found, failures = [], list(self.failures)
        for line, document in zip(self.lines, self.documents, strict=True):
            try:
                found.append((place_in(path, line), storable(document)))
            except InputError as error:
                failures.append((line, str(error)))
        report.failed += [Problem(place_in(path, line), reason) for line, reason in failures]
        report.notes += [Problem(path, note) for note in self.notes]
        if self.skipped:
            report.skipped.append(Problem(path, self.skipped))
        return found
