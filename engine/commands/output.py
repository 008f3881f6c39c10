"""Printing results as a table, JSON or CSV. Documents' text stays text in each."""

import codecs
import csv
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any

import typer

# Control characters, and those that reorder a line.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A spreadsheet would run a cell that starts so, unless it is only a negative number.
_FORMULA = re.compile(r"\s*(?:[=+@]|-(?![0-9]+(?:[.,][0-9]+)?\Z))")
# writerow returns what `write` does.
_csv_line = csv.writer(SimpleNamespace(write=str)).writerow
#: In a table of pairs each id and title comes many times, and is made ready once.
CELLS_KEPT = 1 << 17


def printable(text: str) -> str:
    return (
        text if text.isprintable() else _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)
    )


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def short_id(document_id: str) -> str:
    """A path relative to the working folder, where that is shorter."""
    if not os.path.isabs(document_id):  # noqa: PTH117
        return document_id
    try:
        return min(document_id, os.path.relpath(document_id), key=len)
    except (OSError, ValueError):  # the working folder is gone, or on another drive
        return document_id


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def encodable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def say(text: str) -> None:
    print(encodable(printable(text)), flush=True)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2 if sys.stdout.isatty() else None), flush=True)


def require_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise typer.BadParameter("choose either --json or --csv")


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The sheet waits in a file until it is known whether it needs a byte-order mark."""
    import shutil
    import tempfile

    is_ascii, lines = True, chain([header], rows)
    with tempfile.SpooledTemporaryFile(1 << 26) as spool:
        while batch := list(islice(lines, 1000)):
            columns = map(_csv_column, zip(*batch, strict=True))
            sheet = "\r\n".join([*map(",".join, zip(*columns, strict=True)), ""])
            is_ascii &= sheet.isascii()
            spool.write(sheet.encode(errors="backslashreplace"))
        spool.seek(0)
        # Without the mark, Excel reads anything beyond ASCII in a legacy encoding.
        sys.stdout.buffer.write(b"" if is_ascii else codecs.BOM_UTF8)
        shutil.copyfileobj(spool, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def flat(cells: Sequence[Any]) -> Sequence[Any]:
    """With lists and objects as JSON."""
    if {list, dict}.isdisjoint(map(type, cells)):
        return cells
    return [json.dumps(c, ensure_ascii=False) if isinstance(c, list | dict) else c for c in cells]


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: int = 0) -> None:
    """Aligned on a terminal, with the last `numeric` columns to the right; else tab-separated."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        return say("\n".join(map("\t".join, cells))) if cells else None
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False, show_header=any(header))
    is_title = [name.endswith("title") for name in header]
    for position, name in enumerate(header):
        is_number = position >= len(header) - numeric
        # Titles give way first, and are cut to a line. An id folds: it has to be typed whole.
        table.add_column(
            name,
            justify="right" if is_number else "left",
            overflow="ellipsis" if is_title[position] else "fold",
            no_wrap=is_title[position],
            ratio=1 if is_title[position] else None,
        )
    table.expand = any(is_title)
    for row in cells:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)


def _csv_column(cells: Sequence[Any]) -> Iterable[str]:
    kinds = set(map(type, cells))
    if kinds <= {str, type(None)}:
        return map(_recent_csv_cell, cells)
    return map(str, cells) if kinds <= {int, float} else map(_csv_cell, flat(cells))


def _csv_cell(cell: Any) -> str:
    if isinstance(cell, str):
        cell = printable(cell)
        cell = f"'{cell}" if _FORMULA.match(cell) else cell
    # Alone in its line, an empty cell would get quotes.
    return str(_csv_line((cell, None))).removesuffix(",\r\n")


_recent_csv_cell = lru_cache(CELLS_KEPT)(_csv_cell)
