"""Search results with what a person needs beside the ids."""

from dataclasses import dataclass, field
from typing import Any

#: In an explanation, stands for the share of a semantic score that no word gave.
MEANING = "(meaning)"


@dataclass(frozen=True, slots=True)
class TermShare:
    """What one term adds to a hit's score."""

    term: str
    word: str  # a spelling of the term in the document
    count: int
    df: int
    idf: float
    share: float


@dataclass(frozen=True, slots=True)
class DetailedHit:
    """A hit with what a person needs to judge it."""

    id: str
    score: float
    title: str
    snippet: str
    metadata: dict[str, Any]
    #: The start and stop of each matched word, in code points.
    marks: list[tuple[int, int]] = field(default_factory=list)
    title_marks: list[tuple[int, int]] = field(default_factory=list)
    #: The id of the best part, in a collection that is split.
    part: str | None = None
    #: The page or anchor that the snippet is under, such as "page 3" or "#usage".
    location: str | None = None
    #: If asked for: the largest share first. The shares add up to the score.
    explanation: list[TermShare] | None = None


@dataclass(frozen=True, slots=True)
class Results:
    hits: list[DetailedHit]
    #: The query with its unknown words corrected, if the collection has near ones.
    suggestion: str | None = None
    #: For each field asked for, how many of all the matches have each value.
    facets: dict[str, dict[str, int]] = field(default_factory=dict)
