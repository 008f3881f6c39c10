"""One text's weights: as a vector of terms, or as the words that stand out."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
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
    counts: Counter[str] = Counter()
    forms: dict[str, list[str]] = {}
    for word, stem in zip(words, analyzer.terms(list(words)), strict=True):
        if analyzer.word_terms(word):
            counts[stem] += words[word]
            if word not in analyzer.function_words:
                forms.setdefault(stem, []).append(word)
    shown = {stem: max(each, key=words.__getitem__) for stem, each in forms.items()}
    terms = {stem: analyzer.word_terms(word) for stem, word in shown.items()}
    idf = _idf(collection, rules.weighting, {term for each in terms.values() for term in each})
    tf = _tf(rules.weighting, counts, len(analyzer.analyze(text)))
    scores = {
        word: round(tf[stem] * fmean(map(idf.__getitem__, terms[stem])), SCORE_DECIMALS)
        for stem, word in shown.items()
    }
    best = sorted((word for word in scores if scores[word] > 0), key=lambda w: (-scores[w], w))
    written = _spellings(text, analyzer)
    return [Keyword(written.get(word, word), scores[word]) for word in best[:k]]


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


def _spellings(text: str, analyzer: Analyzer) -> dict[str, str]:
    """Each folded word's commonest spelling. In a tie, a capital may only begin a sentence."""
    pieces: Counter[str] = Counter()
    for pattern in _WRITTEN:
        pieces |= Counter(piece.lstrip(".@+#").rstrip(".@") for piece in pattern.findall(text))
    spellings: dict[str, str] = {}
    for piece in sorted(pieces, key=lambda piece: (-pieces[piece], not piece.islower())):
        if len(words := _whole(analyzer.words(piece))) == 1:
            spellings.setdefault(words[0], piece)
    return spellings
