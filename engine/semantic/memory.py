"""What an Index keeps between semantic searches: the encoder, and every document's vector."""

import logging
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.collection import Collection
from engine.counts import Floats, Ints, locate
from engine.errors import CollectionError, StorageError
from engine.indexing import wholes
from engine.semantic import codes
from engine.semantic.codes import Codes
from engine.storage import embeddings
from engine.storage.embeddings import Identity
from engine.storage.state import Version, versions_since
from engine.storage.transaction import Row, Transaction

if TYPE_CHECKING:
    from engine.semantic.encoder import Encoder

log = logging.getLogger("termdex")

# Up to this many documents without a vector are encoded for the search at hand: a few seconds.
MOST_ENCODED_ON_THE_FLY = 500


class Held(NamedTuple):
    """A number keeps its text from one version to the next, so what is held never goes stale."""

    identity: Identity
    numbers: Ints  # ascending; some may be of removed documents
    rows: Codes
    lengths: Floats


class Memory:
    def __init__(self, threads: int | None) -> None:
        self._threads = threads
        self._lock = threading.RLock()
        self._encoder: Encoder | None = None
        self._held: Held | None = None
        # Those that `_held` serves, in order. Another thread may still be at an earlier one.
        self._versions: dict[Version, None] = {}

    def encoder(self, identity: Identity) -> "Encoder":
        from engine.semantic.encoder import Encoder

        with self._lock:
            if not self._encoder or self._encoder.identity.fingerprint != identity.fingerprint:
                loaded = Encoder(identity.model, identity.revision)
                if loaded.identity.fingerprint != identity.fingerprint:
                    raise CollectionError(
                        f"the model {identity.model!r} has changed since it made this "
                        "collection's vectors; run `termdex embed`"
                    )
                self._encoder = loaded
            return self._encoder

    def covering(self, collection: Collection, numbers: Ints) -> Held:
        """The vectors of at least these documents, whose numbers ascend."""
        transaction = collection.transaction
        if (identity := embeddings.identity(transaction)) is None:
            import_module("engine.semantic.encoder")  # a missing extra is the first thing to cure
            raise CollectionError("this collection has no vectors yet; run `termdex embed` first")
        with self._lock:
            self._follow(collection)
            held = self._held
            if held is None or held.identity != identity:
                pages = [
                    _decoded(page, identity) for page in embeddings.from_number(transaction, 0)
                ]
                held = _joined(identity, pages)
            if len(lacking := numbers[~locate(held.numbers, numbers)[1]]):
                more = _decoded(self._vectors(transaction, identity, lacking.tolist()), identity)
                held = _joined(identity, [held[1:], more])
            self._held = held
            return held

    def pair_cosines(self, collection: Collection, a: list[str], b: list[str]) -> Floats | None:
        """For pairs of whole documents. None if the collection has no encoder."""
        if embeddings.identity(collection.transaction) is None:
            return None
        stored = wholes.stored_parts(collection, list({*a, *b}))
        parts = {name: np.array([part.number for part in each]) for name, each in stored.items()}
        held = self.covering(collection, np.unique(np.concatenate(list(parts.values()))))
        centres = {name: centre_of(held, numbers) for name, numbers in parts.items()}
        left, right = (np.array([centres[name] for name in side]) for side in (a, b))
        products: Floats = np.einsum("ij,ij->i", left, right, dtype=np.int32)
        return products / (codes.lengths(left) * codes.lengths(right))

    def _follow(self, collection: Collection) -> None:
        """Drop the vectors, unless the collection grew from the version that they came from."""
        state = collection.state
        if state.version in self._versions:
            return
        latest = next(reversed(self._versions), None)
        if latest and (later := versions_since(collection.transaction, state, latest)):
            self._versions |= dict.fromkeys(later)
        else:
            self._held, self._versions = None, {state.version: None}

    def _vectors(
        self, transaction: Transaction, identity: Identity, numbers: list[int]
    ) -> list[Row]:
        found = embeddings.with_numbers(transaction, numbers)
        if (missing := len(numbers) - len(found)) > MOST_ENCODED_ON_THE_FLY:
            raise CollectionError(f"{missing:,} documents have no vector; run `termdex embed`")
        if not missing:
            return found
        log.warning("encoding what is new (%d) for now; `termdex embed` would store it", missing)
        texts = embeddings.pending_among(transaction, numbers)
        encoded = self.encoder(identity).encode_all(list(texts.values()), self._threads)
        return [*found, *zip(texts, (each.vector.tobytes() for each in encoded), strict=True)]


def centre_of(held: Held, numbers: Ints) -> Codes:
    """A document's vector, or the mean direction of its parts'."""
    return codes.centre(held.rows[held.numbers.searchsorted(numbers)])


def _decoded(found: list[Row], identity: Identity) -> tuple[Ints, Codes, Floats]:
    if any(len(vector) != identity.dimensions for _, vector in found):
        raise StorageError("a vector is damaged; run `termdex embed --remove`, then embed again")
    rows = np.frombuffer(b"".join(vector for _, vector in found), np.int8)
    matrix = rows.reshape(-1, identity.dimensions)
    return np.array([number for number, _ in found], np.int64), matrix, codes.lengths(matrix)


def _joined(identity: Identity, pieces: Sequence[tuple[Ints, Codes, Floats]]) -> Held:
    numbers, rows, lengths = map(np.concatenate, zip(_decoded([], identity), *pieces, strict=True))
    if (np.diff(numbers) < 0).any():
        order = numbers.argsort()
        numbers, rows, lengths = numbers[order], rows[order], lengths[order]
    return Held(identity, numbers, rows, lengths)
