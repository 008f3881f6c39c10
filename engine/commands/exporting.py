"""export."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from engine.commands import output
from engine.commands.options import Db, Json, Schema, open_index
from engine.settings import Settings

_MATRIX_SUFFIXES = (".npz", ".mtx")
_LINES_SUFFIXES = (".jsonl", ".ndjson", ".json")


def export(
    path: Annotated[
        str | None,
        typer.Argument(
            metavar="[PATH]",
            help="A .jsonl or .jsonl.gz file; .npz or .mtx for the matrix. Default: the output.",
        ),
    ] = None,
    to: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="The same as PATH.")
    ] = None,
    unique: Annotated[
        bool, typer.Option("--unique", help="Keep one of each group of near-duplicates.")
    ] = False,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="From which --unique sees duplicates. Default: 0.9."),
    ] = None,
    as_json: Json = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Write the documents as JSON Lines that index reads back, or the TF-IDF matrix.

    Example: termdex export | termdex index - --db postgresql://localhost/app
    """
    if path and to:
        raise typer.BadParameter("give either PATH or --output")
    path = None if (path or to) == "-" else path or to
    name = (path or "").lower()
    _require_sense(name, unique, threshold, as_json)
    with open_index(db, schema) as index:
        if path and name.endswith(_MATRIX_SUFFIXES):
            files, count = list(map(str, index.save_matrix(path))), None
        else:
            chosen = {} if threshold is None else {"threshold": threshold}
            ids = index.unique_ids(**chosen) if unique else None  # type: ignore[arg-type]
            files, count = [path] if path else [], index.export(path or sys.stdout.buffer, ids=ids)
            _note_settings(index.settings)
    if as_json:
        output.print_json({"exported": count, "files": files})
    elif files:
        what = "the matrix" if count is None else output.counted(count, "document")
        output.note(f"Wrote {what} to {' and '.join(files)}.")


def _require_sense(name: str, unique: bool, threshold: float | None, as_json: bool) -> None:
    is_matrix = name.endswith(_MATRIX_SUFFIXES)
    if threshold is not None and not unique:
        raise typer.BadParameter("--threshold goes with --unique")
    if as_json and not name:
        raise typer.BadParameter("--json needs a PATH for the documents to go to")
    if unique and is_matrix:
        raise typer.BadParameter("--unique is for JSON Lines; the matrix has every document")
    if name and not is_matrix and not name.removesuffix(".gz").endswith(_LINES_SUFFIXES):
        raise typer.BadParameter("PATH must end in .jsonl, .jsonl.gz, .npz or .mtx")


def _note_settings(settings: Settings) -> None:
    """They belong to the collection, so a new one would silently get the defaults."""
    defaults = asdict(Settings())
    options = [
        f"--{name.replace('_', '-')} {'FILE' if isinstance(value, tuple) else value}"
        for name, value in asdict(settings).items()
        if value != defaults[name]
    ]
    if options:
        output.note(f"For the same results elsewhere, index this with {' '.join(options)}.")
