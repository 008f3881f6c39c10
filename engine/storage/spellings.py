"""The `spellings` table: the words behind the terms, and how often each occurs.

A row holds one segment's differences, so a word's count is its sum over all rows. Prefixes and
typos scan every word anyway, and a write touches one row instead of one for each word.
"""

from collections import Counter

import numpy as np
from sqlalchemy import bindparam, delete, select

from engine.counts import Ints
from engine.storage import codec
from engine.storage.columns import Columns
from engine.storage.schema import spellings
from engine.storage.transaction import Transaction

_SINCE = spellings.c.segment >= bindparam("first")
_READ = select(spellings.c.words, spellings.c.occurrences).where(_SINCE)
_DELETE = delete(spellings).where(_SINCE)


def insert(transaction: Transaction, segment: int, words: bytes, differences: Ints) -> None:
    """The words are distinct, and parted by spaces."""
    if words:
        row: Columns = {
            "segment": [segment],
            "words": [words],
            "occurrences": [differences.astype("<i8").tobytes()],
        }
        transaction.insert(spellings, row)


def totals(transaction: Transaction, first_segment: int = 0) -> dict[str, int]:
    """The sums over the rows from this segment on, without those that come to zero."""
    summed: Counter[str] = Counter()
    for packed, occurrences in transaction.rows(_READ, first=first_segment):
        words = packed.decode(errors="replace").split(" ")
        differences = codec.unpack_array(occurrences, "<i8", len(words))
        summed.update(dict(zip(words, differences.tolist(), strict=True)))
    return {word: total for word, total in summed.items() if total}


def merge(transaction: Transaction, first_segment: int, into: int) -> None:
    """Replace the rows from the first segment on with their sum."""
    summed = totals(transaction, first_segment)
    transaction.execute(_DELETE, first=first_segment)
    insert(transaction, into, " ".join(summed).encode(), np.array(list(summed.values()), np.int64))
