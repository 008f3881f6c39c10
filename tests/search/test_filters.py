"""--where and --facet."""

import operator
import random
from collections import Counter
from datetime import date, datetime, timedelta

import pytest

from engine import Document, InputError
from engine.search.resident import NARROW_AFTER_USES
from tests.oracle import Oracle, assert_same_hits
from tests.samples import Prose, ids

OPERATORS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def passing(index, *where):
    return "".join(ids(index.search("oak", 100, where=where)))


def with_values(index, *values):
    index.remove(list("abcdefgh"))
    index.add(
        Document(name, "oak", "", {"v": v}) for name, v in zip("abcdefgh", values, strict=False)
    )


def test_filters_apply_before_the_cut(open_index):
    index = open_index()
    index.add(Document(f"y{number}", "oak", metadata={"tag": "y"}) for number in range(50))
    index.add([Document("a", "oak pine elm ash", metadata={"tag": "x"})])
    assert ids(index.search("oak", 1, where="tag=x")) == ["a"]
    assert ids(index.similar("y1", 1, where={"tag": "x"})) == ["a"]
    assert ids(index.similar(text="oak", k=1, where=["tag!=y"])) == ["a"]
    assert index.similar("a", where="tag=x") == []


def test_a_filter_that_is_used_often_gives_the_same_hits(sqlite_place):
    rng, index = random.Random(3), sqlite_place.open()
    prose, plain = Prose(rng, 400), sqlite_place.open(memory_limit=0)
    for first, last in ((0, 1200), (5, 9)):
        index.add(Document(f"d{n}", prose.text(9), "", {"v": n % 7}) for n in range(first, last))
        queries = [prose.text(5) for _ in range(2 * NARROW_AFTER_USES)]
        for scoring in ("cosine", "bm25"):
            options = {"where": "v=0", "scoring": scoring}
            assert index.search_many(queries, **options) == plain.search_many(queries, **options)


def test_filters_and_facets_agree_with_a_scan_through_writes(open_index):
    rng, index, stored = random.Random(9), open_index(), {}
    prose = Prose(rng, 30)

    def record():
        day = date(2024, 1, 1) + timedelta(rng.randrange(20))
        return prose.text(12), {"n": rng.randrange(15), "day": day, "tags": rng.sample("xyz", 2)}

    for size in (200, 2, 1, 30):
        new = {f"d{rng.randrange(250)}": record() for _ in range(size)}
        # Half arrive as a CSV would bring them.
        index.add(
            Document(name, text, "", fields | {"n": rng.choice((int, str))(fields["n"])})
            for name, (text, fields) in new.items()
        )
        stored |= new
        oracle = Oracle({name: text for name, (text, _) in stored.items()}, index.analyze)
        for sign, function in OPERATORS.items():
            for field, operand in (("n", 9), ("day", date(2024, 1, 10))):
                query, where = prose.text(4), [f"{field}{sign}{operand}", "tags=x"]
                expected = [
                    (name, score)
                    for name, score in oracle.search(query, len(stored))
                    if getattr(operator, function)(stored[name][1][field], operand)
                    and "x" in stored[name][1]["tags"]
                ]
                assert_same_hits(index.search(query, 5, where=where), expected[:5])
                floor = rng.choice((0, 0.3))
                found = index.search_results(query, 1, where=where, facet="tags", min_score=floor)
                tags = [t for name, s in expected if s >= floor for t in stored[name][1]["tags"]]
                assert found.facets == {"tags": Counter(tags)}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            ["9", 10, "10.0", " 1,200 ", "n/a", "9,5"],
            {"v>9": "bcdf", "v = 10": "bc", "v<9.6": "af"},
        ),
        (["12345678901234567890", "12345678901234567891"], {"v=12345678901234567891": "b"}),
        ([True, "TRUE", False, None, []], {"v=true": "ab", "v!=true": "cde", "v=": "de"}),
        (
            ["x", ["y", "z"], "x, y", "[x]"],
            {"v in x,z": "ab", "v not in [x, y]": "cd", "v=x, y": "c"},
        ),
        (["report.pdf", "a=b", "[x]"], {"v=*.pdf": "a", "v=a=b": "b", "v=[x]": "c", "v>b": "a"}),
        ([{"name": "Ada"}, [{"name": "Bo"}, {"name": "Ada"}], "Ada"], {"v.name=Ada": "ab"}),
        (
            ["2024-03-01T23:30:00+02:00", "2024/3/2", "5 March 2023", "2024-12-31 9:00"],
            {
                "v<=2024-03-01": "ac",
                "v=2024-03": "ab",
                "v>=2024": "abd",
                "v<2024-03-01T22:00Z": "ac",
            },
        ),
        (["03/04/2024", "25/04/2024"], {"v>=2024-04-01": "ab", "v=03/04/2024": "a"}),
        (["03/04/2024", "04/25/2024"], {"v>=2024-04-01": "b"}),
    ],
)
def test_values_compare_by_what_they_mean(sqlite_place, values, expected):
    index = sqlite_place.open()
    with_values(index, *values)
    assert {where: passing(index, where) for where in expected} == expected


