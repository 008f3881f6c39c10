"""Printing rows as they come, however many there are."""

import csv
import io
import json
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, islice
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


def print_csv_rows(header: Sequence[str], rows: Iterator[Row]) -> None:
    """As output.print_csv. The sheet waits in a file until it is known to need the mark."""
    import codecs
    import shutil
    import tempfile

    is_ascii = True
    with tempfile.SpooledTemporaryFile(1 << 26) as spool:
        for batch in _batches(chain([header], rows)):
            sheet = io.StringIO()
            csv.writer(sheet).writerows([output._inert(_flat(c)) for c in row] for row in batch)
            is_ascii &= sheet.getvalue().isascii()
            spool.write(sheet.getvalue().encode())
        spool.seek(0)
        sys.stdout.buffer.write(b"" if is_ascii else codecs.BOM_UTF8)
        shutil.copyfileobj(spool, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def print_table_rows(header: Sequence[str], rows: Iterator[Row]) -> None:
    """A terminal gets only as many as a person might scroll through."""
    numeric = 0 if header[0] == "group" else sum(name in _FIGURES for name in header)
    for number, batch in enumerate(_batches(rows)):
        if number and sys.stdout.isatty():
            return output.note(f"These are the first {_ROWS_AT_ONCE:,} rows; --csv gives all.")
        shown = [list(map(_shown, header, row)) for row in batch]
        output.print_table(header, shown, numeric=numeric)


def _batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])


def _flat(cell: Any) -> Any:
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell


def _shown(column: str, cell: Any) -> str:
    if cell is None:
        return ""
    if column in _FIGURES and isinstance(cell, float):
        return f"{cell:.4f}"
    return output.short_id(str(cell)) if column in _ID_COLUMNS else str(_flat(cell))
