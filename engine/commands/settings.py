"""The options that are a collection's settings. None means that one was not given."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any

import typer

from engine.errors import SettingsError
from engine.settings import Idf, Normalize, Settings, Split, Tf, requested_settings


def _checked(parameter: typer.CallbackParam, value: Any) -> Any:
    """An impossible value is bad usage, unlike one that only conflicts with the collection."""
    name = str(parameter.name)
    try:
        return requested_settings({name: value}).get(name)
    except SettingsError as error:
        raise typer.BadParameter(str(error)) from None


def _option(text: str, **more: Any) -> Any:
    return typer.Option(help=text, rich_help_panel="Settings, stored with the collection", **more)


Language = Annotated[
    str | None,
    _option(
        "A Snowball language or its code. Default: english.", metavar="NAME", callback=_checked
    ),
]
NormalizeOption = Annotated[Normalize | None, _option("How words become terms. Default: stem.")]
StopWords = Annotated[
    str | None,
    _option("Words to leave out: none (default), a language, or a file.", metavar="LIST"),
]
Ngrams = Annotated[
    int | None, _option("Also index runs of up to N words.", metavar="N", callback=_checked)
]
CharNgrams = Annotated[
    int | None,
    _option(
        "Index runs of N characters in place of words; 0 is off.", metavar="N", callback=_checked
    ),
]
SplitOption = Annotated[Split | None, _option("Rank long documents by their best part.")]
TfOption = Annotated[Tf | None, _option("The weight of a count. Default: log.")]
IdfOption = Annotated[Idf | None, _option("The weight of a term's rarity. Default: smooth.")]


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The settings among a command's arguments."""
    return {setting.name: arguments[setting.name] for setting in fields(Settings)}
