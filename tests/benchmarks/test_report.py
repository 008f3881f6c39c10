"""What a run leaves in the manual. Nothing is timed here: the rows are given."""

import shutil

import pytest

from benchmarks import report
from benchmarks.results import Results, Unavailable
from benchmarks.rows import Row
from tests.reference import DOCS


@pytest.fixture
def file(tmp_path):
    return tmp_path / "results.json"


def record(results, section, *given, error=None):
    with results.recording("passages", section) as rows:
        rows += given
        if error:
            raise error


def test_a_goal_is_judged_by_its_worst_row_against_its_own_peers(file):
    record(
        results := Results(file),
        "index",
        Row("Bulk index", 2, {"tantivy": 1, "FTS5": 3, "bm25s": 8, "scikit-learn": 5}),
        Row("`search_many`, short", 1, {"bm25s": 3}),
        Row("`search_many`, long", 1, {"bm25s": 1.9}),
        Row("`termdex index`: peak memory", 1200, {}, "MB"),
        Row("`similar`", 1, {"reading ten rows": 9}, database="SQLite"),
    )
    table = report.goals(results)
    for line in [
        "scikit-learn and bm25s | 2.5x (scikit-learn) | met |",
        "ahead of FTS5 | 1.5x (FTS5) | met |",
        "2x FTS5 | 1.5x (FTS5) | **missed** |",
        "on all | 1.9x (bm25s) | **missed** |",
        "1 GB of memory | 1,200 MB | **missed** |",
        "`similar`: 4x the fastest peer |  | not run |",
    ]:
        assert line in table


def test_a_failed_section_is_named_until_it_is_run_again(file):
    results = Results(file)
    record(results, "search", Row("a", 1, {}), error=ZeroDivisionError())
    record(results, "postgres", error=Unavailable("no server"))
    record(results, "similar", Row("b", 1, {}))
    assert results.failed == ["search (passages)"]
    assert "search (passages): it failed" in report.goals(results)
    record(later := Results(file), "search", Row("c", 1, {}))
    assert [row.work for row in later.rows("passages")] == ["c", "b"]
    assert later.problems() == ["postgres (passages): no server"]


def test_writing_replaces_the_tables_and_the_chart_and_keeps_the_prose(file, tmp_path):
    page = tmp_path / "performance.md"
    shutil.copy(DOCS / page.name, page)
    for seconds in (0.004, 0.002):
        record(
            results := Results(file),
            "index",
            Row("Bulk index", seconds, {"FTS5": 0.001}),
            Row("`get`", (seconds, 0.005, 0.03), {"a row": 0.0001}, database="SQLite"),
        )
        report.write(results, tmp_path, "A machine.")
    text = page.read_text("utf-8")
    assert text.count("| Bulk index |") == 1 and "## Method" in text
    assert "| Bulk index | 2 ms | FTS5 1 ms | 0.5x |" in text
    assert "| `get` | a row | 30 / 2 / 5 (20) |" in text
    assert "0.5× FTS5" in (tmp_path / "speed.svg").read_text("utf-8")
