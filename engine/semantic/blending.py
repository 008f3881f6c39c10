"""The blended score, and its exact top k from a lexical ranker that only gives its best."""

from collections.abc import Sequence

import numpy as np

from engine.collection import Collection
from engine.counts import Floats
from engine.search.ranking import TIE_MARGIN, Candidates, Top, Vector
from engine.search.selection import Selection
from engine.search.view import View
from engine.semantic import codes
from engine.semantic.memory import Held, Memory, centre_of
from engine.storage import documents

# The encoder's part of the score. BM25 is scaled so that the best document has 1, which is about
# three times a good TF-IDF cosine, so it takes less weight to count for as much.
SEMANTIC_WEIGHT = {"cosine": 0.4, "bm25": 0.7}
# Reading the lexical ranking this much deeper lowers the bound on all that was not read.
_LOOK_AHEAD = 4


class Meaning:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def of_text(self, view: View, text: str) -> "Blend":
        held = self._held(view)
        return Blend(view, held, self._memory.encoder(held.identity).encode(text).vector)

    def of_stored(self, view: View, numbers: Sequence[int]) -> "Blend":
        held = self._held(view)
        return Blend(view, held, centre_of(held, np.array(numbers, np.int64)))

    def _held(self, view: View) -> Held:
        collection = Collection(view.transaction, view.state, view.rules)
        return self._memory.covering(collection, view.ranker.numbers[view.ranker.live])


class Blend:
    """score = w × max(the encoder's cosine, 0) + (1 − w) × the lexical score."""

    def __init__(self, view: View, held: Held, query: codes.Codes) -> None:
        self._view, ranker = view, view.ranker
        rows = held.numbers.searchsorted(ranker.numbers[ranker.live])
        cosines = codes.cosines(held.rows, held.lengths, query)
        self._cosines = np.zeros(len(ranker.numbers))
        self._cosines[ranker.live] = cosines[rows].clip(0, 1)

    def share(self, vector: Vector, slot: int) -> float:
        return float(SEMANTIC_WEIGHT[vector.scoring] * self._cosines[slot])

    def top(self, vector: Vector, allowed: Selection | None, min_score: float) -> Top:
        """Fagin's threshold rule: past the lexical best, only a high cosine can make the cut."""
        ranker, weight = self._view.ranker, SEMANTIC_WEIGHT[vector.scoring]
        eligible = ranker.live & allowed.mask if allowed else ranker.live
        scale = 1 - weight
        if vector.scoring == "bm25":  # over all documents, so that a filter changes no score
            scale /= self._lexical(vector, None, 1)[0].max(initial=0) or 1

        def to_depth(depth: int) -> Candidates:
            lexical, beyond = self._lexical(vector, allowed, depth * _LOOK_AHEAD)
            scores = np.where(eligible, weight * self._cosines + scale * lexical, 0)
            reach = _threshold(scores, depth, min_score) - scale * beyond
            doubtful = eligible & (lexical == 0) & (scores >= reach)
            if beyond and doubtful.any():
                scores += scale * self._lexical(vector, Selection(doubtful), int(doubtful.sum()))[0]
            slots = ((scores > 0) & (scores >= _threshold(scores, depth, min_score))).nonzero()[0]
            ids = documents.ids_of(self._view.transaction, ranker.numbers[slots])
            return Candidates(slots, ids, scores[slots])

        return to_depth

    def _lexical(
        self, vector: Vector, allowed: Selection | None, depth: int
    ) -> tuple[Floats, float]:
        """By slot the scores of the best, else 0, and the most that any other can score."""
        scores = np.zeros(len(self._cosines))
        if not vector.weights.any():
            return scores, 0.0
        depth = min(depth, len(scores))
        slots, _, found = self._view.ranker.top(vector, allowed, 0.0)(depth)
        scores[slots] = found
        return scores, float(np.sort(found)[-depth]) if len(found) >= depth else 0.0


def _threshold(scores: Floats, depth: int, min_score: float) -> float:
    last = np.partition(scores, -depth)[-depth] if depth < len(scores) else 0.0
    return max(float(last), min_score) - TIE_MARGIN
