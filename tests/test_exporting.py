import json

import pytest
from scipy import sparse

from engine import Document, Index, InputError, Section
from engine.storage import documents
from tests.samples import write_json_lines

AWKWARD = [
    Document("a", "green tea\n\nblack\u2028tea \x9b", "T", {"id": 1, "text": [], "_termdex": {}}),
    Document("b#1", "", "", {"metadata": {"Title": None}}),
    Document("7", "one\ntwo\nthree", sections=(Section(0, "page 1"), Section(4, "#two"))),
]


@pytest.mark.parametrize(("name", "split"), [("out.jsonl", "none"), ("out.jsonl.gz", "line")])
def test_a_collection_moves_whole(sqlite_place, postgres_place, tmp_path, name, split):
    first, second = sqlite_place.open(split=split), postgres_place.open()
    first.add(AWKWARD)
    assert first.export(tmp_path / name) == 3
    assert (tmp_path / name).stat().st_mode & 0o077 == 0
    assert second.add_paths(tmp_path / name).added == 3
    assert [second[document.id] for document in AWKWARD] == AWKWARD
    assert second.add_paths(tmp_path / name).unchanged == 3


def test_a_moved_collection_goes_on_mirroring(sqlite_place, postgres_place, tmp_path):
    folder, exported = tmp_path / "notes", tmp_path / "out.jsonl"
    folder.mkdir()
    for name in ("same.txt", "edit.txt", "gone.txt", "r.csv"):
        (folder / name).write_text("id,text\nx,word")
    first, second = postgres_place.open(), sqlite_place.open()
    first.add_paths(folder)
    first.export(exported)
    second.add_paths(exported)
    times = "SELECT path, modified FROM sources WHERE path LIKE '%notes%' ORDER BY path"
    assert sqlite_place.sql(times) == postgres_place.sql(times)
    (folder / "edit.txt").write_text("newer")
    (folder / "gone.txt").unlink()
    report = second.add_paths(folder)
    assert (report.updated, report.unchanged, report.removed, report.failed) == (1, 2, 1, [])
    (problem,) = second.add_paths(exported).failed
    assert "--replace" in problem.reason
    assert second[str(folder / "edit.txt")].text == "newer"


def test_the_command(termdex, place, tmp_path):
    place.open(language="german").add([*AWKWARD, Document("copy", "one two three")])
    ran = termdex("export")
    assert [json.loads(line)["id"] for line in ran.out.splitlines()] == ["a", "b#1", "7", "copy"]
    assert "--language german" in ran.err
    assert termdex("export", tmp_path / "u.jsonl", "--unique", "--json").json["exported"] == 3
    termdex("export", "-o", tmp_path / "m.npz")
    assert sparse.load_npz(tmp_path / "m.npz").shape[0] == 4
    assert termdex("export", tmp_path / "m.csv").code == 2


def test_the_database_is_not_overwritten(sqlite_place):
    index = sqlite_place.open()
    index.add(AWKWARD)
    with pytest.raises(InputError, match="collection itself"):
        index.export(sqlite_place.target)


@pytest.mark.parametrize("split", ["none", "line"])
def test_documents_are_one_snapshot_of_whole_documents(place, monkeypatch, split):
    monkeypatch.setattr(documents, "WHOLE_ROWS_A_PAGE", 1)
    index = place.open(split=split)
    assert list(index.documents()) == []
    index.add(AWKWARD)
    seen = []
    for document in index.documents():
        seen.append(document)
        index.remove("7")
        index.add(Document(f"new {document.id}", "words"))
    assert seen == AWKWARD


def test_documents_can_feed_a_write_to_a_database_in_memory():
    with Index(":memory:") as index:
        index.add(AWKWARD)
        assert index.add(Document(each.id, "new") for each in index.documents()).updated == 3


def test_an_edited_export_keeps_added_fields_and_reports_wrong_types(sqlite_place, tmp_path):
    record = {"id": "a", "text": "tea", "metadata": {"year": 2024}, "_termdex": {}}
    edited = [record | {"id": "b", "text": 1}, record | {"tag": "x"}, record | {"_termdex": 1}]
    index = sqlite_place.open()
    first, second = index.add_paths(write_json_lines(tmp_path / "e.jsonl", edited)).failed
    assert "`text`" in first.reason and "`_termdex`" in second.reason
    assert list(index.documents()) == [Document("a", "tea", "", {"year": 2024, "tag": "x"})]
