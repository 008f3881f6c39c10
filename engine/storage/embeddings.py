"""The `encoder` and `embeddings` tables: a model's identity, and its vector of each document."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, exists, func, select

from engine.documents import indexed_content
from engine.storage.documents import NO_END
from engine.storage.schema import documents, embeddings, encoder
from engine.storage.transaction import AmongKeys, Row, Transaction, paged

_TEXTS_A_PAGE = 500

_c = documents.c
_has_vector = exists().where(embeddings.c.number == _c.number)
_ENCODER = select(encoder)
_FORGET = [delete(encoder), delete(embeddings)]
_IN_RANGE = paged(select(embeddings))
_BY_NUMBER = select(embeddings).where(AmongKeys(embeddings.c.number))
_COUNT = select(func.count()).select_from(embeddings)
_COUNT_FITTING = _COUNT.where(
    embeddings.c.number == _c.number, func.length(embeddings.c.vector) == bindparam("dimensions")
)
_TEXTS = select(_c.number, _c.title, _c.text)
_PENDING = paged(_TEXTS.where(~_has_vector))
_PENDING_BY_NUMBER = _TEXTS.where(AmongKeys(_c.number), ~_has_vector)
_WITH_TEXTS = paged(_TEXTS.add_columns(embeddings.c.vector).where(embeddings.c.number == _c.number))


class Identity(NamedTuple):
    """Vectors can be compared only if their encoders have the same fingerprint."""

    model: str  # a Hugging Face name or an absolute folder
    revision: str | None
    fingerprint: str
    dimensions: int


def identity(transaction: Transaction) -> Identity | None:
    return next(map(Identity._make, transaction.rows(_ENCODER)), None)


def set_identity(transaction: Transaction, new: Identity | None) -> None:
    """Deletes the vectors of any other encoder."""
    old = identity(transaction)
    is_same = old and new and old.fingerprint == new.fingerprint
    for statement in _FORGET[:1] if is_same else _FORGET:
        transaction.execute(statement)
    if new:
        transaction.insert(encoder, {name: [value] for name, value in new._asdict().items()})


def count(transaction: Transaction) -> int:
    return int(transaction.rows(_COUNT)[0][0])


def count_damaged(transaction: Transaction) -> int:
    """The vectors that belong to no document, or that the encoder cannot have made."""
    dimensions = found.dimensions if (found := identity(transaction)) else 0
    return count(transaction) - int(transaction.rows(_COUNT_FITTING, dimensions=dimensions)[0][0])


def insert(transaction: Transaction, vectors: dict[int, bytes]) -> None:
    if vectors:
        transaction.insert(embeddings, {"number": list(vectors), "vector": list(vectors.values())})


def from_number(transaction: Transaction, start: int) -> Iterator[list[Row]]:
    """Pages of number and vector."""
    return transaction.pages(_IN_RANGE, start, NO_END)


def with_numbers(transaction: Transaction, numbers: Sequence[int]) -> list[Row]:
    return transaction.rows(_BY_NUMBER, keys=numbers)


def pending(transaction: Transaction, start: int, size: int = _TEXTS_A_PAGE) -> dict[int, str]:
    """By number, the content of the next documents that have no vector."""
    return _contents(transaction.rows(_PENDING, start=start, stop=NO_END, limit=size))


def pending_among(transaction: Transaction, numbers: Sequence[int]) -> dict[int, str]:
    return _contents(transaction.rows(_PENDING_BY_NUMBER, keys=numbers))


def with_contents(transaction: Transaction) -> Iterator[tuple[str, bytes]]:
    for page in transaction.pages(_WITH_TEXTS, 0, NO_END, size=_TEXTS_A_PAGE):
        yield from ((indexed_content(title, text), vector) for _, title, text, vector in page)


def _contents(rows: list[Row]) -> dict[int, str]:
    return {number: indexed_content(title, text) for number, title, text in rows}
