"""The manual's examples run, its links lead somewhere, and its reference is current."""

import csv
import json
import os
import re
import subprocess
import sys

import pytest

from engine.analysis import Analyzer
from engine.settings import Settings
from tests.reference import DOCS, PAGES
from tests.samples import write_json_lines

ROOT = DOCS.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def shell(script, folder):
    """Runs commands as the manual gives them, and returns what they print."""
    program = f'termdex() {{ "{sys.executable}" "{ROOT}/cli.py" "$@"; }}; set -e\n{script}'
    done = subprocess.run(["sh", "-c", program], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def job(heading):
    section = (DOCS / "guide.md").read_text(encoding="utf-8").split(f"## {heading}")[1]
    return "\n".join(re.findall(r"^\$ (.*)", section.split("\n## ")[0], re.MULTILINE))


def sheet(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_readmes_first_command_after_its_install(tmp_path):
    os.symlink(DOCS, tmp_path / "docs")  # noqa: PTH211
    printed = shell(re.search(r"pip install -q \. && (.*)", README)[1], tmp_path)
    assert len(re.findall(r"^0\.\d+\t\S+\.md\t", printed, re.MULTILINE)) == 6


def test_the_readmes_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], {})
    assert (tmp_path / "notes.db").exists()


def test_searching_documentation(tmp_path):
    (tmp_path / "handbook").mkdir()
    (tmp_path / "handbook/backup.md").write_text("# Backup\n\nRestore a backup from the logs.")
    (tmp_path / "handbook/logs.md").write_text("# Logs\n\nLogs allow point in time recovery.")
    found = re.findall(r"\thandbook/(\w+)", shell(job("Search a folder"), tmp_path))
    assert found == ["backup", "logs", "logs"]


def test_removing_duplicate_news(tmp_path):
    story = "The harbour bridge reopened on Monday after two years of repairs to its towers"
    texts = {"a": story, "b": f"{story} today", "c": "Repairs close the railway bridge"}
    records = [{"id": name, "text": text, "source": "wire"} for name, text in texts.items()]
    write_json_lines(tmp_path / "news.jsonl", records)
    shell(job("Remove near-duplicate"), tmp_path)
    kept = map(json.loads, (tmp_path / "distinct.jsonl").read_text().splitlines())
    assert [record["id"] for record in kept] == ["b", "c"]
    assert [row["a"] + row["b"] for row in sheet(tmp_path / "related.csv")] == ["ac", "bc", "cb"]


def test_matching_products(tmp_path):
    (tmp_path / "catalogue.csv").write_text(
        "sku,name,price\nk1,Kettle KX-200,30\nt1,Toaster T4,25\n"
    )
    (tmp_path / "supplier.csv").write_text("id,product,price\ns1,KX200 kettle,21\ns2,Mop,4\n")
    shell(job("Match two"), tmp_path)
    rows = [(row["a"], row["b"], row["b_price"]) for row in sheet(tmp_path / "review.csv")]
    assert rows == [("s1", "k1", "30"), ("s2", "", "")]


def test_the_table_of_analysis_rules():
    page = (DOCS / "settings.md").read_text(encoding="utf-8").split("## From text")[1]
    rows = re.findall(r"\| `(.+)` \| `(.+)` \|", page)
    assert [" ".join(Analyzer(Settings()).words(text)) for text, _ in rows] == [w for _, w in rows]
    assert rows


@pytest.mark.parametrize("file", PAGES)
def test_the_reference_is_current(file):
    """If not, run `python -m tests.reference`."""
    assert (DOCS / file).read_text(encoding="utf-8") == PAGES[file]()


def test_links_lead_to_pages_and_headings():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
