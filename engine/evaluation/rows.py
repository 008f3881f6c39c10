"""Small tables as rows of cells, under a header of known names or none."""

from collections.abc import Sequence

from engine.errors import InputError
from engine.sources import margins
from engine.sources.formats import delimited
from engine.sources.options import ReadOptions
from engine.sources.source import Source
from engine.sources.tables import SAMPLE_ROWS

#: A line's number, and its cells up to the last that holds anything.
Row = tuple[int, list[str]]


def lines_of(content: str) -> list[tuple[int, str]]:
    """Numbered, without those that are empty or only fence the rest."""
    lines = enumerate(map(str.strip, content.split("\n")), 1)
    return [(number, line) for number, line in lines if line and not margins.is_fence([line])]


def rows_of(content: str, path: str, names: Sequence[str]) -> list[Row]:
    """The separator is found as for any CSV file, helped by the `names` that a header may have."""
    source = Source.of(path, content.encode(), _naming(names))
    rows = []
    for number, cells in next(delimited.read(source)).rows:
        if isinstance(cells, InputError):
            raise InputError(f"{path}, line {number}: {cells}")
        if any(cells) and not margins.is_fence(cells):
            rows.append((number, cells[: margins.extent(cells)]))
    return rows


def under_header(rows: list[Row], names: Sequence[str]) -> tuple[list[str], list[Row]]:
    """The header, in lower case, and the rows below it; no header unless it has one of `names`."""
    if not rows:
        return [], rows
    at = margins.header_position([cells for _, cells in rows[:SAMPLE_ROWS]], _naming(names))
    written = rows[at][1]
    header = [cell.lower() for cell in written]
    if set(header).isdisjoint(names) or (at and len(header) == 1):
        return [], rows
    return header, [row for row in rows[at + 1 :] if row[1] != written]


def _naming(names: Sequence[str]) -> ReadOptions:
    return ReadOptions(text_fields=tuple(names), encoding="utf-8")
