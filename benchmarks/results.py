"""What each section gave, kept in a file so that a section can be run again on its own."""

import json
import traceback
from contextlib import contextmanager
from dataclasses import asdict
from time import perf_counter

from benchmarks.rows import Row


class Unavailable(Exception):
    """A section lacks a program, data or the time."""


class Results:
    def __init__(self, file):
        self._file = file
        self._corpora = json.loads(file.read_bytes()) if file.exists() else {}
        #: The sections that have failed in this process.
        self.failed = []

    def describe(self, corpus, description):
        self._kept(corpus)["description"] = description

    @contextmanager
    def recording(self, corpus, section):
        """Gives a list for the rows that replace the section's last. An error ends only this."""
        rows, problem, start = [], "", perf_counter()
        try:
            yield rows
        except Unavailable as missing:
            problem = str(missing)
        except Exception as error:
            traceback.print_exc()
            problem = f"it failed with {type(error).__name__}"
            self.failed.append(f"{section} ({corpus})")
        print(f"({section}: {perf_counter() - start:.0f} s) {problem}", flush=True)
        kept = {"rows": list(map(asdict, rows)), "problem": problem}
        self._kept(corpus)["sections"][section] = kept
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_text(json.dumps(self._corpora), encoding="utf-8")

    def descriptions(self):
        return {corpus: kept["description"] for corpus, kept in self._corpora.items()}

    def rows(self, corpus):
        sections = self._corpora[corpus]["sections"].values() if corpus in self._corpora else []
        return [Row(**row) for section in sections for row in section["rows"]]

    def problems(self):
        return [
            f"{name} ({corpus}): {section['problem']}"
            for corpus, kept in self._corpora.items()
            for name, section in kept["sections"].items()
            if section["problem"]
        ]

    def _kept(self, corpus):
        return self._corpora.setdefault(corpus, {"description": "", "sections": {}})
