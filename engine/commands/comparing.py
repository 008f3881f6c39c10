"""duplicates, neighbors and match."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.commands import output, sheets
from engine.commands.indexing import (
    Encoding,
    IdField,
    TextFields,
    TitleField,
    WholeFiles,
    note_problems,
)
from engine.commands.options import Csv, Db, Json, MinScore, Schema, open_index
from engine.commands.progress import ClusterAddress, ProgressBar
from engine.similarity import NEAR_DUPLICATE

if TYPE_CHECKING:
    from engine.similarity.results import Match
    from engine.similarity.review import Review

# In records of up to this many words, one misspelt name or code decides the match.
_SHORT_RECORD = 50
_CLOSE_MARGIN = 0.05

Threshold = Annotated[
    float,
    typer.Option(min=0, max=1, metavar="SCORE", help="Near-duplicates score at least this."),
]
Nearest = Annotated[int, typer.Option("-k", min=1, metavar="N", help="How many for each.")]
Fields = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME,...", help="Show these metadata fields beside the titles."),
]
Parts = Annotated[
    bool, typer.Option("--parts", help="In a split collection, compare parts, not documents.")
]


def duplicates(
    threshold: Threshold = NEAR_DUPLICATE,
    pairs: Annotated[
        bool, typer.Option("--pairs", help="List every pair, best first, instead of groups.")
    ] = False,
    fields: Fields = None,
    parts: Parts = False,
    as_json: Json = False,
    as_csv: Csv = False,
    cluster: ClusterAddress = None,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Find groups of near-duplicates, with the one to keep first.

    Example: termdex duplicates --threshold 0.8
    """
    output.require_one_format(as_json, as_csv)
    nothing = f"No two documents score {threshold:g} or more."
    with open_index(db, schema, cluster=cluster) as index, ProgressBar("Comparing") as bar:
        review = index.review(_names(fields), parts=parts)
        if pairs:
            sheet = review.pairs(index.pairs(threshold, parts=parts, progress=bar))
            return _print(review, sheet, bar, as_json, as_csv, nothing)
        groups = index.duplicates(threshold, parts=parts, progress=bar)
        bar.close()
        if as_json:
            return output.print_json({"groups": groups})
        _print(review, review.groups(groups), bar, as_json, as_csv, nothing)
    if groups:
        spare = output.counted(sum(map(len, groups)) - len(groups), "near-duplicate")
        output.note(f"{spare} in {output.counted(len(groups), 'group')}.")


def neighbors(
    k: Nearest = 10,
    min_score: MinScore = 0.0,
    collapse: Annotated[
        bool,
        typer.Option(
            "--collapse", help="Show one of each group of near-duplicates, and none of its own."
        ),
    ] = False,
    threshold: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            metavar="SCORE",
            help=f"What --collapse takes for a near-duplicate. Default: {NEAR_DUPLICATE}.",
        ),
    ] = None,
    fields: Fields = None,
    parts: Parts = False,
    as_json: Json = False,
    as_csv: Csv = False,
    cluster: ClusterAddress = None,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """List the nearest documents of every document: a related-items table.

    Example: termdex neighbors -k 5 --collapse --csv > related.csv
    """
    output.require_one_format(as_json, as_csv)
    if threshold is not None and not collapse:
        raise typer.BadParameter(
            "--threshold needs --collapse; for a lowest score, use --min-score"
        )
    with open_index(db, schema, cluster=cluster) as index, ProgressBar("Comparing") as bar:
        found = index.neighbors(
            k,
            min_score=min_score,
            collapse=collapse,
            threshold=NEAR_DUPLICATE if threshold is None else threshold,
            parts=parts,
            progress=bar,
        )
        review = index.review(_names(fields), parts=parts)
        _print(
            review, review.neighbors(found), bar, as_json, as_csv, "No document has a neighbour."
        )


def match(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="The outside records or files; - reads JSON Lines from a pipe."
        ),
    ],
    k: Nearest = 1,
    min_score: MinScore = 0.0,
    one_to_one: Annotated[
        bool, typer.Option("--one-to-one", help="Give no document to two records.")
    ] = False,
    id_field: IdField = None,
    text_field: TextFields = None,
    title_field: TitleField = None,
    whole_files: WholeFiles = False,
    encoding: Encoding = None,
    fields: Fields = None,
    parts: Parts = False,
    as_json: Json = False,
    as_csv: Csv = False,
    cluster: ClusterAddress = None,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Find the nearest indexed documents for each outside record, without indexing it.

    Example: termdex match supplier.csv --one-to-one --fields price --csv > review.csv
    """
    output.require_one_format(as_json, as_csv)
    if one_to_one and k != 1:
        raise typer.BadParameter("--one-to-one gives each record one document; leave out -k")
    with open_index(db, schema, cluster=cluster) as index, ProgressBar("Matching") as bar:
        records, report = index.read_records(
            paths,
            id_field=id_field,
            text_fields=text_field or (),
            title_field=title_field,
            whole_files=whole_files,
            encoding=encoding,
        )
        note_problems(report)
        found = index.match(
            records, k, min_score=min_score, one_to_one=one_to_one, parts=parts, progress=bar
        )
        matches = list(found)
        review = index.review(_names(fields), parts=parts)
        sheet = review.matches(matches, records)
        _print(review, sheet, bar, as_json, as_csv, "No records were read.")
        by_words = not index.settings.char_ngrams
    if records:
        _note_outcome(matches, one_to_one)
    if by_words and records and median(len(r.content.split()) for r in records) <= _SHORT_RECORD:
        output.note(
            "These records are short. If names or codes are spelled in several ways, "
            "`termdex configure --char-ngrams 3` matches more of them."
        )
    if report.failed or not records:
        raise typer.Exit(1)


def _note_outcome(matches: "list[Match]", one_to_one: bool) -> None:
    best = [match for match in matches if match.rank == 1]
    records = output.counted(len(best) + sum(match.b is None for match in matches), "record")
    close = sum((match.margin or 0) < _CLOSE_MARGIN for match in best)
    output.note(
        f"Matched {len(best):,} of {records}"
        + (f"; review first the {close:,} with a margin under {_CLOSE_MARGIN}." if close else ".")
    )
    if not one_to_one and (shared := len(best) - len({match.b for match in best})):
        output.note(
            f"Another record has the same best match as {shared:,} of them; "
            "--one-to-one gives each document once."
        )


def _names(fields: list[str] | None) -> list[str]:
    return [name.strip() for listed in fields or () for name in listed.split(",") if name.strip()]


def _print(
    review: "Review",
    sheet: tuple[list[str], Iterator[tuple[Any, ...]]],
    bar: ProgressBar,
    as_json: bool,
    as_csv: bool,
    nothing: str,
) -> None:
    header, rows = sheet
    first = list(islice(rows, 1))
    if sys.stdout.isatty():
        bar.close()
    if as_json:
        sheets.print_json_rows("pairs", header, chain(first, rows))
    elif as_csv:
        output.print_csv(header, chain(first, rows))
    else:
        sheets.print_table_rows(header, chain(first, rows))
    bar.close()
    if not first:
        return None if as_json else output.note(nothing)
    for field in sorted(review.unseen_fields):
        output.note(f"None of these documents has the field {field!r}.")
