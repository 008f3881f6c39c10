"""Inserting many rows into SQLite while another thread has the GIL.

executemany retakes the GIL for each row, and binding holds it for each value. So a statement has
thousands of rows, and SQLite itself cuts a joined column's values out of one bound buffer.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from operator import gt
from typing import Any

import numpy as np
from sqlalchemy import String, Table

from engine.counts import Ints
from engine.storage.columns import Column, Columns, Joined

# A statement this long outlasts another thread's turn at the GIL. Longer ones are slow to prepare.
MAX_STATEMENT_ROWS = 4096
# For fewer rows, binding each value is quicker than setting up anything else.
BULK_FROM_ROWS = 256
# From so many first rows on, sorting them into an index beats filling it as they come.
INDEXED_AFTERWARDS_FROM_ROWS = 20_000

# SQL cannot read binary numbers, so offsets travel as this many decimal digits each.
_DIGITS = 8
_SAMPLED_ROWS = 100
_INDEXES = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ?"


def insert(cursor: sqlite3.Cursor, table: Table, columns: Columns, on_conflict: str = "") -> None:
    keys = next(iter(columns.values()))
    if len(keys) < BULK_FROM_ROWS:
        return _execute(cursor, table, len(keys), columns, {}, None, on_conflict)
    ((last,),) = cursor.execute(f"SELECT max(rowid) FROM {table.name}").fetchall()
    # A buffer is cast to text as if it were in the file's encoding.
    is_utf8 = cursor.execute("PRAGMA encoding").fetchall() == [("UTF-8",)]
    may_cut = is_utf8 and not _scatters(table, columns)
    joined = {name: each for name, each in columns.items() if may_cut and _can_cut(each)}
    appended = keys if isinstance(keys, range) and (last is None or last < keys[0]) else None
    bound = {name: columns[name] for name in list(columns)[bool(appended) :] if name not in joined}
    with _indexing_afterwards(
        cursor, table, last is None and len(keys) >= INDEXED_AFTERWARDS_FROM_ROWS
    ):
        _execute(cursor, table, len(keys), bound, joined, appended, on_conflict)


def _can_cut(column: Column) -> bool:
    return isinstance(column, Joined) and 0 < len(column.data) < 10**_DIGITS - 1


def _scatters(table: Table, columns: Columns) -> bool:
    """Whether the rows go all over an index, as random ids do.

    A statement that calls a function first copies every page that it changes.
    """
    for index in table.indexes:
        sample = list(islice(columns.get(index.columns[0].name, ()), _SAMPLED_ROWS))
        if index.unique and sum(map(gt, sample, sample[1:])) > _SAMPLED_ROWS // 4:
            return True
    return False


@contextmanager
def _indexing_afterwards(cursor: sqlite3.Cursor, table: Table, wanted: bool) -> Iterator[None]:
    """After a failure, the rollback brings the indexes back."""
    dropped = []
    for name, definition in cursor.execute(_INDEXES, [table.name]).fetchall() if wanted else ():
        try:
            cursor.execute(f'DROP INDEX "{name}"')
            dropped.append(definition)
        except sqlite3.OperationalError as error:
            # Locked: the caller is still reading its documents through this very connection.
            if error.sqlite_errorcode != sqlite3.SQLITE_LOCKED:
                raise
    yield
    for definition in dropped:
        cursor.execute(definition)


def _execute(
    cursor: sqlite3.Cursor, table: Table, count: int,
    bound: Columns, joined: dict[str, Any], appended: range | None, on_conflict: str,
) -> None:  # fmt: skip
    """The last rows are padded to a power of two, so that few statements are ever prepared."""
    lists = [each if isinstance(each, list) else list(each) for each in bound.values()]
    cuts = [(c.data, _decimal(c.starts + 1), _decimal(c.stops - c.starts)) for c in joined.values()]
    width = len(lists)
    spare = cursor.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) - 3 * len(cuts) - 2
    step = min(MAX_STATEMENT_ROWS, 1 << (spare // max(width, 1)).bit_length() - 1)
    for start in range(0, count, step):
        rows = min(step, count - start)
        padded = 1 << (rows - 1).bit_length()
        within = slice(_DIGITS * start, _DIGITS * (start + rows))
        ahead = [each for data, at, sizes in cuts for each in (data, at[within], sizes[within])]
        if appended:
            ahead.append(appended[start])
        cells: list[Any] = [0] * (padded * width)
        for position, column in enumerate(lists):
            cells[position : rows * width : width] = column[start : start + rows]
        statement = _statement(table, tuple(bound), tuple(joined), bool(appended), padded)
        cursor.execute(statement + on_conflict, [*ahead, *cells, rows])


@cache
def _statement(
    table: Table, bound: tuple[str, ...], joined: tuple[str, ...], appending: bool, rows: int
) -> str:
    """Each row of VALUES ends with where its offsets are, for the joined columns.

    When appending, only the first row names its key: SQLite counts on from it without a search.
    OR FAIL spares SQLite a statement journal; any failure ends the transaction anyway.
    """
    listed = (*table.primary_key.columns.keys(), *bound) if appending else bound
    later = "NULL," * appending + "?," * len(bound)
    values = ",".join(
        f"({later if row else '?,' * len(listed)}{_DIGITS * row + 1})" for row in range(rows)
    )
    number = f"substr(?, column{len(listed) + 1}, {_DIGITS})"
    selected = [f"column{position + 1}" for position in range(len(listed))]
    for column in map(table.c.__getitem__, joined):
        cut = f"substr(?, {number}, {number})"
        cut = f"CAST({cut} AS TEXT)" if isinstance(column.type, String) else cut
        selected.append(f"nullif({cut}, '')" if column.nullable else cut)
    return (
        f"INSERT OR FAIL INTO {table.name} ({', '.join(listed + joined)}) "
        f"SELECT {', '.join(selected)} FROM (VALUES {values}) WHERE true LIMIT ? "
    )


@cache
def _four_digits() -> Ints:
    digits = np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")
    return digits.astype(np.uint8).view(np.uint32).ravel()


def _decimal(numbers: Ints) -> bytes:
    halves = np.stack(np.divmod(numbers, 10_000), axis=1)
    return _four_digits().take(halves).tobytes()
