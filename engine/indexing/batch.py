"""Documents in columns, a few megabytes at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TypeVar

from engine.documents import (
    MAX_ID_BYTES,
    MAX_TEXT_CHARACTERS,
    Document,
    encode_metadata,
    encode_sections,
    storable,
)
from engine.errors import InputError
from engine.indexing.numbering import Lines
from engine.storage.columns import Column, Columns, Joined
from engine.storage.documents import StoredDocument

BATCH_CHARACTERS = 2_000_000
# What a document costs beside its text, so that empty ones fill a batch too.
_OVERHEAD = 50
# Measuring metadata is slow, so one document stands for this many.
_SAMPLED = 16

Text = TypeVar("Text", Document, StoredDocument)


@dataclass
class Batch:
    """Storable documents with distinct ids."""

    ids: list[str]
    titles: list[str | None]
    texts: list[str]
    metadata: list[str | None]
    sections: list[str | None]
    sources: list[int | None]
    #: The line of each in its source, for messages; 0 where there is none.
    lines: list[int]

    @property
    def contents(self) -> Lines:
        """What is analysed: each title and text as one line."""
        data, offsets = self._encoded
        return Lines(data, offsets[:: self._lines_a_document])

    def columns(self) -> Columns:
        """For the `documents` table, without those that are null throughout."""
        data, offsets = self._encoded
        starts, stops, step = offsets[:-1], offsets[1:] - 1, self._lines_a_document
        columns: dict[str, Column] = {"id": self._joined_ids}
        if step > 1:
            columns["title"] = Joined(data, starts[::2], stops[::2], self.titles)
        columns["text"] = Joined(
            data, starts[step - 1 :: step], stops[step - 1 :: step], self.texts
        )
        for name, values in ("metadata", self.metadata), ("sections", self.sections):
            if any(values):
                columns[name] = Joined.nullable(values)
        if self.sources.count(None) < len(self):
            columns["source"] = self.sources
        return columns

    @cached_property
    def _lines_a_document(self) -> int:
        return 2 if any(self.titles) else 1

    @cached_property
    def _encoded(self) -> Lines:
        if self._lines_a_document == 1:
            return Lines.encoding(self.texts)
        lines = self.texts * 2
        lines[::2], lines[1::2] = [title or "" for title in self.titles], self.texts
        return Lines.encoding(lines)

    @cached_property
    def _joined_ids(self) -> Joined:
        return Joined.of(self.ids)

    @classmethod
    def of(cls, documents: list[Document]) -> "Batch":
        """The last document with each id. Raises InputError if one cannot be stored."""
        # The slow way mends each document, or says what is wrong with it.
        return cls.if_plainly_storable(documents) or cls._unchecked(
            list({each.id: each for each in map(storable, documents)}.values())
        )

    @classmethod
    def if_plainly_storable(cls, documents: list[Document]) -> "Batch | None":
        try:
            batch = cls._unchecked(documents)
            return batch if batch._is_plainly_storable() else None
        except (AttributeError, TypeError, ValueError, InputError):
            return None

    @classmethod
    def of_stored(cls, rows: list[StoredDocument]) -> "Batch":
        _, ids, sources, _, titles, metadata, sections, texts = map(list, zip(*rows, strict=True))
        return cls(ids, titles, texts, metadata, sections, sources, [0] * len(rows))

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, positions: list[int]) -> "Batch":
        columns = (getattr(self, field.name) for field in fields(self))
        return Batch(*([column[position] for position in positions] for column in columns))

    def repeats(self, position: int, stored: StoredDocument) -> bool:
        return (
            stored.text == self.texts[position]
            and stored.title == self.titles[position]
            and stored.metadata == self.metadata[position]
            and stored.sections == self.sections[position]
        )

    @classmethod
    def _unchecked(cls, documents: list[Document]) -> "Batch":
        return cls(
            [document.id for document in documents],
            [document.title or None for document in documents],
            [document.text for document in documents],
            [encode_metadata(each.metadata) if each.metadata else None for each in documents],
            [encode_sections(each) if each.sections else None for each in documents],
            [None] * len(documents),
            [0] * len(documents),
        )

    def _is_plainly_storable(self) -> bool:
        """The checks of storable(), a column at a time and erring on the strict side.

        Joining and encoding raise for anything but well-formed strings.
        """
        id_sizes, contents = self._joined_ids.stops - self._joined_ids.starts, self._encoded.data
        return (
            len(set(self.ids)) == len(self.ids)
            and bool(((id_sizes > 0) & (id_sizes <= MAX_ID_BYTES)).all())
            and len(contents) <= MAX_TEXT_CHARACTERS
            and b"\0" not in contents
        )


def batches(documents: Iterable[Document]) -> Iterator[Batch]:
    return map(Batch.of, groups(documents))


def groups(documents: Iterable[Text]) -> Iterator[list[Text]]:
    group: list[Text] = []
    room = BATCH_CHARACTERS
    for document in documents:
        group.append(document)
        try:
            room -= len(document.text) + _OVERHEAD
            if document.metadata and len(group) % _SAMPLED == 0:
                room -= _SAMPLED * len(str(document.metadata))
        except (AttributeError, TypeError):
            storable(document)  # type: ignore[arg-type]
            raise
        if room <= 0:
            yield group
            group, room = [], BATCH_CHARACTERS
    if group:
        yield group
