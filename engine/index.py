"""The public face of termdex."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, Self

from engine import statistics
from engine.collection import Rules, Store
from engine.documents import Document, storable_id
from engine.errors import DocumentNotFoundError, InputError
from engine.results import Changes, DetailedHit, Hit, IndexReport, Results, Stats, TermStats
from engine.search.ranking import Cut, Ranker
from engine.search.searcher import DEFAULT_MEMORY_LIMIT, Searcher
from engine.search.snippets import snippet
from engine.settings import Settings, requested_settings
from engine.storage import documents as stored_documents
from engine.storage.opening import Target, open_database
from engine.storage.schema import REVISIONS


class Index:
    """A collection of documents in SQLite or PostgreSQL.

    `database` is a path, a URL or a SQLAlchemy Engine; by default $TERMDEX_DB, else ./termdex.db.
    The collection is created by the first write and reads as empty until then; with
    `create=False`, a missing one is an error. Other keywords are settings (`language`,
    `normalize`, `tf`, `idf`): they are stored by the first write, and must agree with it later.

    An Index that is searched often loads the collection into memory, if that takes no more than
    `memory_limit` bytes, and searches batches on `threads` cores (by default, all).

    Threads may share an Index, and every call sees all that any process committed before it.
    """

    def __init__(
        self,
        database: Target | None = None,
        *,
        schema: str | None = None,
        create: bool = True,
        memory_limit: int = DEFAULT_MEMORY_LIMIT,
        threads: int | None = None,
        **settings: Any,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be 1 or more, not {threads!r}")
        requested = requested_settings(settings)
        self._store = Store(open_database(database, schema), requested)
        self._searcher = Searcher(self._store, memory_limit, threads)
        self._stored_rules: Rules | None = None
        try:
            self._rules()
            if not create and not self._store.database.exists():
                raise self._store.database.missing()
        except BaseException:
            self.close()
            raise

    def add(self, documents: Iterable[Document]) -> Changes:
        """Add documents, replacing those with the same ids, in one transaction.

        The input is streamed. If an id repeats, its last document stays.
        """
        from engine.indexing.batch import batches
        from engine.indexing.writer import writing

        with writing(self._store) as writer:
            writer.add(batches([documents] if isinstance(documents, Document) else documents))
        return writer.changes

    def add_paths(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        replace: bool = False,
        id_prefix: str = "",
        progress: Callable[[int, int], None] | None = None,
    ) -> IndexReport:
        """Index files, folders and JSON Lines; "-" is standard input.

        What cannot be read is listed in the report, and the rest is indexed. An id that another
        source holds, or that occurs twice, is not overwritten unless `replace` is set.
        `progress` is called with the bytes read and the bytes in all, which is 0 if unknown.
        """
        from engine.ingest import Ingest

        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        return Ingest(self._store, replace, id_prefix, progress).run([os.fspath(p) for p in given])

    def remove(self, ids: Iterable[str]) -> int:
        """Remove documents in one transaction, and return how many of them there were."""
        from engine.indexing.writer import writing

        if not self._was_written():
            return 0
        with writing(self._store) as writer:
            writer.remove(map(storable_id, [ids] if isinstance(ids, str) else ids))
        return writer.changes.removed

    def search(
        self, query: str, k: int = 10, *, offset: int = 0, min_score: float = 0.0
    ) -> list[Hit]:
        """The best documents for a query, by falling cosine, and by id where scores tie."""
        texts, cut = _texts([query]), Cut(k, offset, min_score)
        return self._searcher.rank(lambda ranker: ranker.search(texts, cut))[0]

    def search_many(
        self, queries: Iterable[str], k: int = 10, *, min_score: float = 0.0
    ) -> list[list[Hit]]:
        """The hits for each of many plain texts, all from one snapshot."""
        if isinstance(queries, str):
            raise InputError("search_many takes a list of queries; use search for one")
        texts, cut = _texts(queries), Cut(k, 0, min_score)
        return self._searcher.rank(lambda ranker: ranker.search(texts, cut), len(texts))

    def similar(
        self, id: str | None = None, k: int = 10, *, text: str | None = None, min_score: float = 0.0
    ) -> list[Hit]:
        """The documents nearest to a stored one, which is left out, or to any text."""
        return self._searcher.rank(_nearest(id, text, Cut(k, 0, min_score)))

    def search_results(
        self, query: str, k: int = 10, *, offset: int = 0, min_score: float = 0.0
    ) -> Results:
        """Like search, with each hit's title, snippet and metadata."""
        texts, cut = _texts([query]), Cut(k, offset, min_score)
        return self._detailed(lambda ranker: ranker.search(texts, cut)[0], query)

    def similar_results(
        self, id: str | None = None, k: int = 10, *, text: str | None = None, min_score: float = 0.0
    ) -> Results:
        """Like similar, with each hit's title, snippet and metadata."""
        return self._detailed(_nearest(id, text, Cut(k, 0, min_score)), "")

    def get(self, id: str) -> Document | None:
        with self._store.reading() as collection:
            found = collection and stored_documents.with_ids(
                collection.transaction, [storable_id(id)]
            )
        return found[0].to_document() if found else None

    def find_id(self, id_or_path: str) -> str | None:
        """The stored id that is this string, or that is the file to which this path leads."""
        candidates = [storable_id(id_or_path)]
        if "\0" not in id_or_path:
            candidates.append(storable_id(os.path.realpath(id_or_path)))
        return next((candidate for candidate in candidates if candidate in self), None)

    def analyze(self, text: str) -> list[str]:
        """The terms of a text, as they would be indexed."""
        return self._rules().analyzer.analyze(_texts([text])[0])

    @property
    def settings(self) -> Settings:
        return self._rules().settings

    def terms(self, words: Iterable[str] | None = None, k: int = 20) -> list[TermStats]:
        """The document frequency and idf of these words' terms, or else of the k commonest."""
        return statistics.term_stats(self._store, words, Cut(k).k)

    def stats(self) -> Stats:
        return statistics.collection_stats(self._store)

    def check(self) -> list[str]:
        """Recompute everything derived from the stored text, and list what differs."""
        from engine.indexing.checking import find_problems

        with self._store.reading() as collection:
            return find_problems(collection) if collection else []

    def optimize(self) -> None:
        """Merge the postings, and give back the space of removed documents."""
        from engine.indexing.writer import optimize

        if self._was_written():
            optimize(self._store)

    @staticmethod
    def migrate(database: Target | None = None, *, schema: str | None = None) -> tuple[str, str]:
        """Upgrade a collection's tables. Returns its revision before and after."""
        with closing(open_database(database, schema)) as opened:
            if (before := opened.revision()) is None:
                raise opened.missing()
            if before != REVISIONS[-1]:
                from engine.storage.migrating import upgrade

                upgrade(opened)
        return before, REVISIONS[-1]

    def warm(self) -> None:
        """Load the collection into memory now, rather than after the first few dozen queries."""
        self._searcher.warm()

    def close(self) -> None:
        """Free the connections and the memory. An Engine that the caller gave stays usable."""
        self._searcher.release()
        self._store.database.close()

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

    def _was_written(self) -> bool:
        """Only adding documents may create a collection and fix its settings."""
        return self._rules() is self._stored_rules

    def _rules(self) -> Rules:
        if self._stored_rules is None:
            with self._store.reading() as collection:
                self._stored_rules = collection.rules if collection else None
        return self._stored_rules or self._store.initial_rules

    def _detailed(self, work: Callable[[Ranker], list[Hit]], query: str) -> Results:
        with self._searcher.snapshot() as (collection, ranker):
            hits = work(ranker)
            if not collection:
                return Results([])
            found = stored_documents.with_ids(collection.transaction, [hit.id for hit in hits])
        by_id = {stored.id: stored.to_document() for stored in found}
        analyzer = collection.rules.analyzer
        terms = set(analyzer.analyze(query))
        return Results(
            [
                DetailedHit(*hit, each.title, snippet(each.text, terms, analyzer), each.metadata)
                for hit in hits
                for each in [by_id[hit.id]]
            ]
        )


def _texts(given: Iterable[str]) -> list[str]:
    texts = list(given)
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"a query must be a string, not {type(text).__name__}")
    return texts


def _nearest(id: str | None, text: str | None, cut: Cut) -> Callable[[Ranker], list[Hit]]:
    if text is not None and id is None:
        texts = _texts([text])
        return lambda ranker: ranker.search(texts, cut)[0]
    if id is not None and text is None:
        stored_id = storable_id(id)
        return lambda ranker: ranker.similar(stored_id, cut)
    raise InputError("similar needs either a document's id or text=, not both")
