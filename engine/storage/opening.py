"""From what users type for a database to the dialect that serves it."""

import os
from pathlib import Path

from sqlalchemy import URL, Engine, make_url
from sqlalchemy.exc import ArgumentError

from engine.errors import InputError
from engine.storage.database import Database

DEFAULT_FILE = "termdex.db"
DEFAULT_SCHEMA = "termdex"

Target = str | os.PathLike[str] | URL | Engine


def open_database(target: Target | None, schema: str | None = None) -> Database:
    """Connects to nothing and creates nothing yet."""
    if target is None:
        target = os.environ.get("TERMDEX_DB") or DEFAULT_FILE
    if not isinstance(target, URL | Engine):
        target = _url(os.fspath(target))
    backend = (target if isinstance(target, URL) else target.url).get_backend_name()
    if backend == "sqlite":
        from engine.storage.sqlite import SqliteDatabase

        if schema is not None:
            raise InputError("a schema applies to PostgreSQL only; a SQLite file is one collection")
        return SqliteDatabase(target)
    if backend in ("postgresql", "postgres"):
        from engine.storage.postgres import PostgresDatabase

        return PostgresDatabase(target, DEFAULT_SCHEMA if schema is None else schema)
    raise InputError(f"termdex works with SQLite and PostgreSQL, not {backend}")


def _url(typed: str) -> URL:
    if not typed:
        raise InputError("the database's name is empty; give a path or a URL")
    if "://" not in typed:
        path = typed if typed == ":memory:" else str(Path(typed).expanduser().absolute())
        return URL.create("sqlite", database=path)
    # Neither message repeats the URL, which may hold a password.
    try:
        url = make_url(typed)
    except (ArgumentError, ValueError):
        raise InputError("the database URL is not like postgresql://user@host:5432/name") from None
    if "@" in (url.host or ""):
        raise InputError("the database URL has an @ in its password; write that as %40")
    return url
