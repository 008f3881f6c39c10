"""One text's weights: as a vector of terms, or as the words that stand out."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from itertools import accumulate, pairwise
from statistics import fmean

import numpy as np

from engine.analysis import Analyzer
from engine.collection import Collection, Rules
from engine.search.ranking import SCORE_DECIMALS
from engine.similarity.results import Keyword, Vector
from engine.storage import terms as stored_terms
from engine.weighting import Weighting

# Where to look for a word as it was written: in runs of letters, and in compounds such as C++.
_WRITTEN = (re.compile(r"(?:[^\W_]|[\u0300-\u036f])+"), re.compile(r"[\w@.+#]+"))


def vector(
    collection: Collection, text: str, weighting: Weighting, vocabulary: Sequence[str] | None
) -> Vector:
    analyzer = collection.rules.analyzer
    counts = Counter(analyzer.analyze(text))
    idf = _idf(collection, weighting, counts)
    tf = _tf(weighting, counts, counts.total())
    weights = {term: tf[term] * idf[term] for term in counts}
    if vocabulary is None:
        return Vector(weights)
    # An entry is a word as people write it, or else a term as `terms` and `matrix` list it.
    return Vector(
        weights,
        [weights.get(_term_for(entry, analyzer), weights.get(entry, 0.0)) for entry in vocabulary],
    )


def keywords(collection: Collection | None, rules: Rules, text: str, k: int) -> list[Keyword]:
    """A word weighs what its term does; under character n-grams, its tf by their mean idf."""
    analyzer = rules.analyzer
    words = Counter(analyzer.words(text))
    distinct = list(words)
    indexed, sizes = analyzer.terms_of_each(distinct)
    spans = pairwise(accumulate(sizes, initial=0))
    counts: Counter[str] = Counter()
    shown: dict[str, str] = {}
    terms: dict[str, list[str]] = {}
    for word, stem, (start, stop) in zip(distinct, analyzer.terms(distinct), spans, strict=True):
        if start == stop:
            continue
        counts[stem] += words[word]
        if word not in analyzer.function_words and words[word] > words[shown.get(stem, "")]:
            shown[stem], terms[stem] = word, indexed[start:stop]
    idf = _idf(collection, rules.weighting, indexed)
    length = len(analyzer.analyze(text)) if rules.weighting.tf_kind == "relative" else 1
    tf = _tf(rules.weighting, counts, length)
    scores = {
        word: round(tf[stem] * fmean([idf[term] for term in terms[stem]]), SCORE_DECIMALS)
        for stem, word in shown.items()
    }
    best = nsmallest(k, (w for w in scores if scores[w] > 0), key=lambda w: (-scores[w], w))
    written = _spellings(text, analyzer, set(best))
    return [Keyword(written.get(word, word), scores[word]) for word in best]


def _tf(weighting: Weighting, counts: Mapping[str, int], length: int) -> dict[str, float]:
    weights = weighting.tf(np.array(list(counts.values()), np.int64))
    if weighting.tf_kind == "relative":
        weights /= max(length, 1)
    return dict(zip(counts, weights.tolist(), strict=True))


def _idf(
    collection: Collection | None, weighting: Weighting, terms: Iterable[str]
) -> dict[str, float]:
    """A term that no document has is as rare as can be."""
    frequencies = dict.fromkeys(terms, 0)
    if collection:
        known = stored_terms.named(collection.transaction, list(frequencies))
        frequencies.update(zip(known.names, known.frequencies.tolist(), strict=True))
    documents = collection.state.documents if collection else 0
    idf = weighting.idf(documents, np.array(list(frequencies.values()), np.int64))
    return dict(zip(frequencies, idf.tolist(), strict=True))


def _term_for(entry: str, analyzer: Analyzer) -> str:
    """The one term that stands for a word, a compound or a word n-gram."""
    return " ".join(analyzer.terms(_whole(analyzer.words(entry))))


def _whole(words: list[str]) -> list[str]:
    """A compound's words are its parts and then itself; this leaves only itself."""
    is_compound = len(words) > 1 and all(w in words[-1] and w != words[-1] for w in words[:-1])
    return words[-1:] if is_compound else words


def _spellings(text: str, analyzer: Analyzer, wanted: set[str]) -> dict[str, str]:
    """The commonest spelling of folded words. In a tie, lower case wins."""
    pieces: Counter[str] = Counter()
    for pattern in _WRITTEN:
        pieces |= Counter(piece.lstrip(".@+#").rstrip(".@") for piece in pattern.findall(text))
    spellings: dict[str, str] = {}
    # Only beyond ASCII, and for the Turkish I, is folding more than lowering.
    likely = (p for p in pieces if p.lower() in wanted or not p.isascii() or "I" in p)
    for piece in sorted(likely, key=lambda piece: (-pieces[piece], not piece.islower())):
        if len(words := _whole(analyzer.words(piece))) == 1:
            spellings.setdefault(words[0], piece)
    return spellings
