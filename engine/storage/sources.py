"""The `sources` table: the files that documents came from."""

from collections.abc import Sequence

from sqlalchemy import func, select

from engine.storage.schema import sources
from engine.storage.transaction import AmongKeys, Transaction

_BY_PATH = select(sources.c.path, sources.c.id).where(AmongKeys(sources.c.path))
_BY_ID = select(sources.c.path).where(AmongKeys(sources.c.id))
_LAST_ID = select(func.max(sources.c.id))


def register(transaction: Transaction, paths: Sequence[str]) -> dict[str, int]:
    """The id of each of these distinct paths, adding those that have none."""
    ids: dict[str, int] = dict(transaction.rows(_BY_PATH, keys=paths))
    new = [path for path in paths if path not in ids]
    first = (transaction.rows(_LAST_ID)[0][0] or 0) + 1
    numbers = list(range(first, first + len(new)))
    transaction.insert(sources, {"id": numbers, "path": new})
    return ids | dict(zip(new, numbers, strict=True))


def path_of(transaction: Transaction, source: int) -> str:
    return str(transaction.rows(_BY_ID, keys=[source])[0][0])
