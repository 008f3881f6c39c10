"""The `sources` table: the files that documents came from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, exists, func, or_, select

from engine.parts import parent_id, part_id
from engine.storage.schema import documents, sources
from engine.storage.transaction import AmongKeys, Transaction

_ALL = select(sources)
_BY_PATH = _ALL.where(AmongKeys(sources.c.path))
_BY_ID = _ALL.where(AmongKeys(sources.c.id))
_BETWEEN = _ALL.where(
    or_(
        sources.c.path == bindparam("path"),
        (sources.c.path >= bindparam("first")) & (sources.c.path < bindparam("beyond")),
    )
)
_LAST_ID = select(func.max(sources.c.id))
_DELETE = delete(sources).where(AmongKeys(sources.c.id))
_DELETE_UNUSED = _DELETE.where(~exists().where(documents.c.source == sources.c.id))

_FROM_SOURCES = AmongKeys(documents.c.source), documents.c.source.is_not(None)
_HELD = select(documents.c.number, documents.c.id, documents.c.source).where(*_FROM_SOURCES)
_COUNTS = select(documents.c.source, func.count()).where(*_FROM_SOURCES).group_by("source")
# In a split collection, a document is counted and listed by its first part.
_IS_FIRST_PART = documents.c.id.like(part_id("%", 1))
_HELD_BY_SPLIT = {False: _HELD, True: _HELD.where(_IS_FIRST_PART)}
_COUNTS_BY_SPLIT = {False: _COUNTS, True: _COUNTS.where(_IS_FIRST_PART)}


class StoredSource(NamedTuple):
    id: int
    path: str
    modified: int | None = None
    stamp: str | None = None
    documents: int | None = None
    skipped: str | None = None


def everything(transaction: Transaction) -> list[StoredSource]:
    return list(map(StoredSource._make, transaction.rows(_ALL)))


def with_id(transaction: Transaction, source: int) -> StoredSource:
    return StoredSource._make(transaction.rows(_BY_ID, keys=[source])[0])


def with_paths(transaction: Transaction, paths: Sequence[str]) -> list[StoredSource]:
    return list(map(StoredSource._make, transaction.rows(_BY_PATH, keys=paths)))


def at_or_under(transaction: Transaction, path: str, prefix: str) -> list[StoredSource]:
    beyond = prefix[:-1] + chr(ord(prefix[-1]) + 1)
    found = transaction.rows(_BETWEEN, path=path, first=prefix, beyond=beyond)
    return list(map(StoredSource._make, found))


def register(transaction: Transaction, modified: Mapping[str, int | None]) -> dict[str, int]:
    """The id of each path. One that has none is added, with its time."""
    ids = {each.path: each.id for each in with_paths(transaction, list(modified))}
    first = (transaction.rows(_LAST_ID)[0][0] or 0) + 1
    paths = (path for path in modified if path not in ids)
    new = [StoredSource(number, path, modified[path]) for number, path in enumerate(paths, first)]
    _insert(transaction, new)
    return ids | {each.path: each.id for each in new}


def rewrite(transaction: Transaction, rows: Sequence[StoredSource]) -> None:
    transaction.execute(_DELETE, keys=[row.id for row in rows])
    _insert(transaction, rows)


def remove_unused(transaction: Transaction, ids: Sequence[int]) -> None:
    transaction.execute(_DELETE_UNUSED, keys=ids)


def document_counts(transaction: Transaction, ids: Sequence[int], split: bool) -> dict[int, int]:
    """For the sources that hold any."""
    return dict(transaction.rows(_COUNTS_BY_SPLIT[split], keys=ids))


def held_documents(
    transaction: Transaction, ids: Sequence[int], split: bool
) -> Iterator[tuple[int, str, int]]:
    """The number, id and source of each whole document."""
    for number, stored_id, source in transaction.rows(_HELD_BY_SPLIT[split], keys=ids):
        yield number, parent_id(stored_id) if split else stored_id, source


def _insert(transaction: Transaction, rows: Sequence[StoredSource]) -> None:
    if rows:
        columns = zip(StoredSource._fields, zip(*rows, strict=True), strict=True)
        transaction.insert(sources, {name: list(values) for name, values in columns})
