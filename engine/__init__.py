"""termdex: exact TF-IDF search and similarity in SQLite or PostgreSQL."""

from typing import TYPE_CHECKING

from engine.documents import Document, Section
from engine.errors import (
    CollectionError,
    DocumentNotFoundError,
    InputError,
    MissingExtraError,
    SettingsError,
    StorageError,
    TermdexError,
)
from engine.results import Hit

if TYPE_CHECKING:
    from engine.index import Index

__all__ = [
    "CollectionError",
    "Document",
    "DocumentNotFoundError",
    "Hit",
    "Index",
    "InputError",
    "MissingExtraError",
    "Section",
    "SettingsError",
    "StorageError",
    "TermdexError",
]


def __getattr__(name: str) -> object:
    # Index brings numpy and SQLAlchemy, which `termdex --help` must not wait for.
    if name == "Index":
        from engine.index import Index

        return Index
    raise AttributeError(f"module 'engine' has no attribute {name!r}")
