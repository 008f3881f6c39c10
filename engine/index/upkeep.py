"""Index: statistics, checks and maintenance."""

from collections.abc import Iterable
from contextlib import closing

from engine import statistics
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
        return statistics.collection_stats(self._store)

    def check(self) -> list[str]:
        """Recompute everything derived from the stored text, and list what differs."""
        from engine.indexing.checking import find_problems

        with self._store.reading() as collection:
            return find_problems(collection) if collection else []

    def optimize(self) -> None:
        """Merge the postings, and give back the space of removed documents."""
        from engine.indexing.writer import optimize

        if self._was_written():
            optimize(self._store)

    @staticmethod
    def migrate(database: Target | None = None, *, schema: str | None = None) -> tuple[str, str]:
        """Upgrade a collection's tables. Returns its revision before and after."""
        with closing(open_database(database, schema)) as opened:
            if (before := opened.revision()) is None:
                raise opened.missing()
            if before != REVISIONS[-1]:
                from engine.storage.migrating import upgrade

                upgrade(opened)
        return before, REVISIONS[-1]
