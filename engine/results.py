"""What the library returns. The commands print these as they are."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Hit(NamedTuple):
    id: str
    score: float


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


@dataclass(slots=True)
class Changes:
    """How many documents a write touched."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0


class Problem(NamedTuple):
    source: str  # a path, with the line if there is one
    reason: str


@dataclass(slots=True)
class IndexReport(Changes):
    #: Files that hold nothing to index. These are no failures.
    skipped: list[Problem] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)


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
