"""What a search may ask for, beside its query and its cut."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from engine.errors import InputError
from engine.search.conditions import Condition, parse_condition

if TYPE_CHECKING:
    from engine.search.meaning import Meaning

Scoring = Literal["cosine", "bm25"]
#: Conditions as --where takes them, or a mapping from each field to the value(s) it may have.
Where = str | Iterable[str] | Mapping[str, Any] | None

_SCORINGS = get_args(Scoring)


class Options(NamedTuple):
    where: tuple[Condition, ...] = ()
    scoring: Scoring = "cosine"
    expand: bool = False
    facet: tuple[str, ...] = ()
    explain: bool = False
    meaning: "Meaning | None" = None

    @classmethod
    def of(
        cls,
        where: Where = None,
        scoring: Scoring = "cosine",
        expand: bool = False,
        facet: str | Iterable[str] | None = None,
        explain: bool = False,
        meaning: "Meaning | None" = None,
    ) -> "Options":
        """From what a caller gave. Raises InputError."""
        if scoring not in _SCORINGS:
            raise InputError(f"scoring cannot be {scoring!r}; choose from {', '.join(_SCORINGS)}")
        conditions = (
            tuple(Condition.among(field, value) for field, value in where.items())
            if isinstance(where, Mapping)
            else tuple(map(parse_condition, _strings("where", where)))
        )
        return cls(conditions, scoring, expand, _strings("facet", facet), explain, meaning)


def _strings(name: str, given: str | Iterable[str] | None) -> tuple[str, ...]:
    if given is None:
        return ()
    listed = (given,) if isinstance(given, str) or not isinstance(given, Iterable) else tuple(given)
    for each in listed:
        if not isinstance(each, str):
            raise InputError(f"{name} takes strings, not {type(each).__name__}")
    return listed
