"""What a run over files did, and what it could not do."""

from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from engine.results import Changes


def place_in(path: str, line: int) -> str:
    """Line 0 stands for the whole file."""
    return f"{path}:{line}" if line else path


class Problem(NamedTuple):
    source: str  # a path, with the line if there is one
    reason: str


@dataclass(slots=True)
class IndexReport(Changes):
    #: Files that hold nothing to index. These are no failures.
    skipped: list[Problem] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    #: Guesses that were made, and parts of files that were left out.
    notes: list[Problem] = field(default_factory=list)
    #: Set if the collection is not split and its documents are long enough to gain by it.
    suggest_split: bool = False

    def count(self, changes: Changes) -> None:
        """Add those of one more transaction."""
        for name, count in asdict(changes).items():
            setattr(self, name, getattr(self, name) + count)
