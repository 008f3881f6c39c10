"""check, optimize and migrate."""

from typing import Annotated

import typer

from engine.commands import output
from engine.commands.options import Db, Json, Schema, open_index


def check(
    repair: Annotated[
        bool, typer.Option("--repair", help="Derive again whatever differs.")
    ] = False,
    as_json: Json = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Recompute everything from the stored text, and compare.

    Example: termdex check --db notes.db
    """
    with open_index(db, schema) as index:
        found = index.check(repair=repair)
        problems = index.check() if repair and found else found
    repaired = [problem for problem in found if problem not in problems]
    if as_json:
        output.print_json({"ok": not problems, "problems": problems, "repaired": repaired})
    else:
        for problem in repaired:
            output.say(f"repaired: {problem}")
        output.say("\n".join(problems) or "The collection is sound.")
    if problems:
        raise typer.Exit(1)


def optimize(as_json: Json = False, db: Db = None, schema: Schema = None) -> None:
    """Merge the postings and give back the space of removed documents.

    Example: termdex optimize
    """
    with open_index(db, schema) as index:
        before = index.stats().bytes
        index.optimize()
        after = index.stats().bytes
    if as_json:
        output.print_json({"ok": True, "problems": [], "bytes_before": before, "bytes": after})
    else:
        output.say(f"The collection took {before / 1e6:,.1f} MB and takes {after / 1e6:,.1f} MB.")


def migrate(as_json: Json = False, db: Db = None, schema: Schema = None) -> None:
    """Upgrade a collection that an earlier termdex made.

    Example: termdex migrate --db notes.db
    """
    from engine.index import Index

    before, after = Index.migrate(db, schema=schema)
    if as_json:
        output.print_json(
            {"ok": True, "problems": [], "revision_before": before, "revision": after}
        )
    elif before == after:
        output.say(f"The collection is up to date, at revision {after}.")
    else:
        output.say(f"The collection went from revision {before} to {after}.")
