"""eval."""

from typing import Annotated

import typer

from engine.commands import output
from engine.commands.options import (
    Csv,
    Db,
    Expand,
    Json,
    MinScore,
    Schema,
    Scoring,
    Where,
    open_index,
)
from engine.commands.searching import Semantic


def eval(
    queries: Annotated[
        str,
        typer.Argument(
            metavar="QUERIES", help="BEIR's queries.jsonl, TREC topics, or lines of id<TAB>text."
        ),
    ],
    qrels: Annotated[
        str, typer.Argument(metavar="QRELS", help="Judgments in BEIR's or TREC's layout.")
    ],
    k: Annotated[
        int, typer.Option("-k", min=1, metavar="N", help="Hits to judge for each query.")
    ] = 1000,
    min_score: MinScore = 0.0,
    where: Where = None,
    scoring: Scoring = "cosine",
    expand: Expand = False,
    semantic: Semantic = False,
    by_query: Annotated[
        bool, typer.Option("--by-query", help="Also list each query's figures.")
    ] = False,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Score the ranking against relevance judgments, as trec_eval would.

    Example: termdex eval queries.jsonl qrels.tsv --scoring bm25
    """
    output.require_one_format(as_json, as_csv)
    with open_index(db, schema) as index:
        found = index.evaluate(
            queries,
            qrels,
            k,
            min_score=min_score,
            where=where,
            scoring=scoring,
            expand=expand,
            semantic=semantic,
        )
    if found.missing:
        output.note(
            f"Left out {len(found.missing):,} judged but not in {queries}, "
            f"such as query {found.missing[0]!r}."
        )
    if not found.means["mrr"]:
        output.note("No relevant document was found. Are the judged ids those of this collection?")
    listed = found.by_query if by_query else {}
    rows = [(name, *figures.values()) for name, figures in [*listed.items(), ("all", found.means)]]
    if as_json:
        more = {"by_query": listed} if by_query else {}
        output.print_json({**found.means, "queries": len(found.by_query), **more})
    elif as_csv:
        output.print_csv(("query", *found.means), rows)
    elif by_query:
        cells = [(str(row[0]), *(f"{figure:.4f}" for figure in row[1:])) for row in rows]
        output.print_table(("query", *found.means), cells, numeric=4)
    else:
        means = [(measure, f"{figure:.4f}") for measure, figure in found.means.items()]
        output.print_table(("", ""), [*means, ("queries", f"{len(found.by_query):,}")], numeric=1)
