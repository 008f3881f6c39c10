"""termdex in PostgreSQL, beside PostgreSQL's own full-text search on the same server."""

from benchmarks.engines.postgres import TermdexInPostgres, TextSearch
from benchmarks.engines.termdex import Termdex
from benchmarks.sections.core import add_and_search


def against_its_own_search(run):
    times = run.build_times(TermdexInPostgres, TextSearch, url=run.postgres_url)
    mine, theirs = times.values()
    run.row("PostgreSQL: bulk index", mine, {TextSearch.name: theirs})
    ours, peer = map(run.engine, (TermdexInPostgres, TextSearch))
    for kind, queries in run.corpus.queries.items():
        mine, theirs = (run.latency(each.search, queries) for each in (ours, peer))
        run.row(f"PostgreSQL: `search`, {kind}", mine, {"ts_rank": theirs})
        assert list(map(ours.search, queries)) == list(map(run.engine(Termdex).search, queries))
    run.row("PostgreSQL: add one, commit, search", add_and_search(run, ours))
    run.discard(TermdexInPostgres, TextSearch)
