"""SQLite: one file holds one collection.

The file is in WAL mode from its first commit on. The first write goes straight to the file, since
a log would write every page twice. It locks the file, but readers can tell that it is still empty.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, StaticPool, Table, create_engine

from engine.errors import StorageError
from engine.storage import sqlite_inserts
from engine.storage.columns import Columns
from engine.storage.database import Database
from engine.storage.transaction import Transaction, summing_clause

_CONNECTION_PRAGMAS = (
    # Larger pages speed up bulk writes, and slow down small ones, which touch a page for each term.
    "page_size = 8192",
    "synchronous = FULL",  # NORMAL can undo a commit when power is lost
    "cache_size = -40960",  # KiB; holds the indexes that a bulk write fills in random order
    "journal_size_limit = 33554432",  # the log of a bulk write does not stay on disk
)
_USE_LOG = "PRAGMA journal_mode = WAL"
# Where a rollback journal gives the number of pages that the file had before the write.
_PAGES_BEFORE = slice(16, 20)
_POLL_SECONDS = 0.001
# Readers are held up only while another process recovers the log or closes the file.
_BUSY_SECONDS = 30


class SqliteDatabase(Database):
    _version_sql = "SELECT epoch, generation FROM collection"

    def __init__(self, target: URL | Engine) -> None:
        url = target if isinstance(target, URL) else target.url
        location = url.database or ":memory:"
        if "uri" in url.query:
            location = location.removeprefix("file:")
        in_memory = location == ":memory:" or url.query.get("mode") == "memory"
        self.path = None if in_memory else Path(location).absolute()
        self._file: tuple[int, int] | None = None
        self.name = str(self.path or ":memory:")
        self._read_only = self.path is not None and _exists(self.path) and not _writable(self.path)
        if isinstance(target, Engine):
            super().__init__(target, owned=False)
        else:
            super().__init__(self._own_engine(url), owned=True)
        self.concurrent = not in_memory and not self._read_only
        if in_memory:
            self._turn = threading.RLock()

    def owns(self, path: str) -> bool:
        own = os.path.realpath(self.name)
        return path.startswith(own) and path.removeprefix(own) in ("", "-wal", "-shm", "-journal")

    def vacuum(self) -> None:
        with self._turn, self._translating_errors(), self._engine.connect() as connection:
            if self._owned:  # its scratch space is the whole collection
                self._run_when_free(connection, "PRAGMA temp_store = DEFAULT")
                connection.info["termdex_tuned"] = False
            self._run_when_free(connection, "VACUUM")
            # Until older readers have finished, the removed text is still in the file.
            self._run_when_free(connection, "PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def changing_schema(self) -> Iterator[Transaction]:
        with super().changing_schema() as transaction:
            yield transaction
        self._use_log(wait=True)

    def exists(self) -> bool:
        knew, exists = self._exists, super().exists()
        if exists and not knew and self.concurrent:
            # A copy made by VACUUM INTO has no log, and its readers would hold up its writers.
            with suppress(StorageError):
                self._use_log(wait=False)  # else the next writer does it
        return exists

    def _use_log(self, wait: bool) -> None:
        with self._turn, self._translating_errors(), self._engine.connect() as connection:
            self._run_when_free(connection, _USE_LOG, wait)

    def _own_engine(self, url: URL) -> Engine:
        options: dict[str, Any] = {"max_overflow": -1}
        if self.path is None:
            options = {"poolclass": StaticPool}
        elif self._read_only:
            options = {"poolclass": NullPool, "creator": partial(_open_read_only, self.path)}
        arguments = {"check_same_thread": False, "timeout": _BUSY_SECONDS}
        return create_engine(url, isolation_level="AUTOCOMMIT", connect_args=arguments, **options)

    def reading(self) -> AbstractContextManager[Transaction]:
        return self._unlocked_reading() if self._read_only else super().reading()

    @contextmanager
    def _unlocked_reading(self) -> Iterator[Transaction]:
        """A reader that cannot lock cannot keep the file's owner from changing it meanwhile."""
        assert self.path is not None
        before = self.path.stat().st_mtime_ns
        with super().reading() as transaction:
            yield transaction
        if self.path.stat().st_mtime_ns != before:
            raise StorageError(f"{self.name} changed while it was read without a lock; try again")

    def _follow_replacement(self) -> bool:
        """An open connection would go on reading and writing a file that was deleted."""
        if not self.concurrent:
            return False
        try:
            found = os.stat(self.name)  # noqa: PTH116 - every warm search pays for this
            file = found.st_dev, found.st_ino
        except OSError:
            file = None
        known, self._file = self._file, file
        if known is None or known == file:
            return False
        self._exists = False
        self.close()
        self._engine.dispose()  # a caller's Engine has the same stale connections
        return True

    def _is_absent(self) -> bool:
        return self.path is not None and (not _exists(self.path) or _in_first_write(self.path))

    def _prepare(self) -> None:
        if self.path and not _exists(self.path):
            try:
                # SQLite would make it readable by all. Its log files copy this mode.
                self.path.touch(mode=0o600)
            except OSError as error:
                raise StorageError(f"cannot create {self.name}: {error.strerror}") from error

    def _begin(self, connection: Connection, *, write: bool) -> Transaction:
        transaction = _SqliteTransaction(connection, cursor := connection.connection.cursor())
        if not write:
            cursor.execute("BEGIN")
            return transaction
        if self._read_only:
            raise StorageError(f"cannot write to {self.name}: it or its folder is read-only")
        if not connection.info.get("termdex_tuned"):
            for pragma in _CONNECTION_PRAGMAS:
                self._run_when_free(connection, f"PRAGMA {pragma}")
            connection.info["termdex_tuned"] = True
            if self._owned:  # it would drop a caller's temporary tables
                # A write's scratch space is small, and there may be no folder for it.
                cursor.execute("PRAGMA temp_store = MEMORY")
        # A writer locks at once: upgrading a stale snapshot later would fail, not wait.
        self._run_when_free(connection, "BEGIN IMMEDIATE")
        cursor.execute("PRAGMA journal_mode")
        if cursor.fetchall()[0][0] != "wal" and self.path and transaction.table_names():
            cursor.execute("ROLLBACK")
            self._run_when_free(connection, _USE_LOG)
            self._run_when_free(connection, "BEGIN IMMEDIATE")
        return transaction

    def _run_when_free(self, connection: Connection, statement: str, wait: bool = True) -> None:
        """SQLite's own wait ignores Ctrl-C, and backs off until a busy writer starves the rest."""
        cursor: Any = connection.connection.cursor()
        ((timeout,),) = cursor.execute("PRAGMA busy_timeout").fetchall()
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            if not _ran(cursor, statement) and wait:
                with self._noting_a_long_wait():
                    while not _ran(cursor, statement):
                        time.sleep(_POLL_SECONDS)
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {timeout}")


