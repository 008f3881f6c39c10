"""Index: adding and removing documents."""

from collections.abc import Iterable
from typing import Any

from engine.documents import Document, storable_id
from engine.index.core import Core
from engine.results import Changes
from engine.settings import requested_settings


class Writing(Core):
    def add(self, documents: Iterable[Document]) -> Changes:
        """Add documents, replacing those with the same ids, in one transaction.

        The input is streamed. If an id repeats, its last document stays.
        """
        from engine.indexing.batch import batches
        from engine.indexing.writer import writing

        with writing(self._store) as writer:
            writer.add(batches([documents] if isinstance(documents, Document) else documents))
        return writer.changes

    def remove(self, ids: Iterable[str]) -> int:
        """Remove documents in one transaction, and return how many of them there were."""
        from engine.indexing.writer import writing

        if not self._was_written():
            return 0
        with writing(self._store) as writer:
            writer.remove(map(storable_id, [ids] if isinstance(ids, str) else ids))
        return writer.changes.removed

    def configure(self, **settings: Any) -> None:
        """Change settings, and derive everything again from the stored text in one transaction."""
        from engine.indexing.rebuilding import rebuild

        changes = requested_settings(settings)
        if any(getattr(self.settings, name) != value for name, value in changes.items()):
            rebuild(self._store, changes)
