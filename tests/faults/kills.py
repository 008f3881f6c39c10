"""A writer is killed or interrupted at a random moment, again and again."""

import itertools
import multiprocessing
import os
import random
import signal
import time
from collections import Counter
from contextlib import closing, suppress

from engine import Document, Index
from engine.indexing import batch, segments, writer
from engine.storage.migrating import upgrade
from engine.storage.opening import open_database
from tests.samples import Prose

# Children start from a process that has done the imports, in milliseconds.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["tests.faults.kills", "engine.indexing.rebuilding", "psycopg"])

_NAMES = [f"d{number}" for number in range(300)]


def operation(seed, number):
    rng = random.Random(f"{seed} {number}")
    kind = rng.choices(["add", "bulk", "remove", "optimize", "configure"], [8, 2, 3, 1, 1])[0]
    if kind in ("add", "bulk"):
        prose = Prose(rng, words=200)
        return kind, {
            name: prose.text(30) for name in rng.sample(_NAMES, 1 if kind == "add" else 120)
        }
    if kind == "configure":
        return kind, rng.choice(["stem", "none"])
    return kind, rng.sample(_NAMES, 5)


def applied(model, kind, argument):
    texts, normalize = model
    if kind in ("add", "bulk"):
        return texts | argument, normalize
    if kind == "remove":
        return {name: text for name, text in texts.items() if name not in argument}, normalize
    return texts, argument if kind == "configure" else normalize


def write_until_killed(place, seed, first, pipe):
    batch.BATCH_CHARACTERS, segments.MAX_SEGMENT_SIZE, segments.MERGE_COUNT = 3000, 1500, 3
    writer.COMPILED_FROM_BATCHES = 1000  # or most kills would land in numba's imports
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with suppress(KeyboardInterrupt), Index(place[0], schema=place[1]) as index:
        for number in itertools.count(first):
            pipe.send(number)  # acknowledges all before it
            kind, argument = operation(seed, number)
            if kind in ("add", "bulk"):
                index.add(Document(*pair) for pair in argument.items())
            elif kind == "remove":
                index.remove(argument)
            elif kind == "configure":
                index.configure(normalize=argument)
            else:
                index.optimize()


def kill_writers(place, kills, seed):
    """Returns how often each kind of operation was cut short."""
    rng, model, done, cut_short = random.Random(seed), ({}, "stem"), 0, Counter()
    for _ in range(kills):
        how = rng.choice([signal.SIGKILL] * 3 + [signal.SIGINT])
        running = _kill(write_until_killed, (place, seed, done), rng.uniform(0, 0.2), how)
        for number in range(done, running):
            model = applied(model, *operation(seed, number))
        done = running  # the next writer repeats it
        cut_short[operation(seed, done)[0]] += 1
        with Index(place[0], schema=place[1]) as index:
            index.remove([])  # a commit that the server had received may still be under way
            assert index.check() == []
            assert (stored_texts(index), index.settings.normalize) in (
                model,
                applied(model, *operation(seed, done)),
            )
    with Index(place[0], schema=place[1]) as index:
        assert_like_a_fresh_index(index, stored_texts(index))
    return cut_short


def migrate_until_killed(place, pipe):
    with closing(open_database(*place)) as database:
        pipe.send(0)
        upgrade(database)


def kill_migration(place, seed):
    _kill(migrate_until_killed, (place,), random.Random(seed).uniform(0, 0.1), signal.SIGKILL)
    with closing(open_database(*place)) as database:
        upgrade(database)
    with Index(place[0], schema=place[1]) as index:
        index.add([Document("a", "tea")])
        assert index.check() == []


def stored_texts(index):
    from engine.indexing.wholes import whole_documents

    with index._store.reading() as collection:
        pages = whole_documents(collection) if collection else []
        return {stored.id: stored.text for page in pages for stored in page}


def assert_like_a_fresh_index(index, texts):
    with Index(":memory:", normalize=index.settings.normalize, memory_limit=0) as fresh:
        fresh.add(Document(*pair) for pair in texts.items())
        queries = list(texts.values())[:20]
        assert index.search_many(queries) == fresh.search_many(queries)


def _kill(target, arguments, delay, how):
    """Returns the last thing that the child sent."""
    ours, theirs = PROCESSES.Pipe(duplex=False)
    child = PROCESSES.Process(target=target, args=(*arguments, theirs))
    child.start()
    theirs.close()
    last = ours.recv()
    time.sleep(delay)
    # Python drops an interrupt that arrives inside a finalizer; a person would press again.
    while child.is_alive():
        with suppress(ProcessLookupError):
            os.kill(child.pid, how)
        child.join(5)
    assert child.exitcode in (0, -how)
    with suppress(EOFError), ours:
        while True:
            last = ours.recv()
    return last
