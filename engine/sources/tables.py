"""From rows of cells to records: finding the header, and naming the columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.sources.options import ReadOptions
from engine.sources.records import Records, layout_of
from engine.sources.source import Source
from engine.sources.values import as_text

SAMPLE_ROWS = 50
_ROWS_A_BLOCK = 2000
_LONGEST_NAME = 100
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")

#: A line's number and its cells, or why it has none.
Row = tuple[int, list[Any] | InputError]


class Table(NamedTuple):
    rows: Iterable[Row]
    #: Set if the file holds several tables.
    sheet: str | None = None


def to_records(table: Table, source: Source) -> Iterator[Records]:
    rows = (row for row in table.rows if isinstance(row[1], InputError) or _extent(row[1]))
    sample = list(islice(rows, SAMPLE_ROWS))
    readable = [(line, list(map(as_text, c))) for line, c in sample if isinstance(c, list)]
    header: list[str] = []
    if readable:
        cells = [each for _, each in readable]
        position = _header_position(cells, source.options)
        where = f"in the sheet {table.sheet!r}, " if table.sheet else ""
        if _is_data(cells[position], cells[position + 1 :], source.options):
            source.notes.append(f"{where}no header was found, so the columns are column1 and so on")
        else:
            start, header = readable[position]
            sample = [row for row in sample if row[0] > start or isinstance(row[1], InputError)]
            if position:
                source.notes.append(f"{where}what is above the header in row {start} is left out")
    columns = _Columns(header, table.sheet)
    body = chain(sample, rows)
    while block := list(islice(body, _ROWS_A_BLOCK)):
        # Files that were joined end to end repeat their header.
        block = [row for row in block if row[1] != header]
        yield Records([columns.record(each) for _, each in block], [line for line, _ in block])


def names_a_field(cells: list[str], options: ReadOptions) -> bool:
    return max(map(len, cells), default=0) <= _LONGEST_NAME and any(
        role for role in layout_of(tuple(cells), options)
    )


class _Columns:
    def __init__(self, header: list[str], sheet: str | None) -> None:
        self._width = len(header) or None
        self._sheet = sheet
        self._names: list[str] = []
        self._unnamed: list[str] = []
        for cell in header:
            self._add(cell.strip().lstrip("\ufeff"))

    def record(self, cells: list[Any] | InputError) -> dict[str, Any] | InputError:
        if isinstance(cells, InputError):
            return cells
        if len(cells) > len(self._names):
            extent = _extent(cells)
            if self._width and extent > self._width:
                return InputError(
                    f"it has {extent} cells and the header has {self._width};"
                    " a cell that holds the separator needs quotes"
                )
            while len(self._names) < extent:
                self._add("")
        elif len(cells) < len(self._names):
            cells = cells + [""] * (len(self._names) - len(cells))
        record = dict(zip(self._names, cells, strict=False))
        for name in self._unnamed:
            if record[name] == "":
                del record[name]
        if self._sheet:
            record["_sheet" if "sheet" in record else "sheet"] = self._sheet
        return record

    def _add(self, written: str) -> None:
        name = written or f"column{len(self._names) + 1}"
        while name in self._names:
            name = f"{name}_{len(self._names) + 1}"
        self._names.append(name)
        if not written:
            self._unnamed.append(name)


def _header_position(rows: list[list[str]], options: ReadOptions) -> int:
    """Past the captions, which are narrower than the table."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    for position, cells in enumerate(rows):
        is_widest_yet = filled[position] > max(filled[:position], default=0)
        if (is_widest_yet or max(filled) == 1) and names_a_field(cells, options):
            is_caption = filled[position] == 1 and not layout_of(tuple(cells), options).texts
            if not is_caption or max(filled) == 1:
                return position
    extents = list(map(_extent, rows))
    usual = max(Counter(extents).items(), key=lambda counted: counted[::-1])[0]
    wide = (p for p, extent in enumerate(extents) if extent >= usual and filled[p] > 1)
    return next(wide, 0) if usual > 1 else 0


def _is_data(cells: list[str], below: list[list[str]], options: ReadOptions) -> bool:
    """Whether what stands where a header would is a record, which a header would swallow."""
    if names_a_field(cells, options):
        return False
    named = [(column, cell) for column, cell in enumerate(cells) if cell.strip()]
    others = [row for row in below if row != cells]
    return (
        bool(_NUMBER.fullmatch(named[0][1].strip()))
        or any(len(cell) > _LONGEST_NAME for _, cell in named)
        or any(row[column : column + 1] == [cell] for column, cell in named for row in others)
    )


def _extent(cells: list[Any]) -> int:
    """How many cells there are, up to the last that holds anything."""
    extent = len(cells)
    while extent and isinstance(last := cells[extent - 1], str) and (not last or last.isspace()):
        extent -= 1
    return extent
