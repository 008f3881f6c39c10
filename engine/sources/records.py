"""Records: from named fields to a document's id, text, title and metadata."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from engine.documents import MAX_TEXT_CHARACTERS, Document
from engine.errors import InputError
from engine.sources import exported, limits
from engine.sources.chunk import Chunk
from engine.sources.kinds import STANDARD_INPUT
from engine.sources.options import ReadOptions
from engine.sources.source import Source
from engine.sources.values import as_json, as_text, strings

_ID_FIELDS = ("id", "_id")
_TEXT_FIELDS = ("text", "body", "content")
_SCALARS = {str, int, float, bool, type(None)}
_NAMES_SHOWN = 12


@dataclass(slots=True)
class Records:
    """Consecutive records. One that could not be read is the InputError that says why."""

    values: list[Any] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


class Layout(NamedTuple):
    """The fields that have a role, as the record spells them."""

    id: str | None
    texts: tuple[str, ...]
    title: str | None


@lru_cache(maxsize=1024)
def layout_of(fields: tuple[str, ...], options: ReadOptions) -> Layout:
    folded = {name.strip().casefold(): name for name in reversed(fields)}

    def present(names: Iterable[str]) -> list[str]:
        found = (n if n in fields else folded.get(n.strip().casefold()) for n in names)
        return [name for name in found if name is not None]

    ids = present([options.id_field] if options.id_field else _ID_FIELDS)
    titles = present([options.title_field or "title"])
    texts = present(options.text_fields) if options.text_fields else present(_TEXT_FIELDS)[:1]
    if not options.title_field and titles and titles[0] in texts:
        texts.remove(titles[0])  # a title is indexed anyway
    return Layout(next(iter(ids), None), tuple(texts), next(iter(titles), None))


def to_chunks(blocks: Iterable[Records], source: Source) -> Iterator[Chunk]:
    rows = 0  # counts records, so that blank lines and captions change no id
    for block in blocks:
        if not rows:
            _require_chosen_fields(block.values, source.options)
        chunk = _in_columns(block, source) or _one_by_one(block, source, rows + 1)
        if prefix := source.options.id_prefix:
            for document in chunk.documents:
                document.id = prefix + document.id
        rows += len(block.values)
        yield chunk


def to_document(record: dict[str, Any], options: ReadOptions) -> Document:
    """Its id is empty if the record has none."""
    if not set(map(type, record.values())) <= _SCALARS:
        record = as_json(record)
    layout = layout_of(tuple(record), options)
    if layout.texts and not options.text_fields and not record[layout.texts[0]]:
        # An empty `text` must not hide a filled `body`.
        filled = layout_of(tuple(name for name, value in record.items() if value), options)
        layout = layout._replace(texts=(*layout.texts, *filled.texts))
    taken = (layout.id, layout.title, *layout.texts)
    metadata = {name: value for name, value in record.items() if name not in taken}
    if layout.texts or options.text_fields:
        text = "\n\n".join(filter(None, (as_text(record[name]) for name in layout.texts)))
    else:
        text = "\n".join(strings(metadata))
    limits.require_short(len(text))
    title = as_text(record[layout.title]) if layout.title is not None else ""
    return Document(_id(record[layout.id]) if layout.id is not None else "", text, title, metadata)


def _in_columns(block: Records, source: Source) -> Chunk | None:
    """What _one_by_one gives, several times as fast, if the records are flat and all alike."""
    records = block.values
    if set(map(type, records)) != {dict} or len(set(map(len, records))) != 1:
        return None
    layout = layout_of(tuple(records[0]), source.options)
    if layout.id is None or len(layout.texts) != 1:
        return None
    taken = [name for name in (layout.id, *layout.texts, layout.title) if name is not None]
    try:
        by_name = {name: list(map(itemgetter(name), records)) for name in records[0]}
    except KeyError:
        return None
    columns = [by_name[name] for name in taken]
    if set(map(type, columns[0])) == {int}:
        columns[0] = list(map(str, columns[0]))
    if (
        len(set(taken)) < len(taken)
        or set(map(type, chain(*columns))) != {str}
        or "" in columns[0]
        or max(map(len, columns[1])) > MAX_TEXT_CHARACTERS
    ):
        return None
    if len(records[0]) == len(taken):
        return Chunk(list(map(Document, *columns)), block.lines)
    if "" in columns[1] or not set(map(type, chain(*by_name.values()))) <= _SCALARS:
        return None
    for record in records:
        for name in taken:
            del record[name]
    ids, texts, titles, *_ = *columns, repeat("")
    return Chunk(list(map(Document, ids, texts, titles, records)), block.lines)


def _one_by_one(block: Records, source: Source, first_row: int) -> Chunk:
    chunk, options = Chunk(), source.options
    for row, (record, line) in enumerate(zip(block.values, block.lines, strict=True), first_row):
        try:
            if not isinstance(record, dict):
                unread = isinstance(record, InputError)
                raise record if unread else InputError("a record must be a JSON object")
            if exported.MARK in record:
                document, origin = exported.from_record(record)
                if origin:
                    chunk.origins[len(chunk.documents)] = origin
            else:
                document = to_document(record, options)
        except InputError as error:
            chunk.failures.append((line, str(error)))
            continue
        if not document.id:
            piped = source.path == STANDARD_INPUT
            document.id = _content_hash(record) if piped else f"{source.path}#{row}"
        chunk.documents.append(document)
        chunk.lines.append(line)
    return chunk


def _require_chosen_fields(records: list[Any], options: ReadOptions) -> None:
    """A mistyped name would otherwise give empty documents, or ids that nobody asked for."""
    names = dict.fromkeys(chain.from_iterable(r for r in records if isinstance(r, dict)))
    folded = {name.strip().casefold() for name in names}
    chosen = [("id", options.id_field), ("title", options.title_field)]
    for role, name in [*chosen, *(("text", name) for name in options.text_fields)]:
        if name and names and name.strip().casefold() not in folded:
            listed = ", ".join(list(names)[:_NAMES_SHOWN])
            raise InputError(f"--{role}-field {name!r} is not among its fields: {listed}")


def _id(value: Any) -> str:
    if isinstance(value, dict | list) and len(value) > 1:  # one member is MongoDB's {"$oid": ...}
        raise InputError("its id must be text or a number; --id-field names another field")
    # A data frame turns whole numbers into floats once one of them is missing.
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def _content_hash(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()[:32]
