"""The one row of settings, totals and counters."""

import os
from dataclasses import dataclass

from sqlalchemy import bindparam, delete, select, update

from engine.storage.schema import (
    collection,
    documents,
    embeddings,
    postings,
    segments,
    spellings,
    terms,
)
from engine.storage.transaction import Transaction

_HALF_BITS = 31

_READ = select(collection)
_CLEAR = [delete(table) for table in (documents, embeddings, terms, postings, segments, spellings)]
_WRITE = update(collection).values(
    {column: bindparam(f"new_{column.name}") for column in collection.c}
)


@dataclass(slots=True)
class State:
    settings: str
    #: The version of the analyzer that made the terms.
    analyzer: str
    #: New whenever all norms are recomputed. Its low half is random; its high half is the mark of
    #: the version that came before it.
    epoch: int = 0
    #: Rises with every commit that changes a document.
    generation: int = 0
    documents: int = 0
    terms: int = 0
    postings: int = 0
    tokens: int = 0
    #: The number of documents when the epoch began, which stored norms assume.
    reference_documents: int = 0
    #: Documents added and removed in this epoch.
    changes: int = 0
    next_document: int = 0
    next_term: int = 0
    next_segment: int = 0

    @property
    def version(self) -> tuple[int, int]:
        return self.epoch, self.generation

    def begin_epoch(self) -> None:
        self.epoch = self._mark << _HALF_BITS | int.from_bytes(os.urandom(4)) % 2**_HALF_BITS
        self.reference_documents = self.documents
        self.changes = 0

    def follows(self, earlier: "State") -> bool:
        """True only if the document numbers and term ids of then mean the same now."""
        if self.epoch == earlier.epoch:
            return self.generation >= earlier.generation
        return self.epoch >> _HALF_BITS == earlier._mark

    @property
    def _mark(self) -> int:
        return (self.epoch + self.generation) & (1 << _HALF_BITS) - 1


def read_state(transaction: Transaction) -> State | None:
    """None until the first write."""
    rows = transaction.rows(_READ)
    return State(*rows[0]) if rows else None


def create_state(transaction: Transaction, settings: str, analyzer: str) -> State:
    state = State(settings, analyzer)
    state.begin_epoch()
    transaction.insert(collection, {name: [getattr(state, name)] for name in State.__slots__})
    return state


def write_state(transaction: Transaction, state: State) -> None:
    transaction.execute(_WRITE, **{f"new_{name}": getattr(state, name) for name in State.__slots__})


def clear(transaction: Transaction) -> None:
    """Delete all that the totals count."""
    for statement in _CLEAR:
        transaction.execute(statement)
