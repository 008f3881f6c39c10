"""Search results with what a person needs beside the ids."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class DetailedHit:
    """A hit with what a person needs to judge it."""

    id: str
    score: float
    title: str
    snippet: str
    metadata: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Results:
    hits: list[DetailedHit]
