"""The values in records: as JSON holds them, and as text."""

import json
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any

from engine.errors import InputError
from engine.sources import limits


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


def strings(value: Any) -> Iterator[str]:
    """Every string in a value that is not empty."""
    if isinstance(value, str):
        if value:
            yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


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


def _members(value: dict[str, Any] | list[Any]) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value
