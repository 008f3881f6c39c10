"""The labelled documents of a collection, as a matrix and a class for each row."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import vstack

from engine.collection import Collection
from engine.counts import Ints
from engine.documents import Document, decode_metadata
from engine.errors import InputError
from engine.indexing.wholes import stored_parts, whole, whole_documents
from engine.learning.labels import content_without_label, joined_fields, key_of, label_of, spelled
from engine.learning.results import Label
from engine.parts import parent_id, part_id
from engine.similarity.texts import LookUp, all_terms, in_memory
from engine.similarity.vectors import Matrix, Vectors, read_vectors
from engine.storage import captions

# A model holds a weight for each label and term; this many take 2 GB.
MAX_WEIGHTS = 250_000_000
MAX_LABELS = 2000
_READ_AT_ONCE = 20_000
_FIELDS_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Examples:
    field: str
    ids: list[str]
    matrix: Matrix
    #: For each row, the position of its label in `labels`.
    classes: Ints
    #: Each in its commonest spelling, in order of key.
    labels: list[Label]
    #: For each column of the matrix, its term and its column in `vectors`.
    terms: list[str]
    columns: Ints
    vectors: Vectors
    look_up: LookUp

    def rows_of(self, texts: list[str]) -> Matrix:
        return self.vectors.of_texts(texts, self.look_up)[:, self.columns]


def read_examples(collection: Collection, field: str) -> Examples:
    vectors, term_ids = read_vectors(collection), all_terms(collection)
    look_up = in_memory(term_ids)
    given, suspects = _labels(collection, vectors.ids, field)
    matrix, row_of = vectors.matrix, {name: row for row, name in enumerate(vectors.ids)}
    if cleaned := _without_labels(collection, suspects, field):
        row_of |= {name: row for row, name in enumerate(cleaned, matrix.shape[0])}
        matrix = vstack([matrix, vectors.of_texts(cleaned.values(), look_up)], format="csr")
    ids = sorted(given)
    matrix = matrix[np.array([row_of[name] for name in ids])]
    columns = np.bincount(matrix.indices).nonzero()[0]
    labels, classes = _classes([given[name] for name in ids])
    _require_learnable(field, labels, len(columns))
    names = {column: term for term, column in term_ids.items()}
    terms = [names[column] for column in columns.tolist()]
    return Examples(
        field, ids, matrix[:, columns], classes, labels, terms, columns, vectors, look_up
    )


def unlabelled(collection: Collection, field: str) -> list[Document]:
    documents = (stored.to_document() for page in whole_documents(collection) for stored in page)
    return [each for each in documents if label_of(each.id, each.metadata, field) is None]


def _labels(
    collection: Collection, ids: list[str], field: str
) -> tuple[dict[str, Label], list[str]]:
    """By id; and the labelled documents whose text begins as if it were made of their fields."""
    given: dict[str, Label] = {}
    suspects = []
    fields: dict[str, object] = {}
    # Records with few fields repeat their metadata, which is then decoded once.
    seen: dict[str | None, tuple[Label | None, str]] = {}
    for name, encoded, opening in _openings(collection, ids):
        if encoded not in seen:
            fields |= (metadata := decode_metadata(encoded))
            if len(seen) >= _READ_AT_ONCE:
                seen.clear()
            seen[encoded] = label_of(name, metadata, field), joined_fields(metadata)
        label, joined = seen[encoded]
        if label is not None:
            given[name] = label
            if joined.startswith(opening):
                suspects.append(name)
    if not given:
        listed = ", ".join(sorted(fields)[:_FIELDS_SHOWN])
        hint = f"the fields are {listed}" if fields else "index records that have one"
        raise InputError(f"no indexed document has a label in the field {field!r}; {hint}")
    return given, suspects


def _openings(collection: Collection, ids: list[str]) -> Iterator[tuple[str, str | None, str]]:
    """Each whole document's id, its metadata as stored, and the start of its text."""
    is_split = collection.rules.settings.is_split
    stored = [part_id(name, 1) for name in ids] if is_split else ids
    for start in range(0, len(stored), _READ_AT_ONCE):
        found = captions.with_ids(collection.transaction, stored[start : start + _READ_AT_ONCE])
        for name, _, metadata, opening in found:
            yield parent_id(name) if is_split else name, metadata, opening


def _without_labels(collection: Collection, ids: list[str], field: str) -> dict[str, str]:
    """The content of those documents whose label was indexed as part of their text."""
    cleaned = {}
    for start in range(0, len(ids), _READ_AT_ONCE):
        for name, parts in stored_parts(collection, ids[start : start + _READ_AT_ONCE]).items():
            document = whole(name, parts).to_document()
            if (content := content_without_label(document, field)) != document.content:
                cleaned[name] = content
    return cleaned


def _classes(given: list[Label]) -> tuple[list[Label], Ints]:
    spellings = list(map(spelled, given))
    value_of = dict(zip(spellings[::-1], given[::-1], strict=True))
    key_by_spelling = {spelling: key_of(spelling) for spelling in value_of}
    shown: dict[str, Label] = {}
    for spelling, _ in Counter(spellings).most_common():
        shown.setdefault(key_by_spelling[spelling], value_of[spelling])
    position = {key: at for at, key in enumerate(sorted(shown))}
    classes = np.array([position[key_by_spelling[spelling]] for spelling in spellings])
    return [shown[key] for key in position], classes


def _require_learnable(field: str, labels: list[Label], terms: int) -> None:
    if len(labels) == 1:
        raise InputError(
            f"every labelled document has the {field} {labels[0]!r}; learning takes two labels"
        )
    if not terms:
        raise InputError("the labelled documents have no weighted words to learn from")
    if len(labels) > (most := min(MAX_LABELS, MAX_WEIGHTS // terms)):
        raise InputError(
            f"the field {field!r} has {len(labels):,} different values, and over {terms:,} terms "
            f"the most is {most:,}; choose a field that names a category"
        )
