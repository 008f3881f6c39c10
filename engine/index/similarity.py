"""Index: comparing the whole collection, and describing one document.

Each method imports what it uses, because a search should not wait for scipy.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING

from engine.documents import Document
from engine.errors import DocumentNotFoundError, InputError
from engine.index.core import Core
from engine.index.files import PathName, several
from engine.search.ranking import Cut
from engine.settings import Idf, Tf, requested_settings
from engine.similarity import NEAR_DUPLICATE
from engine.weighting import Weighting

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from pathlib import Path

    from engine.collection import Collection
    from engine.similarity.blocks import Progress, Workers
    from engine.similarity.matrices import LabelledMatrix
    from engine.similarity.results import Keyword, Match, Pair, Vector
    from engine.similarity.review import Review
    from engine.similarity.vectors import Vectors
    from engine.sources.report import IndexReport


class Similarity(Core):
    """Comparisons read one snapshot when they are called, and then leave the database alone.

    They run on `executor`, by default local threads, and call `progress` with the rows done and
    the rows in all. In a split collection they compare whole documents, unless `parts` is set.
    """

    def pairs(
        self,
        threshold: float = NEAR_DUPLICATE,
        *,
        parts: bool = False,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Pair]:
        """Each pair that scores at least `threshold`, once, with a < b.

        The best come first. Beyond four million pairs, that holds within each run of so many.
        """
        from engine.similarity.pairs import pairs_above

        _require_threshold(threshold)
        return pairs_above(self._vectors(parts), threshold, self._workers(executor, progress))

    def duplicates(
        self,
        threshold: float = NEAR_DUPLICATE,
        *,
        parts: bool = False,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> list[list[str]]:
        """Groups of ids. The first is the longest, to keep; each other is near that very one."""
        from engine.similarity.groups import groups

        _require_threshold(threshold)
        return groups(self._vectors(parts), threshold, self._workers(executor, progress))

    def unique_ids(
        self,
        threshold: float = NEAR_DUPLICATE,
        *,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> set[str]:
        """The ids that remain when each group of near-duplicates keeps only its first."""
        from engine.similarity.groups import keepers

        _require_threshold(threshold)
        vectors = self._vectors()
        kept = keepers(vectors, threshold, self._workers(executor, progress))
        return set(map(vectors.ids.__getitem__, kept.tolist()))

    def neighbors(
        self,
        k: int = 10,
        *,
        min_score: float = 0.0,
        collapse: bool = False,
        threshold: float = NEAR_DUPLICATE,
        parts: bool = False,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Pair]:
        """For each document `a` in order of id, its k nearest.

        `collapse` offers one of each group of near-duplicates at `threshold`, and none of a's own.
        """
        from engine.similarity.pairs import nearest, nearest_distinct

        _require_threshold(threshold)
        if not Cut(k, 0, min_score).depth:
            return iter(())
        vectors, workers = self._vectors(parts), self._workers(executor, progress)
        if collapse:
            return nearest_distinct(vectors, k, min_score, threshold, workers)
        return nearest(vectors, k, min_score, workers)

    def match(
        self,
        records: Iterable[Document],
        k: int = 1,
        *,
        min_score: float = 0.0,
        one_to_one: bool = False,
        parts: bool = False,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Match]:
        """For each outside record in order, its k nearest documents, or one Match without any.

        With `one_to_one`, no document is given to two records.
        """
        from engine.similarity.matching import best_matches, one_to_one_matches, weighted

        if not Cut(k, 0, min_score).depth:
            raise InputError("k must be 1 or more")
        if one_to_one and k != 1:
            raise InputError("a one-to-one match gives each record one document, so k must be 1")
        given: list[Document] = [records] if isinstance(records, Document) else list(records)
        with self._store.reading() as collection:
            vectors = self._vectors_in(collection, parts)
            outside = weighted(collection, vectors, given)
        workers = self._workers(executor, progress)
        if one_to_one:
            return one_to_one_matches(vectors, outside, min_score, workers)
        return best_matches(vectors, outside, k, min_score, workers)

    def read_records(
        self,
        paths: PathName | Iterable[PathName],
        *,
        id_field: str | None = None,
        text_fields: Iterable[str] = (),
        title_field: str | None = None,
        whole_files: bool = False,
        encoding: str | None = None,
    ) -> tuple[list[Document], IndexReport]:
        """The documents that `add_paths` would index, for `match`, and what could not be read."""
        from engine.similarity.outside import read_records
        from engine.sources.options import ReadOptions

        fields = several(text_fields)
        options = ReadOptions(id_field, fields, title_field, whole_files, encoding=encoding)
        return read_records(several(paths), options, self._store.database.owns)

    def review(self, fields: Sequence[str] = (), *, parts: bool = False) -> Review:
        """Turns groups, pairs and matches into tables with titles and these metadata fields."""
        from engine.similarity.review import Review

        return Review(self._store, fields, parts and self.settings.is_split)

    def matrix(self, *, parts: bool = False) -> LabelledMatrix:
        """A scipy CSR matrix with rows of unit length, the rows' ids and the columns' terms."""
        from engine.similarity.matrices import labelled

        with self._store.reading() as collection:
            return labelled(self._vectors_in(collection, parts), collection)

    def save_matrix(self, path: PathName, *, parts: bool = False) -> list[Path]:
        """Write the matrix as .npz or .mtx, and its ids and terms to PATH.json. Returns both."""
        from pathlib import Path

        from engine.similarity.matrices import require_matrix_path, save

        require_matrix_path(Path(path))
        return save(self.matrix(parts=parts), Path(path))

    def keywords(
        self, id: str | None = None, k: int = 10, *, text: str | None = None
    ) -> list[Keyword]:
        """The highest-weighted words of a stored document or any text, without stop words."""
        from engine.similarity.describing import keywords

        if id is not None and text is None:
            text = self[id].content
        elif id is not None or not isinstance(text, str):
            raise InputError("keywords needs either a document's id or a string as text=")
        with self._store.reading() as collection:
            rules = collection.rules if collection else self._store.initial_rules
            return keywords(collection, rules, text, Cut(k).k)

    def vector(
        self,
        id: str,
        *,
        tf: Tf | None = None,
        idf: Idf | None = None,
        vocabulary: Iterable[str] | None = None,
    ) -> Vector:
        """A document's weights, not normalised; by default under the collection's tf and idf."""
        from engine.similarity.describing import vector

        requested_settings({"tf": tf, "idf": idf})
        if isinstance(vocabulary, str):
            raise InputError("a vocabulary is a list of words, not one string")
        text = self[id].content
        with self._store.reading() as collection:
            if collection is None:
                raise DocumentNotFoundError(id)
            settings = collection.rules.settings
            weighting = Weighting(tf or settings.tf, idf or settings.idf)
            entries = None if vocabulary is None else list(vocabulary)
            return vector(collection, text, weighting, entries)

    def _vectors(self, parts: bool = False) -> Vectors:
        with self._store.reading() as collection:
            return self._vectors_in(collection, parts)

    def _vectors_in(self, collection: Collection | None, parts: bool) -> Vectors:
        from engine.similarity.vectors import no_vectors, read_vectors

        if collection is None:
            return no_vectors(self._store.initial_rules)
        return read_vectors(collection, parts=parts)

    def _workers(self, executor: Executor | None, progress: Progress | None) -> Workers:
        from engine.similarity.blocks import Workers

        if executor is None and (cluster := self._store.cluster):
            return Workers(cluster.executor(), cluster.threads(), progress, cluster.share)
        return Workers(executor, self._threads, progress)


def _require_threshold(threshold: float) -> None:
    if not isinstance(threshold, float | Real) or not 0 <= threshold <= 1:
        raise InputError(f"the threshold is a cosine from 0 to 1, such as 0.9, not {threshold!r}")
