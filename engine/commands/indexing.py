"""index."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated

import typer

from engine.commands import output, settings
from engine.commands.options import Db, Json, Schema, open_index
from engine.sources.report import IndexReport

_PROBLEMS_SHOWN = 20


def index(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="Files and folders; - reads JSON Lines from a pipe."
        ),
    ],
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Overwrite ids that repeat or that another source has."),
    ] = False,
    id_prefix: Annotated[str, typer.Option(help="Put this before the id of each record.")] = "",
    language: settings.Language = None,
    normalize: settings.NormalizeOption = None,
    stop_words: settings.StopWords = None,
    ngrams: settings.Ngrams = None,
    char_ngrams: settings.CharNgrams = None,
    split: settings.SplitOption = None,
    tf: settings.TfOption = None,
    idf: settings.IdfOption = None,
    as_json: Json = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Add or update files, folders and records.

    Example: termdex index notes/ articles.jsonl
    """
    with open_index(db, schema, create=True, **settings.given(locals())) as collection:
        with _progress_bar() as progress:
            report = collection.add_paths(
                paths, replace=replace, id_prefix=id_prefix, progress=progress
            )
        stats = collection.stats()
    _print_report(report, as_json)
    if stats.bytes:
        size = f"{output.counted(stats.documents, 'document')} ({stats.bytes / 1e6:,.1f} MB)"
        output.note(f"{output.short_id(stats.database)} holds {size}.")
    if report.failed:
        raise typer.Exit(1)


def _print_report(report: IndexReport, as_json: bool) -> None:
    problems = {"skipped": report.skipped, "failed": report.failed}
    for kind, listed in problems.items():
        for source, reason in listed[:_PROBLEMS_SHOWN]:
            output.note(f"{kind}: {output.short_id(source)}: {reason}")
        if len(listed) > _PROBLEMS_SHOWN:
            output.note(f"{kind}: {len(listed) - _PROBLEMS_SHOWN:,} more; --json lists all")
    if as_json:
        lists = {kind: [each._asdict() for each in listed] for kind, listed in problems.items()}
        output.print_json(asdict(report) | lists)
    else:
        counts = asdict(report) | {kind: len(listed) for kind, listed in problems.items()}
        output.say(", ".join(f"{n:,} {kind}" for kind, n in counts.items() if n or kind == "added"))


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Indexing", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
