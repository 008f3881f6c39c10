"""Time termdex and its peers on the same documents and queries, and print the ratios."""

import argparse
import compileall
import gc
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from time import monotonic

from benchmarks import report
from benchmarks.analyses import STEMS
from benchmarks.built_in import BUILT_IN, built_in
from benchmarks.corpora import Corpus, data_folder
from benchmarks.plan import SECTIONS, stages
from benchmarks.results import Results, Unavailable
from benchmarks.run import Run
from tests.postgres_server import PostgresServer, find_programs

_ROOT = Path(__file__).parent.parent
_STARTED = monotonic()


def main():
    options = _options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    file = options.cache / f"results-{options.seed}-{options.first or 'all'}.json"
    if not (options.corpora or options.only):
        file.unlink(missing_ok=True)
    results = Results(file)
    compileall.compile_dir(_ROOT / "engine", quiet=1)  # as an install would
    with ExitStack() as stack:
        programs = find_programs()
        url = programs and stack.enter_context(PostgresServer(programs, durable=True)).url
        for name, sections in stages(options.corpora, options.only):
            with results.recording(Path(name).name, "all sections"):
                _run_corpus(name, sections, options, url, results)
    machine = report.machine(options.seed)
    print(f"\n{report.goals(results)}\n\n{machine}")
    if options.write:
        report.write(results, _ROOT / "docs", machine)
    sys.exit(f"failed: {', '.join(results.failed)}" if results.failed else 0)


def _options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("corpora", nargs="*", help=f"{', '.join(BUILT_IN)}, or a BEIR folder, or in $TERMDEX_DATA")
    add("--only", nargs="+", choices=SECTIONS, help="these sections, in place of the usual ones")
    add("--seed", type=int, default=0, help="draws the queries")
    add("--rounds", type=int, default=3, help="each figure is the best of at most these")
    add("--minutes", type=float, default=25, help="no section begins after so many")
    add("--first", type=int, metavar="N", help="a trial, on each corpus's first N documents")
    add("--cache", type=Path, default=Path("corpora"), help="for built-in corpora and results")
    add("--write", action="store_true", help="put this seed's latest results into docs/")
    return parser.parse_args()


def _run_corpus(name, sections, options, postgres_url, results):
    corpus = Corpus(*_find(name, options.cache), options.seed, options.first)
    results.describe(corpus.name, description := str(corpus))
    print(f"\n## {corpus.name}: {description}\n", flush=True)
    gc.unfreeze()  # the last corpus
    gc.collect()
    gc.freeze()  # else every engine pays for collections that walk the corpus
    with tempfile.TemporaryDirectory(prefix="termdex-benchmark-") as scratch:
        run = Run(corpus, options.rounds, Path(scratch), options.cache, postgres_url)
        for section in sections:
            with results.recording(corpus.name, section) as run.rows:
                if monotonic() > _STARTED + options.minutes * 60:
                    raise Unavailable(f"{options.minutes:g} minutes had passed")
                SECTIONS[section](run)
        run.discard()


def _find(name, cache):
    """A corpus's folder and its analysis."""
    if name in BUILT_IN:
        return built_in(name, cache.resolve())
    return (Path(name) if Path(name).is_dir() else data_folder(name)).resolve(), STEMS


if __name__ == "__main__":
    main()
