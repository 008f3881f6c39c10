"""index."""

from dataclasses import fields
from typing import Annotated, Any

import typer

from engine.commands import output, settings
from engine.commands.options import Db, Json, Schema, open_index
from engine.commands.progress import ClusterAddress, ProgressBar
from engine.results import Changes
from engine.sources.report import IndexReport, Problem

_PROBLEMS_SHOWN = 20
_ALIKE_SHOWN = 3
_FOLDERS, _RECORDS = "Folders", "Records"


def _field(purpose: str) -> Any:
    return typer.Option(metavar="NAME", help=purpose, rich_help_panel=_RECORDS)


IdField = Annotated[str | None, _field("The field that is the id. Default: id or _id.")]
TextFields = Annotated[
    list[str] | None, _field("A field to search; repeatable. Default: text, body or content.")
]
TitleField = Annotated[str | None, _field("The field that is the title. Default: title.")]
WholeFiles = Annotated[
    bool,
    typer.Option(
        "--whole-files", help="A document for each file, not each record.", rich_help_panel=_RECORDS
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of the files that are not Unicode. Default: detected."),
]


def index(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="Files and folders; - reads JSON Lines from a pipe."
        ),
    ],
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Only files like this.", rich_help_panel=_FOLDERS),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB", help="No files or folders like this.", rich_help_panel=_FOLDERS
        ),
    ] = None,
    prune: Annotated[
        bool,
        typer.Option(
            "--prune",
            help="Remove all that the paths no longer give, even if that is everything.",
            rich_help_panel=_FOLDERS,
        ),
    ] = False,
    id_field: IdField = None,
    text_field: TextFields = None,
    title_field: TitleField = None,
    whole_files: WholeFiles = False,
    encoding: Encoding = None,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace",
            help="Overwrite ids that repeat or that another source has.",
            rich_help_panel=_RECORDS,
        ),
    ] = False,
    id_prefix: Annotated[
        str,
        typer.Option(
            metavar="TEXT", help="Put this before the id of each record.", rich_help_panel=_RECORDS
        ),
    ] = "",
    language: settings.Language = None,
    normalize: settings.NormalizeOption = None,
    stop_words: settings.StopWords = None,
    ngrams: settings.Ngrams = None,
    char_ngrams: settings.CharNgrams = None,
    split: settings.SplitOption = None,
    tf: settings.TfOption = None,
    idf: settings.IdfOption = None,
    cluster: ClusterAddress = None,
    as_json: Json = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Add or update files, folders and records.

    Example: termdex index notes/ articles.jsonl
    """
    given = settings.given(locals())
    with open_index(db, schema, create=True, cluster=cluster, **given) as collection:
        with ProgressBar("Indexing") as progress:
            report = collection.add_paths(
                paths,
                include=include or (),
                exclude=exclude or (),
                prune=prune,
                id_field=id_field,
                text_fields=text_field or (),
                title_field=title_field,
                whole_files=whole_files,
                encoding=encoding,
                replace=replace,
                id_prefix=id_prefix,
                progress=progress,
            )
        stats = collection.stats()
    _print_report(report, as_json)
    if report.suggest_split:
        output.note(
            "These documents are long. `termdex configure --split passage` finds each by its best"
            " passage, as does --split passage on a new collection."
        )
    if stats.bytes:
        size = f"{output.counted(stats.documents, 'document')} ({stats.bytes / 1e6:,.1f} MB)"
        output.note(f"{output.short_id(stats.database)} holds {size}.")
    if report.failed:
        raise typer.Exit(1)


def note_problems(report: IndexReport) -> None:
    _note("note", report.notes, _ALIKE_SHOWN)
    _note("skipped", report.skipped, _ALIKE_SHOWN)
    _note("failed", report.failed, _PROBLEMS_SHOWN)


def _note(kind: str, problems: list[Problem], most_alike: int) -> None:
    by_reason: dict[str, list[Problem]] = {}
    for problem in problems:
        by_reason.setdefault(problem.reason, []).append(problem)
    # The rarest reasons first, so that a thousand images hide no scan.
    groups = sorted(by_reason.values(), key=len)
    shown = [problem for alike in groups for problem in alike[:most_alike]][:_PROBLEMS_SHOWN]
    for source, reason in shown:
        output.note(f"{kind}: {output.short_id(source)}: {reason}")
    if len(problems) > len(shown):
        output.note(f"{kind}: {len(problems) - len(shown):,} more")


def _print_report(report: IndexReport, as_json: bool) -> None:
    note_problems(report)
    problems = {"skipped": report.skipped, "failed": report.failed}
    counts = {field.name: getattr(report, field.name) for field in fields(Changes)}
    if as_json:
        lists = {kind: [each._asdict() for each in listed] for kind, listed in problems.items()}
        output.print_json(counts | lists)
    else:
        counts |= {kind: len(listed) for kind, listed in problems.items()}
        output.say(", ".join(f"{n:,} {kind}" for kind, n in counts.items() if n or kind == "added"))
