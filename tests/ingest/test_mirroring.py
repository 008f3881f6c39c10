"""Folders: what is left out, what follows the disk, and what is never lost."""

import os
import random
import shutil
import subprocess
import sys

import pytest

from engine.ingest import run
from engine.sources import extraction
from tests.conftest import ROOT
from tests.samples import ids, write_json_lines
from tests.sources.samples import pdf


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that were read."""
    names, read_file = [], extraction.read_file

    def noting(path, options):
        names.append(path.rpartition(os.sep)[2])
        return read_file(path, options)

    monkeypatch.setattr(extraction, "read_file", noting)
    return names


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def found(index, folder, query="word"):
    return sorted(each.removeprefix(f"{folder}/") for each in ids(index.search(query, k=1000)))


def counts(report):
    assert report.failed == []
    return report.added, report.updated, report.unchanged, report.removed


def test_secrets_stay_out(place, tmp_path, folder):
    names = [".env", ".git/config", "build/a.txt", "a.log", "sub/own.txt", "sub/keep.log", "a.py"]
    write(folder, dict.fromkeys(names, "word"))
    write(folder, {".gitignore": "build/\n*.log\n\\\n", "sub/.gitignore": "own.txt\n!keep.log"})
    write(tmp_path, {"outside/secret.txt": "word"})
    (folder / "link.txt").symlink_to(tmp_path / "outside/secret.txt")
    (folder / "linked").symlink_to(tmp_path / "outside")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    index = place.open()
    report = index.add_paths(folder)
    assert found(index, folder) == ["a.py", "sub/keep.log"]
    assert len(report.skipped) == 3


def test_the_rules_of_the_repository_apply_inside_it_unless_the_folder_is_named(place, folder):
    write(folder, dict.fromkeys([".git/HEAD", "sub/a.log", "sub/a.txt", "build/x/a.txt"], "word"))
    write(folder, {".gitignore": "build/\n*.log"})
    index = place.open()
    index.add_paths([folder / "sub", folder / "build/x"])
    assert counts(index.add_paths(folder)) == (0, 0, 1, 0)
    assert found(index, folder) == ["build/x/a.txt", "sub/a.txt"]


def test_the_database_is_not_indexed(termdex_process, tmp_path):
    write(tmp_path, {"a.txt": "word"})
    for _ in range(2):
        report = termdex_process("index", ".", "--db", "store.txt", "--json").json
        assert (report["added"] + report["unchanged"], report["skipped"]) == (1, [])


def test_globs_narrow_a_run_and_only_prune_removes_what_they_leave_out(termdex, place, folder):
    write(folder, dict.fromkeys(["a.md", "a.txt", "old/b.md", "sub/c.md", "d.odd"], "word"))
    termdex("index", folder, "--include", "*.md", "--include", "*.odd", "--exclude", "old")
    assert found(place.open(), folder) == ["a.md", "d.odd", "sub/c.md"]
    assert "--prune" in termdex("index", folder, "--exclude", "sub/*").err
    assert termdex("index", folder, "--exclude", "sub/*", "--prune", "--json").json["removed"] == 1


@pytest.mark.parametrize("split", ["none", "line"])
def test_edits_renames_and_deletions_are_followed(place, tmp_path, folder, opened, split):
    write(folder, dict.fromkeys(["same.txt", "edit.txt", "old.txt", "gone.txt"], "word\nmore"))
    write(folder, {"scan.pdf": pdf("")})
    write(tmp_path, {"notes2/other.txt": "word"})
    index = place.open(split=split)
    index.add_paths([folder, tmp_path / "notes2"])
    shutil.rmtree(tmp_path / "notes2")
    before = (folder / "edit.txt").stat()
    write(folder, {"edit.txt": "word\nedit"})
    os.utime(folder / "edit.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "old.txt").rename(folder / "new.txt")
    (folder / "gone.txt").unlink()
    opened.clear()
    report = index.add_paths(folder)
    assert (counts(report), len(report.skipped)) == ((1, 1, 1, 2), 1)
    assert opened == ["edit.txt", "new.txt"]
    assert found(index, folder) == [
        f"{tmp_path}/notes2/other.txt",
        "edit.txt",
        "new.txt",
        "same.txt",
    ]
    index.remove(str(folder / "same.txt"))
    assert counts(index.add_paths(folder)) == (1, 0, 2, 0)


@pytest.mark.parametrize("how", ["emptied", "deleted", "unreadable"])
def test_an_unmounted_folder_keeps_its_documents(termdex, folder, monkeypatch, how):
    write(folder, {"a.txt": "word", "sub/b.txt": "word"})
    termdex("index", folder)
    if how == "unreadable":
        deny(monkeypatch, folder)
    else:
        shutil.rmtree(folder)
    if how == "emptied":
        folder.mkdir()
    ran = termdex("index", folder, "--json")
    assert (ran.code, ran.json["removed"]) == (1, 0) and "--prune" in ran.err
    removed = termdex("index", folder, "--prune", "--json").json["removed"]
    assert removed == (0 if how == "unreadable" else 2)


def deny(monkeypatch, folder):
    """Modes would not stop root."""
    scandir = os.scandir

    def denying(path):
        if path == str(folder):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", denying)


def test_what_cannot_be_read_keeps_its_earlier_version(place, folder, monkeypatch):
    write(folder, {"a.pdf": pdf("word"), "sub/b.txt": "word"})
    write_json_lines(folder / "r.jsonl", [{"id": name, "text": "word"} for name in "xy"])
    index = place.open()
    index.add_paths(folder)
    write(
        folder, {"a.pdf": "broken", "r.jsonl": '{"id": "x", "text": "word"}\n{"id', "c.md": "word"}
    )
    deny(monkeypatch, folder / "sub")
    for _ in range(2):
        assert len(index.add_paths(folder).failed) == 3
        assert found(index, folder) == ["a.pdf", "c.md", "sub/b.txt", "x", "y"]


def test_a_named_record_file_only_adds_unless_pruned(place, folder):
    path, index = folder / "r.csv", place.open()
    write(folder, {"r.csv": "id,text,more\na,word,x\nb,word,x"})
    index.add_paths(path)
    write(folder, {"r.csv": "id,text,more\na,word,x"})
    assert counts(index.add_paths(path)) == (0, 0, 1, 0)
    assert counts(index.add_paths(path, prune=True)) == (0, 0, 1, 1)
    assert counts(index.add_paths(path, text_fields="more")) == (0, 1, 0, 0)


@pytest.mark.parametrize("split", ["none", "line"])
def test_random_changes_leave_what_the_disk_holds(place, folder, tiny_blocks, monkeypatch, split):
    """Records move between files, and files come and go."""
    chance, index, on_disk = random.Random(1), place.open(split=split), {}
    for step in range(12):
        monkeypatch.setattr(run, "FIRST_COMMIT_SECONDS", 60 * (step % 2))
        files = {name: [] for name in chance.sample("abcd", 3)}
        texts = {str(n): f"word\n{chance.randrange(2)}" for n in chance.sample(range(20), 15)}
        for name, text in texts.items():
            files[chance.choice(list(files))].append({"id": name, "text": text})
        for name in on_disk.keys() - files.keys():
            (folder / f"{name}.jsonl").unlink()
        for name, records in files.items():
            write_json_lines(folder / f"{name}.jsonl", records)
        on_disk = files
        assert index.add_paths(folder).failed == []
        assert {name: index[name].text for name in found(index, folder)} == texts
    assert index.check() == []


def test_an_interrupted_run_goes_on_where_it_stopped(place, folder, opened, monkeypatch):
    monkeypatch.setattr(run, "FIRST_COMMIT_SECONDS", 0)
    monkeypatch.setattr(run, "_LONGEST_TRANSACTION_SECONDS", 0)
    write(folder, {f"{n}.txt": "word" for n in range(6)})

    def interrupt(done, total):
        if len(opened) == 4:
            raise KeyboardInterrupt

    index = place.open()
    with pytest.raises(KeyboardInterrupt):
        index.add_paths(folder, progress=interrupt)
    opened.clear()
    assert counts(index.add_paths(folder)) == (2, 0, 4, 0)
    assert opened == ["3.txt", "4.txt", "5.txt"]


def test_a_name_that_is_not_utf8(place, folder):
    name, index = os.fsdecode(b"caf\xe9.txt"), place.open()
    write(folder, {name: "left\0right", "b.txt": "word"})
    index.add_paths(folder)
    assert counts(index.add_paths(folder)) == (0, 0, 2, 0)
    assert ids(index.search("right")) == [index.find_id(str(folder / name))]
    (folder / name).unlink()
    assert counts(index.add_paths(folder)) == (0, 0, 1, 1)


def test_split_is_suggested_for_long_documents(termdex, folder):
    write(folder, {"short.txt": "word"})
    assert "--split" not in termdex("index", folder).err
    write(folder, {"long.txt": "word " * 5000})
    assert "--split" in termdex("index", folder).err


def test_a_pool_works_in_an_unguarded_script_and_outlives_a_crash(tmp_path, folder):
    write(folder, {f"{n}.html": f"<p>word {n}" for n in range(20)})
    script = """
import os
from engine import Index
from engine.sources import extraction

def crashing(paths, options):
    from engine.sources.reading import read_file
    if any(path.endswith("/7.html") for path in paths):
        os._exit(1)
    return [list(read_file(path, options)) for path in paths]

extraction.POOL_FROM_SECONDS, extraction._TASK_BYTES, extraction.read_files = 0, 30, crashing
report = Index("a.db").add_paths("notes")
print(report.added, *(os.path.basename(problem.source) for problem in report.failed))
"""
    write(tmp_path, {"script.py": script})
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    out = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment)
    assert out == b"19 7.html\n"
