"""XLSX, XLS and ODS: a table for each sheet."""

import zipfile
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook

from engine.sources.source import Source
from engine.sources.tables import Row, Table
from engine.sources.values import as_json

# Floats hold every whole number up to here.
_EXACT = 2**53


def read(source: Source) -> Iterator[Table]:
    if zipfile.is_zipfile(source.file):
        source.archive()
    source.file.seek(0)
    with CalamineWorkbook.from_filelike(source.file) as book:
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    sheets = [sheet for sheet in sheets if sheet.height]
    for sheet in sheets:
        yield Table(_rows(sheet), sheet.name if len(sheets) > 1 else None)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield number, list(map(_cell, cells))


def _cell(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT:
        return int(value)
    return value.strip() if isinstance(value, str) else as_json(value)
