"""What operators read beyond the postings: texts for phrases, spellings for prefixes and typos."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select

from engine.storage.schema import documents, spellings
from engine.storage.transaction import AmongKeys, Row, Transaction, paged

_c = documents.c
_TEXTS = select(_c.number, _c.title, _c.text).where(AmongKeys(_c.number))
_TEXTS_IN_RANGE = paged(select(_c.number, _c.title, _c.text))
_SEGMENTS = select(spellings.c.segment)
_SPELLINGS = select(spellings).where(AmongKeys(spellings.c.segment))


def texts(
    transaction: Transaction, numbers: Sequence[int]
) -> Iterator[tuple[int, str | None, str]]:
    """Number, title and text, in no order. Use them up before the next statement."""
    yield from transaction.execute(_TEXTS, keys=numbers)


def texts_in_range(
    transaction: Transaction, start: int, stop: int, size: int
) -> Iterator[list[Row]]:
    """Pages of number, title and text, in order."""
    return transaction.pages(_TEXTS_IN_RANGE, start, stop, size)


def spelling_segments(transaction: Transaction) -> list[int]:
    return [segment for (segment,) in transaction.rows(_SEGMENTS)]


def spelling_rows(
    transaction: Transaction, segments: Sequence[int]
) -> list[tuple[int, bytes, bytes]]:
    return transaction.rows(_SPELLINGS, keys=segments)
