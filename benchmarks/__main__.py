"""Time termdex and its peers on the same documents and queries, and print the ratios."""

import argparse
import compileall
import gc
import sys
import tempfile
import traceback
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter

from benchmarks import report
from benchmarks.analyses import STEMS
from benchmarks.built_in import BUILT_IN, built_in
from benchmarks.corpora import Corpus, data_folder
from benchmarks.plan import SECTIONS, default_corpora, sections_for
from benchmarks.results import Results
from benchmarks.run import Run, Unavailable
from tests.postgres_server import PostgresServer, find_programs

_ROOT = Path(__file__).parent.parent


def main():
    options = _options()
    file = options.cache / f"results-{options.seed}-{options.first or 'all'}.json"
    if not (options.corpora or options.only):
        file.unlink(missing_ok=True)
    results, failed = Results(file), []
    compileall.compile_dir(_ROOT / "engine", quiet=1)  # as an install would
    with ExitStack() as stack:
        programs = find_programs()
        url = programs and stack.enter_context(PostgresServer(programs, durable=True)).url
        for name in options.corpora or default_corpora():
            failed += _run_corpus(name, options, url, results)
    machine = report.machine(options.seed)
    print(f"\n{report.goals(results)}\n\n{machine}")
    if options.write:
        report.write(results, _ROOT / "docs", machine)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


def _options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("corpora", nargs="*", help=f"{', '.join(BUILT_IN)}, or a BEIR folder, or in $TERMDEX_DATA")
    add("--only", nargs="+", choices=SECTIONS, help="these sections, in place of the usual ones")
    add("--seed", type=int, default=0, help="draws the queries")
    add("--rounds", type=int, default=3, help="each figure is the best of at most these")
    add("--first", type=int, metavar="N", help="a trial, on each corpus's first N documents")
    add("--cache", type=Path, default=Path("corpora"), help="for built-in corpora and results")
    add("--write", action="store_true", help="put this seed's latest results into docs/")
    return parser.parse_args()


def _run_corpus(name, options, postgres_url, results):
    """Returns the sections that failed. The others run all the same."""
    try:
        corpus = Corpus(*_find(name, options.cache), options.seed, options.first)
    except Exception:
        traceback.print_exc()
        return [f"reading {name}"]
    description, failed = str(corpus), []
    print(f"\n## {corpus.name}: {description}\n", flush=True)
    gc.freeze()  # else every engine pays for collections that walk the corpus
    with tempfile.TemporaryDirectory(prefix="termdex-benchmark-") as scratch:
        run = Run(corpus, options.rounds, Path(scratch), options.cache, postgres_url)
        for section in options.only or sections_for(corpus.name):
            run.rows, problem, start = [], "", perf_counter()
            try:
                SECTIONS[section](run)
            except Unavailable as missing:
                problem = str(missing)
            except Exception as error:
                traceback.print_exc()
                problem = f"it failed with {type(error).__name__}"
                failed.append(f"{section} on {corpus.name}")
            results.record(corpus.name, description, section, run.rows, problem)
            print(f"({section}: {perf_counter() - start:.0f} s) {problem}", flush=True)
        run.discard()
    gc.unfreeze()
    return failed


def _find(name, cache):
    """A corpus's folder and its analysis."""
    if name in BUILT_IN:
        return built_in(name, cache.resolve())
    return (Path(name) if Path(name).is_dir() else data_folder(name)).resolve(), STEMS


if __name__ == "__main__":
    main()
