"""remove."""

import os
from typing import Annotated

import typer

from engine.commands import output
from engine.commands.options import Db, Json, Schema, open_index
from engine.errors import DocumentNotFoundError

_FOLDER_CURE = "`termdex index FOLDER --exclude '*' --prune` removes a folder's documents"


def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, or paths of files.")],
    as_json: Json = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Remove documents from the collection. No file is touched.

    Example: termdex remove notes/old.md
    """
    with open_index(db, schema) as collection:
        found = {given: collection.find_id(given) for given in ids}
        removed = collection.remove(filter(None, found.values()))
    if as_json:
        output.print_json({"removed": removed})
    else:
        output.say(f"Removed {output.counted(removed, 'document')}.")
    missing = [given for given, stored in found.items() if stored is None]
    for given in missing:
        cure = f"; {_FOLDER_CURE}" if os.path.isdir(given) else ""  # noqa: PTH112
        output.note(f"termdex: {DocumentNotFoundError(given)}{cure}")
    if missing:
        raise typer.Exit(1)
