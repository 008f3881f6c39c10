"""What filters read: documents' metadata, and the files that they came from."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import select

from engine.counts import Ints
from engine.storage.schema import documents, sources
from engine.storage.state import State
from engine.storage.transaction import Row, Transaction, paged

_c = documents.c
_METADATA = paged(select(_c.number, _c.metadata).where(_c.metadata.is_not(None)))
_SOURCES = paged(select(_c.number, _c.source).where(_c.source.is_not(None)))
_FILES = select(sources.c.id, sources.c.path, sources.c.modified)


def metadata_in_range(transaction: Transaction, start: int, stop: int) -> Iterator[list[Row]]:
    """Pages of numbers and JSON, for the documents that have any."""
    return transaction.pages(_METADATA, start, stop)


def sources_by_number(transaction: Transaction, state: State) -> Ints:
    """0 for a document that came from no file."""
    found = np.zeros(state.next_document, np.int64)
    for page in transaction.pages(_SOURCES, 0, state.next_document):
        found[[number for number, _ in page]] = [source for _, source in page]
    return found


def files(transaction: Transaction) -> list[Row]:
    """Each source's id, path and modification time."""
    return transaction.rows(_FILES)
