"""Keeping embeddings through a rebuild, which gives every document a new number."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from engine.storage import embeddings
from engine.storage.transaction import Transaction


@contextmanager
def carrying_embeddings(transaction: Transaction) -> Iterator[None]:
    """After the block, a document has the vector of any that had the same content before it."""
    if (identity := embeddings.identity(transaction)) is None:
        yield
        return
    with tempfile.TemporaryFile() as spool:
        offsets = {}
        for content, vector in embeddings.with_contents(transaction):
            if len(vector) == identity.dimensions:  # a repair drops what is damaged
                offsets[_digest(content)] = spool.tell()
                spool.write(vector)
        yield
        start = 0
        while page := embeddings.pending(transaction, start):
            kept = {}
            for number, content in page.items():
                if (offset := offsets.get(_digest(content))) is not None:
                    spool.seek(offset)
                    kept[number] = spool.read(identity.dimensions)
            embeddings.insert(transaction, kept)
            start = max(page) + 1


def _digest(content: str) -> bytes:
    return hashlib.sha256(content.encode()).digest()[:16]
