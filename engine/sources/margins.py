"""The rows around a table's records: captions, the header, units, totals and code fences.

Each function takes rows whose cells are text, without the spaces around them.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress, pairwise, zip_longest
from typing import Any

from engine.sources.layout import layout_of
from engine.sources.options import ReadOptions

_LONGEST_NAME = 100
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_AMOUNT = re.compile(r"\W{0,3}\d[\d.,\s']*(?:[eE][-+]?\d+)?\W{0,3}")
_FENCE = re.compile(r"(?:```|~~~)\w*")
_UNNAMED = re.compile(r"column([1-9]\d{0,3})", re.IGNORECASE)
_TOTAL = re.compile(
    r"(?:(?:grand |sub)?total(?:s|e|t| général)?|sum(?:me|a)?|gesamt(?:summe|ergebnis)?|totaal"
    r"|итого|всего|合[计計]|总计|總計|합계):?",
    re.IGNORECASE,
)

Cells = list[str]


def header_position(rows: list[Cells], options: ReadOptions) -> int:
    """Past the captions, which are narrower than the table, and the names of groups of columns."""
    filled = [sum(map(bool, cells)) for cells in rows]
    extents = list(map(extent, rows))
    usual = max(Counter(extents).items(), key=lambda counted: counted[::-1])[0]
    is_full = [
        each >= usual > 1 and all(row[1:usual]) for each, row in zip(extents, rows, strict=True)
    ]
    for position, cells in enumerate(rows):
        # Once the table has begun, a cell that says "text" or "title" is a record's.
        full = list(compress(extents[:position], is_full))
        if len(full) > 1 or (full and full[0] >= extents[position]):
            break
        is_widest_yet = filled[position] > max(filled[:position], default=0)
        if (is_widest_yet or max(filled) == 1) and names_a_field(cells, options):
            is_caption = filled[position] == 1 and not layout_of(tuple(cells), options).texts
            if not is_caption or max(filled) == 1:
                return position
    wide = (p for p, each in enumerate(extents) if each >= usual and filled[p] > 1)
    position = next(wide, 0) if usual > 1 else 0
    return position + _names_groups(rows[position:], options)


def names_a_field(cells: Cells, options: ReadOptions) -> bool:
    return max(map(len, cells), default=0) <= _LONGEST_NAME and any(
        layout_of(tuple(cells), options)
    )


def is_data(cells: Cells, below: list[Cells], options: ReadOptions) -> bool:
    """Whether what stands where a header would is a record, which a header would swallow."""
    if _is_overruled(cells, options):
        return True
    if names_a_field(cells, options):
        return False
    named = [(column, cell) for column, cell in enumerate(cells) if cell]
    others = [row for row in below if row != cells]
    return (
        bool(_NUMBER.fullmatch(named[0][1]))
        or any(len(cell) > _LONGEST_NAME for _, cell in named)
        or any(row[column : column + 1] == [cell] for column, cell in named for row in others)
    )


def is_doubtful(
    above: list[Cells], header: Cells, below: list[Cells], options: ReadOptions
) -> bool:
    """Whether a likely header, or a row right above it, may as well be a record."""
    layout = layout_of(tuple(header), options)
    roles = [name for name in (layout.id, layout.title, *layout.texts) if name]
    is_chosen = not _chosen(options).isdisjoint(map(str.casefold, header))
    # Records often hold words such as "text" or "title", but seldom begin with "id".
    is_keyed = layout.id == header[0] and len(header) > 1
    if is_chosen or is_keyed or len(roles) > 1 or _words_above_numbers(header, below):
        return False
    rows = [header, *below]
    if not all(_is_caption(cells, rows) for cells in above):
        return True
    if not (roles and below and len(header) > 1) or _counts_up(header[1:]):
        return False
    # One word such as "text" makes no header of a row that looks like the others.
    columns = list(zip_longest(*(row for row in below if row != header), fillvalue=""))
    return any(
        all(map(_NUMBER.fullmatch, (cell, *column))) or 10 * column.count(cell) >= len(column)
        for cell, column in zip(header, columns, strict=False)
        if cell
    )


def is_units(cells: Cells, header: Cells, below: list[Cells], options: ReadOptions) -> bool:
    """Whether a row leaves the columns of text empty, and has words above those of numbers."""
    filled = {column for column, cell in enumerate(cells) if cell}
    names = [name for column, name in enumerate(header) if column in filled]
    return (
        filled <= _words_above_numbers(cells, below)
        and _lacks_a_cell(cells, below[0])
        and not any(layout_of(tuple(names), options))  # it has no id, title or text
    )


def is_totals(cells: Cells, above: Iterable[Cells]) -> bool:
    """A full row may as well be a firm called Total, so it is taken for a record."""
    label, *amounts = [cell for cell in cells if cell] or [""]
    if not (_TOTAL.fullmatch(label) and amounts and all(map(_AMOUNT.fullmatch, amounts))):
        return False
    rows = list(above)
    return _lacks_a_cell(cells, rows[-1]) and any(
        # At least their sum, because the rows before these are gone.
        _size(cell, point) >= sum(_size(row[column], point) for row in rows if row[column:])
        for column, cell in enumerate(cells)
        if cell in amounts
        for point in ".,"
    )


def is_fence(cells: Cells) -> bool:
    return extent(cells) == 1 and bool(_FENCE.fullmatch(cells[0]))


def extent(cells: list[Any]) -> int:
    """How many cells there are, up to the last that holds anything."""
    count = len(cells)
    while count and cells[count - 1] == "":
        count -= 1
    return count


def _chosen(options: ReadOptions) -> set[str]:
    names = (options.id_field, options.title_field, *options.text_fields)
    return {name.strip().casefold() for name in names if name}


def _is_overruled(header: Cells, options: ReadOptions) -> bool:
    """Whether a chosen field, such as column2, exists only if the row is no header."""
    chosen = map(_UNNAMED.fullmatch, _chosen(options).difference(map(str.casefold, header)))
    return any(any(header[int(found[1]) - 1 : int(found[1])]) for found in chosen if found)


def _counts_up(cells: Cells) -> bool:
    """As the names of columns do that are years, or positions."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) <= 4]
    return len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))


