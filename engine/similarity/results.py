"""What the comparisons and descriptions return. Importing this loads no numpy."""

from dataclasses import dataclass
from typing import NamedTuple

#: Two ids and their score. Millions of named tuples would take longer to make than to find.
Pair = tuple[str, str, float]


class Match(NamedTuple):
    """An outside record `a` and a stored document `b`. Without a match, all but `a` is None."""

    a: str
    b: str | None = None
    score: float | None = None
    #: The score less that of the runner-up, which is 0 if there is none.
    margin: float | None = None
    rank: int | None = None


class Keyword(NamedTuple):
    word: str
    score: float


@dataclass(frozen=True, slots=True)
class Vector:
    #: For each of the document's terms, in order of first appearance.
    weights: dict[str, float]
    #: For each entry of the vocabulary, if one was given.
    vector: list[float] | None = None
