"""Index: what a page needs beyond search. Each method imports what it uses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.documents import Document
from engine.index.core import Core

if TYPE_CHECKING:
    from engine.search.overview import Overview
    from engine.similarity.shading import Reading
    from engine.sources.report import IndexReport


class Exploring(Core):
    def version(self) -> tuple[int, int] | None:
        """A value that changes with every write. None until the first."""
        with self._store.reading() as collection:
            return collection.state.version if collection else None

    def overview(self) -> Overview:
        """The latest documents, and the fields that make good facets."""
        from engine.search.overview import overview

        return overview(self._store)

    def reading(self, document: Document, start: int | None = None, mark: str = "") -> Reading:
        """A stretch of any document, with its words' places and weights in this collection.

        Without a `start`, it is the stretch that best matches the words of `mark`.
        """
        from engine.similarity.shading import reading

        with self._store.reading() as collection:
            rules = collection.rules if collection else self._store.initial_rules
            return reading(collection, rules, document, start, mark)

    def add_upload(self, name: str, data: bytes, *, replace: bool = False) -> IndexReport:
        """Index a file's bytes under a name, which tells their kind and is never opened.

        A stored document with the same id and other content stays, unless `replace` is set.
        """
        from engine.ingest.uploads import add_upload

        return add_upload(self._store, name, data, replace)

    def text_of_upload(self, name: str, data: bytes) -> str:
        """All the text in a file's bytes. Nothing is stored."""
        from engine.ingest.uploads import text_of_upload

        return text_of_upload(name, data)
