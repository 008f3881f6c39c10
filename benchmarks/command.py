"""The command as a whole process: its time and its memory."""

import statistics
import subprocess
import sys
from pathlib import Path
from time import perf_counter

from benchmarks.engines import Termdex

TERMDEX = [sys.executable, Path(__file__).parent.parent / "cli.py"]
_IMPORTS = [sys.executable, "-c", "import sqlalchemy, numpy, typer"]
_SEARCHES = 20
# A child's peak memory starts at its parent's, so a small process starts it and reports.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def whole_processes(run):
    path = run.engine(Termdex).path
    for kind, queries in run.corpus.queries.items():
        pairs = [
            (process_seconds([*TERMDEX, "search", query, "--db", path]), process_seconds(_IMPORTS))
            for query in queries[:_SEARCHES]
        ]
        ours, imports = map(statistics.median, zip(*pairs, strict=True))
        run.row(
            f"`termdex search`, {kind}", ours, {"importing SQLAlchemy, numpy and typer": imports}
        )
    seconds, megabytes = min(
        measured([*TERMDEX, "index", run.corpus.file, "--db", run.folder() / "termdex.db"])
        for _ in range(run.rounds)
    )
    run.row("`termdex index corpus.jsonl`", seconds, {})
    run.row("Its peak memory", megabytes, {}, unit="MB")


def process_seconds(command):
    start = perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return perf_counter() - start


def measured(command):
    """A command's seconds, and its peak memory in megabytes."""
    start = perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-S", "-c", _MEASURE, *command]))
    return perf_counter() - start, peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
