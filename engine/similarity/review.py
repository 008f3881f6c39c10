"""Tables for people to review: what a document is called, beside its id."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from engine.collection import Store
from engine.documents import Document, decode_metadata
from engine.parts import part_id
from engine.storage import captions

Row = dict[str, Any]

_ROWS_AT_ONCE = 20_000
_OPENING_CHARACTERS = 80


def captioned(
    store: Store,
    rows: Iterable[Row],
    fields: Sequence[str],
    outside: Mapping[str, Document] | None = None,
) -> Iterator[Row]:
    """Adds a title and the fields for each of a row's `id`, or its `a` and `b`.

    With `outside`, that is where `a` is found. A document removed meanwhile has blanks.
    """
    rows = iter(rows)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        sides = ["id"] if "id" in batch[0] else ["a", "b"]
        stored = sides if outside is None else ["b"]
        found = _stored(store, {row[side] for row in batch for side in stored} - {None})
        for side in sides:
            known = found if outside is None or side == "b" else outside
            prefix = "" if side == "id" else f"{side}_"
            cells = {
                name: _cells(known.get(name), prefix, fields, batch[0])
                for name in {row[side] for row in batch}
            }
            batch = [row | cells[row[side]] for row in batch]
        yield from batch


def _cells(document: Document | None, prefix: str, fields: Sequence[str], taken: Row) -> Row:
    cells: Row = {f"{prefix}title": document and (document.title or _opening(document.text))}
    metadata = document.metadata if document else {}
    for field in fields:
        name = prefix + field
        spelled = field if field in metadata else _spelled(field, metadata)
        cells[f"field_{name}" if name in taken or name in cells else name] = metadata.get(spelled)
    return cells


def _spelled(field: str, metadata: Mapping[str, Any]) -> str:
    """Two sheets seldom agree on the case of a heading."""
    return next((name for name in metadata if name.strip().lower() == field.lower()), field)


def _opening(text: str) -> str:
    words = " ".join(text[: captions.OPENING].split())
    if len(words) <= _OPENING_CHARACTERS:
        return words
    return words[:_OPENING_CHARACTERS].rsplit(" ", 1)[0] + "..."


def _stored(store: Store, ids: set[str]) -> dict[str, Document]:
    """With only the opening of each text. A parent is known by its first part."""
    with store.reading() as collection:
        if collection is None:
            return {}
        names = {name: name for name in ids}
        if collection.rules.settings.split != "none":
            names |= {part_id(name, 1): name for name in ids}
        found = captions.with_ids(collection.transaction, list(names))
    # Sorted, so that a parent whose id is also that of another's part comes out as the parent.
    return {
        names[name]: Document(name, opening, title or "", decode_metadata(metadata))
        for name, title, metadata, opening in sorted(found, key=lambda row: row[0])
    }
