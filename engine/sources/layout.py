"""Which of a record's fields are its id, text and title."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from engine.errors import InputError
from engine.sources.options import ReadOptions

_ID_FIELDS = ("id", "_id")
_TEXT_FIELDS = ("text", "body", "content")
_NAMES_SHOWN = 12


class Layout(NamedTuple):
    """The fields that have a role, as the record spells them."""

    id: str | None
    texts: tuple[str, ...]
    title: str | None
    #: Each is the text if those before it are empty, and metadata otherwise.
    spare_texts: tuple[str, ...]


@lru_cache(maxsize=1024)
def layout_of(fields: tuple[str, ...], options: ReadOptions) -> Layout:
    folded = {_folded(name): name for name in reversed(fields)}

    def present(names: Iterable[str]) -> list[str]:
        found = (name if name in fields else folded.get(_folded(name)) for name in names)
        return [name for name in found if name is not None]

    ids = present([options.id_field] if options.id_field else _ID_FIELDS)
    titles = present([options.title_field or "title"])
    texts = present(options.text_fields or _TEXT_FIELDS)
    if not options.title_field and titles and titles[0] in texts:
        texts.remove(titles[0])  # a title is indexed anyway
    used = len(texts) if options.text_fields else 1
    return Layout(
        next(iter(ids), None), tuple(texts[:used]), next(iter(titles), None), tuple(texts[used:])
    )


def require_chosen_fields(fields: list[str], options: ReadOptions) -> None:
    """A mistyped name would otherwise give empty documents, or ids that nobody asked for."""
    folded = set(map(_folded, fields))
    chosen = [("id", options.id_field), ("title", options.title_field)]
    for role, name in [*chosen, *(("text", name) for name in options.text_fields)]:
        if name and fields and _folded(name) not in folded:
            listed = ", ".join(fields[:_NAMES_SHOWN])
            raise InputError(f"--{role}-field {name!r} is not among its fields: {listed}")


def _folded(name: str) -> str:
    return name.strip().casefold()
