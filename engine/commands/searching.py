"""search and similar."""

import os
import shutil
import sys
import textwrap
from dataclasses import asdict
from typing import Annotated

import typer

from engine.commands import output
from engine.commands.options import Csv, Db, Json, K, MinScore, Schema, open_index
from engine.errors import InputError
from engine.search.results import DetailedHit, Results

_MAX_WIDTH = 100


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Any text.")],
    k: K = 10,
    offset: Annotated[int, typer.Option(min=0, metavar="N", help="Skip the first N hits.")] = 0,
    min_score: MinScore = 0.0,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Find the documents that best match some words.

    Example: termdex search "green tea" -k 5
    """
    output.require_one_format(as_json, as_csv)
    with open_index(db, schema) as index:
        results = index.search_results(" ".join(query), k, offset=offset, min_score=min_score)
    _print_results(results, as_json, as_csv, first_rank=offset + 1)


def similar(
    id_or_path: Annotated[
        str | None, typer.Argument(metavar="ID_OR_PATH", help="A document's id, or any file.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="Compare with this text instead.")] = None,
    k: K = 10,
    min_score: MinScore = 0.0,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Find the documents nearest to a document, a file or a text.

    Example: termdex similar notes/tea.md
    """
    output.require_one_format(as_json, as_csv)
    if (id_or_path is None) == (text is None):
        raise typer.BadParameter("give either ID_OR_PATH or --text")
    with open_index(db, schema) as index:
        found = index.find_id(id_or_path) if id_or_path is not None else None
        if id_or_path is not None and found is None:
            if not os.path.exists(id_or_path):  # noqa: PTH110
                raise InputError(
                    f"{id_or_path!r} is neither an id nor a file; for text, use --text"
                )
            from engine.sources.reading import read_text

            text = read_text(id_or_path)
        results = index.similar_results(found, k, text=text, min_score=min_score)
    _print_results(results, as_json, as_csv, first_rank=1)


def _print_results(results: Results, as_json: bool, as_csv: bool, first_rank: int) -> None:
    ranked = list(enumerate(results.hits, first_rank))
    if as_json:
        output.print_json(asdict(results))
    elif as_csv:
        rows = [(rank, hit.id, hit.score, hit.title, hit.snippet) for rank, hit in ranked]
        output.print_csv(("rank", "id", "score", "title", "snippet"), rows)
    elif not ranked:
        output.note("No documents match.")
    elif sys.stdout.isatty():
        for rank, hit in ranked:
            _print_card(rank, hit)
    else:
        output.print_table(
            ("score", "id", "title", "snippet"),
            [(f"{h.score:.4f}", output.short_id(h.id), h.title, h.snippet) for h in results.hits],
        )


def _print_card(rank: int, hit: DetailedHit) -> None:
    width = min(shutil.get_terminal_size().columns, _MAX_WIDTH)
    indent = " " * 11
    name = typer.style(output.one_line(output.short_id(hit.id)), fg="cyan")
    lines = [f"{rank:>3} {hit.score:.4f} {name}"]
    for text, bold in ((hit.title, True), (hit.snippet, False)):
        wrapped = textwrap.wrap(output.one_line(text), max(width - len(indent), 20))
        lines += [indent + typer.style(line, bold=bold) for line in wrapped]
    typer.echo("\n".join(lines), color=not os.environ.get("NO_COLOR"))
