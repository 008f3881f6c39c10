"""JSON Lines, JSON and Jupyter notebooks."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from engine.documents import Document
from engine.errors import InputError
from engine.sources import exported, limits
from engine.sources.layout import layout_of
from engine.sources.prose import Prose
from engine.sources.records import Records, to_documents
from engine.sources.source import Source
from engine.sources.values import as_json, outline, strings

_STRICT_DECODER = msgspec.json.Decoder()
# This one is slower, and takes lone surrogates, NaN and raw tabs, as real files have.
_DECODER = json.JSONDecoder(strict=False)
_LIST_OF_OBJECTS = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*{")
_RECORDS_A_BLOCK = 5000
_SHOWN = 12


def read_lines(source: Source) -> Document | Iterator[Records]:
    source.file.seek(0)
    is_one_list = _LIST_OF_OBJECTS.match(source.file.read(100))
    return read(source) if is_one_list else _lines(source)


def read(source: Source) -> Document | Iterator[Records]:
    text = source.text().strip()
    if not text:
        return iter(())
    try:
        value, end = _DECODER.raw_decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"in line {error.lineno}, {_invalid(error)}") from None
    if end < len(text):
        if "\n" in text[:end]:
            line = text.count("\n", 0, end) + 1
            raise InputError(f"not valid JSON: more follows the value that ends in line {line}")
        return _lines(source)
    if source.options.whole_files:
        return Document(source.path, outline(as_json(value)))
    records = value if _is_records(value) or value == [] else _wrapped_records(value, source)
    if records is not None:
        return _blocks(records)
    if isinstance(value, dict) and (layout := layout_of(tuple(value), source.options)).texts:
        # The file's id is its path, so no field is taken for one.
        (document,) = to_documents([value], layout._replace(id=None), source.options)
        return replace(document, id=source.path)
    return Document(source.path, outline(as_json(value)))


def read_notebook(source: Source) -> Document:
    """The cells without their outputs, which are mostly images and tables of numbers."""
    prose = Prose()
    for number, cell in enumerate(_DECODER.decode(source.text())["cells"], 1):
        prose.begin_section(f"cell {number}")
        prose.add("".join(cell["source"]))
    return prose.document(source.path)


def _lines(source: Source) -> Iterator[Records]:
    first = 1
    for block in source.utf8_line_blocks():
        lines = range(first, first + block.count(b"\n") + (block[-1:] != b"\n"))
        yield _all_sound(block, lines) or _line_by_line(block.decode().split("\n"), first)
        first = lines.stop


def _all_sound(block: bytes, lines: range) -> Records | None:
    """The usual block, with no Python code run for a line."""
    try:
        values = _STRICT_DECODER.decode_lines(block)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
    return Records(values, list(lines)) if len(values) == len(lines) else None


def _line_by_line(lines: list[str], first: int) -> Records:
    records = Records()
    for number, line in enumerate(lines, first):
        # Files that were joined end to end have a byte-order mark at each seam.
        if line := line.lstrip("\ufeff").strip():
            try:
                records.values.append(_DECODER.decode(line))
            except json.JSONDecodeError as error:
                records.values.append(InputError(_invalid(error)))
            except RecursionError:
                records.values.append(InputError(limits.TOO_DEEP))
            except ValueError:
                records.values.append(InputError("a number in it has too many digits"))
            records.lines.append(number)
    return records


def _blocks(records: list[Any]) -> Iterator[Records]:
    for start in range(0, len(records), _RECORDS_A_BLOCK):
        block = records[start : start + _RECORDS_A_BLOCK]
        yield Records(block, list(range(start + 1, start + 1 + len(block))))


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and 2 * sum(type(v) is dict for v in value) >= len(value) > 0


def _wrapped_records(value: Any, source: Source) -> list[Any] | None:
    """The records in {"count": 2, "items": [...]}, if they are what the file is about."""
    if isinstance(value, dict) and exported.MARK in value:
        return [value]
    if not isinstance(value, dict) or layout_of(tuple(value), source.options).texts:
        return None
    lists = list(_lists_of_records(value))
    if len(lists) != 1:
        return None
    name, records = lists[0]
    within, in_all = (sum(map(len, strings(each))) for each in (records, value))
    has_text = any(type(r) is dict and layout_of(tuple(r), source.options).texts for r in records)
    if not has_text and 2 * within < in_all:
        return None
    if within < in_all:
        source.notes.append(f"the records under {name!r} are indexed, and not what is around them")
    return records


def _lists_of_records(value: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    for name, member in value.items():
        if _is_records(member):
            yield name, member
        elif isinstance(member, dict):
            yield from _lists_of_records(member)


def _invalid(error: json.JSONDecodeError) -> str:
    """With the text there, which shows a comment, a code fence or a comma too many."""
    around = error.doc[max(error.pos - _SHOWN, 0) : error.pos + _SHOWN]
    problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return f"not valid JSON: {problem}, near {' '.join(around.split())!r}"
