"""Files that come as bytes with a name. The name is their id, and is never opened."""

import gzip
import io
import threading

from engine.collection import Store
from engine.documents import Document
from engine.errors import InputError
from engine.indexing.batch import Batch, batches
from engine.indexing.writer import writing
from engine.sources import limits
from engine.sources.kinds import MAYBE_TEXT, is_gzip, kind_of
from engine.sources.options import ReadOptions
from engine.sources.reading import read_source, reason_for
from engine.sources.report import IndexReport, Problem
from engine.sources.source import NothingToIndexError, Source
from engine.storage.documents import StoredDocument

#: The page looks for this, to offer replacing.
TAKEN = "belongs to another document"

# PDFium must not be entered by two threads, and one file at a time bounds the memory.
_ONE_AT_A_TIME = threading.Lock()


def add_upload(store: Store, name: str, data: bytes, replace: bool) -> IndexReport:
    report = IndexReport()
    if kind_of(name) is None:
        report.skipped.append(Problem(name, "not a kind of file that termdex reads"))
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
    report.added, report.updated = writer.changes.added, writer.changes.updated
    return report


def text_of_upload(name: str, data: bytes) -> str:
    report = IndexReport()
    found = _read(name, data, report)
    for place, reason in report.failed + report.skipped:
        raise InputError(f"cannot read {place}: {reason}")
    return "\n\n".join(document.content for _, document in found)


def _read(name: str, data: bytes, report: IndexReport) -> list[tuple[str, Document]]:
    """Each storable document, after its place. What goes wrong is in the report."""
    kind = kind_of(name) or MAYBE_TEXT
    try:
        with _ONE_AT_A_TIME:
            source = Source.of(name, _unpacked(data) if is_gzip(name) else data, ReadOptions())
            chunks = list(read_source(source, kind))
    except NothingToIndexError as error:
        report.skipped.append(Problem(name, str(error)))
        return []
    except Exception as error:  # parsers raise errors of every type on damaged input
        report.failed.append(Problem(name, reason_for(error, kind.name)))
        return []
    report.notes += [Problem(name, note) for note in source.notes]
    return [each for chunk in chunks for each in chunk.usable(name, report)]


def _unpacked(data: bytes) -> bytes:
    unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_UNPACKED_BYTES + 1)
    if len(unpacked) > limits.MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks past the limit of {limits.MAX_UNPACKED_BYTES // 10**6} MB")
    return unpacked
