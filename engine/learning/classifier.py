"""Labelling documents, and measuring how well that goes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np

from engine.counts import Floats, Ints, Mask
from engine.documents import Document, storable
from engine.errors import InputError
from engine.learning import Model, models
from engine.learning.examples import Examples
from engine.learning.labels import content_without_label, key_of, label_of, spelled
from engine.learning.results import Classification, Label, Prediction
from engine.similarity.copies import fingerprints
from engine.similarity.vectors import Matrix

FOLDS = 5
DECIDING_WORDS = 5
_FEWEST_TO_CALIBRATE = 20
_LABELLED_AT_ONCE = 5000


class Classifier:
    """A model of one snapshot of a collection. It is fitted at first use, and lives in memory."""

    def __init__(self, examples: Examples, model: Model) -> None:
        models.require_model(model)
        self._examples, self._model = examples, model
        self._label_by_key = {key_of(label): label for label in examples.labels}
        self._priors = np.bincount(examples.classes) / len(examples.classes)

    @property
    def labels(self) -> list[Label]:
        return list(self._examples.labels)

    def __len__(self) -> int:
        """The number of documents that it learns from."""
        return len(self._examples.ids)

    def classify(self, records: Iterable[Document | str]) -> Classification:
        """A prediction for each document or text, in order. A text's id is its position from 1."""
        given = [records] if isinstance(records, Document | str) else records
        documents = (
            storable(Document(str(number), each) if isinstance(each, str) else each)
            for number, each in enumerate(given, 1)
        )
        predictions: list[Prediction] = []
        seen = 0
        while batch := list(islice(documents, _LABELLED_AT_ONCE)):
            texts = [content_without_label(each, self._examples.field) for each in batch]
            matrix = self._examples.rows_of(texts)
            found = list(self._predictions(batch, texts, matrix))
            judged = [each.actual is not None for each in found]
            seen += int((self._is_example(matrix) & judged).sum())
            predictions += found
        outcomes = [(each.actual, each.label) for each in predictions if each.actual is not None]
        return replace(self._judged(outcomes), predictions=predictions, seen=seen)

    def cross_validate(self) -> Classification:
        """Each labelled document is predicted by a model that saw neither it nor a copy of it."""
        examples, folds = self._examples, self._folds
        predicted = np.empty_like(examples.classes)
        for fold in range(count := int(folds.max()) + 1):
            held_out = folds == fold
            classes, rows = examples.classes[~held_out], examples.matrix[held_out]
            if len(set(classes.tolist())) < 2:
                raise InputError(
                    "cross-validation takes at least two different documents for each of two labels"
                )
            found = self._fit(~held_out).predict(rows)
            commonest = np.bincount(classes).argmax()
            predicted[held_out] = np.where(np.diff(rows.indptr), found, commonest)
        pairs = zip(examples.classes.tolist(), predicted.tolist(), strict=True)
        outcomes = [(examples.labels[actual], examples.labels[found]) for actual, found in pairs]
        return replace(self._judged(outcomes), folds=count)

    def _predictions(
        self, documents: list[Document], texts: list[str], matrix: Matrix
    ) -> Iterator[Prediction]:
        examples = self._examples
        chances = models.probabilities(self._estimator, matrix, self._sharpness)
        chances[np.diff(matrix.indptr) == 0] = self._priors  # no known word, so no evidence
        chosen, runners_up = np.argsort(-chances, axis=1, kind="stable")[:, :2].T
        evidence = models.evidence(self._estimator, matrix, chosen, runners_up)
        confidences = chances[np.arange(len(chosen)), chosen].round(4).tolist()
        rows = zip(
            documents, texts, chosen.tolist(), confidences, _strongest(evidence), strict=True
        )
        for document, text, position, confidence, columns in rows:
            actual = label_of(document.id, document.metadata, examples.field)
            yield Prediction(
                document.id,
                examples.labels[position],
                confidence,
                self._as_words([examples.terms[column] for column in columns], text),
                None if actual is None else self._label_by_key.get(key_of(actual), actual),
            )

    def _as_words(self, terms: list[str], text: str) -> list[str]:
        """Stems as the text first spells them. Only a word that may begin so is stemmed."""
        rules = self._examples.vectors.rules
        if rules.settings.char_ngrams:
            return terms
        starts = tuple({stem[:2] for term in terms for stem in term.split()})
        spelling = {
            stem: word
            for word in reversed(rules.analyzer.words(text))
            if word.startswith(starts) or not word.isascii()
            for stem in rules.analyzer.word_terms(word)
        }
        return [" ".join(spelling.get(stem, stem) for stem in term.split()) for term in terms]

    def _judged(self, outcomes: Sequence[tuple[Label, Label]]) -> Classification:
        if not outcomes:
            return Classification([])
        cells = Counter((spelled(actual), spelled(found)) for actual, found in outcomes)
        known = list(map(spelled, self._examples.labels))
        confusion = {
            actual: {found: cells[actual, found] for found in known}
            for actual in sorted({actual for actual, _ in cells}, key=key_of)
        }
        right = sum(cells[label, label] for label in known)
        commonest = sum(confusion.get(known[self._priors.argmax()], {}).values())
        total = len(outcomes)
        return Classification([], total, right / total, commonest / total, confusion)

    def _fit(self, chosen: Mask) -> Any:
        """Copies with one label are one row with their number as its weight, which is the same."""
        rows, classes = chosen.nonzero()[0], self._examples.classes
        keys = self._example_prints[rows] + 1j * classes[rows]
        _, firsts, copies = np.unique(keys, return_index=True, return_counts=True)
        order = firsts.argsort()
        rows = rows[firsts[order]]
        return models.fit(self._model, self._examples.matrix[rows], classes[rows], copies[order])

    @cached_property
    def _estimator(self) -> Any:
        return self._fit(np.ones(len(self), np.bool_))

    @cached_property
    def _sharpness(self) -> float:
        if self._model != "svm":
            return 1.0
        matrix, classes, held_out = self._examples.matrix, self._examples.classes, self._folds == 0
        known = np.unique(classes[~held_out])
        judged = held_out & np.isin(classes, known)
        if len(known) < 2 or judged.sum() < _FEWEST_TO_CALIBRATE:
            return models.DEFAULT_SHARPNESS
        margins = models.margins(self._fit(~held_out), matrix[judged])
        return models.sharpness(margins, known.searchsorted(classes[judged]))

    @cached_property
    def _folds(self) -> Ints:
        """Each label's documents are shuffled and dealt out in turn. Copies stay together."""
        prints = self._example_prints
        _, firsts, copies = np.unique(prints, return_index=True, return_inverse=True)
        shuffled = np.random.default_rng(0).permutation(firsts.argsort())
        order = shuffled[self._examples.classes[firsts[shuffled]].argsort(kind="stable")]
        folds: Ints = (order.argsort() % FOLDS)[copies]
        return folds

    @cached_property
    def _example_prints(self) -> Floats:
        return fingerprints(self._examples.matrix)

    def _is_example(self, matrix: Matrix) -> Mask:
        prints = fingerprints(matrix)
        return np.isin(prints, self._example_prints[self._example_prints != 0])


def _strongest(evidence: Matrix) -> Iterator[list[int]]:
    """For each row, the columns that speak most for its label, strongest first."""
    against = -evidence.data
    for start, stop in pairwise(evidence.indptr.tolist()):
        best = against[start:stop].argsort(kind="stable")[:DECIDING_WORDS] + start
        yield evidence.indices[best[against[best] < 0]].tolist()
