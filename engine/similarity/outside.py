"""Reading the records that are to be matched, not indexed."""

from collections.abc import Callable, Iterable

from engine.documents import Document, storable
from engine.errors import InputError
from engine.sources.extraction import extract
from engine.sources.options import ReadOptions
from engine.sources.report import IndexReport, Problem
from engine.sources.source import Chunk
from engine.sources.walking import Walk


def read_records(
    paths: Iterable[str], options: ReadOptions, is_database: Callable[[str], bool]
) -> tuple[list[Document], IndexReport]:
    records: list[Document] = []
    report = IndexReport()
    walk = Walk(report, is_database=is_database)
    walk.visit(paths)
    report.failed += [Problem(path, e.strerror or str(e)) for path, e in walk.unreachable.items()]
    for file, chunks in extract(list(walk.files.values()), options):
        for chunk in chunks:
            records += _usable(chunk, file.path, report)
    return records, report


def _usable(chunk: Chunk, path: str, report: IndexReport) -> list[Document]:
    """The rest of the chunk goes to the report."""
    usable, failures = [], list(chunk.failures)
    for line, document in zip(chunk.lines, chunk.documents, strict=True):
        try:
            usable.append(storable(document))
        except InputError as error:
            failures.append((line, str(error)))
    report.failed += [Problem(f"{path}:{line}" if line else path, why) for line, why in failures]
    report.notes += [Problem(path, note) for note in chunk.notes]
    if chunk.skipped:
        report.skipped.append(Problem(path, chunk.skipped))
    return usable
