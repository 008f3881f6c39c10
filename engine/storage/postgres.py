"""PostgreSQL: one schema holds one collection.

Locks and settings last one transaction, so that a pooler in transaction mode is safe.
"""

import zlib
from collections.abc import Sequence
from typing import Any

from sqlalchemy import URL, Connection, Engine, LargeBinary, String, Table, create_engine

from engine.errors import InputError, MissingExtraError
from engine.storage import schema as tables
from engine.storage.columns import Columns
from engine.storage.database import Database
from engine.storage.transaction import Transaction, summing_clause

_MAX_NAME_BYTES = 63  # PostgreSQL would cut a longer name short without an error
_CONNECT_SECONDS = "10"
_LOCK_SPACE = zlib.crc32(b"termdex") >> 1
# Read from the catalog itself: its cache can predate the commit that a writer has waited for.
_NAMESPACE = "SELECT oid FROM pg_namespace WHERE nspname = %s"
_OWN_TABLES = f"FROM pg_class WHERE relnamespace = ({_NAMESPACE}) AND relkind IN ('r', 'p', 'v')"

tables.documents_by_source.dialect_options["postgresql"]["where"] = tables.HAS_SOURCE


class PostgresDatabase(Database):
    def __init__(self, target: URL | Engine, schema: str) -> None:
        if (
            not 0 < len(schema.encode(errors="replace")) <= _MAX_NAME_BYTES
            or not schema.isprintable()
        ):
            raise InputError(f"a schema name is 1 to {_MAX_NAME_BYTES} bytes of printable text")
        engine = _engine(target) if isinstance(target, URL) else target
        if engine.driver != "psycopg":
            raise InputError("termdex needs psycopg 3: make the Engine from postgresql+psycopg://")
        super().__init__(engine, owned=engine is not target)
        url = engine.url
        place = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        self.name = f"{place} (schema {schema})"
        self._schema_name = schema
        self._schema = '"' + schema.replace('"', '""') + '"'
        self._version_sql = f"SELECT epoch, generation FROM {self._schema}.collection"
        self._lock_key = f"{_LOCK_SPACE}, {zlib.crc32(schema.encode()) >> 1}"

    def vacuum(self) -> None:
        names = ", ".join(f"{self._schema}.{name}" for name in tables.metadata.tables)
        with self._translating_errors(), self._engine.connect() as connection:
            # Not FULL, which would block readers: the space is reused rather than returned.
            connection.connection.cursor().execute(f"VACUUM (ANALYZE) {names}")

    def _is_absent(self) -> bool:
        return False

    def _prepare(self) -> None:
        with self._transaction(write=True) as transaction:
            cursor = transaction.connection.connection.cursor()
            cursor.execute(_NAMESPACE, [self._schema_name])
            # IF NOT EXISTS would demand the right to create a schema even where it exists.
            if not cursor.fetchall():
                cursor.execute(f"CREATE SCHEMA {self._schema}")

    def _begin(self, connection: Connection, *, write: bool) -> Transaction:
        # A writer that has waited must see the previous commit, which a snapshot would hide.
        mode = "READ COMMITTED" if write else "REPEATABLE READ READ ONLY"
        driver: Any = connection.connection.driver_connection
        # Statistics know nothing of rows written in this transaction, and all lookups are by key.
        started = driver.execute(
            f"BEGIN ISOLATION LEVEL {mode}; SET LOCAL search_path TO {self._schema}; "
            "SET LOCAL enable_seqscan TO off; SET LOCAL jit TO off"
            + (f"; SELECT pg_try_advisory_xact_lock({self._lock_key})" if write else ""),
            prepare=False,
        )
        if write:
            while started.nextset():
                pass
            if not started.fetchone()[0]:
                with self._noting_a_long_wait():
                    driver.execute(f"SELECT pg_advisory_xact_lock({self._lock_key})")
        return _PostgresTransaction(connection, driver.cursor(binary=True), self._schema_name)


def _engine(url: URL) -> Engine:
    url = url.set(
        drivername="postgresql+psycopg", query={"connect_timeout": _CONNECT_SECONDS, **url.query}
    )
    try:
        # The ping lets a long-lived Index outlive a restart of the server.
        return create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            max_overflow=-1,
            pool_pre_ping=True,
            use_native_hstore=False,
            client_encoding="utf8",
        )
    except ImportError:
        raise MissingExtraError("PostgreSQL", "postgres") from None


class _PostgresTransaction(Transaction):
    def __init__(self, connection: Connection, cursor: Any, schema: str) -> None:
        super().__init__(connection, cursor)
        self._schema = schema

    def insert(self, table: Table, columns: Columns) -> None:
        if not len(next(iter(columns.values()))):
            return
        statement = f"COPY {table.name} ({', '.join(columns)}) FROM STDIN (FORMAT BINARY)"
        with self._cursor.copy(statement) as copy:
            copy.set_types(_type_names(table, columns))
            for row in zip(*columns.values(), strict=True):
                copy.write_row(row)

    def accumulate(self, table: Table, columns: Columns, summed: Sequence[str]) -> None:
        if not len(next(iter(columns.values()))):
            return
        arrays = ", ".join(f"%b::{name}[]" for name in _type_names(table, columns))
        self._cursor.execute(
            f"INSERT INTO {table.name} ({', '.join(columns)}) SELECT * FROM unnest({arrays}) "
            + summing_clause(table, next(iter(columns)), summed),
            [list(column) for column in columns.values()],
        )

    def table_names(self) -> set[str]:
        listed = self._cursor.execute(f"SELECT relname::text {_OWN_TABLES}", [self._schema])
        return {name for (name,) in listed}

    def size_in_bytes(self) -> int:
        total = f"SELECT sum(pg_total_relation_size(oid)) {_OWN_TABLES}"
        return int(self._cursor.execute(total, [self._schema]).fetchall()[0][0])


def _type_names(table: Table, columns: Columns) -> list[str]:
    kinds = [table.c[name].type for name in columns]
    return [
        "bytea" if isinstance(kind, LargeBinary) else "text" if isinstance(kind, String) else "int8"
        for kind in kinds
    ]
