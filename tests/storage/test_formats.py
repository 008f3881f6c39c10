"""A stored collection of each released format opens whole, with the same results, for ever.

Before releasing a new revision, add its files with `python -m tests.storage.test_formats`.
"""

import gzip
import json
import random
import tempfile
from dataclasses import asdict
from pathlib import Path

import pytest

from engine import Document, Index, Section
from engine.storage.schema import REVISIONS
from tests.samples import Prose

FORMATS = Path(__file__).parent / "formats"
QUERIES = [
    "green teas",
    '"harbour crews" late',
    "图书馆 jalapeno",
    "max_pool*",
    "everywhere -green",
]


def observed(index):
    facts = {
        "settings": asdict(index.settings),
        "size": len(index),
        "documents": [asdict(index[name]) for name in ("tea", "harbour", "world")],
        "terms": index.terms(k=10),
        "hits": [
            index.search(query, 5, scoring=s) for query in QUERIES for s in ("cosine", "bm25")
        ],
        "similar": index.similar("d7", 5),
    }
    return json.loads(json.dumps(facts))


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_stored_collection_gives_the_same_results(revision, tmp_path):
    path = tmp_path / "stored.db"
    path.write_bytes(gzip.decompress((FORMATS / f"{revision}.sqlite.gz").read_bytes()))
    expected = json.loads((FORMATS / f"{revision}.json").read_text(encoding="utf-8"))
    Index.migrate(path)
    with Index(path) as index:
        assert observed(index) == expected
        index.warm()
        assert observed(index) == expected
        index.add([Document("tea", "replaced")])
        assert index.check() == []


def store_current_format(path):
    """Several segments, with removals and patches that no epoch has cleared."""
    prose = Prose(random.Random(0), words=80)
    with Index(path) as index:
        index.add(Document(f"d{number}", f"{prose.text(12)} everywhere") for number in range(200))
        index.add(
            [Document("tea", "Green tea. " * 5, "Teas", {"year": 2024}, (Section(11, "#b"),))]
        )
        index.add([Document("harbour", "The harbour crews were late for tea")])
        index.add([Document("world", "图书馆 jalapeño max_pool_size"), Document("d3", "green")])
        index.remove(["d4"])
        facts = json.dumps(observed(index), ensure_ascii=False)
    (FORMATS / f"{REVISIONS[-1]}.json").write_text(facts + "\n", encoding="utf-8")
    (FORMATS / f"{REVISIONS[-1]}.sqlite.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store_current_format(Path(folder, "stored.db"))
