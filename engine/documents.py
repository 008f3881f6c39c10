"""A document, and the rules that make it storable alike in both databases."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from operator import itemgetter
from typing import Any, NamedTuple

from engine.errors import InputError

# A PostgreSQL B-tree entry stops at 2,704 bytes; the same limit keeps collections portable.
MAX_ID_BYTES = 2048

# Some 60,000 pages. Analysing one document takes up to twenty times its size in memory.
MAX_TEXT_CHARACTERS = 100_000_000

# PostgreSQL text holds neither NUL nor a lone surrogate.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Section(NamedTuple):
    """Where a page, or the text under a heading, begins."""

    offset: int  # in the text, in characters
    label: str  # "page 3", "#anchor", or "" where there is nothing to point to


@dataclass(slots=True)
class Document:
    """A text to index. The title is indexed with it; the metadata is any JSON object."""

    id: str
    text: str
    title: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    #: In ascending order. Splitting follows them, and a hit names the one that it is in.
    sections: tuple[Section, ...] = ()

    @property
    def content(self) -> str:
        return indexed_content(self.title, self.text)


def indexed_content(title: str | None, text: str) -> str:
    return "\n".join((title, text)) if title else text


def storable_text(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def storable_id(document_id: str) -> str:
    """Unstorable characters are spelled out, so that ids which differ in them stay distinct."""
    if not isinstance(document_id, str):
        raise InputError(f"an id must be a string, not {type(document_id).__name__}")
    return _UNSTORABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", document_id)


def storable(document: Document) -> Document:
    """The document as it will be read back. Raises InputError if it cannot be stored."""
    if not isinstance(document, Document):
        raise InputError(f"expected a Document, not {type(document).__name__}")
    document_id = storable_id(document.id)
    if not document_id:
        raise InputError("a document's id is empty")
    if len(document_id.encode()) > MAX_ID_BYTES:
        raise InputError(f"the id {document_id[:40]!r}... is longer than {MAX_ID_BYTES:,} bytes")
    title = document.title or ""
    try:
        for name, value in (("text", document.text), ("title", title)):
            if not isinstance(value, str):
                raise InputError(f"its {name} must be a string, not {type(value).__name__}")
        if len(document.text) + len(title) > MAX_TEXT_CHARACTERS:
            raise InputError(f"its text is longer than {MAX_TEXT_CHARACTERS:,} characters")
        metadata = decode_metadata(encode_metadata(document.metadata))
        sections = decode_sections(encode_sections(document))
    except InputError as error:
        raise InputError(f"document {document_id!r}: {error}") from None
    return Document(
        document_id, storable_text(document.text), storable_text(title), metadata, sections
    )


def _json_value(value: object) -> object:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # numpy's scalars and arrays, as they come out of a data frame
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a JSON type")


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_json_value)
# NaN and the infinities are missing values: JSON has no way to write them.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def encode_metadata(metadata: Mapping[str, Any] | None) -> str | None:
    if not metadata:
        return None
    if not isinstance(metadata, Mapping):
        raise InputError(f"its metadata must be a dict, not {type(metadata).__name__}")
    try:
        encoded = _ENCODER.encode(metadata)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"its metadata cannot be written as JSON: {error}") from None
    if "NaN" in encoded or "Infinity" in encoded:
        encoded = _ENCODER.encode(decode_metadata(encoded))
    return encoded if encoded.isascii() else storable_text(encoded)


def decode_metadata(encoded: str | None) -> dict[str, Any]:
    metadata: dict[str, Any] = _DECODER.decode(encoded) if encoded else {}
    return metadata


def encode_sections(document: Document) -> str | None:
    try:
        pairs = [(int(offset), storable_text(label)) for offset, label in document.sections or ()]
    except (TypeError, ValueError):
        raise InputError("its sections must be pairs of an offset and a label") from None
    pairs.sort(key=itemgetter(0))
    if pairs and not 0 <= pairs[0][0] <= pairs[-1][0] <= len(document.text):
        raise InputError("one of its sections begins outside its text")
    return sections_json(pairs)


def sections_json(sections: Sequence[tuple[int, str]]) -> str | None:
    return _ENCODER.encode(sections) if sections else None


def decode_sections(encoded: str | None) -> tuple[Section, ...]:
    return tuple(map(Section._make, _DECODER.decode(encoded))) if encoded else ()
