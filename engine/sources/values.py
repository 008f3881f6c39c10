"""The values in records: as JSON holds them, and as text."""

import json
from collections.abc import Iterable, Iterator
from datetime import date, time
from decimal import Decimal
from itertools import chain, compress
from typing import Any

from engine.errors import InputError
from engine.sources import limits

_SCALARS = {str, int, float, bool, type(None)}
_CONTAINERS = {dict, list}


def as_json(value: Any, depth: int = 0) -> Any:
    """The value in JSON's types. Raises InputError if it is nested past the limit."""
    if value is None or isinstance(value, str | int | float):
        return value
    if depth >= limits.MAX_NESTING:
        raise InputError(limits.TOO_DEEP)
    if isinstance(value, dict):
        return {str(key): as_json(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each, depth + 1) for each in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, bytes):
        # Some writers store text so. An image or a digest is nothing to search or filter on.
        text = value.decode(errors="replace")
        return None if "\ufffd" in text else text
    return str(value)


def are_json(values: list[Any], depth: int = 0) -> bool:
    """Whether as_json would leave them all as they are. It is far quicker to ask."""
    for _ in range(depth, limits.MAX_NESTING + 1):
        types = set(map(type, values))
        if types <= _SCALARS or not types <= _SCALARS | _CONTAINERS:
            return types <= _SCALARS
        containers = compress(values, map(_CONTAINERS.__contains__, map(type, values)))
        values = list(chain.from_iterable(map(_members, containers)))
    return False


def strings(value: Any) -> Iterator[str]:
    """Every string in a value that is not empty."""
    for each in _members(value) if type(value) in _CONTAINERS else [value]:
        if type(each) in _CONTAINERS:
            yield from strings(each)
        elif each and isinstance(each, str):
            yield each


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        return "\n".join(filter(None, map(as_text, _members(value))))
    return "" if value is None or value != value else json.dumps(value)


def outline(value: Any) -> str:
    """All that a value says, its keys too, without JSON's escapes and brackets."""
    if isinstance(value, dict):
        return "\n".join(f"{key}: {outline(each)}" for key, each in value.items())
    return "\n".join(map(outline, value)) if isinstance(value, list) else as_text(value)


def _members(value: dict[str, Any] | list[Any]) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value
