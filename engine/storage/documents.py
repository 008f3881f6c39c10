"""The `documents` table."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import ClauseElement, bindparam, delete, func, select, update

from engine.counts import CountRows, Ints
from engine.documents import Document, decode_metadata, decode_sections, indexed_content
from engine.errors import StorageError
from engine.storage import codec
from engine.storage.columns import Columns
from engine.storage.schema import documents, embeddings
from engine.storage.state import State
from engine.storage.transaction import AmongKeys, Row, Transaction, paged

NO_END = 2**62
# Whole texts, so far fewer than a usual page.
WHOLE_ROWS_A_PAGE = 500

_COUNTS = select(documents.c.number, documents.c.id, documents.c.counts)
_COUNTS_IN_RANGE = paged(_COUNTS)
_COUNTS_BY_NUMBER = _COUNTS.where(AmongKeys(documents.c.number)).order_by(documents.c.number)
_IDS_BY_NUMBER = _COUNTS_BY_NUMBER.with_only_columns(documents.c.id)
_COUNTS_BY_ID = _COUNTS.where(documents.c.id == bindparam("wanted"))
_WHOLE_BY_ID = select(documents).where(AmongKeys(documents.c.id))
_WHOLE_BY_ID_RANGE = select(documents).where(
    documents.c.id >= bindparam("first"), documents.c.id < bindparam("beyond")
)
_WHOLE_IN_RANGE = paged(select(documents))
_COUNT = select(func.count()).select_from(documents)
_DELETE = delete(documents).where(AmongKeys(documents.c.number))
_DELETE_VECTORS = delete(embeddings).where(AmongKeys(embeddings.c.number))
_SET_SOURCE = (
    update(documents).where(AmongKeys(documents.c.number)).values(source=bindparam("new_source"))
)


class StoredDocument(NamedTuple):
    number: int
    id: str
    source: int | None
    counts: bytes
    title: str | None
    metadata: str | None
    sections: str | None
    text: str

    @property
    def content(self) -> str:
        return indexed_content(self.title, self.text)

    def to_document(self) -> Document:
        try:
            metadata, sections = decode_metadata(self.metadata), decode_sections(self.sections)
        except (ValueError, TypeError):
            raise StorageError(f"the metadata of {self.id!r} is damaged; add it again") from None
        return Document(self.id, self.text, self.title or "", metadata, sections)


class CountedDocuments(NamedTuple):
    """Documents in ascending order of number, each with its term ids and their counts."""

    numbers: Ints
    ids: Sequence[str]
    rows: CountRows


def insert(transaction: Transaction, columns: Columns) -> None:
    transaction.insert(documents, columns)


def remove(transaction: Transaction, numbers: list[int]) -> None:
    transaction.execute(_DELETE, keys=numbers)
    transaction.execute(_DELETE_VECTORS, keys=numbers)


def set_source(transaction: Transaction, numbers: list[int], source: int | None) -> None:
    transaction.execute(_SET_SOURCE, keys=numbers, new_source=source)


def count(transaction: Transaction) -> int:
    return int(transaction.rows(_COUNT)[0][0])


def with_ids(transaction: Transaction, ids: Sequence[str]) -> list[StoredDocument]:
    return list(map(StoredDocument._make, transaction.rows(_WHOLE_BY_ID, keys=ids)))


def with_id_prefix(transaction: Transaction, prefix: str) -> list[StoredDocument]:
    """In order of number."""
    beyond = prefix[:-1] + chr(ord(prefix[-1]) + 1)
    found = transaction.rows(_WHOLE_BY_ID_RANGE, first=prefix, beyond=beyond)
    return list(map(StoredDocument._make, sorted(found)))


def in_range(transaction: Transaction, start: int, stop: int) -> Iterator[list[StoredDocument]]:
    for page in transaction.pages(_WHOLE_IN_RANGE, start, stop, size=WHOLE_ROWS_A_PAGE):
        yield list(map(StoredDocument._make, page))


def counts_in_range(
    transaction: Transaction, state: State, start: int, stop: int
) -> Iterator[CountedDocuments]:
    for page in transaction.pages(_COUNTS_IN_RANGE, start, stop):
        yield _counted(page, state)


def counts_of(transaction: Transaction, state: State, numbers: Ints) -> CountedDocuments:
    return _counted(_numbered(transaction, _COUNTS_BY_NUMBER, numbers), state)


def ids_of(transaction: Transaction, numbers: Ints) -> list[str]:
    return [document_id for (document_id,) in _numbered(transaction, _IDS_BY_NUMBER, numbers)]


def counts_with_id(transaction: Transaction, state: State, document_id: str) -> CountedDocuments:
    return _counted(transaction.rows(_COUNTS_BY_ID, wanted=document_id), state)


def _numbered(transaction: Transaction, statement: ClauseElement, numbers: Ints) -> list[Row]:
    """For ascending numbers, which must all exist."""
    found = transaction.rows(statement, keys=numbers.tolist())
    if len(found) != len(numbers):
        raise codec.damaged("a segment names a document that is missing")
    return found


def _counted(found: list[Row], state: State) -> CountedDocuments:
    rows = codec.unpack_rows([row[2] for row in found], state.next_term)
    if rows.counts.max(initial=0) > state.tokens:
        raise codec.damaged("a document counts more words than the collection has")
    return CountedDocuments(
        np.array([row[0] for row in found], np.int64),
        [row[1] for row in found],
        CountRows(rows.offsets, rows.keys.astype(np.int32), rows.counts),
    )
