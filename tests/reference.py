"""Generates the two reference pages from the program: `python -m tests.reference`."""

import inspect
import re
import textwrap
from pathlib import Path

import typer

import engine
from engine.commands.app import COMMANDS, build_app

DOCS = Path(__file__).parent.parent / "docs"
_SHARED = ("db", "schema")


def commands_page():
    commands = typer.main.get_command(build_app()).commands
    lines = [
        "# Commands",
        "",
        "Generated from the program by `python -m tests.reference`.",
        "",
        "Results go to standard output, and progress, notes and errors to standard error. The exit",
        "status is 0 on success, hits or none; 1 on failure, or if some input could not be read;",
        "and 2 on bad usage. Every command takes:",
        *_table(commands["stats"], shared=True),
    ]
    for name in (name for group in COMMANDS.values() for name in group):
        summary, _, example = inspect.cleandoc(commands[name].help).partition("Example: ")
        lines += ["", f"## {name}", "", summary.strip(), "", "```sh", example, "```"]
        lines += _table(commands[name], shared=False)
    return "\n".join(lines) + "\n"


def _table(command, shared):
    hints = inspect.signature(command.callback).parameters
    rows = ["", "| Argument | Meaning |", "|---|---|"]
    for each in (each for each in command.params if (each.name in _SHARED) == shared):
        literal = re.search(r"Literal\[(.*?)\]", str(hints[each.name].annotation))
        choices = literal and literal[1].replace("'", "").replace(", ", "\\|")
        if each.param_type_name == "argument":
            spelled = each.metavar
        else:
            value = "" if each.is_flag else f" {each.metavar or choices or each.name.upper()}"
            spelled = ", ".join(each.opts) + value
        default = f" Default: {each.default}." if each.default else ""
        rows.append(f"| `{spelled}` | {each.help}{default} |")
    return rows


def python_page():
    lines = [
        "# Python",
        "",
        "Generated from the program by `python -m tests.reference`. The package is `engine`.",
        "It is typed. Errors that a caller can act on derive from `engine.TermdexError`.",
    ]
    lines += _entry("##", "Document", engine.Document) + _entry("##", "Index", engine.Index)
    lines += ["", "`len(index)`, `id in index` and `index[id]` work too."]
    for part in engine.Index.__mro__[1:-1]:
        for name, member in vars(part).items():
            if not name.startswith("_") and member.__doc__:  # an override has none
                lines += _entry("###", name, getattr(member, "fget", getattr(part, name)))
    return "\n".join(lines) + "\n"


def _entry(level, name, member):
    signature = inspect.signature(member)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    call = f"{name}{inspect.Signature(bare)}"
    if not inspect.isclass(member):
        returned = inspect.formatannotation(signature.return_annotation)
        call += " -> " + re.sub(r"[\w.]+\.|['\"]", "", returned)
    wrapped = textwrap.wrap(call, 96, subsequent_indent="    ")
    return [
        "",
        f"{level} {name}",
        "",
        "```text",
        *wrapped,
        "```",
        "",
        inspect.cleandoc(member.__doc__),
    ]


PAGES = {"commands.md": commands_page, "python.md": python_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8")
