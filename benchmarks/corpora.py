"""A corpus in BEIR layout, and its queries."""

import json
import os
import random
import re
from functools import cached_property
from itertools import islice
from pathlib import Path

from benchmarks.analyses import CJK, CJK_LETTERS, STEMS, TRIGRAMS
from engine import Document

_QUERY_WORDS = {"short": range(2, 5), "long": range(8, 17)}
_QUERY_LETTERS = {"short": range(2, 7), "long": range(10, 21)}
_QUERIES_A_KIND = 1000


class Corpus:
    def __init__(self, folder, analysis=STEMS, seed=0, first=None):
        self.name, self.analysis, self._seed = folder.name, analysis, seed
        self.file = folder / "corpus.jsonl"
        self.documents = [
            Document(str(record["_id"]), record["text"], record.get("title") or "")
            for record in read_records(self.file, first)
        ]
        self.ids = [document.id for document in self.documents]
        self.texts = [document.content for document in self.documents]

    @cached_property
    def queries(self):
        """By kind: the corpus's own, and as many drawn from its text as a stable figure needs.

        They are bare words, so that no engine reads punctuation as syntax.
        """
        rng = random.Random(self._seed)
        if self.analysis is TRIGRAMS:
            return {"misspelt": [self._misspelt(rng) for _ in range(_QUERIES_A_KIND)]}
        queries, own = {"short": [], "long": []}, self.file.with_name("queries.jsonl")
        for record in read_records(own) if own.exists() else []:
            if words := _words(record["text"]):
                is_short = len(words) <= max(_QUERY_WORDS["short"])
                queries["short" if is_short else "long"].append(" ".join(words))
        draw = self._run_of_letters if self.analysis is CJK else self._run_of_words
        for kind, given in queries.items():
            given += [draw(rng, kind) for _ in range(_QUERIES_A_KIND - len(given))]
        return queries

    @cached_property
    def all_queries(self):
        """The kinds take turns, so that any stretch is a fair mix."""
        return [query for each in zip(*self.queries.values(), strict=False) for query in each]

    def sample(self, count):
        """Positions of documents."""
        return random.Random(self._seed).sample(range(len(self.ids)), min(count, len(self.ids)))

    def __str__(self):
        megabytes = sum(len(text.encode(errors="replace")) for text in self.texts) / 1e6
        return f"{len(self.ids):,} documents, {megabytes:.0f} MB, as {self.analysis.description}"

    def _run_of_words(self, rng, kind):
        """Consecutive words, so stop words are as common in queries as in the text."""
        word = rf"\b[^\W\d_{CJK_LETTERS}]{{2,}}\b"
        return " ".join(self._run(rng, word, _QUERY_WORDS[kind]))

    def _run_of_letters(self, rng, kind):
        return "".join(self._run(rng, f"[{CJK_LETTERS}]", _QUERY_LETTERS[kind]))

    def _run(self, rng, unit, lengths):
        length = rng.choice(lengths)
        for _ in range(100_000):
            if len(units := re.findall(unit, rng.choice(self.texts).lower())) >= length:
                first = rng.randrange(len(units) - length + 1)
                return units[first : first + length]
        raise ValueError(f"{self.name} has too few documents as long as a query of {length}")

    def _misspelt(self, rng):
        """A record with one letter changed."""
        while not (text := " ".join(_words(rng.choice(self.texts)))):
            pass
        at = rng.randrange(len(text))
        return text[:at] + rng.choice("aeinorst") + text[at + 1 :]


def data_folder(name):
    return Path(os.environ.get("TERMDEX_DATA", ""), name)


def read_records(path, first=None):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in islice(file, first) if line.strip()]


def write_records(path, records):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def _words(text):
    return re.findall(r"[^\W_]+", text.lower())