def _ran(cursor: Any, statement: str) -> bool:
    try:
        rows = cursor.execute(statement).fetchall()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise
        return False
    return not ("wal_checkpoint" in statement and rows[0][0])  # it reports being busy in a row


def _exists(path: Path) -> bool:
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises if denied
        raise StorageError(f"{path} is a folder; --db names a file")
    return os.path.exists(path)  # noqa: PTH110


def _in_first_write(path: Path) -> bool:
    """Whether that write is running, or was cut short and waits for the next writer to undo it."""
    try:
        with Path(f"{path.resolve()}-journal").open("rb") as journal:
            return journal.read(_PAGES_BEFORE.stop)[_PAGES_BEFORE] == bytes(4)
    except OSError:
        return False


def _writable(path: Path) -> bool:
    """The folder counts too, since the log is a file beside the database."""
    effective = os.access in os.supports_effective_ids
    real = path.resolve()
    return all(os.access(each, os.W_OK, effective_ids=effective) for each in (real, real.parent))


def _open_read_only(path: Path) -> sqlite3.Connection:
    """With no log there and no way to make one, SQLite reads a WAL file only as immutable."""
    mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, check_same_thread=False)


class _SqliteTransaction(Transaction):
    def insert(self, table: Table, columns: Columns) -> None:
        sqlite_inserts.insert(self._cursor, table, columns)

    def accumulate(self, table: Table, columns: Columns, summed: Sequence[str]) -> None:
        on_conflict = summing_clause(table, next(iter(columns)), summed)
        sqlite_inserts.bind(self._cursor, table, columns, on_conflict)

    def table_names(self) -> set[str]:
        listed = self._cursor.execute(
            "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
        )
        return {name for (name,) in listed if not name.startswith("sqlite_")}

    def file_problems(self) -> list[str]:
        found = self._cursor.execute("PRAGMA integrity_check(10)").fetchall()
        return [f"SQLite reports: {problem}" for (problem,) in found if problem != "ok"]

    def size_in_bytes(self) -> int:
        pages = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
        return int(self._cursor.execute(pages).fetchall()[0][0])
