"""Index: ranked search, similar documents, and scoring a ranking against judgments."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from engine.collection import Collection
from engine.documents import storable_id
from engine.errors import DocumentNotFoundError, InputError
from engine.index.embedding import Embedding
from engine.results import Hit
from engine.search.answering import hits, plan_neighbors, plan_query
from engine.search.detailing import detailed_results
from engine.search.options import Options, Scoring, Where
from engine.search.plan import Plan
from engine.search.query import may_have_operators, parse
from engine.search.ranking import Cut
from engine.search.results import Results
from engine.search.suggesting import suggestion
from engine.search.view import View

if TYPE_CHECKING:
    from engine.evaluation import Evaluation, File, Judgments


class Searching(Embedding):
    def search(
        self,
        query: str,
        k: int = 10,
        *,
        offset: int = 0,
        min_score: float = 0.0,
        where: Where = None,
        literal: bool = False,
        scoring: Scoring = "cosine",
        expand: bool = False,
        semantic: bool = False,
    ) -> list[Hit]:
        """The best documents for a query, by falling score, and by id where scores tie.

        The query may have "phrases", +required and -excluded words, prefix* and typo~, unless it
        is `literal`. `where` takes conditions such as "year>=2020", or a dict of wanted values.
        `expand` adds the top terms of the best hits to the query. `semantic` blends in nearness
        of meaning, once `embed` has run.
        """
        texts, cut = _texts([query]), Cut(k, offset, min_score)
        if literal or not may_have_operators(query):
            return self._search_texts(texts, cut, where, scoring, expand, semantic)[0]
        clauses = parse(query)
        options = Options.of(where, scoring, expand, meaning=self._meaning(semantic))
        return self._searcher.read(lambda view: hits(plan_query(view, clauses, options), cut)) or []

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        *,
        offset: int = 0,
        min_score: float = 0.0,
        where: Where = None,
        scoring: Scoring = "cosine",
        expand: bool = False,
        semantic: bool = False,
    ) -> list[list[Hit]]:
        """The hits for each of many plain texts, all from one snapshot."""
        if isinstance(queries, str):
            raise InputError("search_many takes a list of queries; use search for one")
        return self._search_texts(
            _texts(queries), Cut(k, offset, min_score), where, scoring, expand, semantic
        )

    def similar(
        self,
        id: str | None = None,
        k: int = 10,
        *,
        text: str | None = None,
        min_score: float = 0.0,
        where: Where = None,
        semantic: bool = False,
    ) -> list[Hit]:
        """The documents nearest to a stored one, which is left out, or to any text."""
        cut = Cut(k, 0, min_score)
        if text is not None and id is None:
            return self._search_texts(_texts([text]), cut, where, "cosine", False, semantic)[0]
        stored_id = _only_id(id, text)
        if where is None and not semantic:
            found = self._searcher.rank(
                lambda ranker: None if ranker.is_split else ranker.similar(stored_id, cut)
            )
            if found is not None:
                return found
        plan = _neighbors(stored_id, Options.of(where, meaning=self._meaning(semantic)))
        if (found := self._searcher.read(lambda view: hits(plan(view), cut))) is None:
            raise DocumentNotFoundError(stored_id)
        return found

    def search_results(
        self,
        query: str,
        k: int = 10,
        *,
        offset: int = 0,
        min_score: float = 0.0,
        where: Where = None,
        literal: bool = False,
        scoring: Scoring = "cosine",
        expand: bool = False,
        semantic: bool = False,
        facet: str | Iterable[str] | None = None,
        explain: bool = False,
    ) -> Results:
        """Like search, with titles, marked snippets, metadata and a spelling suggestion.

        `facet` names fields whose values are counted over all matches.
        """
        clauses, cut = parse(_texts([query])[0], literal), Cut(k, offset, min_score)
        options = Options.of(where, scoring, expand, facet, explain, self._meaning(semantic))
        with self._searcher.snapshot() as view:
            if view is None:
                return Results([], facets={name: {} for name in options.facet})
            plan = plan_query(view, clauses, options)
            return detailed_results(plan, cut, clauses, suggestion(view, query, clauses))

    def similar_results(
        self,
        id: str | None = None,
        k: int = 10,
        *,
        text: str | None = None,
        min_score: float = 0.0,
        where: Where = None,
        semantic: bool = False,
        explain: bool = False,
    ) -> Results:
        """Like similar, with each hit's title, snippet and metadata."""
        cut = Cut(k, 0, min_score)
        options = Options.of(where, explain=explain, meaning=self._meaning(semantic))
        with self._searcher.snapshot() as view:
            if text is not None and id is None:
                clauses = parse(_texts([text])[0], literal=True)
                plan = view and plan_query(view, clauses, options)
                return detailed_results(plan, cut) if plan else Results([])
            stored_id = _only_id(id, text)
            if view is None:
                raise DocumentNotFoundError(stored_id)
            return detailed_results(_neighbors(stored_id, options)(view), cut)

    def evaluate(
        self,
        queries: "File | Mapping[str, str]",
        qrels: "File | Judgments",
        k: int = 1000,
        *,
        min_score: float = 0.0,
        where: Where = None,
        scoring: Scoring = "cosine",
        expand: bool = False,
        semantic: bool = False,
    ) -> "Evaluation":
        """trec_eval's measures of the top k for each judged query. Give files or dicts."""
        from engine.evaluation import evaluate

        cut = Cut(k, 0, min_score)
        where = where if where is None or isinstance(where, str | Mapping) else list(where)
        return evaluate(
            queries,
            qrels,
            lambda texts: self._search_texts(texts, cut, where, scoring, expand, semantic),
        )

    def fields(self) -> list[str]:
        """What `where` and `facet` can name."""
        return self._searcher.read(View.field_names) or []

    def complete(self, prefix: str, k: int = 10) -> list[str]:
        """The collection's commonest words that begin so."""
        return self._searcher.read(lambda view: view.completions(prefix, k)) or []

    def warm(self) -> None:
        """Load the collection into memory now, rather than during the first few dozen queries."""
        self._searcher.warm()

    def _search_texts(
        self,
        texts: list[str],
        cut: Cut,
        where: Where,
        scoring: Scoring,
        expand: bool,
        semantic: bool,
    ) -> list[list[Hit]]:
        if where is None and scoring == "cosine" and not expand and not semantic:
            found = self._searcher.rank(
                lambda ranker: None if ranker.is_split else ranker.search(texts, cut), len(texts)
            )
            if found is not None:
                return found
        options = Options.of(where, scoring, expand, meaning=self._meaning(semantic))

        def each(view: View) -> list[list[Hit]]:
            return [hits(plan_query(view, parse(text, True), options), cut) for text in texts]

        return self._searcher.read(each, len(texts)) or [[] for _ in texts]


def _texts(given: Iterable[str]) -> list[str]:
    texts = list(given)
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"a query must be a string, not {type(text).__name__}")
    return texts


def _only_id(id: str | None, text: str | None) -> str:
    if id is None or text is not None:
        raise InputError("similar needs either a document's id or text=, not both")
    return storable_id(id)


def _neighbors(document_id: str, options: Options) -> Callable[[View], Plan]:
    from engine.indexing import wholes

    def planned(view: View) -> Plan:
        collection = Collection(view.transaction, view.state, view.rules)
        if parts := wholes.stored_parts(collection, [document_id]).get(document_id):
            numbers = [part.number for part in parts]
            return plan_neighbors(view, wholes.whole(document_id, parts), numbers, False, options)
        if part := wholes.find(collection, document_id):
            return plan_neighbors(view, part, [part.number], True, options)
        raise DocumentNotFoundError(document_id)

    return planned
