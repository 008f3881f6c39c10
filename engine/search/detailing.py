"""From matches to results: snippets, explanations and facets."""

from collections.abc import Sequence

import numpy as np

from engine.counts import locate
from engine.parts import label_at
from engine.search.marking import Marker
from engine.search.matching import Match, all_matches, best_matches
from engine.search.phrases import in_order
from engine.search.plan import Plan
from engine.search.query import Clause
from engine.search.ranking import Cut, Vector
from engine.search.results import MEANING, DetailedHit, Results, TermShare
from engine.search.snippets import Snippets
from engine.storage import codec, documents
from engine.storage.documents import StoredDocument
from engine.weighting import bm25_saturations, bm25_tf


def detailed_results(
    plan: Plan, cut: Cut, clauses: Sequence[Clause] = (), suggestion: str | None = None
) -> Results:
    """The words of the clauses are marked."""
    view, vector = plan.view, plan.vector()
    columns = {name: view.column(name) for name in plan.options.facet}
    matches = best_matches(plan, vector, cut)
    found = documents.with_ids(view.transaction, [match.stored_id for match in matches])
    stored = {each.id: each for each in found}
    snippets = _snippets(plan, vector, clauses if matches else ())
    hits = [_hit(plan, vector, snippets, match, stored[match.stored_id]) for match in matches]
    if not columns:
        return Results(hits, suggestion)
    numbers = all_matches(plan, vector, cut.min_score)
    return Results(hits, suggestion, {name: each.counts(numbers) for name, each in columns.items()})


def _hit(
    plan: Plan, vector: Vector, snippets: Snippets, match: Match, stored: StoredDocument
) -> DetailedHit:
    document = stored.to_document()
    snippet = snippets.of(document.text, document.title)
    return DetailedHit(
        id=match.id,
        score=-match.loss,
        title=document.title,
        snippet=snippet.text,
        metadata=document.metadata,
        marks=snippet.marks,
        title_marks=snippets.marker.marks(document.title),
        part=stored.id if stored.id != match.id else None,
        location=label_at(document, snippet.offset) or None,
        explanation=_shares(plan, vector, stored, match) if plan.options.explain else None,
    )


def _snippets(plan: Plan, vector: Vector, clauses: Sequence[Clause]) -> Snippets:
    rules = plan.view.rules
    typed = [each.text for each in clauses if each.sign != "-" and each.kind in ("words", "phrase")]
    words = [*rules.analyzer.words(" ".join(typed)), *plan.variants] if clauses else []
    idf = dict(zip(vector.terms.names, np.abs(vector.idf).tolist(), strict=True))
    weights = [
        max((idf.get(term, 0) for term in rules.analyzer.word_terms(word)), default=0) + 0.01
        for word in words
    ]
    runs = [in_order(rules.analyzer, text) for text in typed if " " in text.strip()]
    return Snippets(Marker(rules, words, weights), runs)


def _shares(plan: Plan, vector: Vector, stored: StoredDocument, match: Match) -> list[TermShare]:
    meaning = plan.blend.share(vector, match.slot) if plan.blend else 0.0
    score = max(-match.loss - meaning, 0.0)
    state, rules = plan.view.state, plan.view.rules
    row = codec.unpack_rows([stored.counts], state.next_term)
    places, shared = locate(vector.terms.ids, row.keys)
    counts = row.counts[shared]
    if vector.scoring == "bm25":
        length = row.counts.sum(keepdims=True)
        tf = bm25_tf(counts, bm25_saturations(length, state.tokens / state.documents))
    else:
        tf = rules.weighting.tf(counts)
    products = vector.weights[places] * tf
    words = reversed(dict.fromkeys(rules.analyzer.words(stored.content)))
    spelling = {term: word for word in words for term in rules.analyzer.word_terms(word)}
    shares = [
        TermShare(term, spelling.get(term, term), count, df, round(idf, 12), round(share, 12))
        for term, count, df, idf, share in zip(
            [vector.terms.names[place] for place in places.tolist()],
            counts.tolist(),
            vector.terms.frequencies[places].tolist(),
            vector.idf[places].tolist(),
            (products * (score / (products.sum() or 1))).tolist(),
            strict=True,
        )
    ]
    if meaning:
        shares.append(TermShare(MEANING, MEANING, 0, 0, 0.0, round(meaning, 12)))
    return sorted(shares, key=lambda each: (-each.share, each.term))
