"""Printing rows as they come, however many there are."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from engine.commands import output

Row = Sequence[Any]

_ROWS_AT_ONCE = 1000
_ID_COLUMNS = ("a", "b", "id")
_FIGURES = ("score", "margin", "rank")


def print_json_rows(key: str, header: Sequence[str], rows: Iterator[Row]) -> None:
    """One JSON object, which holds the rows under this key."""
    sys.stdout.write(f"{{{json.dumps(key)}: [")
    for number, batch in enumerate(_batches(rows)):
        objects = json.dumps([dict(zip(header, row, strict=True)) for row in batch])
        sys.stdout.write((",\n" if number else "") + objects[1:-1])
    print("]}", flush=True)


def print_table_rows(header: Sequence[str], rows: Iterator[Row]) -> None:
    """A terminal gets only as many as a person might scroll through."""
    numeric = 0 if header[0] == "group" else sum(name in _FIGURES for name in header)
    formats = [lru_cache(output.CELLS_KEPT, typed=True)(partial(_shown, name)) for name in header]
    for number, batch in enumerate(_batches(rows)):
        if number and sys.stdout.isatty():
            return output.note(f"These are the first {_ROWS_AT_ONCE:,} rows; --csv gives all.")
        columns = map(output.flat, zip(*batch, strict=True))
        shown = list(zip(*map(map, formats, columns), strict=True))
        if not sys.stdout.isatty():
            print(output.encodable("\n".join(map("\t".join, shown))), flush=True)
        elif header[0] == "a":
            output.print_table(*_stacked(header, shown), numeric=numeric)
        else:
            output.print_table(header, shown, numeric=numeric)


def _stacked(header: Sequence[str], rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    """Each b under its a, because side by side leaves a few letters of each title."""
    side = header.index("b")
    names = ["id", *(name.removeprefix("b_") for name in header[side + 1 :])]
    lines, last = [], None
    for row in rows:
        a, (b, title, *rest), rank = row[:side], row[side:], row[-1]
        if a != last or rank in ("", "1"):
            lines.append([*a, *[""] * (len(names) - side)])
        lines.append([f"> {b}", title if b else "(no match)", *rest])
        last = a
    return names, lines


def _batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])


def _shown(column: str, cell: Any) -> str:
    if cell is None:
        return ""
    if column in _FIGURES and isinstance(cell, float):
        return f"{cell:.4f}"
    return output.one_line(output.short_id(str(cell)) if column in _ID_COLUMNS else str(cell))
