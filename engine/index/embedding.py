"""Index: the vectors behind semantic search. Nothing is imported until they are asked for."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from engine.index.core import Core

if TYPE_CHECKING:
    from engine.search.meaning import Meaning
    from engine.semantic import Embeddings, EmbedReport
    from engine.semantic.memory import Memory


class Embedding(Core):
    def embed(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        progress: Callable[[int, int], None] | None = None,
    ) -> EmbedReport:
        """Store a vector for each document that has none, for `semantic=True`.

        `model` is a Hugging Face name or a folder; by default the collection's, or at first
        all-MiniLM-L6-v2. Another model replaces all vectors. It commits as it goes, and calls
        `progress` with the documents done and the documents in all.
        """
        from engine.semantic.embedding import embed

        name = None if model is None else os.fspath(model)
        return embed(self._store, name, self._threads, progress)

    def embeddings(self) -> Embeddings | None:
        """The collection's model and how many vectors it has made. None before `embed`."""
        from engine.semantic import Embeddings
        from engine.storage import embeddings

        with self._store.reading() as collection:
            if collection and (identity := embeddings.identity(collection.transaction)):
                vectors = embeddings.count(collection.transaction)
                return Embeddings(identity.model, identity.dimensions, vectors)
        return None

    def remove_embeddings(self) -> int:
        """Delete all vectors and the model's identity. Returns how many there were."""
        from engine.storage import embeddings

        if not self._was_written():
            return 0
        with self._store.writing() as collection:
            count = embeddings.count(collection.transaction)
            embeddings.set_identity(collection.transaction, None)
        self.__dict__.pop("_semantic", None)
        return count

    def close(self) -> None:
        self.__dict__.pop("_semantic", None)
        super().close()

    @cached_property
    def _semantic(self) -> Memory:
        from engine.semantic.memory import Memory

        return Memory(self._threads)

    def _meaning(self, semantic: bool) -> Meaning | None:
        if not semantic:
            return None
        from engine.semantic.blending import Meaning

        return Meaning(self._semantic)
