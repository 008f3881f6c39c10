"""The record that `export` writes for a document, and how `index` reads it back."""

from functools import lru_cache
from itertools import repeat
from typing import Any

import msgspec

from engine.documents import Document, Section, storable_id
from engine.errors import InputError
from engine.sources.chunk import Origin
from engine.sources.values import are_json, as_json

#: Tells an export, whose metadata is nested so that any key is safe, from other records.
MARK = "_termdex"


class Details(msgspec.Struct, omit_defaults=True, gc=False):
    path: str | None = None
    modified: int | None = None
    sections: tuple[Section, ...] = ()


class Record(msgspec.Struct, rename={"details": MARK}, gc=False):
    id: str
    title: str | None = None
    text: str = ""
    metadata: dict[str, Any] | None = None
    details: Details = msgspec.field(default_factory=Details)


_OWN_FIELDS = frozenset(Record.__struct_encode_fields__)


def to_record(document: Document, origin: Origin | None) -> Record:
    path, modified = origin or (None, None)
    details = Details(path, modified, document.sections)
    return Record(document.id, document.title, document.text, document.metadata, details)


def to_documents(records: list[dict[str, Any]]) -> list[Document]:
    """A field that someone has added to a record joins its metadata."""
    try:
        checked = msgspec.convert(records, list[Record])
    except msgspec.ValidationError as error:
        problem = str(error).removesuffix(" - at `$[0]`").replace("$[0].", "")
        raise InputError(f"not as `export` wrote it: {problem}") from None
    metadata = [each.metadata or {} for each in checked]
    if not all(map(_OWN_FIELDS.issuperset, records)):
        metadata = [
            own | {name: value for name, value in record.items() if name not in _OWN_FIELDS}
            for own, record in zip(metadata, records, strict=True)
        ]
    if not are_json(metadata):
        metadata = list(map(as_json, metadata))
    return [
        Document(each.id, each.text, each.title or "", own, each.details.sections)
        for each, own in zip(checked, metadata, strict=True)
    ]


def origins(records: list[dict[str, Any]]) -> dict[int, Origin]:
    """By position, for those of some sound records that were exported and came from a file."""
    marks = list(map(dict.get, records, repeat(MARK)))
    if not any(marks):
        return {}
    return {
        position: _origin(details["path"], details.get("modified"))
        for position, details in enumerate(marks)
        if details and details.get("path")
    }


@lru_cache
def _origin(path: str, modified: int | None) -> Origin:
    return Origin(storable_id(path), modified if abs(modified or 0) < 2**63 else None)
