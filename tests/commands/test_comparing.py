"""duplicates, neighbors and match, as their users see them."""

import csv
import io
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from engine import Document
from tests.conftest import ROOT
from tests.samples import documents, write_json_lines


@pytest.fixture
def shop(place):
    place.open().add(
        [
            Document("kettle", "steel kettle two litres", "Bouilloire à thé", {"Price": 30}),
            Document("kettle2", "steel kettle two litres", "Bouilloire à thé", {"Price": 31}),
            Document("pot", "clay pot two litres", "=1+1", {"tags": ["clay", "é"]}),
            Document("spoon", "wooden spoon " * 20),
        ]
    )


def sheet(ran):
    return list(csv.DictReader(io.StringIO(ran.out.removeprefix("\ufeff"))))


def test_duplicates(shop, termdex):
    assert termdex("duplicates", "--json").json == {"groups": [["kettle", "kettle2"]]}
    assert [list(row.values()) for row in sheet(termdex("duplicates", "--csv"))] == [
        ["1", "yes", "kettle", "Bouilloire à thé"],
        ["1", "no", "kettle2", "Bouilloire à thé"],
    ]
    pairs = termdex("duplicates", "--pairs", "--threshold", 0.1, "--json").json["pairs"]
    assert [(pair["rank"], pair["a"], pair["b"], pair["b_title"]) for pair in pairs] == [
        (1, "kettle", "kettle2", "Bouilloire à thé"),
        (2, "kettle", "pot", "=1+1"),
        (3, "kettle2", "pot", "=1+1"),
    ]
    assert termdex("duplicates", "--threshold", 90).code == 2


def test_nothing_found_is_still_one_object_or_a_header(place, termdex):
    place.open().add(documents(a="tea", b="coffee"))
    assert termdex("duplicates", "--json").json == {"groups": []}
    assert termdex("neighbors", "--json").json == {"pairs": []}
    assert termdex("neighbors", "--csv").out == "a,a_title,b,b_title,score,rank\r\n"
    ran = termdex("duplicates", "--pairs")
    assert (ran.code, ran.out) == (0, "")
    assert "No two documents" in ran.err


def test_neighbors(shop, termdex):
    def listed(*options):
        pairs = termdex("neighbors", "--json", *options).json["pairs"]
        return [f"{pair['a']} {pair['rank']} {pair['b']}" for pair in pairs]

    assert listed()[-2:] == ["pot 1 kettle", "pot 2 kettle2"]
    assert listed("-k", 1) == ["kettle 1 kettle2", "kettle2 1 kettle", "pot 1 kettle"]
    assert listed("--collapse") == ["kettle 1 pot", "kettle2 1 pot", "pot 1 kettle"]
    assert termdex("neighbors", "--threshold", 0.5).code == 2
    assert "'prise'" in termdex("neighbors", "--fields", "prise").err


def test_long_results_are_whole_in_every_format(place, termdex):
    place.open().add(Document(f"{n:02}", "note", "é" * (n == 69)) for n in range(70))
    listing = ("neighbors", "-k", 50)
    assert len(termdex(*listing, "--json").json["pairs"]) == 3500
    assert len(termdex(*listing).out.splitlines()) == 3500
    ran = termdex(*listing, "--csv")
    assert ran.out.count("\ufeff") == ran.out.index("a,") == 1
    assert len(sheet(ran)) == 3500


def test_a_match_is_a_sheet_to_review(shop, termdex, tmp_path):
    records = [
        {"id": "x", "title": "Clay pot", "text": "two litres", "price": 9},
        {"id": "x", "title": "@home", "text": "nothing alike"},
        {"id": "z", "text": "one spoon"},
    ]
    path = write_json_lines(tmp_path / "offers.jsonl", records)
    ran = termdex("match", path, "--csv", "--fields", "price,tags")
    pot, unmatched, spoon = sheet(ran)
    assert ran.code == 0
    assert ran.out.startswith("\ufeffa,a_title,a_price,a_tags,b,b_title,b_price,b_tags,score,")
    assert (pot["a_price"], pot["b_title"], pot["b_tags"]) == ("9", "'=1+1", '["clay", "é"]')
    assert 0 < float(pot["margin"]) < float(pot["score"])
    assert (unmatched["a_title"], unmatched["b"], unmatched["score"]) == ("'@home", "", "")
    assert spoon["b_title"].startswith("wooden spoon") and spoon["b_title"].endswith("...")
    assert spoon["margin"] == spoon["score"]
    assert "Matched 2 of 3 records." in ran.err
    assert "--char-ngrams 3" in ran.err

    pairs = termdex("match", path, "-k", 2, "--fields", "price", "--json").json["pairs"]
    assert [(pair["a_title"], pair["b"], pair["b_price"]) for pair in pairs] == [
        ("Clay pot", "pot", None),
        ("Clay pot", "kettle", 30),
        ("@home", None, None),
        ("one spoon", "spoon", None),
    ]


