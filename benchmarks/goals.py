"""What termdex aims at, and whether a run's rows reach it."""

from typing import NamedTuple

from benchmarks.rows import quantity, times


class Goal(NamedTuple):
    """The worst of the rows that begin with `work` must reach `ratio`, or stay `under` a figure."""

    words: str
    work: str
    ratio: float | None = None
    #: By default, all.
    peers: tuple[str, ...] = ()
    under: float | None = None

    def judged(self, rows):
        """What was measured, and the verdict."""
        rows = [row for row in rows if row.work.startswith(self.work)]
        if rows and self.under is not None:
            worst = max(row.ours.value for row in rows)
            return quantity(worst, rows[0].unit), _verdict(worst < self.under)
        ratios = (each for row in rows for each in row.ratios())
        if not (ratios := [each for each in ratios if each[1] in self.peers or not self.peers]):
            return "", "not run"
        least, peer = min(ratios)
        return f"{times(least)} ({peer})", _verdict(least >= self.ratio)


def _verdict(is_met):
    return "met" if is_met else "**missed**"


_LARGE = [
    Goal("Bulk index: 2x scikit-learn and bm25s", "Bulk index", 2, ("scikit-learn", "bm25s")),
    Goal("Bulk index: ahead of FTS5", "Bulk index", 1, ("FTS5",)),
    Goal("Bulk index in PostgreSQL: 2x tsvector and GIN", "PostgreSQL: bulk index", 2),
    Goal("`search`, short: 2x the fastest peer", "`search`, short", 2),
    Goal("`search`, long: 2x the fastest peer", "`search`, long", 2),
    Goal("`search` in PostgreSQL: 20x `ts_rank`", "PostgreSQL: `search`", 20),
    Goal("`search_many`: 2x bm25s, on one thread and on all", "`search_many`", 2),
    Goal("`similar`: 4x the fastest peer", "`similar`", 4),
    Goal("Add one, commit, search: 2x tantivy", "Add one", 2),
    Goal("The same: under twice the cost at a tenth of the size", "The same, by size", 1 / 2),
    Goal("`search` after 10,000 writes: under twice a fresh index's", "`search` after", 1 / 2),
    Goal("`pairs` at 0.8: 20x sparse_dot_topn", "`pairs` at 0.8", 20),
    Goal("`neighbors`: 2x sparse_dot_topn", "`neighbors`", 2),
    Goal("`termdex search`: under 1.3 times its imports", "`termdex search`", 1 / 1.3),
    Goal("`termdex --help`: loads neither numpy nor SQLAlchemy", "`termdex --help`", under=1),
    Goal("File size: under 1.25 times FTS5's", "File size", 1 / 1.25, ("FTS5",)),
    Goal("`termdex index`: under 1 GB of memory", "`termdex index`: peak", under=1000),
    Goal(
        "At ten times the documents: under a quarter more memory, for the new words",
        "10 times the documents: peak",
        1 / 1.25,
    ),
    Goal("Stretch: bulk index 2x FTS5", "Bulk index", 2, ("FTS5",)),
    Goal("Stretch: bulk index level with tantivy", "Bulk index", 1, ("tantivy",)),
    Goal("Stretch: `search` 3x the fastest peer", "`search`, ", 3),
]
_SMALL = [
    Goal("Bulk index: 2x bm25s", "Bulk index", 2, ("bm25s",)),
    Goal("`search`: 2x tantivy", "`search`, ", 2, ("tantivy",)),
    Goal("`search_many`: level with bm25s", "`search_many`", 1),
    Goal("`similar`: ahead of scikit-learn", "`similar`", 1, ("scikit-learn",)),
]
#: By corpus.
GOALS = {"passages": _LARGE, "manuals": _SMALL, "scifact": _SMALL}
