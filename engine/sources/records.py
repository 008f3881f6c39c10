"""From records to documents.

Records with the same layout are worked on a field at a time, by loops that run in C: whatever
Python does here for each record, analysis and the database have to wait for.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, compress, repeat
from operator import attrgetter, itemgetter
from typing import Any

from engine.documents import Document
from engine.errors import InputError
from engine.sources import exported
from engine.sources.chunk import Chunk
from engine.sources.kinds import STANDARD_INPUT
from engine.sources.layout import Layout, layout_of, require_chosen_fields
from engine.sources.options import ReadOptions
from engine.sources.source import Source
from engine.sources.values import are_json, as_json, as_text, strings

Record = dict[str, Any]


@dataclass(slots=True)
class Records:
    """Consecutive records. One that could not be read is the InputError that says why."""

    values: list[Any] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def to_dicts(names: list[str], rows: Iterable[Iterable[Any]]) -> list[Record]:
    return list(map(dict, map(zip, repeat(names), rows)))


def to_chunks(blocks: Iterable[Records], source: Source) -> Iterator[Chunk]:
    rows = 0  # counts records, so that blank lines and captions change no id
    for block in blocks:
        if not rows:
            names = chain.from_iterable(each for each in block.values if isinstance(each, dict))
            require_chosen_fields(list(dict.fromkeys(names)), source.options)
        chunk = _to_chunk(block, source, rows + 1)
        if prefix := source.options.id_prefix:
            for document in chunk.documents:
                document.id = prefix + document.id
        rows += len(block.values)
        yield chunk


def to_documents(records: list[Record], layout: Layout, options: ReadOptions) -> list[Document]:
    """Each record, less the fields that have a role, becomes the metadata. An id may be empty.

    If InputError is raised, no record has been changed.
    """
    if not are_json(list(chain.from_iterable(map(dict.values, records))), depth=1):
        records = list(map(as_json, records))
    ids = repeat("") if layout.id is None else _ids(list(map(itemgetter(layout.id), records)))
    columns = {
        name: _texts(list(map(dict.pop, records, repeat(name))))
        for name in dict.fromkeys((layout.title, *layout.texts))
        if name is not None
    }
    if layout.id is not None and layout.id not in columns:
        for record in records:
            del record[layout.id]
    if len(layout.texts) == 1:
        texts = columns[layout.texts[0]]
    elif layout.texts:
        rows = zip(*map(columns.__getitem__, layout.texts), strict=True)
        texts = ["\n\n".join(filter(None, row)) for row in rows]
    else:
        texts = [""] * len(records) if options.text_fields else _all_text(records)
    for name in layout.spare_texts:
        texts = [
            text or (as_text(record.pop(name)) if record.get(name) else "")
            for text, record in zip(texts, records, strict=True)
        ]
    titles = repeat("") if layout.title is None else columns[layout.title]
    return list(map(Document, ids, texts, titles, records))


def _to_chunk(block: Records, source: Source, first_row: int) -> Chunk:
    records = block.values
    made = _convert(records, source.options)
    chunk = Chunk(made, block.lines)
    rows: Iterable[int] = range(first_row, first_row + len(made))
    if set(map(type, made)) - {Document}:
        sound = [isinstance(each, Document) for each in made]
        failures = [
            (n, str(e)) for n, e, ok in zip(block.lines, made, sound, strict=True) if not ok
        ]
        chunk = Chunk(list(compress(made, sound)), list(compress(block.lines, sound)), failures)
        records, rows = list(compress(records, sound)), compress(rows, sound)
    if not all(map(attrgetter("id"), chunk.documents)):
        piped = source.path == STANDARD_INPUT
        for document, row in zip(chunk.documents, rows, strict=True):
            if not document.id:
                document.id = _content_hash(document) if piped else f"{source.path}#{row}"
    chunk.origins = exported.origins(records)
    return chunk


def _convert(records: list[Any], options: ReadOptions) -> list[Any]:
    """For each record its Document, or the InputError that says why it has none."""
    if set(map(type, records)) == {dict}:
        layouts = {_layout(fields, options) for fields in set(map(tuple, records))}
        if len(layouts) == 1:
            return _convert_alike(records, layouts.pop(), options)
    made = list(records)
    positions: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, record in enumerate(records):
        if isinstance(record, dict):
            positions[tuple(record)].append(position)
        elif not isinstance(record, InputError):
            made[position] = InputError("a record must be a JSON object")
    for fields, alike in positions.items():
        converted = _convert_alike([records[at] for at in alike], _layout(fields, options), options)
        for position, each in zip(alike, converted, strict=True):
            made[position] = each
    return made


def _layout(fields: tuple[str, ...], options: ReadOptions) -> Layout | None:
    """None for a record of an export, whose fields are fixed."""
    return None if exported.MARK in fields else layout_of(fields, options)


def _convert_alike(records: list[Record], layout: Layout | None, options: ReadOptions) -> list[Any]:
    try:
        if layout is None:
            return exported.to_documents(records)
        return to_documents(records, layout, options)
    except InputError as error:
        if len(records) == 1:
            return [error]
        return [_convert_alike([record], layout, options)[0] for record in records]


def _ids(values: list[Any]) -> list[str]:
    types = set(map(type, values))
    return values if types == {str} else list(map(str if types == {int} else _id, values))


def _id(value: Any) -> str:
    if isinstance(value, dict | list) and len(value) > 1:  # one member is MongoDB's {"$oid": ...}
        raise InputError("its id must be text or a number; --id-field names another field")
    # A data frame turns whole numbers into floats once one of them is missing.
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def _texts(values: list[Any]) -> list[str]:
    return values if set(map(type, values)) == {str} else list(map(as_text, values))


def _all_text(records: list[Record]) -> list[str]:
    values = list(map(dict.values, records))
    if set(map(type, chain.from_iterable(values))) == {str}:
        return list(map("\n".join, map(filter, repeat(None), values)))
    return list(map("\n".join, map(strings, records)))


def _content_hash(document: Document) -> str:
    content = json.dumps([document.title, document.text, document.metadata], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]
