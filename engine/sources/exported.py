"""The record that `export` writes for a document, and how `index` reads it back."""

from typing import Any

from engine.documents import Document, storable
from engine.errors import InputError
from engine.sources import limits
from engine.sources.chunk import Origin
from engine.sources.values import as_json

#: Tells an export, whose metadata is nested so that any key is safe, from other records.
MARK = "_termdex"
_OWN_FIELDS = ("id", "title", "text", "metadata", MARK)


def to_record(document: Document, origin: Origin | None) -> dict[str, Any]:
    details: dict[str, Any] = origin._asdict() if origin else {}
    if document.sections:
        details["sections"] = document.sections
    values = (document.id, document.title, document.text, document.metadata, details)
    return dict(zip(_OWN_FIELDS, values, strict=True))


def from_record(record: dict[str, Any]) -> tuple[Document, Origin | None]:
    details, metadata = record[MARK], record.get("metadata") or {}
    if not isinstance(details, dict) or not isinstance(metadata, dict):
        raise InputError(f"in an exported record, {MARK!r} and 'metadata' must be objects")
    added = {name: value for name, value in record.items() if name not in _OWN_FIELDS}
    document = storable(
        Document(
            record.get("id", ""),
            record.get("text", ""),
            record.get("title", ""),
            as_json(metadata | added),
            details.get("sections", ()),
        )
    )
    limits.require_short(len(document.text))
    path, modified = details.get("path"), details.get("modified")
    if not isinstance(path, str):
        return document, None
    is_time = isinstance(modified, int) and abs(modified) < 2**63
    return document, Origin(path, modified if is_time else None)