def test_one_to_one_and_unreadable_records(shop, termdex, tmp_path):
    path = write_json_lines(tmp_path / "o.jsonl", [{"id": n, "text": "kettle"} for n in "xyz"])
    path.write_text(path.read_text() + "{broken\n")
    ran = termdex("match", path, "--one-to-one", "--json")
    assert [pair["b"] for pair in ran.json["pairs"]] == ["kettle", "kettle2", None]
    assert ran.code == 1
    assert "o.jsonl:4" in ran.err
    assert termdex("match", path, "--one-to-one", "-k", 2).code == 2
    assert termdex("match", tmp_path / "absent.jsonl").code == 1


def test_a_headline_stands_for_a_title_and_a_negative_number_stays_one(place, termdex):
    text = "Bridge reopens today\r\n\r\nThe harbour bridge"
    changes = {"a": "-1.5", "b": "-1+2", "c": "\t=1"}
    place.open().add(Document(name, text, "", {"change": each}) for name, each in changes.items())
    rows = sheet(termdex("duplicates", "--fields", "change", "--csv"))
    assert [row["title"] for row in rows] == ["Bridge reopens today"] * 3
    assert [row["change"] for row in rows] == ["-1.5", "'-1+2", "'\t=1"]


def test_titles_in_a_split_collection(place, termdex):
    place.open(split="line").add(Document(n, "green tea\nred wine", "Drinks") for n in "ab")
    [pair] = termdex("duplicates", "--pairs", "--json").json["pairs"]
    assert (pair["a"], pair["a_title"]) == ("a", "Drinks")
    first, _ = termdex("duplicates", "--pairs", "--parts", "--json").json["pairs"]
    assert (first["a"], first["a_title"]) == ("a#1", "green tea")


def test_on_a_terminal(sqlite_place):
    sqlite_place.open().add(Document(str(n), "green tea", "[b]\x1b[2J") for n in range(50))

    def shown(*arguments):
        ours, theirs = pty.openpty()
        command = [sys.executable, ROOT / "cli.py", *arguments, *sqlite_place.arguments]
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            seen = b""
            with suppress(OSError):  # how a terminal says that it has closed
                while more := os.read(ours, 1 << 16):
                    seen += more
        os.close(ours)
        assert process.returncode == 0
        return seen.decode()

    table = shown("duplicates", "--pairs")
    assert "[b]\\x1b[2J" in table
    assert "first 1,000 rows" in table
    assert re.findall(r"(?m)^(?:> )?\d+", table)[:3] == ["0", "> 1", "> 10"]
    assert "█" * 30 in shown("keywords", "0")


def test_match_reads_a_sheet_with_headings_of_its_own(shop, termdex, tmp_path):
    path = tmp_path / "offers.csv"
    path.write_text("SKU;Product;Notes\r\n007;Bouilloire à thé;wooden spoon\r\n", "utf-8-sig")
    roles = ("--id-field", "sku", "--title-field", "Product", "--text-field", "Product")
    [pair] = termdex("match", path, *roles, "--fields", "notes", "--json").json["pairs"]
    assert (pair["a"], pair["a_title"], pair["b"]) == ("007", "Bouilloire à thé", "kettle")
    assert pair["a_notes"] == "wooden spoon"
    ran = termdex("match", path, "--text-field", "absent")
    assert ran.code == 1
    assert "absent" in ran.err


def test_export_keeps_one_of_each_group(shop, termdex):
    exported = map(json.loads, termdex("export", "--unique").out.splitlines())
    assert [record["id"] for record in exported] == ["kettle", "pot", "spoon"]
