"""The list of commands, and how any of them ends."""

import logging
import sys
from importlib import import_module

import typer

from engine.commands.helping import Command, Group
from engine.commands.output import note
from engine.errors import TermdexError

# By group, each command and the module that has a function of its name.
COMMANDS = {
    "Everyday": {
        "index": "indexing",
        "search": "searching",
        "similar": "searching",
        "show": "inspecting",
        "remove": "removing",
        "serve": "serving",
    },
    "Compare": {"duplicates": "comparing", "neighbors": "comparing", "match": "comparing"},
    "Learn": {"classify": "learning", "embed": "learning", "baseline": "learning"},
    "Inspect": {
        "keywords": "describing",
        "vector": "describing",
        "terms": "inspecting",
        "stats": "inspecting",
        "eval": "evaluating",
    },
    "Maintain": {
        "export": "exporting",
        "configure": "configuring",
        "check": "maintaining",
        "optimize": "maintaining",
        "migrate": "maintaining",
    },
}


def build_app(only: str | None = None) -> typer.Typer:
    """typer inspects every command that it is given, so a run gives it just the one named."""
    app = typer.Typer(
        name="termdex",
        cls=Group,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_termdex)
    listed = [
        (name, module, group) for group in COMMANDS for name, module in COMMANDS[group].items()
    ]
    for name, module, group in [each for each in listed if each[0] == only] or listed:
        source = import_module(f"engine.commands.{module}")
        parser = getattr(source, "PARSERS", {}).get(name, Command)
        app.command(name, cls=parser, rich_help_panel=group)(getattr(source, name))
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
