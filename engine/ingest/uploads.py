"""Files that come as bytes with a name. The name is their id, and is never opened."""

import threading

from engine.collection import Store
from engine.documents import Document
from engine.errors import InputError
from engine.indexing.batch import Batch, batches
from engine.indexing.writer import writing
from engine.sources.kinds import UNKNOWN_KIND, kind_of
from engine.sources.reading import read_bytes
from engine.sources.report import IndexReport, Problem
from engine.storage.documents import StoredDocument

#: The page looks for this, to offer replacing.
TAKEN = "belongs to another document"

# Reading one file at a time bounds the memory.
_ONE_AT_A_TIME = threading.Lock()


def add_upload(store: Store, name: str, data: bytes, replace: bool) -> IndexReport:
    report = IndexReport()
    if kind_of(name) is None:
        report.skipped.append(Problem(name, UNKNOWN_KIND))
        return report
    documents: dict[str, Document] = {}
    for place, document in _read(name, data, report):
        if document.id in documents:
            report.failed.append(Problem(place, f"the id {document.id!r} occurs twice"))
        else:
            documents[document.id] = document
    if not documents:
        return report

    def may_replace(batch: Batch, position: int, old: StoredDocument) -> bool:
        if batch.repeats(position, old):
            report.unchanged += 1  # and not written, so that it stays with its file on disk
            return False
        if not replace:
            report.failed.append(Problem(name, f"the id {old.id!r} {TAKEN}"))
        return replace

    with writing(store) as writer:
        writer.add(batches(documents.values()), may_replace)
    report.count(writer.changes)
    return report


def text_of_upload(name: str, data: bytes) -> str:
    report = IndexReport()
    found = _read(name, data, report)
    for place, reason in report.failed + report.skipped:
        raise InputError(f"cannot read {place}: {reason}")
    return "\n\n".join(document.content for _, document in found)


def _read(name: str, data: bytes, report: IndexReport) -> list[tuple[str, Document]]:
    """Each storable document, after its place. What goes wrong is in the report."""
    with _ONE_AT_A_TIME:
        return [each for chunk in read_bytes(name, data) for each in chunk.usable(name, report)]
