"""Reads of `documents` that name a document without fetching its whole text."""

from collections.abc import Sequence

from sqlalchemy import func, literal_column, select

from engine.storage.schema import documents
from engine.storage.transaction import AmongKeys, Row, Transaction

OPENING = 400

_TITLES = select(documents.c.id, documents.c.title).where(AmongKeys(documents.c.id))
_CAPTIONS = _TITLES.add_columns(
    documents.c.metadata,
    func.substr(documents.c.text, literal_column("1"), literal_column(str(OPENING))),
)


def titles(transaction: Transaction, ids: Sequence[str]) -> dict[str, str]:
    return {name: title for name, title in transaction.rows(_TITLES, keys=ids) if title}


def with_ids(transaction: Transaction, ids: Sequence[str]) -> list[Row]:
    """The id, title, metadata and first OPENING characters of those that exist."""
    return transaction.rows(_CAPTIONS, keys=ids)
