"""A database that holds, or may come to hold, one collection: its transactions and its schema."""

import logging
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import Any
from weakref import WeakSet

from sqlalchemy import Connection, Engine, StaticPool, select
from sqlalchemy.exc import DBAPIError

from engine.errors import CollectionError, StorageError, TermdexError
from engine.storage import schema
from engine.storage.transaction import Transaction

log = logging.getLogger("termdex")

_QUIET_WAIT_SECONDS = 1.0
_OPEN: "WeakSet[Database]" = WeakSet()
_REVISION = select(schema.alembic_version)


class Database(ABC):
    """Connections are in autocommit mode, and transactions are begun here by hand.

    That gives both drivers real snapshots and write locks, and changes nothing in an Engine that
    the application shares with us.
    """

    #: Where the collection is, fit to print: no password.
    name: str
    #: False where one connection is the whole database, as for SQLite in memory.
    concurrent = True

    _version_sql: str

    def __init__(self, engine: Engine, *, owned: bool) -> None:
        self._owned = owned
        self._engine = engine if owned else engine.execution_options(isolation_level="AUTOCOMMIT")
        self._driver_error: type[Exception] = engine.dialect.loaded_dbapi.Error
        self._exists = False
        self._idle_probes: list[Any] = []
        self._turn: AbstractContextManager[object] = nullcontext()
        self._writing = threading.local()
        _OPEN.add(self)

    def exists(self) -> bool:
        """Whether the tables are there. Raises if the database holds something else."""
        self._follow_replacement()
        if not self._exists and (revision := self.revision()) is not None:
            if revision != schema.REVISIONS[-1]:
                raise CollectionError(f"{self.name} has an older format; run `termdex migrate`")
            self._exists = True
        return self._exists

    def revision(self) -> str | None:
        if self._is_absent():
            return None
        with self.reading() as transaction:
            return self._revision(transaction)

    def owns(self, path: str) -> bool:
        """Whether this file, given without links, is part of the database."""
        return False

    def missing(self) -> CollectionError:
        return CollectionError(
            f"there is no collection in {self.name}; `termdex index PATH` creates one"
        )

    def reading(self) -> AbstractContextManager[Transaction]:
        """One snapshot. It blocks no writer and no writer blocks it."""
        return self._transaction(write=False)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """The only write transaction on the collection, whose tables are made if need be."""
        if getattr(self._writing, "active", False):
            raise TermdexError("a write cannot start inside another one, which it would wait for")
        self._writing.active = True
        try:
            with (
                self._transaction(write=True) if self.exists() else self._creating() as transaction
            ):
                yield transaction
        finally:
            self._writing.active = False

    @contextmanager
    def changing_schema(self) -> Iterator[Transaction]:
        """A write transaction in a place that is ours, whether or not it has tables yet."""
        if self.revision() is None:
            self._prepare()
        with self._transaction(write=True) as transaction:
            self._revision(transaction)
            yield transaction

    @cached_property
    def has_spare_connections(self) -> bool:
        """A caller's Engine may have only one."""
        return self.concurrent and not isinstance(self._engine.pool, StaticPool)

    def version(self) -> tuple[int, int] | None:
        """The committed (epoch, generation), in a few microseconds; None if that is not possible.

        Every warm search asks, so the connections for it are kept outside the pool.
        """
        if not self.has_spare_connections or self._follow_replacement():
            return None
        try:
            probe = self._idle_probes.pop()
        except IndexError:
            if not self._exists:
                return None  # connecting could create a file, or wait for its first write
            with self._translating_errors():
                pooled = self._engine.raw_connection()
                connection = pooled.dbapi_connection
                assert connection is not None
                pooled.detach()
                self._engine.dialect.set_isolation_level(connection, "AUTOCOMMIT")
                probe = (connection.cursor(), pooled)
        try:
            rows = probe[0].execute(self._version_sql).fetchall()
        except self._driver_error:
            probe[1].invalidate()
            return None
        self._idle_probes.append(probe)
        return rows[0] if rows else None

    def close(self) -> None:
        while self._idle_probes:
            self._idle_probes.pop()[1].close()
        if self._owned:
            self._engine.dispose()

    @contextmanager
    def _creating(self) -> Iterator[Transaction]:
        """The tables and their first rows are one commit."""
        with self.changing_schema() as transaction:
            if self._revision(transaction) is None:
                schema.metadata.create_all(transaction.connection, checkfirst=False)
                schema.alembic_version.create(transaction.connection, checkfirst=True)
                transaction.insert(schema.alembic_version, {"version_num": schema.REVISIONS[-1:]})
            yield transaction
        self.exists()  # from now on, a replacement is noticed

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Transaction]:
        with self._turn, self._translating_errors(), self._engine.connect() as connection:
            driver = connection.connection.driver_connection
            assert driver is not None
            try:
                transaction = self._begin(connection, write=write)
                yield transaction
                driver.commit()
            except BaseException:
                try:
                    driver.rollback()
                except self._driver_error:
                    connection.invalidate()
                raise

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, self._driver_error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            reason = str(cause).strip().partition("\n")[0]
            raise StorageError(f"cannot use {self.name}: {reason}") from error

    def _follow_replacement(self) -> bool:
        """Forget the connections if the name has come to mean another database, and say so."""
        return False

    def _revision(self, transaction: Transaction) -> str | None:
        tables = transaction.table_names()
        stamps = transaction.rows(_REVISION) if schema.alembic_version.name in tables else []
        if not stamps and tables <= {schema.alembic_version.name}:
            return None
        if not stamps or not tables >= {"collection", "documents", "terms", "postings"}:
            raise CollectionError(
                f"{self.name} holds tables that are not termdex's; choose another --db or --schema"
            )
        revision: str = stamps[0][0]
        if revision not in schema.REVISIONS:
            raise CollectionError(f"{self.name} was made by a newer termdex; upgrade termdex")
        return revision

    @contextmanager
    def _noting_a_long_wait(self) -> Iterator[None]:
        message = "waiting for another process or thread to finish with %s"
        note = threading.Timer(_QUIET_WAIT_SECONDS, log.warning, (message, self.name))
        note.start()
        try:
            yield
        finally:
            note.cancel()

    @abstractmethod
    def _is_absent(self) -> bool:
        """True if there is plainly nothing there, and connecting would create a file or wait."""

    @abstractmethod
    def _prepare(self) -> None:
        """Make the empty file or schema. Another process may be doing the same."""

    @abstractmethod
    def _begin(self, connection: Connection, *, write: bool) -> Transaction: ...

    @abstractmethod
    def vacuum(self) -> None:
        """Give back the space of deleted rows."""


def _close_before_fork() -> None:
    """A connection must not cross a fork. Both sides reconnect when they next need to."""
    for database in list(_OPEN):
        if database.concurrent:
            database.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_before_fork)
