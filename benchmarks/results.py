"""What each section gave, kept in a file so that a section can be run again on its own."""

import json
from dataclasses import asdict

from benchmarks.rows import Row


class Results:
    def __init__(self, file):
        self._file = file
        self._corpora = json.loads(file.read_bytes()) if file.exists() else {}

    def record(self, corpus, description, section, rows, problem=""):
        """It replaces what the section gave before."""
        kept = self._corpora.setdefault(corpus, {"sections": {}})
        kept["description"] = description
        kept["sections"][section] = {"rows": list(map(asdict, rows)), "problem": problem}
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_text(json.dumps(self._corpora), encoding="utf-8")

    def descriptions(self):
        return {corpus: kept["description"] for corpus, kept in self._corpora.items()}

    def rows(self, corpus):
        sections = self._corpora[corpus]["sections"].values() if corpus in self._corpora else []
        return [Row(**row) for section in sections for row in section["rows"]]

    def problems(self):
        return [
            f"`{name}` on {corpus}: {section['problem']}"
            for corpus, kept in self._corpora.items()
            for name, section in kept["sections"].items()
            if section["problem"]
        ]
