"""Does an encoder tell same from different better than counting words does?"""

import os
from collections.abc import Callable, Container, Sequence
from dataclasses import replace

import numpy as np

from engine.collection import Collection
from engine.counts import Floats
from engine.errors import DocumentNotFoundError
from engine.learning.labels import field_named
from engine.learning.pairs import LabelledPairs
from engine.learning.results import Baseline
from engine.search.ranking import SCORE_DECIMALS
from engine.similarity.vectors import read_vectors
from engine.weighting import Weighting

BAG_OF_WORDS, TFIDF, SEMANTIC = "bag_of_words", "tfidf", "semantic"

#: The cosine of each pair of documents under the collection's encoder; None if it has none.
Cosines = Callable[[Collection, list[str], list[str]], Floats | None]


def compare(
    collection: Collection,
    pairs: LabelledPairs,
    semantic: Cosines,
    encoder: str | None,
    untrained: str | None,
    margin: float,
) -> Baseline:
    scores: dict[str, Floats | Sequence[float]] = {}
    counting = replace(collection.rules, weighting=Weighting("raw", "none"))
    for name, rules in ((BAG_OF_WORDS, counting), (TFIDF, collection.rules)):
        vectors = read_vectors(replace(collection, rules=rules))
        row_of = {each: row for row, each in enumerate(vectors.ids)}
        a, b = ([_stored(each, row_of) for each in side] for side in (pairs.a, pairs.b))
        left, right = (vectors.matrix[[row_of[each] for each in side]] for side in (a, b))
        scores[name] = np.asarray(left.multiply(right).sum(axis=1)).ravel().round(SCORE_DECIMALS)
    if (cosines := semantic(collection, a, b)) is not None:
        scores[SEMANTIC] = cosines.round(SCORE_DECIMALS)
    key_of = {name: f"{name} column" if name in scores else name for name in pairs.scores}
    scores |= {key_of[name]: column for name, column in pairs.scores.items()}
    areas = {name: auroc(each, pairs.same) for name, each in scores.items()}

    encoder, untrained = (
        name and key_of[str(field_named(name, key_of))] for name in (encoder, untrained)
    )
    if not encoder and cosines is not None:
        encoder = SEMANTIC
    to_beat = max(areas[BAG_OF_WORDS], areas[untrained] if untrained else 0)
    # Rounded, because 0.85 - 0.75 is under 0.1 in binary.
    lead = round(areas[encoder] - to_beat, 12) if encoder else None
    validated, same = lead is not None and lead >= margin, sum(pairs.same)
    return Baseline(areas, validated, encoder, untrained, lead, margin, same, len(a) - same)


def auroc(scores: Floats | Sequence[float], same: Sequence[bool]) -> float:
    """The chance that a same pair outscores a different one, with a tie as half."""
    values, is_same = np.asarray(scores), np.asarray(same)
    different, positive = np.sort(values[~is_same]), values[is_same]
    wins = different.searchsorted(positive, "left") + different.searchsorted(positive, "right")
    return int(wins.sum()) / (2 * len(positive) * len(different))


def _stored(given: str, ids: Container[str]) -> str:
    if given in ids:
        return given
    for candidate in (given.strip(), "\0" not in given and os.path.realpath(given.strip())):
        if candidate and candidate in ids:
            return candidate
    raise DocumentNotFoundError(given)
