"""After any sequence of writes, both strategies equal an oracle that was fitted afresh."""

import random

import pytest

from engine import Document
from engine.indexing import segments
from tests.oracle import IDF, TF, assert_same_hits, oracle_for
from tests.samples import Prose


class Machine:
    """Random operations on a collection, and on a dict that models it."""

    def __init__(self, place, seed, settings):
        self.place, self.settings = place, settings
        self.random = random.Random(seed)
        self.prose = Prose(self.random, words=60)
        self.texts = {}
        self.plain = place.open(memory_limit=0, **settings)
        self.tuned = place.open(**settings)
        self.tuned.warm()

    def step(self):
        operations = {
            self.add: 10, self.replace: 5, self.remove: 5, self.add_many: 1, self.add_copy: 2,
            self.prose.change_topic: 1, self.merge: 0.4, self.reopen: 0.5, self.remove_most: 0.2,
        }  # fmt: skip
        self.random.choices(list(operations), operations.values())[0]()

    def write(self, pairs):
        self.writer().add(Document(name, text) for name, text in pairs)
        self.texts.update(pairs)

    def writer(self):
        return self.random.choice([self.plain, self.tuned])

    def name(self):
        return self.random.choice("aBé中😀ｚ") + str(self.random.randrange(60))

    def some(self, count):
        return self.random.sample(sorted(self.texts), min(count, len(self.texts)))

    def add(self):
        self.write([(self.name(), self.prose.text(12))])

    def add_many(self):
        self.write([(self.name(), self.prose.text(25)) for _ in range(60)])

    def add_copy(self):
        self.write([(self.name(), self.texts[name]) for name in self.some(2)])

    def replace(self):
        self.write([(name, self.prose.text(12)) for name in self.some(2)])

    def remove(self, count=2):
        names = self.some(count)
        assert self.writer().remove([*names, "absent"]) == len(names)
        for name in names:
            del self.texts[name]

    def remove_most(self):
        self.remove(max(len(self.texts) - self.random.randrange(3), 0))

    def merge(self):
        self.writer().optimize()

    def reopen(self):
        self.plain.close()
        self.tuned.close()
        self.plain, self.tuned = self.place.open(memory_limit=0), self.place.open()
        self.tuned.warm()

    def verify(self):
        oracle = oracle_for(self.texts, self.plain.analyze, **self.settings)
        assert dict(self.place.sql("SELECT term, df FROM terms")) == oracle.df
        queries = [self.prose.text(3), self.prose.text(10)]
        k, names = self.random.choice([1, 3, 10, 500]), self.some(1)
        # The tuned index also has to catch up on several commits at once.
        for index in [self.plain, self.tuned][: self.random.choice([1, 2, 2])]:
            assert len(index) == len(self.texts)
            for query, hits in zip(queries, index.search_many(queries, k), strict=True):
                assert_same_hits(hits, oracle.search(query, k))
            for name in names:
                assert_same_hits(index.similar(name, k), oracle.similar(name, k))

    def run(self, steps):
        self.add_many()
        for step in range(steps):
            self.step()
            self.verify()
            if step % 10 == 9:
                assert self.plain.check() == []


@pytest.mark.parametrize("epoch_share", [segments.EPOCH_SHARE, 0.5, 3.0])
def test_default_scores_equal_scikit_learn(place, tiny_blocks, monkeypatch, epoch_share):
    # A long epoch leaves a small collection as much to patch and bound as a large one has.
    monkeypatch.setattr(segments, "EPOCH_SHARE", epoch_share)
    Machine(place, f"default {epoch_share}", {}).run(120)


@pytest.mark.parametrize("tf", TF)
@pytest.mark.parametrize("idf", IDF)
def test_every_weighting_equals_its_oracle(place, tiny_blocks, monkeypatch, tf, idf):
    monkeypatch.setattr(segments, "EPOCH_SHARE", 0.5)
    Machine(place, tf + idf, {"tf": tf, "idf": idf}).run(30)


def test_pruning_loses_nothing_across_windows_and_threads(sqlite_place):
    rng = random.Random(1)
    prose = Prose(rng, words=3000)
    texts = {f"d{number}": prose.text(rng.choice([5, 20, 60])) for number in range(20_000)}
    texts["repetitive"] = prose.text(50) * 300
    plain, tuned = sqlite_place.open(memory_limit=0), sqlite_place.open(threads=2)
    plain.add(Document(*pair) for pair in texts.items())
    tuned.warm()
    for burst in range(2):
        oracle = oracle_for(texts, plain.analyze)
        queries = [prose.text(rng.choice([3, 15])) for _ in range(300)]
        batch = tuned.search_many(queries)
        assert batch == plain.search_many(queries)
        for query, hits in list(zip(queries, batch, strict=True))[::30]:
            assert_same_hits(hits, oracle.search(query))
        for query in queries[:40]:
            first, second, *rest = [*query.split(), "a", "b"]
            for asked in (f"+{first} {' '.join(rest)}", f'"{first} {second}"', f"{query} -{first}"):
                scoring = rng.choice(["cosine", "bm25"])
                assert tuned.search(asked, scoring=scoring) == plain.search(asked, scoring=scoring)
        assert_same_hits(tuned.similar("repetitive", 300), oracle.similar("repetitive", 300))
        prose.change_topic()
        for write in range(8):
            fresh = {f"n{burst}.{write}.{number}": prose.text(40) for number in range(40)}
            plain.add(Document(*pair) for pair in fresh.items())
            gone = f"d{burst * 100 + write}"
            plain.remove([gone])
            del texts[gone]
            texts |= fresh
            tuned.search("")
    assert plain.check() == []
