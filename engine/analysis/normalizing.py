"""Words to stems or lemmas."""

import re
import threading
from collections.abc import Callable
from typing import NamedTuple

import Stemmer

from engine.analysis.folding import Folding
from engine.errors import MissingExtraError, SettingsError
from engine.languages import language_code
from engine.settings import Settings

# Accents are folded before stemming, so that a word typed without them finds the same documents.
# These stemmers know some endings only by their accents, which are therefore put back.
_ACCENTED_ENDINGS = {
    "french": "ée ées ité ités ière ières èrent",
    "italian": "ità erò erà irò irà",
    "portuguese": "ção ções ável ível ância ência ências ávamos áramos aríamos ássemos",
    "spanish": "ía ías ían íamos íais ió áis éis ará arán arás erá erán erás irá irán irás "
    "aré eré iré ábamos áramos ásemos iéramos iésemos logía logías",
}


class Normalizer(NamedTuple):
    #: Gives one term for each word.
    terms: Callable[[list[str]], list[str]]
    #: Changes whenever the terms might.
    version: str


def normalizer_for(settings: Settings) -> Normalizer:
    if settings.normalize == "none" or settings.char_ngrams:
        return Normalizer(list, "")
    if settings.normalize == "lemma":
        return _lemmatizer(settings.language)
    return Normalizer(_Stemmers(settings.language).terms, f"PyStemmer {Stemmer.version()}")


class _Stemmers(threading.local):
    """A Snowball stemmer has state, so each thread gets its own."""

    def __init__(self, language: str) -> None:
        # No cache: each distinct word is stemmed once, where a cache only costs time.
        self._stem = Stemmer.Stemmer(language, 0).stemWords
        self._fold = Folding(language).fold
        self._endings = {
            self._fold(end): end for end in _ACCENTED_ENDINGS.get(language, "").split()
        }

    def terms(self, words: list[str]) -> list[str]:
        stems: list[str]
        if self._endings:
            ending = re.compile(f"(?:{'|'.join(self._endings)})$")
            accented = [ending.sub(lambda found: self._endings[found[0]], word) for word in words]
            stems = [stem if stem.isascii() else self._fold(stem) for stem in self._stem(accented)]
        else:
            stems = self._stem(words)
        if "" in stems:
            return [stem or word for stem, word in zip(stems, words, strict=True)]
        return stems


def _lemmatizer(language: str) -> Normalizer:
    """Its words still have their accents, which a dictionary needs; its terms have lost them."""
    try:
        import simplemma
    except ImportError:
        raise MissingExtraError("normalize 'lemma'", "lemmas") from None
    code = language_code(language)
    code = {"no": "nb", "sr": "hbs"}.get(code, code)
    try:
        simplemma.lemmatize("a", code)
    except ValueError:
        raise SettingsError(f"there are no lemmas for {language}; use normalize 'stem'") from None
    fold = Folding(language).fold

    def lemmas(words: list[str]) -> list[str]:
        found = (
            fold(simplemma.lemmatize(word, code) if word.isalpha() else word) for word in words
        )
        return [lemma.replace(" ", "") or word for lemma, word in zip(found, words, strict=True)]

    return Normalizer(lemmas, f"simplemma {simplemma.__version__}")
