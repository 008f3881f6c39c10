"""The rows of `documents` that were written last."""

from sqlalchemy import literal_column, select

from engine.storage.schema import documents
from engine.storage.transaction import Row, Transaction

_ROWS = 2000
_LATEST = (
    select(documents.c.id, documents.c.metadata)
    .order_by(documents.c.number.desc())
    .limit(literal_column(str(_ROWS)))
    .offset(literal_column("0"))
)


def latest_rows(transaction: Transaction) -> list[Row]:
    """The id and metadata of a couple of thousand, the last written first."""
    return transaction.rows(_LATEST)
