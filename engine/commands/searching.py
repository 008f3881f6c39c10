"""search and similar."""

import os
import re
from dataclasses import asdict
from typing import Annotated, Any

import typer

from engine.commands import output
from engine.commands.cards import print_results
from engine.commands.helping import Command
from engine.commands.options import (
    Csv,
    Db,
    Expand,
    Explain,
    Json,
    K,
    MinScore,
    Schema,
    Scoring,
    Where,
    complete_field,
    complete_word,
    open_index,
)
from engine.errors import InputError
from engine.results import Hit
from engine.search.results import Results

_BATCHES = "Many queries"
# Stands before a query word that starts with a hyphen. No argument can hold it.
_NOT_AN_OPTION = "\0"

Semantic = Annotated[
    bool, typer.Option("--semantic", help="Also rank by meaning. Run `termdex embed` first.")
]


class QueryCommand(Command):
    """Takes -word for an excluded word, where other commands see a row of short options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        valued = {
            name for each in self.params if not getattr(each, "is_flag", True) for name in each.opts
        }
        marked = [
            _NOT_AN_OPTION + argument
            if re.fullmatch(r"(?s)-(?!-|h$|k\d*$).+", argument) and before not in valued
            else argument
            for before, argument in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, marked)


PARSERS = {"search": QueryCommand}


def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY",
            help='Any text. It may have "a phrase", +required, -excluded, prefix* and typo~.',
            autocompletion=complete_word,
        ),
    ] = None,
    k: K = 10,
    offset: Annotated[int, typer.Option(min=0, metavar="N", help="Skip the first N hits.")] = 0,
    min_score: MinScore = 0.0,
    where: Where = None,
    facet: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD",
            help="Count this field's values over all matches.",
            autocompletion=complete_field,
        ),
    ] = None,
    literal: Annotated[
        bool, typer.Option("--literal", help="Take all punctuation as text.")
    ] = False,
    explain: Explain = False,
    scoring: Scoring = "cosine",
    expand: Expand = False,
    semantic: Semantic = False,
    queries: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Run each plain-text query in a file: one to a line, id<TAB>text, or JSON Lines.",
            rich_help_panel=_BATCHES,
        ),
    ] = None,
    trec: Annotated[
        bool, typer.Option("--trec", help="Print a TREC run.", rich_help_panel=_BATCHES)
    ] = False,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Find the documents that best match some words.

    Example: termdex search '"green tea" brew* -bags' --where 'year>=2020'
    """
    if as_json + as_csv + trec > 1:
        raise typer.BadParameter("choose one of --json, --csv and --trec")
    if bool(words) == (queries is not None):
        raise typer.BadParameter("give either QUERY or --queries")
    if (facet or explain) and (queries or trec or as_csv):
        raise typer.BadParameter("--facet and --explain do not go with --queries, --trec or --csv")
    query = " ".join(words or ()).replace(_NOT_AN_OPTION, "")
    ranking: dict[str, Any] = {
        "offset": offset,
        "min_score": min_score,
        "where": where,
        "scoring": scoring,
        "expand": expand,
        "semantic": semantic,
    }
    with open_index(db, schema) as index:
        if queries is not None:
            from engine.evaluation import read_queries

            texts = read_queries(queries)
            run = dict(zip(texts, index.search_many(texts.values(), k, **ranking), strict=True))
        elif trec:
            run = {"1": index.search(query, k, literal=literal, **ranking)}
        else:
            results = index.search_results(
                query, k, literal=literal, facet=facet, explain=explain, **ranking
            )
            return _print_results(results, as_json, as_csv, first_rank=offset + 1)
    _print_run(run, trec, as_json, as_csv, first_rank=offset + 1)


def similar(
    id_or_path: Annotated[
        str | None, typer.Argument(metavar="ID_OR_PATH", help="A document's id, or any file.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Compare with this text instead.")
    ] = None,
    k: K = 10,
    min_score: MinScore = 0.0,
    where: Where = None,
    semantic: Semantic = False,
    explain: Explain = False,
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
    if explain and as_csv:
        raise typer.BadParameter("--explain does not go with --csv")
    with open_index(db, schema) as index:
        found = index.find_id(id_or_path) if id_or_path is not None else None
        if id_or_path is not None and found is None:
            if not os.path.exists(id_or_path):  # noqa: PTH110
                raise InputError(
                    f"{id_or_path!r} is neither an id nor a file; for text, use --text"
                )
            from engine.sources.reading import read_text

            text = read_text(id_or_path)
        results = index.similar_results(
            found,
            k,
            text=text,
            min_score=min_score,
            where=where,
            semantic=semantic,
            explain=explain,
        )
    _print_results(results, as_json, as_csv, first_rank=1)


def _print_results(results: Results, as_json: bool, as_csv: bool, first_rank: int) -> None:
    if as_json:
        output.print_json(asdict(results))
    elif as_csv:
        rows = [
            (rank, hit.id, hit.score, hit.title, hit.snippet, hit.location)
            for rank, hit in enumerate(results.hits, first_rank)
        ]
        output.print_csv(("rank", "id", "score", "title", "snippet", "location"), rows)
    else:
        print_results(results, first_rank)


def _print_run(
    run: dict[str, list[Hit]], trec: bool, as_json: bool, as_csv: bool, first_rank: int
) -> None:
    from engine.evaluation import trec_lines

    header = ("query", "id", "rank", "score")
    rows = (
        (query, hit.id, rank, hit.score)
        for query, hits in run.items()
        for rank, hit in enumerate(hits, first_rank)
    )
    if trec:
        for query, hits in run.items():
            if hits:
                output.say("\n".join(trec_lines(query, hits, first_rank)))
    elif as_json:
        listed = [{"id": query, "hits": [hit._asdict() for hit in run[query]]} for query in run]
        output.print_json({"queries": listed})
    elif as_csv:
        output.print_csv(header, rows)
    else:
        cells = [
            (q, output.short_id(name), str(rank), f"{score:.4f}") for q, name, rank, score in rows
        ]
        output.print_table(header, cells, numeric=2)
