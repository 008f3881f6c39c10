"""Records: from a JSON object's fields to a document's id, text, title and metadata."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from engine.documents import Document
from engine.errors import InputError
from engine.sources.walking import STANDARD_INPUT

_ID_FIELDS = ("id", "_id")
_TEXT_FIELDS = ("text", "body", "content")
_DECODER = json.JSONDecoder()


class _Layout(NamedTuple):
    id: str | None
    text: str | None
    title: str | None


def read_json_lines(lines: Iterable[str], path: str) -> Iterator[tuple[int, Document | str]]:
    """Each line's number, with its document or the reason why it has none."""
    for number, line in enumerate(lines, 1):
        if not (line := line.strip()):
            continue
        try:
            record, end = _DECODER.raw_decode(line)
            if end < len(line):
                raise json.JSONDecodeError("more follows the record", line, end)
            yield number, to_document(record, path, number)
        except json.JSONDecodeError as error:
            yield number, f"not valid JSON: {error.msg} at column {error.colno}"
        except (ValueError, RecursionError) as error:
            yield number, str(error)


def to_document(record: Any, path: str, row: int) -> Document:
    """Takes the record apart: what is left of it is the metadata."""
    if not isinstance(record, dict):
        raise InputError("a record must be a JSON object")
    layout = _layout(tuple(record))
    document_id = record.get(layout.id)
    if document_id is None or document_id == "":
        document_id = _content_hash(record) if path == STANDARD_INPUT else f"{path}#{row}"
    elif not isinstance(document_id, str):
        document_id = _as_text(document_id, layout.id)
    record.pop(layout.id, None)
    title = _as_text(record.pop(layout.title), layout.title) if layout.title else ""
    if layout.text:
        text = _as_text(record.pop(layout.text), layout.text)
    else:
        text = "\n".join(value for value in record.values() if isinstance(value, str))
    return Document(document_id, text, title, record)


@lru_cache(maxsize=1024)
def _layout(fields: tuple[str, ...]) -> _Layout:
    spelled = {name.strip().lower(): name for name in reversed(fields)}
    choices = (_ID_FIELDS, _TEXT_FIELDS, ("title",))
    return _Layout(*(next((spelled[n] for n in names if n in spelled), None) for names in choices))


def _as_text(value: Any, field: str | None) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        raise InputError(f"the field {field!r} must be text, not a list or an object")
    return "" if value is None else json.dumps(value)


def _content_hash(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()[:32]
