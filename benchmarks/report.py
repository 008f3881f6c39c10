"""The tables of docs/performance.md."""

import os
import platform
import sqlite3
from importlib.metadata import version

from benchmarks.chart import chart
from benchmarks.goals import GOALS
from benchmarks.rows import rounded, table

_PEERS = ("bm25s", "tantivy", "scikit-learn", "sparse_dot_topn", "datasette")


def write(results, docs, machine):
    """Replaces what stands between `<!-- name -->` and the next `<!-- end -->`."""
    page = docs / "performance.md"
    text = page.read_text(encoding="utf-8")
    blocks = {
        "goals": goals(results),
        "machine": machine,
        "corpora": _corpora(results),
        "survey": _survey(results),
    }
    for name, block in blocks.items():
        before, rest = text.split(mark := f"<!-- {name} -->")
        text = f"{before}{mark}\n{block}\n{rest[rest.index('<!-- end -->') :]}"
    page.write_text(text, encoding="utf-8")
    (docs / "speed.svg").write_text(chart(_compared(results, "passages")), encoding="utf-8")


def machine(seed):
    peers = ", ".join(f"{name} {version(name)}" for name in _PEERS)
    return (
        f"Measured with `--seed {seed}` on {os.cpu_count()} cores ({platform.system()}, "
        f"{platform.machine()}), with Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version},\n{peers}."
    )


def goals(results):
    lines = [
        [corpus, goal.words, *goal.judged(_compared(results, corpus))]
        for corpus, listed in GOALS.items()
        for goal in listed
    ]
    missing = "".join(f"\n\nNot measured: {problem}." for problem in results.problems())
    return table(["Corpus", "Goal", "Measured", "Result"], lines) + missing


def _compared(results, corpus):
    return [row for row in results.rows(corpus) if not row.database]


def _corpora(results):
    header = ["Work", "termdex", "Best peer", "Ratio", "Other peers"]
    return "\n\n".join(
        f"### {corpus}: {description}\n\n{table(header, [row.cells() for row in rows])}"
        for corpus, description in results.descriptions().items()
        if (rows := _compared(results, corpus))
    )


def _survey(results):
    """A line for each call, and a column for each corpus in each database."""
    cells, plain, columns = {}, {}, {}
    for corpus in results.descriptions():
        for row in results.rows(corpus):
            if row.database:
                columns[column := f"{corpus}, {row.database}"] = None
                cells.setdefault(row.work, {})[column] = _survey_cell(row)
                (plain[row.work],) = row.peers
    lines = [
        [work, plain[work], *(each.get(column, "") for column in columns)]
        for work, each in cells.items()
    ]
    return table(["Call", "Plain cost", *columns], lines)


def _survey_cell(row):
    ((ratio, _),), ours = row.ratios(), row.ours
    shown = (rounded(each * 1000, 2) for each in (ours.first, ours.value, ours.p99) if each)
    return f"{' / '.join(shown)} ({rounded(1 / ratio, 2)})"
