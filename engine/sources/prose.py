"""Putting extracted paragraphs together."""

from typing import Any

from engine.documents import Document, Section
from engine.sources import limits


class Prose:
    """Paragraphs with a blank line between them, and the sections that they begin."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._sections: list[Section] = []
        self._length = 0
        self._label: str | None = None

    def __bool__(self) -> bool:
        return bool(self._paragraphs)

    def begin_section(self, label: str = "") -> None:
        """At the next paragraph. Of several that begin together, the last label stays."""
        self._label = label or self._label or ""

    def add(self, paragraph: str) -> None:
        if not paragraph or paragraph.isspace():
            return
        limits.require_short(self._length + len(paragraph))
        if self._label is not None:
            self._sections.append(Section(self._length, self._label))
            self._label = None
        self._paragraphs.append(paragraph)
        self._length += len(paragraph) + 2

    def document(self, path: str, title: str = "", **metadata: Any) -> Document:
        known = {name: value for name, value in metadata.items() if value}
        text = "\n\n".join(self._paragraphs)
        return Document(path, text, " ".join(title.split()), known, tuple(self._sections))
