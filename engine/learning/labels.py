"""Labels as people write them, and a record's text without its label."""

import json
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from engine.documents import Document, indexed_content
from engine.errors import InputError
from engine.learning.results import Label
from engine.sources.values import strings


def field_named(name: str, fields: Iterable[str]) -> str | None:
    """The field with this name or, failing that, with this name in another letter case."""
    alike = [each for each in fields if each.strip().casefold() == name.strip().casefold()]
    return name if name in alike else next(iter(alike), None)


def label_of(document_id: str, metadata: Mapping[str, Any], field: str) -> Label | None:
    value = metadata[field] if field in metadata else metadata.get(field_named(field, metadata))  # type: ignore[arg-type]
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, list | dict):
        raise InputError(
            f"{document_id!r} has several values for {field!r}; a document can have only one label"
        )
    label: Label | None = (value.strip() or None) if isinstance(value, str) else value
    return label


def spelled(label: Label) -> str:
    return label if isinstance(label, str) else json.dumps(label)


def key_of(label: Label) -> str:
    """`Spam` and `spam` are one label, and so are 1 and 1.0, from JSON or from a CSV file."""
    key = unicodedata.normalize("NFC", " ".join(spelled(label).casefold().split()))
    return key[:-2] if key.endswith(".0") and key[:-2].lstrip("-").isdigit() else key


def joined_fields(metadata: Mapping[str, Any]) -> str:
    """The text of a record that has no text field."""
    return "\n".join(strings(dict(metadata)))


def content_without_label(document: Document, field: str) -> str:
    """A record that has no text field is indexed by all its fields, which gives its label away."""
    if document.text != joined_fields(document.metadata):
        return document.content
    label_field = field_named(field, document.metadata)
    others = {name: value for name, value in document.metadata.items() if name != label_field}
    return indexed_content(document.title, joined_fields(others))
