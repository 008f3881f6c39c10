"""search and similar as people type and read them."""

import csv
import io
import re
import sys

import pytest
import typer
from typer.testing import CliRunner

from engine import Document
from engine.commands.searching import QueryCommand, search


@pytest.fixture
def teas(place):
    place.open().add(
        [
            Document("a", "green tea in a kettle", "=Tea", {"year": "2021", "tags": ["hot"]}),
            Document("b c", "black tea, hot \x1b[31m[b]", metadata={"year": 999}),
        ]
    )


def test_options_reach_the_library(teas, termdex):
    options = ["--where", "year>=2020", "--facet", "tags", "--explain", "--scoring", "bm25"]
    found = termdex("search", "tea", "gren", *options, "--json").json
    (hit,) = found["hits"]
    assert (hit["snippet"], hit["marks"]) == ("green tea in a kettle", [[6, 9]])
    assert [each["term"] for each in hit["explanation"]] == ["tea"]
    assert (found["suggestion"], found["facets"]) == ("tea green", {"tags": {"hot": 1}})
    assert termdex("similar", "a", "--where", "year>2020", "--json").json["hits"] == []
    failed = termdex("search", "tea", "--where", "yaer=1")
    assert (failed.code, failed.out) == (1, "") and "tags, year" in failed.err
    for wrong in ([], ["tea", "--trec", "--json"], ["tea", "--scoring", "x"]):
        assert termdex("search", *wrong).code == 2


def test_a_pipe_gets_plain_lines(teas, termdex):
    ran = termdex("search", "blak", "kettle")
    assert ran.out.split("\t")[1:] == ["a", "=Tea", "green tea in a kettle", "\n"]
    assert ran.err == "Did you mean: black kettle\n"


def test_a_terminal_gets_cards_that_fit(place, teas, termdex, monkeypatch):
    place.open().add([Document("wide", "茶" * 90 + " tea " + "word " * 60)])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = termdex("search", "tea", "茶", "--explain", "--facet", "year").out
    assert typer.style("tea", fg="yellow", bold=True) in out and r"\x1b[31m[b]" in out
    lines = re.sub(r"\x1b\[\d+m", "", out).splitlines()
    assert 70 < max(len(line) + line.count("茶") for line in lines) <= 80
    assert lines[-3:] == ["year", "  1 2021", "  1 999"]


def test_a_file_of_queries(teas, termdex, tmp_path):
    (path := tmp_path / "queries.txt").write_text("-black\nnothing\nkettle\n")
    run = [line.split() for line in termdex("search", "--queries", path, "--trec").out.splitlines()]
    assert [line[:4] for line in run] == [["1", "Q0", "b%20c", "1"], ["3", "Q0", "a", "1"]]
    rows = csv.DictReader(io.StringIO(termdex("search", "--queries", path, "--csv").out))
    assert [(row["query"], row["id"]) for row in rows] == [("1", "b c"), ("3", "a")]
    listed = termdex("search", "--queries", path, "--json").json["queries"]
    assert [len(each["hits"]) for each in listed] == [1, 0, 1]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [(["-kettle", "tea", "-k5"], "b c"), (["-hot tea", "--min-score", "-1", "-k", "5"], "a")],
)
def test_a_query_may_start_with_an_excluded_word(place, teas, typed, expected):
    app = typer.Typer(context_settings={"help_option_names": ["-h", "--help"]})
    app.command(cls=QueryCommand)(search)
    lines = CliRunner().invoke(app, [*typed, *place.arguments]).stdout.splitlines()
    assert [line.split("\t")[1] for line in lines] == [expected]


def test_the_shell_completes_words_and_fields(sqlite_place, termdex_process):
    sqlite_place.open().add([Document("a", "kettle", metadata={"year": 1, "y $(x)": 2})])
    for typed, expected in (("ket", "kettle"), ("--facet y", "year")):
        line = f"termdex search --db {sqlite_place.target} {typed}"
        asking = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        ran = termdex_process(env={"_TERMDEX_COMPLETE": "complete_bash", **asking})
        assert ran.out.split() == [expected]
