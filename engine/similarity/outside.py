"""Reading the records that are to be matched, not indexed."""

from collections.abc import Callable, Iterable

from engine.documents import Document
from engine.sources.extraction import extract
from engine.sources.options import ReadOptions
from engine.sources.report import IndexReport, Problem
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
            records += [record for _, record in chunk.usable(file.path, report)]
    return records, report
