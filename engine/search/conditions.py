"""The syntax of --where."""

import re
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from engine.errors import InputError

_COMPARISON = r"(?s)([^=<>]+?)(!=|<=|>=|==|=|<|>)(?![=<>])(.*)"
_MEMBERSHIP = r"(?s)([^=<>]+?) (not in|in) ([^=<>]+)"
_LISTED = r"""\s*("[^"]*"|'[^']*'|[^,]+)\s*(?:,|$)"""


class Condition(NamedTuple):
    field: str
    operator: str  # =, !=, <, <=, > or >=
    #: For = and !=, the alternatives.
    operands: tuple[str, ...]
    globs: bool = True

    @classmethod
    def among(cls, field: str, wanted: Any) -> "Condition":
        """Values from a program are data, so none is read as a glob."""
        listed = wanted if isinstance(wanted, list | tuple | set | frozenset) else [wanted]
        return cls(str(field), "=", tuple(map(spelled, listed)), globs=False)


def spelled(value: Any) -> str:
    """A value as it is typed in a condition and shown in a facet."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else str(value).strip()


@lru_cache(maxsize=256)
def parse_condition(text: str) -> Condition:
    if found := re.fullmatch(_COMPARISON, text):
        operator = "=" if found[2] == "==" else found[2]
        return Condition(_unquoted(found[1]), operator, (_unquoted(found[3]),))
    if found := re.fullmatch(_MEMBERSHIP, text):
        listed = found[3].strip()
        listed = listed[1:-1] if listed[:1] + listed[-1:] in ("()", "[]") else listed
        operands = tuple(map(_unquoted, re.findall(_LISTED, listed)))
        return Condition(_unquoted(found[1]), "=" if found[2] == "in" else "!=", operands)
    raise InputError(
        f"cannot read the condition {text!r}; write it like tag=x, 'year>=2020' or 'tag in x,y', "
        "with quotes so that the shell leaves < and > alone"
    )


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
