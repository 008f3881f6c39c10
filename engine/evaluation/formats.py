"""Files of queries and judgments, in BEIR's and TREC's layouts, and TREC's runs."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from engine.errors import InputError
from engine.results import Hit
from engine.sources.reading import read_text

File = str | os.PathLike[str]
#: By query, each judged document's grade. A grade of 1 or more is relevant.
Judgments = Mapping[str, Mapping[str, int]]

_ID_FIELDS = ("_id", "id", "qid", "query_id", "query-id")
_TEXT_FIELDS = ("text", "query", "question", "title")
_TOPIC = re.compile(r"(?is)<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?([^<]*)")


def read_queries(path: File) -> dict[str, str]:
    """By id: from JSON Lines, TREC topics, a table, `id<TAB>text` or one query to a line."""
    queries: dict[str, str] = {}
    for name, text in _queries(read_text(os.fspath(path)), os.fspath(path)):
        if name in queries:
            raise InputError(f"{path} has two queries with the id {name!r}")
        queries[name] = text
    if not queries:
        raise InputError(f"{path} has no queries")
    return queries


def read_qrels(path: File) -> Judgments:
    """`query document grade` as in BEIR, or `query 0 document grade` as in TREC."""
    judgments: dict[str, dict[str, int]] = {}
    for position, (number, line) in enumerate(_lines(read_text(os.fspath(path)))):
        layouts = (line.split("\t"), line.split(), *(_cells(line, sign) for sign in ",;"))
        cells = next((cells for cells in layouts if len(cells) in (3, 4)), None)
        if cells and re.fullmatch(r"[-+]?\d+(\.0*)?", cells[-1].strip()):
            judgments.setdefault(cells[0].strip(), {})[cells[-2].strip()] = int(float(cells[-1]))
        elif position or not cells or any(map(str.isdigit, cells[-1])):  # else it is a header
            raise InputError(
                f"{path}, line {number}: expected a query's id, a document's id and a whole grade"
            )
    if not judgments:
        raise InputError(f"{path} has no judgments")
    return judgments


def trec_lines(query: str, hits: Sequence[Hit], first_rank: int = 1) -> Iterator[str]:
    for rank, hit in enumerate(hits, first_rank):
        yield f"{trec_name(query)} Q0 {trec_name(hit.id)} {rank} {hit.score:.9f} termdex"


def trec_name(name: str) -> str:
    """White space parts a run's columns, so in an id it is percent-encoded."""
    return name if name.isalnum() else re.sub(r"\s", lambda space: quote(space[0]), name)


def _queries(content: str, path: str) -> Iterator[tuple[str, str]]:
    lines = _lines(content)
    first = lines[0][1] if lines else ""
    delimiter = next((sign for sign in "\t;," if sign in first), ",")
    if topics := _TOPIC.findall(content):
        yield from ((name, " ".join(title.split())) for name, title in topics)
    elif re.match(r'\s*\{\s*"', first):
        for number, line in lines:
            try:
                yield _query(json.loads(line), number, path)
            except json.JSONDecodeError as error:
                raise InputError(f"{path}, line {number}: {error.msg}") from None
    elif {cell.strip().lower() for cell in _cells(first, delimiter)} & set(_TEXT_FIELDS) and (
        delimiter == "\t" or path.lower().endswith(".csv")
    ):
        quoting: Any = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
        rows = csv.DictReader(io.StringIO(content.lstrip()), delimiter=delimiter, quoting=quoting)
        for number, row in enumerate(rows, 1):
            if any(row.values()):
                yield _query(row, number, path)
    elif all("\t" in line for _, line in lines):
        for _, line in lines:
            name, _, text = line.partition("\t")
            yield name.strip(), text
    else:
        yield from ((str(number), line) for number, line in lines)


def _query(record: Any, number: int, path: str) -> tuple[str, str]:
    items = record.items() if isinstance(record, dict) else ()
    fields = {str(name).strip().lower(): value for name, value in items if value is not None}
    text = next((fields[name] for name in _TEXT_FIELDS if name in fields), None)
    if not isinstance(text, str):
        raise InputError(f"{path}, query {number}: it has no field named text or query")
    return str(next((fields[name] for name in _ID_FIELDS if name in fields), number)).strip(), text


def _lines(content: str) -> list[tuple[int, str]]:
    lines = enumerate(re.split(r"\r\n?|\n", content), 1)
    return [(number, line) for number, line in lines if line.strip()]


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter), [])
