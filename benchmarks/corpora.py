"""Corpora in BEIR layout, and two large ones made from Debian's documentation packages."""

import gzip
import json
import random
import re
import shutil
import subprocess
import sys
from functools import cached_property

from engine import Document

_DICTIONARIES = {"gcide": r"\n\s*\n", "foldoc": r"\n\s*\n", "wn": r"\n(?=\S)"}
_PACKAGES = [
    *(f"dict-{name}" for name in _DICTIONARIES),
    "linux-doc-6.1",
    "python3.11-doc",
    "perl-doc",
]
_QUERY_WORDS = {"short": range(2, 5), "long": range(8, 17)}
_QUERIES_A_KIND = 1000


class Corpus:
    def __init__(self, folder):
        self.name, self.file = folder.name, folder / "corpus.jsonl"
        self.documents = [
            Document(str(record["_id"]), record["text"], record.get("title") or "")
            for record in _records(self.file)
        ]
        self.ids = [document.id for document in self.documents]
        self.texts = [document.content for document in self.documents]
        #: By kind. Reduced to their words, so that no engine reads punctuation as syntax.
        self.queries = {}
        for record in _records(folder / "queries.jsonl"):
            words = re.findall(r"[^\W_]+", record["text"].lower())
            if words:
                kind = "short" if len(words) <= max(_QUERY_WORDS["short"]) else "long"
                self.queries.setdefault(kind, []).append(" ".join(words))

    @cached_property
    def all_queries(self):
        return [query for queries in self.queries.values() for query in queries]

    def sample(self, count):
        """Positions of documents, the same in every run."""
        return random.Random(0).sample(range(len(self.ids)), min(count, len(self.ids)))

    def __str__(self):
        return f"{self.name}: {len(self.ids):,} documents, {sum(map(len, self.texts)) / 1e6:.0f} MB"


def unpacked_packages(cache):
    """The packages' usr/share. They are downloaded, not installed."""
    share, partial = cache / "packages/usr/share", cache / "downloading"
    if not share.exists():
        if not shutil.which("apt-get"):
            sys.exit("the built-in corpora need Debian 12's apt-get; give a folder in BEIR layout")
        partial.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", *_PACKAGES], cwd=partial, check=True)
        for archive in list(partial.glob("*.deb")):
            subprocess.run(["dpkg-deb", "--extract", archive, partial], check=True)
            archive.unlink()
        partial.rename(cache / "packages")
    return share


def _manuals(share):
    pages = [
        *sorted(share.glob("doc/*/html/_sources/**/*.txt")),
        *sorted(share.glob("perl/**/*.pod")),
    ]
    return [page.read_bytes().decode(errors="replace") for page in pages]


def _passages(share):
    """Dictionary entries and the manuals' paragraphs, of four words or more, shuffled."""
    wholes = [(page, r"\n\s*\n") for page in _manuals(share)]
    for name, boundary in _DICTIONARIES.items():
        with gzip.open(
            share / f"dictd/{name}.dict.dz", "rt", encoding="utf-8", errors="replace"
        ) as file:
            wholes.append((file.read(), boundary))
    split = (part.split() for text, boundary in wholes for part in re.split(boundary, text))
    passages = [" ".join(words) for words in split if len(words) > 3]
    random.Random(0).shuffle(passages)
    return passages


BUILT_IN = {"passages": _passages, "manuals": _manuals}


def built_in(name, cache, seed):
    folder = cache / f"seed-{seed}" / name
    if not (folder / "queries.jsonl").exists():
        texts = BUILT_IN[name](unpacked_packages(cache))
        folder.mkdir(parents=True, exist_ok=True)
        _write(folder / "corpus.jsonl", "d", texts)
        _write(folder / "queries.jsonl", "q", list(_drawn_queries(texts, random.Random(seed))))
    return folder


def _drawn_queries(texts, rng):
    """Runs of consecutive words, so stop words are as common in queries as in the text."""
    for lengths in _QUERY_WORDS.values():
        for length in rng.choices(lengths, k=_QUERIES_A_KIND):
            while len(words := re.findall(r"\b[a-z][a-z]+\b", rng.choice(texts).lower())) < length:
                pass
            first = rng.randrange(len(words) - length + 1)
            yield " ".join(words[first : first + length])


def _records(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def _write(path, prefix, texts):
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(texts):
            file.write(
                json.dumps({"_id": f"{prefix}{number}", "text": text}, ensure_ascii=False) + "\n"
            )
