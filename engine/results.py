"""What the library returns. The commands print these as they are."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Hit(NamedTuple):
    id: str
    score: float


@dataclass(slots=True)
class Changes:
    """How many documents a write touched."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0


class TermStats(NamedTuple):
    term: str
    df: int
    idf: float | None  # None for a term that no document has


@dataclass(frozen=True, slots=True)
class Stats:
    database: str
    documents: int
    terms: int
    postings: int
    tokens: int
    segments: int
    bytes: int
    settings: dict[str, Any] = field(default_factory=dict)
