"""serve."""

from functools import partial
from importlib.util import find_spec
from typing import Annotated

import typer

from engine.commands import output
from engine.commands.options import Db, Schema, open_index
from engine.commands.settings import Language, SplitOption
from engine.errors import InputError, MissingExtraError


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token.")
    ] = "127.0.0.1",
    writable: Annotated[
        bool, typer.Option("--writable", help="Allow adding and removing documents.")
    ] = False,
    token: Annotated[
        str | None,
        typer.Option(envvar="TERMDEX_TOKEN", metavar="SECRET", help="Clients must send this."),
    ] = None,
    language: Language = None,
    split: SplitOption = None,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Open the collection to a browser, and to other programs as a JSON API.

    Example: termdex serve --writable
    """
    from engine.server.access import Access

    try:
        access = Access(host, writable, token)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise MissingExtraError("serve", "server")
    from engine.server.running import run

    def announce(address: str) -> None:
        mode = "writable" if writable else "read-only"
        output.note(f"Serving at {address} ({mode}{', with a token' * bool(token)}). Ctrl-C stops.")

    opened = partial(open_index, db, schema, create=writable, language=language, split=split)
    run(opened, access, port, announce)
