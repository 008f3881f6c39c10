"""A collection's settings: chosen at its first write and stored with it."""

import json
import os
import reprlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Literal, get_args

from engine.errors import SettingsError
from engine.languages import language_named

Normalize = Literal["stem", "lemma", "none"]
Split = Literal["none", "passage", "paragraph", "sentence", "line"]
Tf = Literal["log", "raw", "relative", "binary"]
Idf = Literal["smooth", "plain", "laplace", "none"]

_CHOICES = {
    "normalize": get_args(Normalize),
    "split": get_args(Split),
    "tf": get_args(Tf),
    "idf": get_args(Idf),
    "ngrams": (1, 2, 3, 4, 5),
    "char_ngrams": (0, 2, 3, 4, 5, 6, 7, 8),
}


@dataclass(frozen=True, slots=True)
class Settings:
    language: str = "english"
    normalize: Normalize = "stem"
    #: "none", a language, or the words themselves, sorted.
    stop_words: str | tuple[str, ...] = "none"
    ngrams: int = 1
    char_ngrams: int = 0
    split: Split = "none"
    tf: Tf = "log"
    idf: Idf = "smooth"

    def __post_init__(self) -> None:
        if self.ngrams > 1 and self.char_ngrams:
            raise SettingsError(
                "ngrams and char_ngrams exclude each other; set ngrams 1 or char_ngrams 0"
            )

    @property
    def is_split(self) -> bool:
        """Whether the stored documents are parts."""
        return self.split != "none"

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, stored: str) -> "Settings":
        values = json.loads(stored)
        return cls(**requested_settings(values))

    def require(self, requested: Mapping[str, Any]) -> None:
        """Raise unless these settings agree with all that was requested."""
        for name, value in requested.items():
            if (stored := getattr(self, name)) != value:
                raise SettingsError(
                    f"this collection has {name} {reprlib.repr(stored)}, not {reprlib.repr(value)}"
                    "; leave the setting out, or change it with `termdex configure`"
                )


def requested_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that a caller gave, checked and in their stored spelling. None is not given."""
    known = [setting.name for setting in fields(Settings)]
    if unknown := sorted(given.keys() - known):
        raise SettingsError(f"unknown setting {unknown[0]!r}; the settings are {', '.join(known)}")
    requested = {name: value for name, value in given.items() if value is not None}
    for name, choices in _CHOICES.items():
        if name in requested and requested[name] not in choices:
            raise SettingsError(
                f"{name} cannot be {requested[name]!r}; choose from {', '.join(map(str, choices))}"
            )
    if "language" in requested:
        requested["language"] = language_named(requested["language"])
    if "stop_words" in requested:
        requested["stop_words"] = _stop_words(requested["stop_words"])
    return requested


def _stop_words(given: str | os.PathLike[str] | Iterable[str]) -> str | tuple[str, ...]:
    """A file's words are stored, so that the collection does not depend on the file."""
    if isinstance(given, str):
        if given.lower() == "none":
            return "none"
        with suppress(SettingsError):
            if not os.path.splitext(given)[1]:  # noqa: PTH122
                return language_named(given)
    if isinstance(given, str | os.PathLike):
        try:
            lines = Path(given).read_text("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise SettingsError(
                f"stop_words is none, a language or a UTF-8 file; {given} is none: {error}"
            ) from None
        given = (line.replace(",", " ") for line in lines if not line.startswith("#"))
    return tuple(sorted({word for entry in given for word in entry.split()}))
