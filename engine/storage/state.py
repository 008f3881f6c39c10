"""The one row of settings, totals and counters, and the generations that led to it."""

import os
from dataclasses import dataclass

from sqlalchemy import bindparam, delete, insert, select, update

from engine.storage.schema import (
    collection,
    documents,
    embeddings,
    generations,
    postings,
    segments,
    spellings,
    terms,
)
from engine.storage.transaction import Transaction

#: The epoch and the generation.
Version = tuple[int, int]

_READ = select(collection)
_CLEAR = [delete(table) for table in (documents, embeddings, terms, postings, segments, spellings)]
_NOTE_GENERATION = insert(generations).values(generation=bindparam("passed"))
_GENERATIONS_SINCE = (
    select(generations)
    .where(generations.c.generation >= bindparam("first"))
    .order_by(generations.c.generation)
)
_FORGET_GENERATIONS = delete(generations)
_WRITE = update(collection).values(
    {column: bindparam(f"new_{column.name}") for column in collection.c}
)


@dataclass(slots=True)
class State:
    settings: str
    #: The version of the analyzer that made the terms.
    analyzer: str
    #: Random, and new whenever all norms are recomputed. Readers start afresh when it changes.
    epoch: int = 0
    #: Rises with every commit that changes a document. The step is random, so that a restored
    #: backup never comes to the same one by other writes.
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
    def version(self) -> Version:
        return self.epoch, self.generation

    def begin_epoch(self) -> None:
        self.epoch = int.from_bytes(os.urandom(7))
        self.reference_documents = self.documents
        self.changes = 0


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


def advance(transaction: Transaction, state: State) -> None:
    """Make it the next generation."""
    transaction.execute(_NOTE_GENERATION, passed=state.generation)
    state.generation += 1 + int.from_bytes(os.urandom(4)) // 2


def versions_since(transaction: Transaction, state: State, earlier: Version) -> list[Version]:
    """From that version to this one. Empty unless this one grew from it, within one epoch.

    Only then may what was read earlier be brought up to date, rather than read again.
    """
    if earlier[0] != state.epoch:
        return []
    passed = transaction.rows(_GENERATIONS_SINCE, first=earlier[1])
    versions = [(state.epoch, generation) for (generation,) in passed] + [state.version]
    return versions if versions[0] == earlier else []


def forget_generations(transaction: Transaction) -> None:
    transaction.execute(_FORGET_GENERATIONS)


def clear(transaction: Transaction) -> None:
    """Delete all that the totals count."""
    for statement in (*_CLEAR, _FORGET_GENERATIONS):
        transaction.execute(statement)
