"""The library on SQLite: bulk indexing, search, similar, the first calls and single writes."""

from functools import partial
from statistics import median

from benchmarks.engines.bm25s import Bm25s
from benchmarks.engines.fts5 import Fts5, Fts5Merging
from benchmarks.engines.scikit_learn import ScikitLearn
from benchmarks.engines.tantivy import Tantivy
from benchmarks.engines.termdex import Termdex
from benchmarks.timing import call_times, first_searches, seconds_of, summary
from engine import Index
from engine.cores import available_cores

_CHECKED_EVERY = 4
_TURNS = 7
_HANDOVER_SECONDS = 0.05
_SIMILAR_CALLS = 500
_FIRST_SEARCHES = 100
_ADDS = 500
_LONG_RUN_OF_ADDS = 10_000
_ADDED_CHARACTERS = 1000


def bulk_indexing(run):
    run.new(Termdex, run.corpus.documents[::5]).discard()  # numba loads, or even compiles
    times = run.build_times(Termdex, Tantivy, Fts5, Fts5Merging, ScikitLearn, Bm25s)
    ours, tantivy, fts5, *_ = times
    run.row("Bulk index", times.pop(ours), {peer.name: time for peer, time in times.items()})
    sizes = {peer.name: peer.megabytes() for peer in (tantivy, fts5)}
    run.row("File size", ours.megabytes(), sizes, unit="MB")
    run.discard(Fts5Merging)


def searching(run):
    ours, bm25s = run.engine(Termdex), run.engine(Bm25s)
    peers = [bm25s, *map(run.engine, (Tantivy, ScikitLearn, Fts5))]
    for kind, queries in run.corpus.queries.items():
        run.row(
            f"`search`, {kind}",
            run.latency(ours.search, queries),
            {peer.name: run.latency(peer.search, queries) for peer in peers},
        )
        for query in queries[::_CHECKED_EVERY]:
            run.exhaustive.verify(ours.search(query), query)
        for peer in peers:
            found = any(len(peer.search(query)) for query in queries[:10])
            assert found, f"{peer.name} is fast for finding nothing"
    for threads in sorted({1, available_cores()}):
        with Index(ours.path, threads=threads) as index:
            for kind, queries in run.corpus.queries.items():
                assert index.search_many(queries) == list(map(ours.search, queries))
                bm25s.search_many(queries[:1], threads)  # numba compiles
                batches = index.search_many, partial(bm25s.search_many, threads=threads)
                # In turns, because a batch is shorter than a busy spell of the machine.
                turns = [[_a_turn(batch, queries) for batch in batches] for _ in range(_TURNS)]
                mine, theirs = map(median, zip(*turns, strict=True))
                work = f"`search_many`, {kind}, {threads} thread{'s' * (threads > 1)}, a query"
                run.row(work, mine / len(queries), {bm25s.name: theirs / len(queries)})


def _a_turn(batch, queries):
    """The first calls go untimed: bm25s's OpenMP threads spin on for a while after its turn."""
    call_times(batch, [queries] * 20, _HANDOVER_SECONDS)
    return seconds_of(batch, queries)


def similar(run):
    index, positions = run.engine(Termdex).index, run.corpus.sample(_SIMILAR_CALLS)
    names = [run.corpus.ids[position] for position in positions]
    peers = {
        "tantivy (approximate)": run.latency(run.engine(Tantivy).similar, names),
        ScikitLearn.name: run.latency(run.engine(ScikitLearn).similar_at, positions),
    }
    run.row("`similar`", run.latency(index.similar, names), peers)
    for position in positions[::_CHECKED_EVERY]:
        name = run.corpus.ids[position]
        run.exhaustive.verify(index.similar(name), run.corpus.texts[position], excluded=name)


def first_calls(run):
    """In a new process, with the files in the system's cache."""
    queries = next(iter(run.corpus.queries.values()))[:_FIRST_SEARCHES]
    rounds = {
        kind.name: run.repeated(partial(first_searches, run.engine(kind), queries))
        for kind in (Termdex, Tantivy, Fts5, Bm25s)
    }
    for work, of_times in {
        "Open, and search once": lambda times: times[0],
        f"Open, and search {_FIRST_SEARCHES} times": sum,
        f"The worst of those {_FIRST_SEARCHES}": max,
    }.items():
        figures = {name: min(map(of_times, each)) for name, each in rounds.items()}
        run.row(work, figures.pop(Termdex.name), figures)


def single_writes(run):
    ours, tantivy = run.copy(Termdex), run.copy(Tantivy)
    ours.index.warm()
    tenth = run.new(Termdex, run.corpus.documents[::10])
    mine, theirs, small = (add_and_search(run, each) for each in (ours, tantivy, tenth))
    run.row("Add one, commit, search", mine, {tantivy.name: theirs})
    run.row("The same, by size", mine, {"at a tenth of the size": small})
    for engine in (ours, tantivy, tenth):
        engine.discard()


def many_single_writes(run):
    ours, queries = run.copy(Termdex), run.corpus.all_queries
    ours.index.warm()
    fresh = run.latency(ours.search, queries)
    add_and_search(run, ours, _LONG_RUN_OF_ADDS)
    after = run.latency(ours.search, queries)
    run.row(f"`search` after {_LONG_RUN_OF_ADDS:,} single writes", after, {"before them": fresh})
    with Index(ours.path, memory_limit=0) as plain:
        assert plain.search_many(queries[::19]) == ours.index.search_many(queries[::19])
    ours.discard()


def add_and_search(run, engine, count=_ADDS):
    queries = run.corpus.all_queries
    # Words in new company, as a new document brings: halves of two stored ones.
    texts = [run.corpus.texts[at][:_ADDED_CHARACTERS] for at in run.corpus.sample(count)]
    texts = [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in zip(texts, texts[::-1], strict=True)]

    def step(number):
        engine.add(f"new{number}", texts[number % len(texts)])
        engine.search(queries[number % len(queries)])

    return summary(call_times(step, range(count)))
