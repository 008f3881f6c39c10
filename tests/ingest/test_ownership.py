import pytest

from engine import Document, InputError
from tests.samples import ids, write_json_lines


def test_a_folder_is_indexed_by_absolute_path_without_hidden_files(place, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/tea.md").write_text("green tea")
    (tmp_path / ".secret.txt").write_text("green password")
    (tmp_path / "photo.bin").write_bytes(b"\0\1")
    index = place.open()
    assert index.add_paths([tmp_path]).added == 1
    report = index.add_paths([tmp_path])
    assert (report.unchanged, report.failed) == (1, [])
    assert [problem.source for problem in report.skipped] == [str(tmp_path / "photo.bin")]
    assert ids(index.search("green")) == [str(tmp_path / "sub/tea.md")]


def test_records_give_id_text_title_and_metadata(place, tmp_path):
    path = write_json_lines(
        tmp_path / "r.jsonl",
        [{"ID": 7, "Body": "words", "title": "T", "year": 2024}, {"name": "lamp", "price": 3}],
    )
    index = place.open()
    index.add_paths([path])
    assert index["7"] == Document("7", "words", "T", {"year": 2024})
    assert index[f"{path}#2"].text == "lamp"


def test_bad_records_are_reported_by_line_and_the_rest_is_indexed(place, tmp_path):
    path = tmp_path / "r.jsonl"
    lines = ['{"id": "a", "text": "ok \\ud83d done"}', "{broken", "", "[1]"]
    lines += [f'{{"id": "{"x" * 5000}", "text": ""}}', '{"id": "b", "text": "fine"}']
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")
    report = place.open().add_paths([path])
    assert report.added == 2
    assert sorted(problem.source for problem in report.failed) == [f"{path}:{n}" for n in (2, 4, 5)]


def test_an_id_is_not_taken_from_another_source_or_an_earlier_line(place, tmp_path, tiny_blocks):
    records = [{"id": name, "text": f"line {n} " * 12} for n, name in enumerate("aabcdefgb")]
    first = write_json_lines(tmp_path / "first.jsonl", records)
    second = write_json_lines(tmp_path / "second.jsonl", [{"id": "a", "text": "other"}])
    index = place.open()
    for _ in range(2):
        report = index.add_paths([first])
        assert [problem.source for problem in report.failed] == [f"{first}:2", f"{first}:9"]
    (problem,) = index.add_paths([second]).failed
    assert str(first) in problem.reason and "--replace" in problem.reason
    assert index["a"].text.startswith("line 0")
    assert index.add_paths([second], id_prefix="2/").added == 1
    assert index.add_paths([second], replace=True).updated == 1
    assert index["a"].text == index["2/a"].text == "other"


def test_an_unmounted_folder_inside_another_keeps_its_documents(place, tmp_path):
    outer, inner = tmp_path / "g", tmp_path / "g/mnt"
    inner.mkdir(parents=True)
    (outer / "a.txt").write_text("tea")
    (inner / "b.txt").write_text("coffee")
    index = place.open()
    index.add_paths([outer, inner])
    (inner / "b.txt").unlink()
    report = index.add_paths([outer, inner])
    assert (report.removed, len(report.failed), len(index)) == (0, 1, 2)


def test_an_emptied_record_file_keeps_its_documents_until_pruned(place, tmp_path):
    (folder := tmp_path / "h").mkdir()
    (folder / "r.csv").write_text("id,text\na,x\nb,y\n")
    index = place.open()
    index.add_paths(folder)
    (folder / "r.csv").write_text("")
    assert "--prune" in index.add_paths(folder).failed[0].reason
    assert len(index) == 2
    assert index.add_paths(folder, prune=True).removed == 2


def test_an_export_overwrites_no_source_and_brings_no_deleted_file_back(place, tmp_path):
    (folder := tmp_path / "g").mkdir()
    (folder / "a.txt").write_text("tea")
    source = write_json_lines(folder / "r.jsonl", [{"id": "r", "text": "coffee"}])
    index = place.open()
    index.add_paths(folder)
    with pytest.raises(InputError, match="made from"):
        index.export(source)
    for _ in range(2):
        index.export(folder / "backup.jsonl")
        assert index.add_paths(folder).failed == []
    (folder / "a.txt").unlink()
    assert (index.add_paths(folder).removed, index.search("tea")) == (1, [])


def test_an_empty_text_field_hides_no_other(sqlite_place, tmp_path):
    records = [{"id": "j", "text": "", "body": "walrus"}, {"id": "k", "text": "a", "body": "b"}]
    index = sqlite_place.open()
    index.add_paths(write_json_lines(tmp_path / "r.jsonl", records))
    assert ids(index.search("walrus")) == ["j"]
