"""Index: ranked search and similar documents."""

from collections.abc import Callable, Iterable

from engine.documents import storable_id
from engine.errors import InputError
from engine.index.core import Core
from engine.results import Hit
from engine.search.ranking import Cut, Ranker
from engine.search.results import DetailedHit, Results
from engine.search.snippets import snippet
from engine.storage import documents as stored_documents


class Searching(Core):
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

    def warm(self) -> None:
        """Load the collection into memory now, rather than after the first few dozen queries."""
        self._searcher.warm()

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