@pytest.mark.parametrize(
    ("value", "where", "message"),
    [
        (1, "w=1", "no document has the field 'w'; the fields are v"),
        (1, "v", "cannot read the condition"),
        (1, "v=>1", "cannot read the condition"),
        (1, "v>soon", "holds numbers or dates"),
        ("red", "v>3", "none of its values"),
        ("03/04/2024", "v>2024-01-01", "day or its month first"),
        (1, 5, "where takes strings"),
    ],
)
def test_a_condition_that_cannot_be_meant_is_an_error(place, value, where, message):
    index = place.open()
    with_values(index, value)
    with pytest.raises(InputError, match=message):
        index.search("absent", where=where)


def test_values_from_a_program_are_no_globs(sqlite_place):
    index = sqlite_place.open()
    with_values(index, "*", "x", 3)
    assert ids(index.search("oak", where={"v": ["*", 3]})) == ["a", "c"]


def test_a_field_goes_with_its_last_document(open_index):
    index = open_index()
    index.add(Document(f"d{number}", "oak") for number in range(100))
    index.add([Document("a", "oak", metadata={"v": 1})])
    assert passing(index, "v=1") == "a"
    index.remove(["a"])
    with pytest.raises(InputError, match="no metadata"):
        passing(index, "v=1")


def test_files_have_a_path_a_kind_and_a_time(place, open_index, tmp_path, monkeypatch):
    index = open_index()
    index.add([*(Document(name, "oak") for name in "abc"), Document("d", "oak", "", {"kind": "x"})])
    root = tmp_path.resolve()
    for source, (name, path) in enumerate(
        {"a": "docs/a.MD", "b": "b.txt.gz", "d": "d.md"}.items(), 1
    ):
        moment = int(datetime(2020 + source, 6, 1).timestamp()) * 10**9
        statement = "INSERT INTO sources (id, path, modified) VALUES (:id, :path, :moment)"
        place.sql(statement, id=source, path=str(root / path), moment=moment)
        place.sql("UPDATE documents SET source = :source WHERE id = :id", source=source, id=name)
    monkeypatch.chdir(root)
    expected = {"kind=md": "a", "kind in txt,x": "bd", "kind!=md": "bcd", "modified>=2022": "bd"}
    expected |= dict.fromkeys(("path=docs", "path=./docs/", "path=docs/*.MD", "path=*/a.MD"), "a")
    assert {where: passing(index, where) for where in expected} == expected
    assert index.search_results("oak", facet=["kind"]).facets == {
        "kind": {"md": 1, "txt": 1, "x": 1}
    }
    place.sql("UPDATE sources SET modified = 0")
    assert passing(index, "modified>=2022") == ""
    assert index.fields() == ["kind", "modified", "path"]