def _is_caption(cells: Cells, table: list[Cells]) -> bool:
    """It is a comment, or fills less than half of a row, or half in more words than below."""
    if cells[0].startswith("# "):
        return True
    filled, width = sum(map(bool, cells)), max(map(extent, table))
    if 2 * filled != width:
        return 2 * filled < width
    return len(cells) < width or cells[0].count(" ") > max(row[0].count(" ") for row in table)


def _names_groups(rows: list[Cells], options: ReadOptions) -> bool:
    """Whether the first row has gaps, and the second is a full row of names above numbers."""
    if len(rows) < 2:
        return False
    first, second, *below = rows
    return (
        _lacks_a_cell(first[1:], second[1:])  # a data frame leaves its first column unnamed
        and all(second[: extent(second)])
        and not any(map(_AMOUNT.fullmatch, second))
        and len(_words_above_numbers(second, below)) > 1
        and not is_data(second, below, options)
    )


def _words_above_numbers(cells: Cells, below: list[Cells]) -> set[int]:
    """The columns in which the row has something else, and at least two rows below have numbers."""
    found = set()
    for column, cell in enumerate(cells):
        values = [row[column] for row in below if column < len(row) and row[column]]
        is_word = cell and not _AMOUNT.fullmatch(cell)
        if is_word and len(values) > 1 and all(map(_AMOUNT.fullmatch, values)):
            found.add(column)
    return found


def _size(cell: str, decimal_point: str) -> float:
    """The whole part of an amount; 0 for anything else."""
    whole = re.sub(r"\D", "", cell.partition(decimal_point)[0])
    return float(whole) if whole and _AMOUNT.fullmatch(cell) else 0.0


def _lacks_a_cell(cells: Cells, other: Cells) -> bool:
    return any(theirs and not ours for ours, theirs in zip_longest(cells, other))
