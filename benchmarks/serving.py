"""`termdex serve` against Datasette on FTS5: ten hits with snippets, over loopback."""

import json
import re
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from benchmarks.engines import Fts5, K, Termdex
from tests.server.process import serving

_CLIENTS = 8
_SECONDS_A_ROUND = 4
_MOST_REQUESTS_A_CLIENT = 5000
# Datasette's own search page also counts all matches and suggests facets, so it is slower.
_FTS5_SEARCH = (
    "SELECT id, snippet(docs, 1, '[', ']', '…', 32) AS snippet FROM docs "
    f"WHERE docs MATCH :q ORDER BY rank LIMIT {K}"
)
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
    queries, copy = run.corpus.queries, run.folder() / "served.db"
    with closing(sqlite3.connect(run.engine(Termdex).path)) as built:
        built.execute("VACUUM INTO ?", [str(copy)])
    with serving("--db", copy) as ours, _datasette(run) as theirs:
        while not _json(ours, "/api/health")["warm"]:
            time.sleep(0.2)
        for kind in queries:
            paths = [f"/api/search?{urlencode({'q': query, 'k': K})}" for query in queries[kind]]
            peers = {
                name: _seconds_a_request(run, theirs, [_fts5_path(q, joint) for q in queries[kind]])
                # Only the first ranks the documents that termdex ranks.
                for name, joint in [("Datasette", " OR "), ("Datasette, all words required", " ")]
            }
            work = f"`serve`, {kind}, {_CLIENTS} clients"
            run.row(f"{work}: 1 / requests a second", _seconds_a_request(run, ours, paths), peers)
            with _writing(copy, f"{kind} {queries[kind][0]}") as latest_write:
                seconds = _seconds_a_request(run, ours, paths)
                number = latest_write()
                hits = _json(ours, f"/api/search?q=written{number}")["hits"]
                assert number and hits[0]["id"] == f"written {number}"
            run.row(f"{work}, while another process writes", seconds, {})


def _seconds_a_request(run, address, paths):
    """The inverse of the best round's throughput. Any answer but 200 is an error."""

    def client(first):
        count, deadline = 0, time.perf_counter() + _SECONDS_A_ROUND
        with _connected(address) as connection:
            while count < _MOST_REQUESTS_A_CLIENT and time.perf_counter() < deadline:
                _get(connection, paths[(first + count * _CLIENTS) % len(paths)])
                count += 1
        return count

    def one_round():
        start = time.perf_counter()
        with ThreadPoolExecutor(_CLIENTS) as clients:
            requests = sum(clients.map(client, range(_CLIENTS)))
        return (time.perf_counter() - start) / requests

    return min(one_round() for _ in range(run.rounds))


def _connected(address):
    return closing(HTTPConnection(urlsplit(address).netloc, timeout=120))


def _get(connection, path):
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    assert response.status == 200, (path, response.status, body)
    return body


def _json(address, path):
    with _connected(address) as connection:
        return json.loads(_get(connection, path))


def _fts5_path(query, joint):
    expression = joint.join(f'"{word}"' for word in query.split())
    return f"/fts5.json?{urlencode({'sql': _FTS5_SEARCH, 'q': expression, '_shape': 'array'})}"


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
