"""How costs grow: at ten times the documents, and after 100,000 single writes."""

import json
import math
import random

from benchmarks.command import TERMDEX, measured
from benchmarks.engines import Termdex
from benchmarks.run import timed_calls
from engine import Document, Index

_TIMES = 10
_SINGLE_WRITES = 100_000
_CHURNED_DOCUMENTS = 50_000
_TIMED_ADDS = 300


def ten_times(run):
    """Each copy has new ids, and a new word in one document of a hundred."""
    figures = {}
    for times in (1, _TIMES):
        folder = run.folder()
        source, path = folder / "corpus.jsonl", folder / "termdex.db"
        with source.open("w", encoding="utf-8") as file:
            for copy in range(times):
                for at, text in enumerate(run.corpus.texts):
                    text += "" if at % 100 else f" novel{copy}x{at}"
                    print(json.dumps({"id": f"{copy}-{at}", "text": text}), file=file)
        seconds, megabytes = measured([*TERMDEX, "index", source, "--db", path])
        with Index(path) as index:
            added = [
                Document(f"new{at}", run.corpus.texts[at]) for at in run.corpus.sample(_TIMED_ADDS)
            ]
            figures[times] = seconds / times, megabytes, timed_calls(index.add, added, math.inf)
        for file in folder.iterdir():
            file.unlink()
    works = [("`termdex index`, for each copy", "s"), ("its peak memory", "MB"), ("add one", "s")]
    for (work, unit), large, small in zip(works, figures[_TIMES], figures[1], strict=True):
        run.row(f"{_TIMES} times the documents: {work}", large, {"once": small}, unit)


def churn(run):
    rng, texts = random.Random(0), run.corpus.texts
    present = run.corpus.documents[:_CHURNED_DOCUMENTS]
    worn = Termdex(run, present)
    worn.index.warm()
    for step in range(_SINGLE_WRITES // 2):
        position = rng.randrange(len(present))
        worn.index.remove([present[position].id])
        present[position] = Document(f"new{step}", rng.choice(texts))
        worn.index.add([present[position]])
        if step % 50 == 0:
            worn.search(rng.choice(run.corpus.all_queries))
    fresh, queries = Termdex(run, present), run.corpus.all_queries
    assert worn.index.search_many(queries) == fresh.index.search_many(queries)
    after = f"After {_SINGLE_WRITES:,} single writes to {len(present):,} documents"
    peer = "a fresh index"
    run.row(
        f"{after}: `search`",
        run.latency(worn.search, queries),
        {peer: run.latency(fresh.search, queries)},
    )
    worn.index.close()
    fresh.index.close()
    run.row(f"{after}: file size", worn.megabytes(), {peer: fresh.megabytes()}, unit="MB")
    worn.discard()
    fresh.discard()
