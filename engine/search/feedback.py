"""--expand: Rocchio's pseudo-relevance feedback. The best hits lend the query their top terms."""

import numpy as np

from engine.search.matching import best_matches
from engine.search.plan import Plan
from engine.search.ranking import Cut
from engine.storage import documents, terms

FEEDBACK_DOCUMENTS = 5
FEEDBACK_TERMS = 40
# The length of the borrowed terms' vector, where the query's own is 1.
FEEDBACK_WEIGHT = 0.4


def expand(plan: Plan) -> None:
    view = plan.view
    transaction, analyzer, weighting = view.transaction, view.rules.analyzer, view.rules.weighting
    empty = {term for word in analyzer.function_words for term in analyzer.word_terms(word)}
    topical = {term: amount for term, amount in plan.amounts.items() if term not in empty}
    # A required word keeps its weight, so that a document which has only that stays a hit.
    if not plan.is_constrained and len(view.ranker.known(list(topical)).ids):
        plan.amounts = topical
    vector = plan.vector()
    best = best_matches(plan, vector, Cut(FEEDBACK_DOCUMENTS))
    if not best:
        return
    best.sort(key=lambda match: match.slot)
    numbers = view.ranker.numbers[[match.slot for match in best]]
    rows = documents.counts_of(transaction, view.state, numbers).rows
    term_ids, owners = np.unique(rows.keys, return_inverse=True)
    found = terms.with_ids(transaction, term_ids)
    weights = weighting.tf(rows.counts) * np.abs(plan.idf(found.frequencies))[owners]
    scales = [-match.loss for match in best] / np.sqrt(rows.row_sums(np.square(weights)))
    centroid = np.bincount(owners, weights * np.repeat(scales, rows.sizes)).round(12).tolist()
    ranked = sorted(
        (-weight, name)
        for weight, name in zip(centroid, found.names, strict=True)
        if name not in empty
    )[:FEEDBACK_TERMS]
    own = np.linalg.norm([plan.amounts[name] for name in vector.terms.names])
    scale = FEEDBACK_WEIGHT * float(own / (np.linalg.norm([loss for loss, _ in ranked]) or 1))
    for loss, name in ranked:
        plan.amounts[name] = plan.amounts.get(name, 0) - loss * scale
