"""Index: classifying, and the baseline for encoders.

Each method imports what it uses, because a search should wait for none of it.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from engine.documents import Document
from engine.errors import InputError
from engine.index.embedding import Embedding
from engine.learning import MARGIN, Model

if TYPE_CHECKING:
    from engine.learning.classifier import Classifier
    from engine.learning.results import Baseline


class Learning(Embedding):
    def classifier(self, label: str, *, model: Model = "svm") -> Classifier:
        """A model of the documents that have this metadata field, learned from their counts."""
        from engine.learning.classifier import Classifier
        from engine.learning.examples import read_examples

        with self._store.reading() as collection:
            if collection is None:
                raise self._store.database.missing()
            return Classifier(read_examples(collection, label), model)

    def unlabelled(self, label: str) -> list[Document]:
        """The documents that have no value in this field."""
        from engine.learning.examples import unlabelled

        with self._store.reading() as collection:
            return unlabelled(collection, label) if collection else []

    def baseline(
        self,
        pairs: str | os.PathLike[str] | Iterable[tuple[str, str, Any] | Mapping[str, Any]],
        *,
        encoder: str | None = None,
        untrained: str | None = None,
        margin: float = MARGIN,
    ) -> Baseline:
        """How well each method tells same from different, on a file or list of labelled pairs.

        `encoder` and `untrained` name columns of scores. By default the collection's own encoder
        is on trial. It is validated if it beats the control and the bag of words by `margin`.
        """
        from engine.learning.baseline import compare
        from engine.learning.pairs import labelled_pairs, read_rows

        if not 0 <= margin <= 1:
            raise InputError(f"the margin is a difference in AUROC, from 0 to 1, not {margin!r}")
        rows = read_rows(os.fspath(pairs)) if isinstance(pairs, str | os.PathLike) else pairs
        found = labelled_pairs(rows, filter(None, (encoder, untrained)))
        with self._store.reading() as collection:
            if collection is None:
                raise self._store.database.missing()
            return compare(
                collection, found, self._semantic.pair_cosines, encoder, untrained, margin
            )
