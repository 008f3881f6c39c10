"""Every comparison against a brute-force product, after writes and among many copies."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

from engine import Document
from engine.similarity import joins
from engine.similarity.kernels import GROUP
from tests.oracle import Oracle
from tests.samples import Prose, documents

WEIGHTINGS = [("log", "smooth"), ("raw", "plain"), ("relative", "laplace"), ("binary", "none")]


class Written:
    """A collection after adds, replacements and removals, with all of its scores."""

    def __init__(self, place, tf="log", idf="smooth", size=70):
        self.random = random.Random(f"{tf} {idf}")
        self.prose, self.texts = Prose(self.random, 60), {}
        self.index = place.open(tf=tf, idf=idf)
        for count in (size, 12, 1, 1):
            added = {f"d{self.random.randrange(2 * size)}": self.text() for _ in range(count)}
            self.texts |= added
            self.index.add(documents(**added))
            self.texts.pop(removed := self.random.choice(sorted(self.texts)))
            self.index.remove([removed])
        self.oracle = Oracle(self.texts, self.index.analyze, tf, idf)
        self.rankings = {name: self.oracle.similar(name, k=None) for name in sorted(self.texts)}

    def text(self):
        """New, a copy, or a copy with more; all but the empty have a word in common."""
        kind, earlier = self.random.random(), sorted(self.texts.values()) or ["same note"] * 2
        if kind < 0.5:
            return f"note {self.prose.text(12)}"
        return self.random.choice(earlier) + (f" {self.prose.text(2)}" if kind < 0.75 else "")

    def kept_for(self, threshold):
        by_length = sorted(self.rankings, key=lambda n: -len(self.index.analyze(self.texts[n])))
        kept = {}
        for name in by_length:
            if kept.setdefault(name, name) == name:
                kept = {b: name for b, score in self.rankings[name] if score >= threshold} | kept
        return kept


def assert_same(found, expected):
    found = list(found)
    assert [row[:2] for row in found] == [row[:2] for row in expected]
    for row, wanted in zip(found, expected, strict=True):
        assert row[2:] == pytest.approx(wanted[2:], abs=3e-9)


@pytest.mark.parametrize(("tf", "idf"), WEIGHTINGS)
def test_pairs_groups_and_neighbors(place, any_join, tf, idf):
    written = Written(place, tf, idf)
    index, rankings = written.index, written.rankings
    every = [(a, b, score) for a in rankings for b, score in rankings[a]]
    for threshold in (0, 0.3, 0.5, 0.8, 1.0):
        pairs = [(a, b, score) for a, b, score in every if a < b and score >= threshold]
        assert pairs
        assert_same(index.pairs(threshold), sorted(pairs, key=lambda p: (-p[2], p[0], p[1])))

        kept_for = written.kept_for(threshold)
        kept = set(kept_for.values())
        groups = [[a, *(b for b in rankings if kept_for[b] == a != b)] for a in kept]
        assert sorted(index.duplicates(threshold)) == sorted(g for g in groups if len(g) > 1)
        assert index.unique_ids(threshold) == kept

        distinct = {
            a: [(a, b, score) for b, score in rankings[a] if b in kept and score < threshold][:3]
            for a in rankings
        }
        found = index.neighbors(3, collapse=True, threshold=threshold)
        assert_same(found, [row for rows in distinct.values() for row in rows])
    for k, least in ((1, 0), (4, 0), (4, 0.4), (10**12, 0)):
        nearest = [(a, b, score) for a in rankings for b, score in rankings[a][:k]]
        assert_same(index.neighbors(k, min_score=least), [p for p in nearest if p[2] >= least])


@pytest.mark.parametrize(("tf", "idf"), WEIGHTINGS[::2])
def test_matches(place, any_join, tf, idf):
    written = Written(place, tf, idf)
    texts = ["", *(written.text() for _ in range(70)), *["same note"] * 20, "unheard"]
    records = [Document(f"r{number:03}", text) for number, text in enumerate(texts)]
    rankings = {record.id: written.oracle.search(record.text, k=None) for record in records}
    for k, least in ((1, 0), (3, 0), (3, 0.5)):
        expected = []
        for a, ranking in rankings.items():
            scores = [score for _, score in ranking] + [0]
            expected += [
                (a, b, score, score - scores[rank], rank)
                for rank, (b, score) in enumerate(ranking[:k], 1)
                if score >= least
            ] or [(a, None, None, None, None)]
        assert_same(written.index.match(records, k, min_score=least), expected)
    best_first = sorted((-score, a, b) for a in rankings for b, score in rankings[a])
    for least in (0, 0.5):
        given, taken = {a: (a, None, None, None, None) for a in rankings}, set()
        for loss, a, b in best_first:
            if -loss >= least and given[a][1] is None and b not in taken:
                rival = max((score for other, score in rankings[a] if other != b), default=0)
                given[a] = (a, b, -loss, -loss - rival, 1)
                taken.add(b)
        found = written.index.match(records, min_score=least, one_to_one=True)
        assert_same(found, list(given.values()))


@pytest.mark.parametrize(
    "wanted", [joins.Wanted(5), joins.Wanted(10**6, 0.7, later_only=True)], ids=["best", "above"]
)
def test_kernels_agree_with_the_product_across_groups(wanted):
    generator = np.random.default_rng(0)
    counts = generator.poisson(2 / np.arange(1, 201), (100 * GROUP + 7, 200))
    matrix = sparse.csr_matrix(counts / np.linalg.norm(counts, axis=1, keepdims=True).clip(1))
    frequencies = np.count_nonzero(counts, axis=0)
    rows = np.array([0, GROUP - 1, GROUP, 50 * GROUP + 9, len(counts) - 8, len(counts) - 1])
    _, expected = joins.Product(matrix, matrix)(rows, wanted)
    prefixes = [joins.Prefixes(matrix, frequencies, wanted.floor)] * wanted.later_only
    for join in (joins.Sweep(matrix, matrix), *prefixes):
        done, found = join(rows, wanted)
        assert done == len(rows)
        assert np.array_equal(found, expected)


class Pickling(ThreadPoolExecutor):
    """Sends each task and result through pickle, as a cluster does."""

    tasks = 0

    def submit(self, *task):
        self.tasks += 1
        join, *arguments = pickle.loads(pickle.dumps(task))
        return super().submit(lambda: pickle.loads(pickle.dumps(join(*arguments))))


def test_blocks_run_on_any_executor_and_report_progress(sqlite_place, any_join):
    index, reports = Written(sqlite_place).index, []
    with Pickling() as executor:
        pairs = index.pairs(0.3, executor=executor, progress=lambda *done: reports.append(done))
        assert list(pairs) == list(index.pairs(0.3))
        assert list(index.neighbors(3, executor=executor)) == list(index.neighbors(3))
    assert executor.tasks > 4
    assert len(reports) > 2
    assert reports == sorted(reports)
    assert reports[-1] == (len(index), len(index))
