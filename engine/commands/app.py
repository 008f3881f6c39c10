"""The list of commands, and how any of them ends."""

import logging
import sys
from collections.abc import Callable

import typer

from engine.commands import inspecting, maintaining, searching, writing
from engine.commands.output import note
from engine.errors import TermdexError

Command = Callable[..., None]

COMMANDS: dict[str, tuple[Command, ...]] = {
    "Everyday": (
        writing.index,
        searching.search,
        searching.similar,
        inspecting.show,
        writing.remove,
    ),
    "Inspect": (inspecting.stats, inspecting.terms),
    "Maintain": (maintaining.check, maintaining.optimize, maintaining.migrate),
}


def build_app(only: str | None = None) -> typer.Typer:
    """typer inspects every command that it is given, so a run gives it just the one named."""
    app = typer.Typer(
        name="termdex",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_termdex)
    listed = [(group, command) for group, commands in COMMANDS.items() for command in commands]
    for group, command in [each for each in listed if each[1].__name__ == only] or listed:
        app.command(rich_help_panel=group)(command)
    return app


def run(arguments: list[str]) -> None:
    """Always raises SystemExit. typer ends quietly on Ctrl-C and on a closed pipe."""
    logging.basicConfig(format="termdex: %(message)s")
    try:
        build_app(only=arguments[0] if arguments else None)(arguments, prog_name="termdex")
    except (TermdexError, OSError) as error:
        note(f"termdex: {error}")
        sys.exit(1)


def _termdex() -> None:
    """Search a collection and find similar documents, with exact TF-IDF scores after any write.

    Start with: termdex index FOLDER
    """
