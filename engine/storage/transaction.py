"""An open transaction: Core statements, and the bulk operations that each dialect does its way."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from sqlalchemy import Boolean, ColumnElement, Connection, Integer, Select, Table, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.elements import ClauseElement

from engine.storage.columns import Columns

Row = tuple[Any, ...]


class Transaction(ABC):
    """Statements are module constants, compiled once and run on the driver's cursor.

    A one-document write runs a dozen of them and a bulk read returns a million rows; SQLAlchemy's
    result layer would double the time of both.
    """

    _compiled: ClassVar[dict[tuple[str, ClauseElement], SQLCompiler]] = {}

    def __init__(self, connection: Connection, cursor: Any) -> None:
        self.connection = connection
        self._cursor = cursor

    def execute(self, statement: ClauseElement, **parameters: Any) -> Any:
        dialect = self.connection.dialect
        key = (dialect.paramstyle, statement)
        if (compiled := self._compiled.get(key)) is None:
            compiled = self._compiled[key] = dialect.statement_compiler(dialect, statement)
        if "keys" in parameters:
            parameters["keys"] = json.dumps(parameters["keys"], ensure_ascii=False)
        values = compiled.construct_params(parameters)
        assert values is not None
        if compiled.positiontup is None:
            return self._cursor.execute(compiled.string, values)
        return self._cursor.execute(compiled.string, [values[n] for n in compiled.positiontup])

    def rows(self, statement: ClauseElement, **parameters: Any) -> list[Row]:
        found: list[Row] = self.execute(statement, **parameters).fetchall()
        return found

    def pages(
        self, statement: ClauseElement, start: int, stop: int, size: int = 20_000
    ) -> Iterator[list[Row]]:
        """All the rows of a `paged` statement whose key is in range(start, stop)."""
        while start < stop:
            page = self.rows(statement, start=start, stop=stop, limit=size)
            if page:
                yield page
            start = page[-1][0] + 1 if len(page) == size else stop

    @abstractmethod
    def insert(self, table: Table, columns: Columns) -> None: ...

    @abstractmethod
    def accumulate(self, table: Table, columns: Columns, summed: Sequence[str]) -> None:
        """Like insert, but add the `summed` columns to a row that has the same first column."""

    @abstractmethod
    def table_names(self) -> set[str]: ...

    def file_problems(self) -> list[str]:
        """Damage below the level of rows, where the database can look for it."""
        return []

    @abstractmethod
    def size_in_bytes(self) -> int: ...


def paged(statement: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """A statement for Transaction.pages. Its first column is a unique integer key."""
    key = statement.selected_columns[0]
    in_range = statement.where(key >= bindparam("start"), key < bindparam("stop"))
    return in_range.order_by(key).limit(bindparam("limit"))


def summing_clause(table: Table, key: str, summed: Sequence[str]) -> str:
    sums = ", ".join(f"{name} = {table.name}.{name} + excluded.{name}" for name in summed)
    return f"ON CONFLICT ({key}) DO UPDATE SET {sums}"


class AmongKeys(ColumnElement[bool]):
    """`column IN :keys`. The list travels as one JSON value, so no limit on variables applies."""

    type = Boolean()
    inherit_cache = False
    _is_implicitly_boolean = True

    def __init__(self, column: ColumnElement[Any]) -> None:
        self.column = column


@compiles(AmongKeys)
def _among_keys(element: AmongKeys, compiler: SQLCompiler, **options: Any) -> str:
    column = compiler.process(element.column, **options)
    keys = compiler.process(bindparam("keys"), **options)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({keys}))"
    cast = "::bigint" if isinstance(element.column.type, Integer) else ""
    return f"{column} = ANY(ARRAY(SELECT json_array_elements_text({keys}::json){cast}))"
