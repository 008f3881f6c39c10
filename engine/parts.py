"""The ids of parts. In a collection that is split, every stored document is a part.

A parent's parts have consecutive document numbers, carry its title, metadata and source, and their
texts, end to end, are its text.
"""

from engine.documents import Document


def part_id(parent: str, position: int) -> str:
    """Positions count from 1. Every id ends so, which keeps all distinct from each other."""
    return f"{parent}#{position}"


def parent_id(part: str) -> str:
    return part.rpartition("#")[0]


def label_at(document: Document, offset: int) -> str:
    """The page or anchor that a place in the text falls under, or "".

    A part that begins inside a section lists that section with a negative offset.
    """
    labels = [label for start, label in document.sections if start <= offset and label]
    return labels[-1] if labels else ""
