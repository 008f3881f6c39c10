"""What a run over files did, and what it could not do."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine.results import Changes


class Problem(NamedTuple):
    source: str  # a path, with the line if there is one
    reason: str


@dataclass(slots=True)
class IndexReport(Changes):
    #: Files that hold nothing to index. These are no failures.
    skipped: list[Problem] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
