"""Time termdex and its peers on the same documents and queries, and print the ratios."""

import argparse
import compileall
import os
import platform
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import engine
from benchmarks import (
    all_pairs,
    classifying,
    command,
    core,
    folders,
    growth,
    operators,
    postgres,
    serving,
)
from benchmarks.corpora import BUILT_IN, Corpus, built_in
from benchmarks.run import Run
from tests.postgres_server import PostgresServer, find_programs

SECTIONS = {
    "index": core.bulk_indexing,
    "search": core.searching,
    "similar": core.similar,
    "write": core.single_writes,
    "operators": operators.operators,
    "filters": operators.filters,
    "pairs": all_pairs.whole_collection,
    "folder": folders.against_recoll,
    "command": command.whole_processes,
    "classify": classifying.classifying,
    "serve": serving.against_datasette,
    "postgres": postgres.against_its_own_search,
    "scale": growth.ten_times,
    "churn": growth.churn,
}
# These take minutes, and say little about a corpus of few documents.
_LARGE_ONLY = {"scale", "churn"}
_LARGE = 100_000


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "corpora",
        nargs="*",
        default=list(BUILT_IN),
        help="passages, manuals, a folder in BEIR layout, or the name of one in $TERMDEX_DATA",
    )
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the best of these")
    parser.add_argument("--seed", type=int, default=0, help="draws the built-in corpora's queries")
    parser.add_argument("--cache", type=Path, default=Path("corpora"), help="for built-in corpora")
    options = parser.parse_args()

    compileall.compile_dir(Path(engine.__file__).parent, quiet=1)  # as an install would
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with ExitStack() as stack:
        server = programs = find_programs()
        if programs:
            server = stack.enter_context(PostgresServer(programs, durable=True))
        for name in options.corpora:
            corpus = Corpus(_folder(name, options))
            print(f"\n## {corpus}\n\n| Work | termdex | Peer | Ratio |\n|---|---|---|---|")
            with tempfile.TemporaryDirectory(prefix="termdex-benchmark-") as scratch:
                run = Run(corpus, Path(scratch), options.rounds, server and server.url)
                for section in options.only:
                    if section not in _LARGE_ONLY or len(corpus.ids) >= _LARGE:
                        SECTIONS[section](run)


def _folder(name, options):
    for folder in (Path(name), Path(os.environ.get("TERMDEX_DATA", ""), name)):
        if (folder / "corpus.jsonl").is_file():
            return folder.resolve()
    if name not in BUILT_IN:
        sys.exit(f"{name} has no corpus.jsonl")
    return built_in(name, options.cache, options.seed).resolve()


if __name__ == "__main__":
    main()
