"""A collection's size, and its terms' frequencies."""

from collections.abc import Iterable
from dataclasses import asdict

from engine.collection import Store
from engine.results import Stats, TermStats
from engine.storage import segments, terms


def collection_stats(store: Store) -> Stats:
    with store.reading() as collection:
        if collection is None:
            return Stats(
                store.database.name, 0, 0, 0, 0, 0, 0, asdict(store.initial_rules.settings)
            )
        state = collection.state
        return Stats(
            database=store.database.name,
            documents=state.documents,
            terms=state.terms,
            postings=state.postings,
            tokens=state.tokens,
            segments=len(segments.spans(collection.transaction)),
            bytes=collection.transaction.size_in_bytes(),
            settings=asdict(collection.rules.settings),
        )


def term_stats(store: Store, words: Iterable[str] | None, limit: int) -> list[TermStats]:
    with store.reading() as collection:
        rules = collection.rules if collection else store.initial_rules
        text = words if words is None or isinstance(words, str) else " ".join(words)
        asked = list(dict.fromkeys(rules.analyzer.analyze(text or "")))
        known = {}
        if collection:
            found = (
                terms.commonest(collection.transaction, min(limit, collection.state.terms))
                if text is None
                else terms.named(collection.transaction, asked)
            )
            idf = rules.weighting.idf(collection.state.documents, found.frequencies)
            rows = map(TermStats, found.names, found.frequencies.tolist(), idf.round(12).tolist())
            known = {row.term: row for row in rows}
    return [known.get(term, TermStats(term, 0, None)) for term in asked or known]
