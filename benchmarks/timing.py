"""The clock: for calls, for whole processes, and for the first calls in a new process."""

import math
import multiprocessing
import statistics
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

TERMDEX = [sys.executable, Path(__file__).parent.parent / "cli.py"]

# A child's peak memory starts at its parent's, so a small process starts it and reports.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Figure(NamedTuple):
    """A measurement; for many calls, their mean."""

    value: float
    p99: float | None = None
    #: The call before those.
    first: float | None = None


def seconds_of(work, *arguments):
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def call_times(call, inputs, limit=math.inf, fewest=1):
    """The seconds of each call. They stop once `limit` has passed and `fewest` are made."""
    times, deadline = [], perf_counter() + limit
    for each in inputs:
        start = perf_counter()
        call(each)
        times.append((end := perf_counter()) - start)
        if end > deadline and len(times) >= fewest:
            break
    return times


def summary(times):
    """Of fewer than a hundred calls, the 99th percentile is the worst."""
    return Figure(statistics.fmean(times), sorted(times)[math.ceil(len(times) * 0.99) - 1])


def importing(*more):
    """The command that only imports what any of termdex's needs."""
    return [sys.executable, "-c", ", ".join(["import sqlalchemy, numpy, typer", *more])]


def run_process(command, stdout=subprocess.DEVNULL, **options):
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed: {done.stderr}")
    return done


def process_seconds(command, **options):
    return seconds_of(lambda: run_process(command, **options))


def seconds_and_megabytes(command):
    """A command's time and its peak memory."""
    start = perf_counter()
    done = run_process([sys.executable, "-S", "-c", _MEASURE, *command], stdout=subprocess.PIPE)
    return perf_counter() - start, int(done.stdout) * (
        1 if sys.platform == "darwin" else 1024
    ) / 1e6


def first_searches(engine, queries):
    """The seconds of each search in a new process. The first includes opening, not importing."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        arguments = type(engine), engine.folder, engine.analysis, queries
        return process.submit(_first_searches, *arguments).result()


def _first_searches(kind, folder, analysis, queries):
    engine = kind(folder, analysis)
    opening = seconds_of(engine.open)
    first, *others = call_times(engine.search, queries)
    return [opening + first, *others]
