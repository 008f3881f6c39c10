"""The whole of a search with operators or options, from a query or a document to its hits."""

from collections import Counter
from collections.abc import Sequence

from engine.parts import parent_id
from engine.results import Hit
from engine.search.matching import best_matches
from engine.search.options import Options
from engine.search.plan import Plan
from engine.search.query import Clause
from engine.search.ranking import Cut
from engine.search.view import View
from engine.storage import codec, terms
from engine.storage.documents import StoredDocument


def plan_query(view: View, clauses: Sequence[Clause], options: Options) -> Plan:
    plan = Plan(view, options)
    plan.add_clauses(clauses)
    if options.expand:
        from engine.search.feedback import expand

        expand(plan)
    if options.meaning:
        text = " ".join(clause.text for clause in clauses if clause.sign != "-")
        plan.blend = options.meaning.of_text(view, text)
    return plan


def plan_neighbors(
    view: View, document: StoredDocument, numbers: list[int], is_part: bool, options: Options
) -> Plan:
    """Neither the document nor, in a split collection, any other part of its parent is a hit."""
    plan = Plan(view, options)
    plan.excluded = parent_id(document.id) if is_part else document.id
    if view.ranker.is_split and not is_part:
        plan.add_counts(Counter(view.rules.analyzer.analyze(document.content)))
    else:
        row = codec.unpack_rows([document.counts], view.state.next_term)
        names = terms.with_ids(view.transaction, row.keys).names
        plan.add_counts(dict(zip(names, row.counts.tolist(), strict=True)))
    if options.meaning:
        plan.blend = options.meaning.of_stored(view, numbers)
    return plan


def hits(plan: Plan, cut: Cut) -> list[Hit]:
    return [
        tuple.__new__(Hit, (name, -loss))
        for loss, name, _, _ in best_matches(plan, plan.vector(), cut)
    ]
