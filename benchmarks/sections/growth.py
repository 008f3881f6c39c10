"""How costs grow: at ten times the documents, and after many removals and additions."""

import json
import random
import shutil

from benchmarks.engines.termdex import Termdex
from benchmarks.timing import TERMDEX, call_times, seconds_and_megabytes, summary
from engine import Document, Index

_TIMES = 10
_CHURNED_DOCUMENTS = 2500
_TIMED_ADDS = 300


def ten_times(run):
    texts = list(map(json.dumps, run.corpus.texts))
    small, large = (_costs_of_copies(run, texts, copies) for copies in (1, _TIMES))
    works = {"`termdex index`, a copy": "s", "peak memory": "MB", "add one": "s"}
    for (work, unit), ours, once in zip(works.items(), large, small, strict=True):
        run.row(f"{_TIMES} times the documents: {work}", ours, {"once": once}, unit=unit)


def _costs_of_copies(run, json_texts, copies):
    """Each copy has new ids, and a new word in one document of a hundred."""
    folder = run.folder()
    source, path = folder / "corpus.jsonl", folder / "termdex.db"
    with source.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            for at, text in enumerate(json_texts):
                text = text if at % 100 else f'"novel{copy}x{at} {text[1:]}'
                file.write(f'{{"id": "{copy}-{at}", "text": {text}}}\n')
    seconds, megabytes = seconds_and_megabytes([*TERMDEX, "index", source, "--db", path])
    added = [[Document(f"new{at}", run.corpus.texts[at])] for at in run.corpus.sample(_TIMED_ADDS)]
    with Index(path) as index:
        adding = summary(call_times(index.add, added))
    shutil.rmtree(folder)
    return seconds / copies, megabytes, adding


def churn(run):
    rng, texts, queries = random.Random(0), run.corpus.texts, run.corpus.all_queries
    present = run.corpus.documents[:_CHURNED_DOCUMENTS]
    worn = run.new(Termdex, present)
    for step in range(len(present)):
        position = rng.randrange(len(present))
        worn.index.remove([present[position].id])
        present[position] = Document(f"new{step}", rng.choice(texts))
        worn.index.add([present[position]])
        if step % 50 == 0:
            worn.search(rng.choice(queries))
    fresh = run.new(Termdex, present)
    assert worn.index.search_many(queries) == fresh.index.search_many(queries)
    after = f"After {2 * len(present):,} single writes to {len(present):,} documents"
    peer = "a fresh index"
    mine, theirs = (run.latency(each.search, queries) for each in (worn, fresh))
    run.row(f"{after}: `search`", mine, {peer: theirs})
    worn.index.close()
    fresh.index.close()
    run.row(f"{after}: file size", worn.megabytes(), {peer: fresh.megabytes()}, unit="MB")
    worn.discard()
    fresh.discard()
