"""Index: opening a collection, and what every other part of the facade uses."""

import os
from typing import Any, Self

from engine.collection import Rules, Store
from engine.documents import Document, storable_id
from engine.errors import DocumentNotFoundError, InputError
from engine.parts import parent_id
from engine.search.searcher import DEFAULT_MEMORY_LIMIT, Searcher
from engine.settings import Settings, requested_settings
from engine.storage.opening import Target, open_database


class Core:
    def __init__(
        self,
        database: Target | None = None,
        *,
        schema: str | None = None,
        create: bool = True,
        memory_limit: int = DEFAULT_MEMORY_LIMIT,
        threads: int | None = None,
        cluster: str | None = None,
        **settings: Any,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be 1 or more, not {threads!r}")
        requested = requested_settings(settings)
        self._store = Store(open_database(database, schema), requested)
        if cluster is not None:
            from engine.cluster import Cluster

            self._store.cluster = Cluster(cluster)
        self._threads = threads
        self._searcher = Searcher(self._store, memory_limit, threads)
        self._known_rules: tuple[tuple[int, int], Rules] | None = None
        try:
            self._examine()
            if not create and not self._store.database.exists():
                raise self._store.database.missing()
        except BaseException:
            self.close()
            raise

    def get(self, id: str) -> Document | None:
        """A whole document or, in a collection that is split, also one part."""
        from engine.indexing import wholes

        with self._store.reading(any_analyzer=True) as collection:
            found = collection and wholes.find(collection, storable_id(id))
        return found.to_document() if found else None

    def parent_of(self, id: str) -> str | None:
        """The id of the document that a part belongs to; None for anything but a part."""
        from engine.indexing import wholes

        with self._store.reading(any_analyzer=True) as collection:
            if collection is None or wholes.stored_parts(collection, [storable_id(id)]):
                return None
            return parent_id(id) if wholes.find(collection, storable_id(id)) else None

    def find_id(self, id_or_path: str) -> str | None:
        """The stored id that is this string, or that is the file to which this path leads."""
        candidates = [storable_id(id_or_path)]
        if "\0" not in id_or_path:
            candidates.append(storable_id(os.path.realpath(id_or_path)))
        return next((candidate for candidate in candidates if candidate in self), None)

    def analyze(self, text: str) -> list[str]:
        """The terms of a text, as they would be indexed."""
        return self._rules().analyzer.analyze(text)

    @property
    def settings(self) -> Settings:
        """A property: the stored settings, or those that the first write will store."""
        return self._rules().settings

    def close(self) -> None:
        """Free the connections and the memory. An Engine that the caller gave stays usable."""
        self._searcher.release()
        self._store.database.close()
        if self._store.cluster is not None:
            self._store.cluster.close()

    def __len__(self) -> int:
        with self._store.reading() as collection:
            return collection.state.documents if collection else 0

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str) and self.get(id) is not None

    def __getitem__(self, id: str) -> Document:
        if (document := self.get(id)) is None:
            raise DocumentNotFoundError(id)
        return document

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Index {self._store.database.name}>"

    def _examine(self) -> None:
        with self._store.reading(any_analyzer=True) as collection:
            settled = collection is None or self._store.knows_analyzer(collection)
        if collection is None:
            self._rules()  # impossible settings fail now, not at the first write
        elif not settled:
            from engine.indexing.rebuilding import accept_analyzer

            accept_analyzer(self._store)

    def _was_written(self) -> bool:
        """Only adding documents may create a collection and fix its settings."""
        self._rules()
        return self._known_rules is not None

    def _rules(self) -> Rules:
        """Those of the collection now, since any process may have configured it."""
        known = self._known_rules
        if known is None or known[0] != self._store.database.version():
            with self._store.reading(any_analyzer=True) as collection:
                known = (collection.state.version, collection.rules) if collection else None
            self._known_rules = known
        return known[1] if known else self._store.initial_rules
