"""Inserting many rows into SQLite while another thread has the GIL.

executemany retakes the GIL for each row, and binding holds it for each value. So where it can,
SQLite itself cuts the values out of a few buffers, in one statement.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from operator import gt
from typing import Any

import numpy as np
from sqlalchemy import String, Table

from engine.counts import Ints
from engine.storage.columns import Column, Columns, Joined

# For fewer rows, binding each value is quicker than setting up anything else.
BULK_FROM_ROWS = 256
# From so many first rows on, sorting them into an index beats filling it as they come.
INDEXED_AFTERWARDS_FROM_ROWS = 20_000

# More take longer to prepare, and their values outgrow the processor's cache.
_MAX_BOUND_ROWS = 256
_SAMPLED_ROWS = 100
# SQL cannot read binary numbers, so a value's start and size travel as eight decimal digits each.
_MAX_CUT_BYTES = 10**8
_DEFINITION = "SELECT sql FROM sqlite_master WHERE type = 'index' AND name = ?"


def insert(cursor: sqlite3.Cursor, table: Table, columns: Columns) -> None:
    keys = next(iter(columns.values()))
    if len(keys) < BULK_FROM_ROWS:
        return bind(cursor, table, columns)
    ((last,),) = cursor.execute(f"SELECT max(rowid) FROM {table.name}").fetchall()
    # SQLite gives a null key the next number, and needs no search to place that row.
    appending = isinstance(keys, range) and (last is None or last < keys[0])
    with _indexing_afterwards(cursor, table, len(keys) if last is None else 0):
        if _may_cut(cursor, table, columns):
            _cut(cursor, table, columns, appending)
        else:
            bind(cursor, table, columns)


def bind(cursor: sqlite3.Cursor, table: Table, columns: Columns, on_conflict: str = "") -> None:
    """The last rows are padded to a power of two, so that few statements are ever prepared."""
    lists = [list(each) if isinstance(each, Joined) else each for each in columns.values()]
    width, count = len(lists), len(lists[0])
    variables = cursor.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)
    step = min(_MAX_BOUND_ROWS, 1 << ((variables - 1) // width).bit_length() - 1)
    for start in range(0, count, step):
        rows = min(step, count - start)
        padded = 1 << (rows - 1).bit_length()
        flat: list[Any] = [0] * (padded * width)
        for position, column in enumerate(lists):
            flat[position : rows * width : width] = column[start : start + rows]
        flat.append(rows)
        cursor.execute(_binding(table.name, tuple(columns), padded, on_conflict), flat)


@cache
def _binding(table: str, columns: tuple[str, ...], rows: int, on_conflict: str) -> str:
    """OR FAIL spares SQLite a statement journal; any failure ends the transaction anyway."""
    values = ",".join([f"({','.join('?' * len(columns))})"] * rows)
    return (
        f"INSERT OR FAIL INTO {table} ({', '.join(columns)}) "
        f"SELECT * FROM (VALUES {values}) WHERE true LIMIT ? {on_conflict}"
    )


def _may_cut(cursor: sqlite3.Cursor, table: Table, columns: Columns) -> bool:
    _, *others = columns.values()
    indexed = [columns[index.columns[0].name] for index in table.indexes if index.unique]
    return (
        all(
            0 < len(each.data) < _MAX_CUT_BYTES - 1
            if isinstance(each, Joined)
            else each.count(each[0]) == len(each)
            for each in others
        )
        # A statement that calls a function first copies each page that it changes.
        and not any(map(_is_scattered, indexed))
        # Bytes are cast to text as if they were in the file's encoding.
        and cursor.execute("PRAGMA encoding").fetchall() == [("UTF-8",)]
    )


def _is_scattered(column: Column) -> bool:
    """Whether its values go all over an index, as random ids do."""
    sample = list(islice(column, _SAMPLED_ROWS))
    return sum(map(gt, sample, sample[1:])) > _SAMPLED_ROWS // 4


def _cut(cursor: sqlite3.Cursor, table: Table, columns: Columns, appending: bool) -> None:
    """Each column but the key is joined, or has one value for all rows."""
    keys, *others = columns.values()
    assert isinstance(keys, Sequence)
    listed = f"[{keys[0]}{',null' * (len(keys) - 1)}]" if appending else json.dumps(list(keys))
    selected, spans = ["value"], ["value"]
    parameters: dict[str, Any] = {"keys": listed}
    for name, column in zip(list(columns)[1:], others, strict=True):
        if not isinstance(column, Joined):
            selected.append(f":{name}")
            parameters[name] = column[0]
            continue
        parameters |= {name: column.data, f"{name}_spans": _spans(column)}
        spans.append(f"CAST(substr(:{name}_spans, key * 16 + 1, 16) AS INTEGER) AS {name}")
        cut = f"substr(:{name}, {name} / {_MAX_CUT_BYTES}, {name} % {_MAX_CUT_BYTES})"
        cut = f"CAST({cut} AS TEXT)" if isinstance(table.c[name].type, String) else cut
        selected.append(f"nullif({cut}, '')" if table.c[name].nullable else cut)
    # The OFFSET keeps the subquery apart, so that each span is read once.
    cursor.execute(
        f"INSERT INTO {table.name} ({', '.join(columns)}) SELECT {', '.join(selected)} "
        f"FROM (SELECT {', '.join(spans)} FROM json_each(:keys) LIMIT -1 OFFSET 0)",
        parameters,
    )


def _spans(column: Joined) -> bytes:
    numbers = np.stack([column.starts + 1, column.stops - column.starts], axis=1, dtype=np.int32)
    high = numbers // 10_000
    return _four_digits().take(np.stack([high, numbers - high * 10_000], axis=2)).tobytes()


@cache
def _four_digits() -> Ints:
    digits = np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")
    return digits.astype(np.uint8).view(np.uint32).ravel()


@contextmanager
def _indexing_afterwards(cursor: sqlite3.Cursor, table: Table, first_rows: int) -> Iterator[None]:
    """After a failure, the rollback brings the indexes back."""
    definitions = []
    for index in table.indexes if first_rows >= INDEXED_AFTERWARDS_FROM_ROWS else ():
        found = cursor.execute(_DEFINITION, [index.name]).fetchall()
        try:
            cursor.execute(f"DROP INDEX IF EXISTS {index.name}")
            definitions += found
        except sqlite3.OperationalError as error:
            # Locked: the caller is still reading its documents through this very connection.
            if error.sqlite_errorcode != sqlite3.SQLITE_LOCKED:
                raise
    yield
    for (definition,) in definitions:
        cursor.execute(definition)
