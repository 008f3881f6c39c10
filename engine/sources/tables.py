"""From rows of cells to records."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.sources import margins
from engine.sources.layout import layout_of
from engine.sources.options import ReadOptions
from engine.sources.records import Record, Records, to_dicts
from engine.sources.source import Source
from engine.sources.values import as_text

SAMPLE_ROWS = 50
_ROWS_A_BLOCK = 2000

#: A line's number and its cells, without the spaces around them, or why it has none.
Row = tuple[int, list[Any] | InputError]
Note = Callable[[str], None]


class Table(NamedTuple):
    rows: Iterable[Row]
    #: Set if the file holds several tables.
    sheet: str | None = None


def to_records(table: Table, source: Source) -> Iterator[Records]:
    def note(text: str) -> None:
        source.notes.append(f"in the sheet {table.sheet!r}, {text}" if table.sheet else text)

    rows = (
        row
        for row in table.rows
        if isinstance(cells := row[1], InputError) or any(cells) or margins.extent(cells)
    )
    header, first = _without_head(list(islice(rows, SAMPLE_ROWS)), source.options, note)
    columns, body = _Columns(header, table.sheet), chain(first, rows)
    block = list(islice(body, _ROWS_A_BLOCK))
    while block:
        following = list(islice(body, _ROWS_A_BLOCK))
        if len(following) < _ROWS_A_BLOCK:
            block, following = _without_foot(block + following, note), []
        # Files that were joined end to end repeat their header. One cell alone may be a record.
        if len(header) > 1:
            block = [row for row in block if row[1] != header]
        yield Records(columns.records([cells for _, cells in block]), [line for line, _ in block])
        block = following


def _without_head(
    sample: list[Row], options: ReadOptions, note: Note
) -> tuple[list[str], list[Row]]:
    """The header, which is empty if there is none, and those of the first rows that are records."""
    if sample and margins.is_fence(_written(sample[0])):
        sample = sample[1:]
    readable = [row for row in sample if isinstance(row[1], list)]
    if not readable:
        return [], sample
    rows = list(map(_written, readable))
    position = margins.header_position(rows, options)
    header, *below = rows[position:]
    if margins.is_data(header, below, options):
        note("no header was found, so the columns are column1 and so on")
        return [], sample
    last = readable[position][0]
    above = [] if _is_set_apart([line for line, _ in readable], position) else rows[:position]
    if margins.is_doubtful(above, header, below, options):
        note(
            f"row {last} may be the header or a record, so all rows are kept, and the columns are"
            f" column1 and so on; {_option_naming(header, options)} makes it the header"
        )
        return [], sample
    if position:
        note(
            f"what is above the header in row {last} is left out; if there is no header,"
            " --text-field column1 and so on keeps all rows"
        )
    if below and margins.is_units(below[0], header, below[1:], options):
        last = readable[position + 1][0]
        note(f"row {last} holds units, and is left out")
    return header, [row for row in sample if row[0] > last or isinstance(row[1], InputError)]


def _option_naming(header: list[str], options: ReadOptions) -> str:
    """One that gives no field another role than it would have anyway, if there is such a one."""
    layout = layout_of(tuple(header), options)
    roles = {"text": next(iter(layout.texts), None), "id": layout.id, "title": layout.title}
    named = (f"--{role}-field {name!r}" for role, name in roles.items() if name)
    return next(named, "--text-field with one of its names")


def _is_set_apart(lines: list[int], position: int) -> bool:
    """Whether more empty lines stand above a row than below it."""
    steps = [b - a for a, b in pairwise(lines[max(position - 1, 0) : position + 2])]
    return position > 0 and steps[0] > max(steps[1:], default=1)


def _without_foot(rows: list[Row], note: Note) -> list[Row]:
    if margins.is_fence(_written(rows[-1])):
        rows = rows[:-1]
    if len(rows) > 1 and margins.is_totals(_written(rows[-1]), map(_written, rows[:-1])):
        note(f"row {rows[-1][0]} holds totals, and is left out")
        rows = rows[:-1]
    return rows


def _written(row: Row) -> list[str]:
    return list(map(as_text, row[1])) if isinstance(row[1], list) else []


class _Columns:
    def __init__(self, header: list[str], sheet: str | None) -> None:
        self._width = len(header) or None
        self._sheet = sheet
        self._names: list[str] = []
        self._unnamed: list[str] = []
        for cell in header:
            self._add(cell.strip().lstrip("\ufeff"))

    def records(self, rows: list[Any]) -> list[Any]:
        is_plain = not (self._unnamed or self._sheet) and set(map(type, rows)) == {list}
        if is_plain and set(map(len, rows)) == {self._width}:
            return to_dicts(self._names, rows)
        return list(map(self._record, rows))

    def _record(self, cells: list[Any] | InputError) -> Record | InputError:
        if isinstance(cells, InputError):
            return cells
        if len(cells) > len(self._names):
            extent = margins.extent(cells)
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
