"""`termdex serve` against Datasette on FTS5: ten hits with snippets, over loopback."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from urllib.parse import urlencode

from benchmarks.client import Client
from benchmarks.engines import K
from benchmarks.engines.fts5 import Fts5, expression
from benchmarks.engines.termdex import Termdex
from benchmarks.timing import call_times
from tests.server.process import serving

_CLIENTS = 8
_SECONDS = 2
# Datasette's own search page also counts all matches and suggests facets, so it is slower.
_FTS5_SEARCH = f"""SELECT (SELECT id FROM texts WHERE rowid = docs.rowid) AS id,
    snippet(docs, 0, '[', ']', '…', 32) AS snippet
    FROM docs WHERE docs MATCH :q ORDER BY rank LIMIT {K}"""
_WRITER = """
import itertools, sys, time
from engine import Document, Index
with Index(sys.argv[1]) as index:
    for number in itertools.count():
        index.add([Document(f"written {number}", f"{sys.argv[2]} written{number}")])
        print(number, flush=True)
        time.sleep(0.05)
"""


def against_datasette(run):
    copy = run.copy(Termdex)
    with serving("--db", copy.path) as ours, _datasette(run) as theirs:
        with Client(ours) as client:
            client.wait_until_warm()
        for kind, queries in run.corpus.queries.items():
            paths = [f"/api/search?{urlencode({'q': query, 'k': K})}" for query in queries]
            peers = {
                name: _seconds_a_request(theirs, [_fts5_path(query, joint) for query in queries])
                # Only the first ranks the documents that termdex ranks.
                for name, joint in [("Datasette", "OR"), ("Datasette, all words required", "AND")]
            }
            work, alone = f"`serve`, {kind}, {_CLIENTS} clients", _seconds_a_request(ours, paths)
            run.row(f"{work}: 1 / requests a second", alone, peers)
            with (
                _writing(copy.path, f"{kind} {queries[0]}") as latest_write,
                Client(ours) as client,
            ):
                seconds = _seconds_a_request(ours, paths)
                number = latest_write()
                hits = json.loads(client.ask(f"/api/search?q=written{number}"))["hits"]
                assert number and hits[0]["id"] == f"written {number}"
            run.row(f"{work}, while another process writes", seconds, {"without it": alone})
    copy.discard()


def _seconds_a_request(address, paths):
    def requests_made(first):
        with Client(address) as client:
            return len(call_times(client.ask, cycle(paths[first::_CLIENTS]), _SECONDS))

    start = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as clients:
        requests = sum(clients.map(requests_made, range(_CLIENTS)))
    return (time.perf_counter() - start) / requests


def _fts5_path(query, joint):
    asked = {"sql": _FTS5_SEARCH, "q": expression(query.split(), joint), "_shape": "array"}
    return f"/fts5.json?{urlencode(asked)}"


@contextmanager
def _datasette(run):
    """It is told that the file is immutable, and so takes no locks."""
    command = [sys.executable, "-m", "datasette", "-i", run.engine(Fts5).path, "--port", "0"]
    command += ["--setting", "sql_time_limit_ms", "120000"]
    with _process(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        yield next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))


@contextmanager
def _writing(path, text):
    """Up to twenty commits a second. Gives a call that ends them, and names the last."""
    with _process([sys.executable, "-c", _WRITER, path, text], stdout=subprocess.PIPE) as process:

        def latest_write():
            assert process.poll() is None, "the writer failed"
            process.kill()
            return int(process.stdout.read().split()[-1])

        process.stdout.readline()
        yield latest_write


@contextmanager
def _process(command, **streams):
    with subprocess.Popen(command, text=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()
