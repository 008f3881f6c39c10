"""The `terms` table. A row exists exactly while some document has the term."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, delete, select, update

from engine.counts import Ints
from engine.storage import codec
from engine.storage.columns import Columns
from engine.storage.schema import terms
from engine.storage.state import State
from engine.storage.transaction import AmongKeys, Row, Transaction, paged

_BY_TERM = select(terms).where(AmongKeys(terms.c.term)).order_by(terms.c.id)
_BY_ID = select(terms).where(AmongKeys(terms.c.id)).order_by(terms.c.id)
_IN_RANGE = paged(select(terms))
_NAMES_IN_RANGE = paged(select(terms.c.id, terms.c.term))
_FREQUENCIES_IN_RANGE = paged(select(terms.c.id, terms.c.df))
_COMMONEST = select(terms).order_by(terms.c.df.desc(), terms.c.term).limit(bindparam("limit"))
_DELETE = delete(terms).where(AmongKeys(terms.c.id))
_RESET = update(terms).where(terms.c.reference_df != terms.c.df).values(reference_df=terms.c.df)


class Terms(NamedTuple):
    ids: Ints
    names: Sequence[str]
    frequencies: Ints
    references: Ints

    @classmethod
    def from_rows(cls, rows: list[Row]) -> "Terms":
        ids, frequencies, references = (
            np.array([row[column] for row in rows], np.int64) for column in (0, 2, 3)
        )
        return cls(ids, [row[1] for row in rows], frequencies, references)


def named(transaction: Transaction, names: Sequence[str]) -> Terms:
    """Those that exist, in order of id."""
    return Terms.from_rows(transaction.rows(_BY_TERM, keys=names))


def with_ids(transaction: Transaction, ids: Ints) -> Terms:
    """For distinct, ascending ids, which must all exist."""
    found = transaction.rows(_BY_ID, keys=ids.tolist()) if len(ids) else []
    if len(found) != len(ids):
        raise codec.damaged("a document counts a term that is missing")
    return Terms.from_rows(found)


def in_range(transaction: Transaction, start: int, stop: int) -> Iterator[Terms]:
    return map(Terms.from_rows, transaction.pages(_IN_RANGE, start, stop))


def all_frequencies(transaction: Transaction, state: State) -> Ints:
    """Indexed by term id; 0 for the ids of terms that are gone."""
    frequencies = np.zeros(state.next_term, np.int64)
    for page in transaction.pages(_FREQUENCIES_IN_RANGE, 0, state.next_term):
        frequencies[[term_id for term_id, _ in page]] = [df for _, df in page]
    return frequencies


def ids_by_name(transaction: Transaction, start: int, stop: int) -> dict[str, int]:
    pages = transaction.pages(_NAMES_IN_RANGE, start, stop)
    return {name: term_id for page in pages for term_id, name in page}


def commonest(transaction: Transaction, limit: int) -> Terms:
    return Terms.from_rows(transaction.rows(_COMMONEST, limit=limit))


def insert(transaction: Transaction, new: Terms) -> None:
    transaction.insert(terms, _columns(new))


def add_to_frequencies(transaction: Transaction, differences: Terms) -> None:
    transaction.accumulate(terms, _columns(differences), ("df", "reference_df"))


def remove(transaction: Transaction, ids: Ints) -> None:
    if len(ids):
        transaction.execute(_DELETE, keys=ids.tolist())


def reset_references(transaction: Transaction) -> None:
    transaction.execute(_RESET)


def _columns(rows: Terms) -> Columns:
    return {
        "id": rows.ids.tolist(),
        "term": rows.names,
        "df": rows.frequencies.tolist(),
        "reference_df": rows.references.tolist(),
    }
