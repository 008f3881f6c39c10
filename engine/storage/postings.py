"""The `postings` table: one block for each segment and term.

The key is `segment << 32 | term`, so a write appends to the table and a merge deletes a range.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import BigInteger, bindparam, delete, func, literal_column, select

from engine.counts import CountRows, Ints, offsets_of, row_slices
from engine.storage import codec
from engine.storage.columns import Joined
from engine.storage.schema import postings
from engine.storage.state import State
from engine.storage.transaction import AmongKeys, Row, Transaction, paged

_TERM_BITS = 32
_KEYS_A_STATEMENT = 100_000

_BY_KEY = select(postings).where(AmongKeys(postings.c.block))
_IN_RANGE = paged(select(postings))
_COUNT_OUTSIDE = (
    select(func.count())
    .select_from(postings)
    .where(~AmongKeys(literal_column(f"(block >> {_TERM_BITS})", BigInteger)))
)
_DELETE = delete(postings).where(postings.c.block.between(bindparam("first"), bindparam("last")))


def insert(transaction: Transaction, segment: int, term_ids: Ints, blobs: Joined) -> None:
    blocks = term_ids.astype(np.int64) | segment << _TERM_BITS
    is_range = blocks[-1] - blocks[0] == len(blocks) - 1  # which is the quickest to insert
    keys = range(blocks[0], blocks[-1] + 1) if is_range else blocks.tolist()
    transaction.insert(postings, {"block": keys, "counts": blobs})


def remove(transaction: Transaction, first_segment: int, last_segment: int) -> None:
    last = (last_segment + 1 << _TERM_BITS) - 1
    transaction.execute(_DELETE, first=first_segment << _TERM_BITS, last=last)


def count_outside(transaction: Transaction, segments: Sequence[int]) -> int:
    """How many blocks belong to none of these segments."""
    return int(transaction.rows(_COUNT_OUTSIDE, keys=segments)[0][0])


def of_terms(
    transaction: Transaction, state: State, segments: Sequence[int], term_ids: Ints
) -> Iterator[tuple[Ints, CountRows]]:
    """Blocks in no order: the term of each, and its documents, removed ones included."""
    blocks = ((np.array(segments, np.int64) << _TERM_BITS)[:, None] | term_ids).ravel()
    for start in range(0, len(blocks), _KEYS_A_STATEMENT):
        keys = blocks[start : start + _KEYS_A_STATEMENT].tolist()
        yield from _unpacked(transaction.rows(_BY_KEY, keys=keys), state)


def of_segment(
    transaction: Transaction, state: State, segment: int
) -> Iterator[tuple[Ints, CountRows]]:
    """Blocks in order of term."""
    for page in transaction.pages(_IN_RANGE, segment << _TERM_BITS, segment + 1 << _TERM_BITS):
        yield from _unpacked(page, state)


def _unpacked(found: list[Row], state: State) -> Iterator[tuple[Ints, CountRows]]:
    term_ids = np.array([block for block, _ in found], np.int64) & (1 << _TERM_BITS) - 1
    blobs = [blob for _, blob in found]
    for start, stop in row_slices(offsets_of([len(blob) for blob in blobs])):
        yield term_ids[start:stop], codec.unpack_rows(blobs[start:stop], state.next_document)
