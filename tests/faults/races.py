"""Writers and readers in processes of their own, starting before the collection exists."""

import itertools
import random
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from engine import Document, Index
from tests.faults.kills import PROCESSES, assert_like_a_fresh_index, stored_texts
from tests.samples import Prose

WRITERS = READERS = 4


def write(place, seconds, seed, writer):
    """Each commit stamps three documents alike, among other changes. Returns what it left."""
    rng = random.Random(f"{seed} {writer}")
    prose, texts, end = Prose(rng, words=300), {}, time.monotonic() + seconds
    with Index(place[0], schema=place[1]) as index:
        for commit in itertools.count(1):
            fresh = {f"w{writer}.{n}": f"writer{writer} stamp{commit}" for n in range(3)}
            for _ in range(rng.choice([0, 1, 1, 30])):
                fresh[f"w{writer}:{rng.randrange(500)}"] = prose.text(20)
            index.add(Document(*pair) for pair in fresh.items())
            texts |= fresh
            if (gone := f"w{writer}:{rng.randrange(500)}") in texts:
                assert index.remove([gone]) == 1
                del texts[gone]
            if time.monotonic() > end:
                return commit, texts


def read(place, seconds, reader):
    """Commits are seen whole and never go back. Half of the readers take the tuned path."""
    latest, end = Counter(), time.monotonic() + seconds
    with Index(place[0], schema=place[1], memory_limit=reader % 2 * 2**30) as index:
        for searches in itertools.count():
            writer = searches % WRITERS
            hits = index.search_results(f"writer{writer}").hits
            stamps = [int(hit.snippet.rpartition("stamp")[2]) for hit in hits] or [0] * 3
            assert stamps == stamps[:1] * 3 and stamps[0] >= latest[writer]
            latest[writer] = stamps[0]
            if time.monotonic() > end:
                return searches


def race(place, seconds, seed):
    with ProcessPoolExecutor(WRITERS + READERS, PROCESSES) as pool:
        writers = [pool.submit(write, place, seconds, seed, number) for number in range(WRITERS)]
        readers = [pool.submit(read, place, seconds, number) for number in range(READERS)]
    commits, texts = zip(*(writer.result() for writer in writers), strict=True)
    expected = {name: text for own in texts for name, text in own.items()}
    with Index(place[0], schema=place[1]) as index:
        assert stored_texts(index) == expected
        assert index.check() == []
        assert_like_a_fresh_index(index, expected)
    return {"commits of each writer": commits, "searches": sum(each.result() for each in readers)}
