"""A stretch of a document to read, with the place and the weight of each of its words."""

from dataclasses import dataclass
from typing import Any

from engine.collection import Collection, Rules
from engine.documents import Document
from engine.errors import InputError
from engine.search.marking import Marker
from engine.search.snippets import Snippets
from engine.similarity.describing import keywords

#: A browser lays out this much, with an element for each word, without a pause.
STRETCH_CHARACTERS = 30_000
# A stretch ends at the first of these that is in its last tenth.
_BREAKS = ("\n\n", "\n", " ")


@dataclass(frozen=True, slots=True)
class Reading:
    id: str
    title: str
    metadata: dict[str, Any]
    #: The stretch. `words` and `marks` count code points from its beginning.
    text: str
    #: Where it starts in the whole text, and where the stretches beside it do.
    start: int
    previous: int | None
    next: int | None
    #: Of the whole text.
    length: int
    #: Start, stop and weight: ascending and apart. The weight is the word's score as a keyword.
    words: list[tuple[int, int, float]]
    marks: list[tuple[int, int]]
    #: Where the marked words are closest together, if that is in this stretch.
    focus: int | None


def reading(
    collection: Collection | None, rules: Rules, document: Document, start: int | None, mark: str
) -> Reading:
    text, sought = document.text, rules.analyzer.words(mark)
    if start is not None and start < 0:
        raise InputError(f"start must be 0 or more, not {start}")
    marker = Marker(rules, sought, [1.0] * len(sought))
    focus = Snippets(marker).of(text, document.title).offset
    starts = _starts(text)
    start = max(each for each in starts if each <= (focus if start is None else start))
    following = next((each for each in starts if each > start), None)
    stretch = text[start:following]
    return Reading(
        id=document.id,
        title=document.title,
        metadata=document.metadata,
        text=stretch,
        start=start,
        previous=max((each for each in starts if each < start), default=None),
        next=following,
        length=len(text),
        words=_weighted_words(collection, rules, document.content, stretch),
        marks=marker.marks(stretch) if sought else [],
        focus=focus - start if sought and 0 <= focus - start < len(stretch) else None,
    )


def _starts(text: str) -> list[int]:
    starts = [0]
    while (limit := starts[-1] + STRETCH_CHARACTERS) < len(text):
        found = (
            at + len(each)
            for each in _BREAKS
            if (at := text.rfind(each, limit - STRETCH_CHARACTERS // 10, limit)) >= 0
        )
        starts.append(next(found, limit))
    return starts


def _weighted_words(
    collection: Collection | None, rules: Rules, content: str, stretch: str
) -> list[tuple[int, int, float]]:
    """Where a compound and its parts overlap, the compound is shown."""
    analyzer = rules.analyzer
    weights = {
        max(folded, key=len): score
        for word, score in keywords(collection, rules, content, len(content))
        if (folded := analyzer.words(word))
    }
    marker = Marker(rules, list(weights), weights.values())
    words: list[tuple[int, int, float]] = []
    for start, stop, key in sorted(marker.matches(stretch), key=lambda at: (at[0], -at[1])):
        is_topical = not analyzer.function_words.issuperset(analyzer.words(stretch[start:stop]))
        if is_topical and (not words or start >= words[-1][1]):
            words.append((start, stop, marker.weights[key]))
    return words
