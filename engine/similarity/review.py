"""Tables for people to review: each id with its document's title and chosen fields beside it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, repeat
from typing import Any

from engine.collection import Store
from engine.documents import Document, decode_metadata
from engine.parts import part_id
from engine.similarity.results import Match, Pair
from engine.storage import captions

Row = tuple[Any, ...]

_ROWS_AT_ONCE = 20_000
_CAPTIONS_KEPT = 200_000
_OPENING_CHARACTERS = 80
# A line of three words or more, before an empty one. Fewer may be a greeting or a number.
_HEADLINE = re.compile(r"\s*+(?:\S++[ \t]++){2}\S[^\n]*+\n[ \t\r]*\n")


class Review:
    """Rows stream, so titles are read as they are needed: one removed meanwhile is None."""

    def __init__(self, store: Store, fields: Sequence[str], parts: bool) -> None:
        self._store, self._parts = store, parts
        self._fields = [field for field in dict.fromkeys(fields) if field != "title"]
        self._blank = (None,) * (1 + len(self._fields))
        #: The fields that no document in the rows so far has.
        self.unseen_fields = set(self._fields)

    def groups(self, groups: Iterable[Sequence[str]]) -> tuple[list[str], Iterator[Row]]:
        rows = (
            (number, "no" if place else "yes", member)
            for number, group in enumerate(groups, 1)
            for place, member in enumerate(group)
        )
        return ["group", "keep", "id", "title", *self._fields], self._captioned(rows, [2])

    def pairs(self, pairs: Iterable[Pair]) -> tuple[list[str], Iterator[Row]]:
        rows = ((*pair, rank) for rank, pair in enumerate(pairs, 1))
        return self._header("score", "rank"), self._captioned(rows, [1, 0])

    def neighbors(self, pairs: Iterable[Pair]) -> tuple[list[str], Iterator[Row]]:
        def rows() -> Iterator[Row]:
            last, rank = None, 0
            for a, b, score in pairs:
                last, rank = a, rank + 1 if a == last else 1
                yield a, b, score, rank

        return self._header("score", "rank"), self._captioned(rows(), [1, 0])

    def matches(
        self, matches: Iterable[Match], records: Iterable[Document]
    ) -> tuple[list[str], Iterator[Row]]:
        """Records are followed by position, because outside ids may repeat."""

        def rows() -> Iterator[Row]:
            cells, caption = map(self._cells, records), self._blank
            for match in matches:
                if match.rank in (None, 1):
                    caption = next(cells)
                yield (match.a, *caption, *match[1:])

        header = self._header("score", "margin", "rank")
        return header, self._captioned(rows(), [header.index("b")])

    def _header(self, *figures: str) -> list[str]:
        named = ["", *(f"_{name}" for name in ("title", *self._fields))]
        return [*(side + name for side in "ab" for name in named), *figures]

    def _captioned(self, rows: Iterator[Row], id_columns: list[int]) -> Iterator[Row]:
        """The columns are listed from the right, so that an insertion moves none still to come."""
        known: dict[str, Row] = {}
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            if len(known) > _CAPTIONS_KEPT:
                known.clear()
            columns: list[Iterable[Any]] = list(zip(*batch, strict=True))
            for at in id_columns:
                known |= self._stored(set(columns[at]).difference(known, [None]))
                cells = map(known.get, columns[at], repeat(self._blank))
                columns[at + 1 : at + 1] = zip(*cells, strict=True)
            yield from zip(*columns, strict=True)

    def _stored(self, ids: set[str]) -> dict[str, Row]:
        """In a split collection, a whole document is known by its first part."""
        with self._store.reading() as collection:
            if collection is None:
                return {}
            wholes = collection.rules.settings.is_split and not self._parts
            asked = {part_id(name, 1) if wholes else name: name for name in ids}
            found = captions.with_ids(collection.transaction, list(asked))
        return {
            asked[name]: self._cells(Document(name, opening, title, decode_metadata(metadata)))
            for name, title, metadata, opening in found
        }

    def _cells(self, document: Document) -> Row:
        # Parts share their title, so only their words tell them apart.
        title = None if self._parts else document.title
        values = (self._value(field, document.metadata) for field in self._fields)
        return (title or _opening(document.text), *values)

    def _value(self, field: str, metadata: Mapping[str, Any]) -> Any:
        """Two sheets seldom agree on the case of a heading."""
        for name in (field, *metadata):
            if name in metadata and name.strip().lower() == field.lower():
                self.unseen_fields.discard(field)
                return metadata[name]
        return None


def _opening(text: str) -> str:
    """The headline, if the text begins with one; else its first words."""
    start = text[: captions.OPENING]
    headline = _HEADLINE.match(start)
    words = " ".join((headline[0] if headline else start).split())
    if len(words) <= _OPENING_CHARACTERS:
        return words
    return words[:_OPENING_CHARACTERS].rsplit(" ", 1)[0] + "..."
