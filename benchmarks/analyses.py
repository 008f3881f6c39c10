"""The three ways in which a corpus is cut into terms, as termdex and its peers are told them."""

import re
from collections.abc import Callable
from typing import NamedTuple

import Stemmer

CJK_LETTERS = "\u3005-\u30ff\u3400-\u9fff\uac00-\ud7a3"

_WORDS = re.compile(r"\w+").findall
_LETTERS_AND_WORDS = re.compile(rf"[{CJK_LETTERS}]|[^\W{CJK_LETTERS}]+").findall
_LETTER_PAIRS = re.compile(rf"(?=([{CJK_LETTERS}]{{2}}))").findall


class Analysis(NamedTuple):
    description: str
    #: termdex's settings.
    settings: dict
    #: For the peers that have no tokenizer of their own for it.
    terms: Callable[[str], list[str]]


class _Stems(dict):
    """Stems each distinct word once."""

    stem = Stemmer.Stemmer("english").stemWord

    def __missing__(self, word):
        self[word] = stem = self.stem(word)
        return stem


_stem_of = _Stems().__getitem__


def _stems(text):
    return list(map(_stem_of, _WORDS(text.lower())))


def _trigrams(text):
    padded = [f" {word} " for word in _WORDS(text.lower())]
    return [word[at : at + 3] for word in padded for at in range(len(word) - 2)]


def _unigrams_and_bigrams(text):
    return _LETTERS_AND_WORDS(text.lower()) + _LETTER_PAIRS(text)


STEMS = Analysis("stems", {}, _stems)
TRIGRAMS = Analysis("character 3-grams", {"char_ngrams": 3}, _trigrams)
CJK = Analysis("CJK unigrams and bigrams", {}, _unigrams_and_bigrams)
