"""Documents for tests."""

import itertools
import json
import sqlite3
import string
from contextlib import closing

from engine import Document


def documents(**texts):
    return [Document(name, text) for name, text in texts.items()]


def ids(hits):
    return [hit.id for hit in hits]


def write_json_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


class Prose:
    """Seeded text whose word frequencies fall off as in real text, with inflections."""

    def __init__(self, random, words):
        self._random = random
        stems = map(
            "".join, itertools.product("bdfgklmprt", "aiou", string.ascii_lowercase, "kmnp")
        )
        self._words = random.sample(list(stems), words)
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, words + 1)))

    def change_topic(self):
        self._random.shuffle(self._words)

    def text(self, longest):
        length = self._random.randint(0, longest)
        words = self._random.choices(self._words, cum_weights=self._weights, k=length)
        return " ".join(word + self._random.choice(("", "", "", "s", "ing.")) for word in words)


def copy_database(source, target):
    """Into the target's own file, as SQLite's .backup and .restore do."""
    with closing(sqlite3.connect(source)) as read, closing(sqlite3.connect(target)) as written:
        read.backup(written)
