"""One corpus's run: its built engines, how often things are repeated, and the rows so far."""

import gc
import tempfile
from functools import cached_property
from pathlib import Path
from time import perf_counter

from benchmarks.engines.termdex import Termdex
from benchmarks.exhaustive import Exhaustive
from benchmarks.results import Unavailable
from benchmarks.rows import Row, table_line
from benchmarks.timing import call_times, run_process, seconds_of, summary

# Slow work gets fewer rounds: none begins once this much has gone on the same figure.
_SECONDS_A_FIGURE = 1.5
_SECONDS_A_BUILD = 9
# A slow peer answers the queries that fit in the time for a figure, and at least these.
_FEWEST_CALLS = 15
_WARMING_SECONDS = 0.5


class Run:
    def __init__(self, corpus, rounds, scratch, cache, postgres_url):
        self.corpus, self.rounds, self.cache, self.rows = corpus, rounds, cache, []
        self._scratch, self._postgres_url = scratch, postgres_url
        self._built, self._settled = {}, set()

    @property
    def postgres_url(self):
        if not self._postgres_url:
            raise Unavailable("PostgreSQL is not installed")
        return self._postgres_url

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def new(self, kind, documents=None):
        """An engine for the caller to change and to discard."""
        engine = kind(self.folder(), self.corpus.analysis)
        engine.build(documents or self.corpus.documents)
        engine.settle()
        return engine

    def copy(self, kind):
        """A copy of the shared engine's files, opened, for the caller to change and to discard."""
        engine = kind(self.folder(), self.corpus.analysis)
        # In a process of its own: closing a file here would drop SQLite's locks on it.
        run_process(["cp", "-R", f"{self.engine(kind).folder}/.", engine.folder])
        engine.open()
        return engine

    def engine(self, kind):
        """An engine that holds the corpus. Sections share it, so they leave it unchanged."""
        if kind not in self._built:
            self._built[kind] = self.new(kind)
        elif kind not in self._settled:
            self._built[kind].settle()
        self._settled.add(kind)
        return self._built[kind]

    def build_times(self, *kinds, **options):
        """Each engine and its best time. They take turns, so that a busy spell hits them alike."""
        times = {kind: [] for kind in kinds}
        for kind in kinds * self.rounds:
            if sum(times[kind]) < _SECONDS_A_BUILD:
                self.discard(kind)
                engine = kind(self.folder(), self.corpus.analysis, **options)
                gc.collect()
                times[kind].append(seconds_of(engine.build, self.corpus.documents))
                self._built[kind] = engine
        return {self._built[kind]: min(times[kind]) for kind in kinds}

    def discard(self, *kinds):
        """These shared engines, or all."""
        for kind in self._built.keys() & (kinds or self._built):
            self._settled.discard(kind)
            self._built.pop(kind).discard()

    def repeated(self, measure):
        """What each round of `measure` gives."""
        deadline, results = perf_counter() + _SECONDS_A_FIGURE, [measure()]
        while len(results) < self.rounds and perf_counter() < deadline:
            results.append(measure())
        return results

    def seconds(self, work):
        return min(self.repeated(lambda: seconds_of(work)))

    def latency(self, call, inputs):
        """Of the best round, after some calls that warm the engine."""
        call_times(call, inputs, _WARMING_SECONDS)
        rounds = self.repeated(lambda: call_times(call, inputs, _SECONDS_A_FIGURE, _FEWEST_CALLS))
        return min(map(summary, rounds))

    @cached_property
    def exhaustive(self):
        return Exhaustive(self.corpus, self.engine(Termdex).index.analyze)

    def row(self, work, ours, peers=None, **options):
        self.rows.append(Row(work, ours, peers or {}, **options))
        print(table_line(self.rows[-1].cells()), flush=True)
