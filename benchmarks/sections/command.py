"""The command as a whole process: its time and its memory."""

import re
import statistics
import sys

from benchmarks.engines.termdex import Termdex
from benchmarks.timing import IMPORTING, TERMDEX, run_process, seconds_and_megabytes, seconds_of

_SEARCHES = 9


def whole_processes(run):
    path = run.engine(Termdex).path
    for kind, queries in run.corpus.queries.items():
        commands = [[*TERMDEX, "search", query, "--db", path] for query in queries[:_SEARCHES]]
        pairs = [[seconds_of(run_process, each) for each in (ours, IMPORTING)] for ours in commands]
        ours, imports = map(statistics.median, zip(*pairs, strict=True))
        peer = {"importing SQLAlchemy, numpy and typer": imports}
        run.row(f"`termdex search`, {kind}", ours, peer)

    imported = run_process([sys.executable, "-X", "importtime", *TERMDEX[1:], "--help"]).stderr
    heavy = len(re.findall(r"\| +(?:numpy|sqlalchemy)$", imported, re.MULTILINE))
    run.row("`termdex --help`: of numpy and SQLAlchemy, it loads", heavy, unit="")

    def index():
        path = run.folder() / "termdex.db"
        return seconds_and_megabytes([*TERMDEX, "index", run.corpus.file, "--db", path])

    seconds, megabytes = min(run.repeated(index))
    run.row("`termdex index`", seconds)
    run.row("`termdex index`: peak memory", megabytes, unit="MB")
