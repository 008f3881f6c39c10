"""What a search needs from engine.semantic, which is a layer above and so is handed in."""

from collections.abc import Sequence
from typing import Protocol

from engine.search.ranking import Top, Vector
from engine.search.selection import Selection
from engine.search.view import View


class Blend(Protocol):
    """One query's lexical score, mixed with each document's nearness in meaning."""

    def top(self, vector: Vector, allowed: Selection | None, min_score: float) -> Top: ...

    def share(self, vector: Vector, slot: int) -> float:
        """The part of a document's score that comes from meaning."""


class Meaning(Protocol):
    def of_text(self, view: View, text: str) -> Blend: ...

    def of_stored(self, view: View, numbers: Sequence[int]) -> Blend:
        """For a document, or for all the parts of one."""
