"""Starting the server, and each endpoint, for one client."""

from functools import partial
from time import perf_counter
from urllib.parse import quote

from benchmarks.client import Client
from benchmarks.sections.survey.subject import READING
from tests.server.process import serving

_PLAIN = "a request for a static file"
# The method, the path, and what the body is.
ENDPOINTS = [
    ("GET", "/api/health", None),
    ("GET", "/api/search?q={query}", None),
    ("GET", "/api/similar?id={id}", None),
    ("POST", "/api/similar", "json"),
    ("GET", "/api/completions?prefix={prefix}", None),
    ("GET", "/api/duplicates", None),
    ("GET", "/api/documents?id={id}", None),
    ("GET", "/api/keywords?id={id}", None),
    ("POST", "/api/keywords", "json"),
    ("GET", "/api/reading?id={id}", None),
    ("POST", "/api/reading", "json"),
    ("POST", "/api/text?name=a.md", "file"),
    ("GET", "/api/terms", None),
    ("GET", "/api/stats", None),
    ("GET", "/api/overview", None),
    ("GET", "/openapi.json", None),
    ("PUT", "/api/documents?id=new{number}", "json"),
    ("POST", "/api/files?name={number}.md", "file"),
    ("DELETE", "/api/documents?id={id}", None),
]


def survey(subject):
    start = perf_counter()
    with serving("--writable", *subject.arguments()) as address, Client(address) as client:
        ask = partial(_ask, subject, client)
        ask("GET", "/api/search?q={query}", None, 0)
        answered = perf_counter() - start
        client.wait_until_warm()
        warm = perf_counter() - start
        subject.row("`termdex serve`, until its first hits", answered, READING)
        subject.row("`termdex serve`, until it is warm", warm, READING)
        plain = subject.timed(partial(ask, "GET", "/page/icon.svg", None))
        for method, path, body in ENDPOINTS:
            figure = subject.timed(partial(ask, method, path, body))
            subject.row(f"`{method} {path.partition('?')[0]}`", figure, _PLAIN, plain.value)


def _ask(subject, client, method, path, body, number):
    query, document = subject.query(number), subject.document(number)
    values = {"query": query, "prefix": query[:2], "id": document.id, "number": str(number)}
    bodies = {None: None, "json": {"text": document.text}, "file": document.text.encode()}
    client.ask(path.format_map({key: quote(values[key]) for key in values}), method, bodies[body])
