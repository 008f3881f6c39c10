"""show, stats and terms."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from engine.commands import output
from engine.commands.options import Csv, Db, Json, K, Schema, open_index


def show(
    id_or_path: Annotated[str, typer.Argument(metavar="ID", help="An id, or a file's path.")],
    as_json: Json = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Print one document as it is stored.

    Example: termdex show notes/tea.md
    """
    with open_index(db, schema) as index:
        document = index[index.find_id(id_or_path) or id_or_path]
        parent = index.parent_of(document.id)
    if as_json:
        return output.print_json(asdict(document) | {"parent": parent})
    fields = [
        ("id", document.id),
        ("parent", parent or ""),
        ("title", document.title),
        *document.metadata.items(),
    ]
    for name, value in fields:
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if shown:
            output.say(output.one_line(f"{name}: {shown}"))
    output.say("\n" + document.text.replace("\r\n", "\n").rstrip("\n"))


def stats(as_json: Json = False, db: Db = None, schema: Schema = None) -> None:
    """Print the collection's size, embeddings and settings.

    Example: termdex stats --json
    """
    with open_index(db, schema) as index:
        facts, embedded = asdict(index.stats()), index.embeddings()
    if as_json:
        return output.print_json(facts | {"embeddings": embedded and asdict(embedded)})
    settings = facts.pop("settings")
    vectors = f"{embedded.vectors:,} by {embedded.model}" if embedded else "none"
    print_facts(facts | {"embeddings": vectors} | settings)


def print_facts(facts: dict[str, Any]) -> None:
    def shown(value: Any) -> str:
        if isinstance(value, tuple):
            return output.counted(len(value), "word")
        return f"{value:,}" if isinstance(value, int) else str(value)

    output.print_table(("", ""), [(name, shown(value)) for name, value in facts.items()])


def terms(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD]...", help="Without words, the commonest terms are listed."),
    ] = None,
    k: K = 20,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Print the document frequency and idf of words.

    Example: termdex terms tea coffee
    """
    output.require_one_format(as_json, as_csv)
    with open_index(db, schema) as index:
        found = index.terms(words or None, k)
    header = ("term", "df", "idf")
    if as_json:
        output.print_json({"terms": [row._asdict() for row in found]})
    elif as_csv:
        output.print_csv(header, found)
    else:
        rows = [(term, str(df), "" if idf is None else f"{idf:.4f}") for term, df, idf in found]
        output.print_table(header, rows, numeric=2)
