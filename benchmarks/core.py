"""The library on SQLite: bulk indexing, search, similar and single writes."""

import math

from benchmarks.engines import Bm25s, Fts5, ScikitLearn, Tantivy, Termdex
from benchmarks.run import timed_calls
from engine import Index

_SIMILAR_CALLS = 500
_ADDS = 500
_LONG_RUN_OF_ADDS = 10_000
_ADDED_CHARACTERS = 1000


def bulk_indexing(run):
    times = run.build_times(Termdex, Tantivy, Fts5, ScikitLearn, Bm25s)
    run.row("Bulk index", times.pop(Termdex), {kind.name: t for kind, t in times.items()})
    sizes = {kind.name: run.engine(kind).megabytes() for kind in (Tantivy, Fts5)}
    run.row("File size", run.engine(Termdex).megabytes(), sizes, unit="MB")


def searching(run):
    ours, bm25s = run.engine(Termdex), run.engine(Bm25s)
    for kind, queries in run.corpus.queries.items():
        peers = (Bm25s, Tantivy, ScikitLearn, Fts5)
        run.row(
            f"`search`, {kind}",
            run.latency(ours.search, queries),
            {peer.name: run.latency(run.engine(peer).search, queries) for peer in peers},
        )
        for query in queries:
            run.exhaustive.verify(ours.search(query), query)
    for threads in (1, 2):
        with Index(ours.path, threads=threads) as index:
            for kind, queries in run.corpus.queries.items():
                run.row(
                    f"`search_many`, {kind}, {threads} thread{'s' * (threads > 1)}, a query",
                    _a_query(run, index.search_many, queries),
                    {bm25s.name: _a_query(run, bm25s.search_many, queries, threads)},
                )
                assert index.search_many(queries) == list(map(ours.search, queries))


def similar(run):
    index, positions = run.engine(Termdex).index, run.corpus.sample(_SIMILAR_CALLS)
    names = [run.corpus.ids[position] for position in positions]
    peers = {
        "tantivy (approximate)": run.latency(run.engine(Tantivy).similar, names),
        ScikitLearn.name: run.latency(run.engine(ScikitLearn).similar_at, positions),
    }
    run.row("`similar`", run.latency(index.similar, names), peers)
    for name, position in zip(names, positions, strict=True):
        run.exhaustive.verify(index.similar(name), run.corpus.texts[position], excluded=name)


def single_writes(run):
    corpus = run.corpus
    queries = corpus.all_queries
    # Words in new company, as a new document brings: halves of two stored ones.
    texts = [corpus.texts[at][:_ADDED_CHARACTERS] for at in corpus.sample(_LONG_RUN_OF_ADDS)]
    texts = [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in zip(texts, texts[::-1], strict=True)]

    def add_and_search(engine, numbers):
        def step(number):
            engine.add(f"new{number}", texts[number % len(texts)])
            engine.search(queries[number * 7 % len(queries)])

        return timed_calls(step, numbers, limit=math.inf)

    tenth = Termdex(run, corpus.documents[::10])
    ours, tantivy = Termdex(run), Tantivy(run)
    tenth.index.warm()
    fresh = run.latency(ours.search, queries)
    run.row(
        "Add one, commit, search",
        add_and_search(ours, range(_ADDS)),
        {
            tantivy.name: add_and_search(tantivy, range(_ADDS)),
            "termdex at a tenth of the size": add_and_search(tenth, range(_ADDS)),
        },
    )
    add_and_search(ours, range(_ADDS, _LONG_RUN_OF_ADDS))
    after = run.latency(ours.search, queries)
    run.row(f"`search` after {_LONG_RUN_OF_ADDS:,} single writes", after, {"before them": fresh})
    with Index(ours.path, memory_limit=0) as plain:
        assert plain.search_many(queries[::20]) == ours.index.search_many(queries[::20])
    for engine in (ours, tantivy, tenth):
        engine.discard()


def _a_query(run, search_many, queries, *more):
    return run.seconds(lambda: search_many(queries, *more)) / len(queries)
