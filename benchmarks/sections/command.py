"""The command as a whole process: its time and its memory."""

import re
import statistics
import sys
from itertools import islice

from benchmarks.engines.termdex import Termdex
from benchmarks.timing import (
    TERMDEX,
    importing,
    process_seconds,
    run_process,
    seconds_and_megabytes,
)

_SEARCHES = 9


def whole_processes(run):
    path = run.engine(Termdex).path
    for kind, queries in run.corpus.queries.items():
        commands = [[*TERMDEX, "search", query, "--db", path] for query in queries[:_SEARCHES]]
        pairs = [(process_seconds(each), process_seconds(importing())) for each in commands]
        ours, imports = map(statistics.median, zip(*pairs, strict=True))
        peer = {"importing SQLAlchemy, numpy and typer": imports}
        run.row(f"`termdex search`, {kind}", ours, peer)

    imported = run_process([sys.executable, "-X", "importtime", *TERMDEX[1:], "--help"]).stderr
    heavy = len(re.findall(r"\| +(?:numpy|sqlalchemy)$", imported, re.MULTILINE))
    run.row("`termdex --help`: of numpy and SQLAlchemy, it loads", heavy, unit="")

    source = run.folder() / "corpus.jsonl"
    with run.corpus.file.open("rb") as lines:
        source.write_bytes(b"".join(islice(lines, len(run.corpus.ids))))

    def index():
        return seconds_and_megabytes([*TERMDEX, "index", source, "--db", run.folder() / "a.db"])

    seconds, megabytes = min(run.repeated(index))
    run.row("`termdex index`", seconds)
    run.row("`termdex index`: peak memory", megabytes, unit="MB")
