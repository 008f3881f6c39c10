"""Computing the vectors that a collection lacks, a page at a time and outside the write lock."""

from collections.abc import Callable

from engine.collection import Store
from engine.errors import CollectionError
from engine.semantic import DEFAULT_MODEL, EmbedReport
from engine.semantic.encoder import Encoder
from engine.storage import embeddings

# A few seconds of work: no more is lost to an interruption.
DOCUMENTS_A_COMMIT = 256


def embed(
    store: Store,
    model: str | None,
    threads: int | None,
    progress: Callable[[int, int], None] | None,
) -> EmbedReport:
    with store.reading() as collection:
        if collection is None:
            raise store.database.missing()
        stored = embeddings.identity(collection.transaction)
    if stored and model in (None, stored.model):
        encoder = Encoder(stored.model, stored.revision)
    else:
        encoder = Encoder(DEFAULT_MODEL if model is None else model)
    identity = encoder.identity
    with store.writing() as collection:
        if embeddings.identity(collection.transaction) != identity:
            embeddings.set_identity(collection.transaction, identity)
        unchanged = embeddings.count(collection.transaction)
        total = collection.state.documents - unchanged

    embedded = truncated = start = 0
    while page := _next_page(store, start):
        found = dict(zip(page, encoder.encode_all(list(page.values()), threads), strict=True))
        with store.writing() as collection:
            now = embeddings.identity(collection.transaction)
            if now is None or now.fingerprint != identity.fingerprint:
                raise CollectionError("another process changed the collection's model meanwhile")
            # Meanwhile a document may have been removed, renumbered or embedded by another.
            current = embeddings.pending_among(collection.transaction, list(page))
            kept = {n: found[n] for n, content in current.items() if content == page[n]}
            vectors = {number: each.vector.tobytes() for number, each in kept.items()}
            embeddings.insert(collection.transaction, vectors)
        embedded += len(kept)
        truncated += sum(each.truncated for each in kept.values())
        start = max(page) + 1
        if progress:
            progress(embedded, max(total, embedded))
    return EmbedReport(identity.model, identity.dimensions, embedded, unchanged, truncated)


def _next_page(store: Store, start: int) -> dict[int, str]:
    """At the end it looks once more from the start, in case the documents were renumbered."""
    with store.reading() as collection:
        assert collection is not None
        page = embeddings.pending(collection.transaction, start, DOCUMENTS_A_COMMIT)
        return page or embeddings.pending(collection.transaction, 0, DOCUMENTS_A_COMMIT)
