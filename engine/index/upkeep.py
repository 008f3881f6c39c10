"""Index: statistics, checks and maintenance."""

from collections.abc import Iterable
from contextlib import closing

from engine import statistics
from engine.collection import Store
from engine.index.core import Core
from engine.results import Stats, TermStats
from engine.search.ranking import Cut
from engine.storage.opening import Target, open_database
from engine.storage.schema import REVISIONS


class Upkeep(Core):
    def terms(self, words: Iterable[str] | None = None, k: int = 20) -> list[TermStats]:
        """The document frequency and idf of these words' terms, or else of the k commonest."""
        return statistics.term_stats(self._store, words, Cut(k).k)

    def stats(self) -> Stats:
        """The collection's totals, size in bytes and settings."""
        return statistics.collection_stats(self._store)

    def check(self, *, repair: bool = False) -> list[str]:
        """Recompute everything derived from the stored text, and list what differs.

        With `repair`, anything that differs is then derived again.
        """
        from engine.indexing.checking import find_problems
        from engine.indexing.rebuilding import rebuild

        with self._store.reading(any_analyzer=True) as collection:
            problems = find_problems(collection) if collection else []
        if problems and repair:
            rebuild(self._store, {})
        return problems

    def optimize(self) -> None:
        """Merge the postings, and give back the space of removed documents."""
        from engine.indexing.writer import optimize

        if self._was_written():
            optimize(self._store)

    @staticmethod
    def migrate(database: Target | None = None, *, schema: str | None = None) -> tuple[str, str]:
        """Upgrade a collection's tables and terms. Returns its revision before and after."""
        from engine.indexing.rebuilding import accept_analyzer, rebuild

        with closing(open_database(database, schema)) as opened:
            if (before := opened.revision()) is None:
                raise opened.missing()
            if before != REVISIONS[-1]:
                from engine.storage.migrating import upgrade

                upgrade(opened)
            if not accept_analyzer(store := Store(opened, {})):
                rebuild(store, {})
        return before, REVISIONS[-1]
