"""Files of queries and judgments, in BEIR's and TREC's layouts, and TREC's runs."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from engine.errors import InputError
from engine.evaluation.rows import Row, lines_of, rows_of, under_header
from engine.results import Hit
from engine.sources.reading import read_text

File = str | os.PathLike[str]
#: By query, each judged document's grade. A grade of 1 or more is relevant.
Judgments = Mapping[str, Mapping[str, int]]

_QUERY_IDS = ("qid", "query_id", "query-id", "queryid", "query id", "topic")
_ID_FIELDS = ("_id", "id", *_QUERY_IDS)
_TEXT_FIELDS = ("text", "query", "question", "title")
_DOCUMENT_IDS = ("corpus-id", "corpus_id", "docid", "doc_id", "docno", "doc", "document", "pid")
_GRADES = ("score", "relevance", "rel", "grade", "label")
_GRADE = re.compile(r"[-+]?\d+([.,]0*)?")
_TREC_JUDGMENT = re.compile(r"[^\s,;]+\s+(Q0|[\d.]+)\s+\S+\s+[-+]?\d+")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_TOPIC = re.compile(r"(?is)<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?([^<]*)")


def read_queries(path: File) -> dict[str, str]:
    """By id: from JSON, TREC topics, a table, `id<TAB>text` or one query to a line."""
    queries: dict[str, str] = {}
    for name, text in _queries(read_text(os.fspath(path)), os.fspath(path)):
        if name in queries:
            raise InputError(f"{path} has two queries with the id {name!r}")
        queries[name] = " ".join(text.split())
    if not queries:
        raise InputError(f"{path} has no queries")
    return queries


def read_qrels(path: File) -> Judgments:
    """`query document grade` as in BEIR, or `query 0 document grade` as in TREC."""
    judgments: dict[str, dict[str, int]] = {}
    for number, cells in _judgments(read_text(os.fspath(path)), os.fspath(path)):
        if len(cells) not in (3, 4) or not (cells[0] and cells[-2] and _GRADE.fullmatch(cells[-1])):
            raise InputError(
                f"{path}, line {number}: expected a query's id, a document's id and a whole grade, "
                f"not {' '.join(cells)[:80]!r}"
            )
        grade = int(re.split("[.,]", cells[-1])[0])
        judgments.setdefault(cells[0], {})[cells[-2]] = grade
    if not judgments:
        raise InputError(f"{path} has no judgments")
    return judgments


def trec_lines(query: str, hits: Sequence[Hit], first_rank: int = 1) -> Iterator[str]:
    for rank, hit in enumerate(hits, first_rank):
        yield f"{trec_name(query)} Q0 {trec_name(hit.id)} {rank} {hit.score:.9f} termdex"


def trec_name(name: str) -> str:
    """White space parts a run's columns, so in an id it is percent-encoded."""
    return name if name.isalnum() else re.sub(r"\s", lambda space: quote(space[0]), name)


def _judgments(content: str, path: str) -> list[Row]:
    lines = [line for line in lines_of(content) if not line[1].startswith("# ")]
    if all(_TREC_JUDGMENT.fullmatch(line) for _, line in lines):
        return [(number, line.split()) for number, line in lines]
    rows = [
        (number, cells if len(cells) > 1 else cells[0].split())
        for number, cells in rows_of(content, path, _GRADES)
        if not cells[0].startswith("# ")
    ]
    header, rows = under_header(rows, _GRADES)
    roles = ((*_QUERY_IDS, "query"), _DOCUMENT_IDS, _GRADES)
    named = [next((name for name in role if name in header), "") for role in roles]
    if all(named):
        return [(number, [_record(header, row).get(n, "") for n in named]) for number, row in rows]
    has_other_header = rows and not header and not any(map(str.isdigit, rows[0][1][-1]))
    return rows[1:] if has_other_header else rows


def _queries(content: str, path: str) -> Iterator[tuple[str, str]]:
    lines, name = lines_of(content), path.lower().removesuffix(".gz")
    if topics := _TOPIC.findall(content):
        yield from topics
    elif name.endswith((".jsonl", ".json")) or re.match(r'\s*(\[\s*)?\{\s*"', content):
        yield from (_query(record, number, path) for number, record in _json(lines, path))
    elif name.endswith(_TABLE_SUFFIXES) or (lines and "\t" in lines[0][1]):
        yield from _tabled_queries(rows_of(content, path, _TEXT_FIELDS), lines, path)
    else:
        yield from ((str(number), line) for number, line in lines)


def _tabled_queries(
    rows: list[Row], lines: list[tuple[int, str]], path: str
) -> Iterator[tuple[str, str]]:
    header, rows = under_header(rows, _TEXT_FIELDS)
    has_tabs = any("\t" in line for _, line in lines)
    if header:
        for position, (number, cells) in enumerate(rows, 1):
            if len(cells) > len(header):
                raise InputError(f"{path}, line {number}: it has more cells than the header")
            yield _query(dict.fromkeys(header, "") | _record(header, cells), position, path)
    elif all(len(cells) == 1 for _, cells in rows):
        yield from ((str(number), cells[0]) for number, cells in rows)
    elif not has_tabs and not all(_is_id_and_query(cells) for _, cells in rows):
        yield from ((str(number), line) for number, line in lines)  # commas within the queries
    else:
        for number, cells in rows:
            if not _is_id_and_query(cells):
                raise InputError(
                    f"{path}, line {number}: expected an id without spaces and a query; "
                    "for other columns, add a header that names id and query"
                )
            yield cells[0], cells[1]


def _is_id_and_query(cells: list[str]) -> bool:
    return len(cells) == 2 and " " not in cells[0]


def _json(lines: list[tuple[int, str]], path: str) -> Iterator[tuple[int, Any]]:
    """A record on each line, or one list of them."""
    if lines and lines[0][1].startswith("["):
        lines = [(lines[0][0], "\n".join(line for _, line in lines))]
    for number, line in lines:
        try:
            value = json.loads(line)
        except json.JSONDecodeError as error:
            where = f"{path}, line {number + error.lineno - 1}"
            raise InputError(f"{where}: not valid JSON: {error.msg}") from None
        yield from enumerate(value, 1) if isinstance(value, list) else [(number, value)]


def _query(record: Any, number: int, path: str) -> tuple[str, str]:
    items = record.items() if isinstance(record, dict) else ()
    fields = {name.strip().lower(): value for name, value in items if value is not None}
    text = next((fields[name] for name in _TEXT_FIELDS if name in fields), None)
    if not isinstance(text, str):
        raise InputError(f"{path}, query {number}: it has no text in a field named text or query")
    return str(next((fields[name] for name in _ID_FIELDS if name in fields), number)).strip(), text


def _record(header: list[str], cells: list[str]) -> dict[str, str]:
    return dict(zip(header, cells, strict=False))
