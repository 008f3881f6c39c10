"""One corpus's run: its built engines, the clock, and the rows of the table."""

import gc
import tempfile
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np

from benchmarks.engines import Termdex
from benchmarks.exhaustive import Exhaustive

# A slow peer answers as many queries as fit in this time, and at least _FEWEST_CALLS.
_SECONDS_A_ROUND = 4
_FEWEST_CALLS = 20


class Latency(NamedTuple):
    mean: float
    p99: float


class Run:
    def __init__(self, corpus, scratch, rounds, postgres_url):
        self.corpus, self.rounds, self.postgres_url = corpus, rounds, postgres_url
        self._scratch = scratch
        self._built = {}
        gc.freeze()  # else every engine pays for collections that walk the corpus

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def engine(self, kind):
        """An engine that holds the corpus. Sections share it, so they leave it unchanged."""
        if kind not in self._built:
            self.build(kind)
        return self._built[kind]

    def build(self, kind):
        """Builds the engine afresh, and returns the seconds that took."""
        self.discard(kind)
        gc.collect()
        start = perf_counter()
        self._built[kind] = kind(self)
        return perf_counter() - start

    def discard(self, *kinds):
        for kind in self._built.keys() & kinds:
            self._built.pop(kind).discard()

    def build_times(self, *kinds):
        """Engines take turns, so that a busy spell on the machine hits them alike."""
        rounds = [[self.build(kind) for kind in kinds] for _ in range(self.rounds)]
        return dict(zip(kinds, np.min(rounds, axis=0), strict=True))

    def seconds(self, work):
        return self.latency(lambda _: work(), [None]).mean

    def latency(self, call, inputs):
        """Of the best round. The first also warms the engine."""
        return min(timed_calls(call, inputs) for _ in range(self.rounds + 1))

    @cached_property
    def exhaustive(self):
        return Exhaustive(self.corpus, self.engine(Termdex).index.analyze)

    def row(self, work, ours, peers, unit="s"):
        """The ratio is the peer's figure over ours: above 1, termdex is ahead."""
        for position, (peer, theirs) in enumerate(peers.items() or [("", None)]):
            first = f"{work} | {_shown(ours, unit)}" if position == 0 else " | "
            rest = (
                f"{peer} {_shown(theirs, unit)} | {_mean(theirs) / _mean(ours):.2f}x"
                if peer
                else " | "
            )
            print(f"| {first} | {rest} |", flush=True)


def timed_calls(call, inputs, limit=_SECONDS_A_ROUND):
    times, deadline = [], perf_counter() + limit
    for each in inputs:
        start = perf_counter()
        call(each)
        times.append((end := perf_counter()) - start)
        if end > deadline and len(times) >= _FEWEST_CALLS:
            break
    return Latency(np.mean(times), np.percentile(times, 99))


def _mean(figure):
    return figure.mean if isinstance(figure, Latency) else figure


def _shown(figure, unit):
    if isinstance(figure, Latency):
        return f"{_shown(figure.mean, unit)} (p99 {_shown(figure.p99, unit)})"
    if unit == "s" and figure < 1:
        figure, unit = figure * 1000, "ms"
    return f"{float(f'{figure:.3g}'):,g} {unit}"
