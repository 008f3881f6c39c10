import csv
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from engine.commands.app import COMMANDS, run
from tests.samples import write_json_lines

ROOT = Path(__file__).parents[2]
HOSTILE = "see [/usr] and <b>x</b> \x1b[2J tea"


@pytest.fixture
def notes(termdex, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    Path("notes/green.md").write_text("green tea")
    Path("notes/black.txt").write_text("black tea leaves")
    write_json_lines(Path("notes/r.jsonl"), [{"id": "r", "title": "=1+1", "text": HOSTILE, "n": 1}])
    ran = termdex("index", "notes", "--json")
    expected = {"added": 3, "updated": 0, "unchanged": 0, "removed": 0, "skipped": [], "failed": []}
    assert (ran.code, ran.json) == (0, expected)
    assert "holds 3 documents" in ran.err
    return tmp_path / "notes"


def test_search(termdex, notes):
    hit = termdex("search", "green teas", "-k", 1, "--json").json["hits"]
    assert [(each["id"], each["score"], each["snippet"]) for each in hit] == [
        (str(notes / "green.md"), 1.0, "green tea")
    ]
    assert termdex("search", "green", "tea").out.startswith("1.0000\tnotes/green.md\t")
    nothing = termdex("search", "coffee", "--json")
    assert (nothing.code, nothing.json["hits"]) == (0, [])


def test_similar_by_path_by_outside_file_and_by_text(termdex, notes):
    def best(*arguments):
        return Path(termdex("similar", *arguments, "--json").json["hits"][0]["id"]).name

    Path("outside.txt").write_text("green tea")
    assert best("./notes/../notes/green.md") == "black.txt"
    assert best("outside.txt") == best("--text", "green") == "green.md"
    assert termdex("similar", "absent").code == 1
    assert termdex("similar").code == 2


def test_text_stays_text(termdex, notes):
    for command in (("search", "usr"), ("show", "r")):
        assert "see [/usr] and <b>x</b> \\x1b[2J tea" in termdex(*command).out
    (row,) = csv.DictReader(io.StringIO(termdex("search", "usr", "--csv").out))
    assert row["title"] == "'=1+1"
    assert termdex("show", "r", "--json").json["text"] == HOSTILE


def test_remove_says_what_it_could_not_find(termdex, notes):
    ran = termdex("remove", "notes/green.md", "typo", "--json")
    assert (ran.code, ran.json) == (1, {"removed": 1})
    assert "'typo'" in ran.err and (notes / "green.md").exists()
    assert termdex("stats", "--json").json["documents"] == 2


def test_terms_and_maintenance(termdex, place, notes):
    assert termdex("terms", "Teas", "--json").json == {
        "terms": [{"term": "tea", "df": 3, "idf": 1}]
    }
    for command in ("optimize", "migrate", "check"):
        assert termdex(command, "--json").json["ok"]
    place.sql("UPDATE terms SET df = 9")
    ran = termdex("check", "--json")
    assert (ran.code, ran.json["ok"]) == (1, False)


def test_a_conflicting_setting_fails_and_an_unknown_one_is_bad_usage(termdex, notes):
    conflict = termdex("index", "notes", "--tf", "raw")
    assert conflict.code == 1 and "configure" in conflict.err
    assert termdex("index", "notes", "--tf", "cubed").code == 2
    assert termdex("index", "notes", "--language", "elvish").code == 2


@pytest.mark.parametrize(
    "command", ["search a", "similar a", "show a", "remove a", "stats", "terms", "check", "migrate"]
)
def test_only_index_creates_a_collection(termdex, tmp_path, command):
    assert termdex("index", tmp_path / "mistyped").code == 1
    ran = termdex(*command.split())
    assert (ran.code, ran.out) == (1, "") and "no collection" in ran.err
    assert list(tmp_path.iterdir()) == []


def test_standard_input_and_the_default_database(termdex_process, tmp_path):
    ran = termdex_process("index", "-", "--json", input='{"text": "green tea"}\noops\n')
    assert (ran.code, ran.json["added"]) == (1, 1)
    assert ran.json["failed"][0]["source"] == "standard input:2"
    moved = (tmp_path / "termdex.db").rename(tmp_path / "odd ?#% name.db")
    found = termdex_process("search", "tea", "--json", env=os.environ | {"TERMDEX_DB": str(moved)})
    assert len(found.json["hits"]) == 1


def test_a_closed_pipe_ends_quietly(sqlite_place):
    from engine import Document

    sqlite_place.open().add([Document("a", "word\n" * 100_000)])
    command = [sys.executable, ROOT / "cli.py", "show", "a", *sqlite_place.arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_closed_stream_is_as_the_null_device(termdex_process, tmp_path):
    def without(descriptor, *arguments):
        return termdex_process(*arguments, preexec_fn=lambda: os.close(descriptor))

    (tmp_path / "a.txt").write_text("green tea")
    assert without(2, "index", "a.txt", "--json").json["added"] == 1
    assert without(1, "search", "tea").code == 0
    assert "holds no records" in without(0, "index", "-").err


def test_help_names_no_python_type(capsys):
    for command in [[], *([name] for group in COMMANDS.values() for name in group)]:
        with pytest.raises(SystemExit):
            run([*command, "--help"])
        assert not re.search(r"<(bool|str|int|float|list)\b", capsys.readouterr().out), command


def test_commands_load_only_what_they_need(termdex_process, tmp_path):
    def loaded(*arguments):
        ran = termdex_process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        assert ran.code == 0
        return {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}

    (tmp_path / "a.txt").write_text("green tea")
    assert not loaded("--help") & {"numpy", "sqlalchemy"}
    assert not loaded("index", "a.txt") & {"numba", "alembic"}
    assert not loaded("search", "tea") & {
        "numba",
        "alembic",
        "scipy",
        "rich",
        "chardet",
        "sqlalchemy.dialects.postgresql",
    }


def test_a_query_may_start_with_an_excluded_word(termdex, notes):
    hits = termdex("search", "-green", "-usr", "tea", "--json").json["hits"]
    assert [Path(hit["id"]).name for hit in hits] == ["black.txt"]


def test_a_built_site_is_reported_briefly_and_can_be_removed_as_advised(termdex, tmp_path):
    site = tmp_path / "site"
    (site / "_sources").mkdir(parents=True)
    for name in ("a.html", "searchindex.js", "_sources/a.rst.txt", *(f"{n}.svg" for n in range(9))):
        (site / name).write_text("tea")
    ran = termdex("index", site)
    assert ran.err.count(".svg") == 3 and "skipped: 6 more" in ran.err and "--include" in ran.err
    assert "--exclude '*' --prune" in termdex("remove", site).err
    assert termdex("index", site, "--exclude", "*", "--prune", "--json").json["removed"] == 3
