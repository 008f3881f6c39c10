"""The analyzer: text to words, and words to terms."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress

from engine.analysis.folding import Folding
from engine.analysis.normalizing import normalizer_for
from engine.analysis.recent import Recent
from engine.analysis.stop_words import stop_list, stop_words_of
from engine.analysis.words import MAX_WORD_LENGTH, words_of_each
from engine.settings import Settings

# Raise it with any change that gives some text other terms: stored ones are then compared.
RULES_VERSION = 1


# Most chunks are one word as they stand, and are passed over at the speed of the regex engine.
_NOT_A_WORD = re.compile(rb"\n([a-z0-9]{0,%d}+[^\n]+)" % MAX_WORD_LENGTH)
_SPACES_AS_LINES = bytes.maketrans(b" ", b"\n")


class Analyzer:
    """Invariant: the words of a text are those of its chunks, in order.

    A chunk is a run of non-space bytes in the UTF-8 text after `byte_table`. Bulk indexing relies
    on this to analyse each distinct chunk once.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folding = Folding(settings.language, keep_accents=settings.normalize == "lemma")
        self.byte_table = self._folding.byte_table()
        self.ngrams = settings.ngrams
        #: One stem or lemma for each folded word, stop words too.
        self.terms, normalizer_version = normalizer_for(settings)
        self.version = f"analyzer {RULES_VERSION} {normalizer_version}".strip()
        self._stop_words = self._listed(stop_words_of(settings))
        self._one_term_a_word = not self._stop_words and not settings.char_ngrams
        # Queries repeat their words, and a lookup is several times as quick as a stemmer.
        self._recent_term = Recent(lambda word: self.terms([word])[0]).__getitem__
        self._recent_terms = Recent(lambda word: self.terms_of_each([word])[0]).__getitem__

    def analyze(self, text: str) -> list[str]:
        if self._one_term_a_word:
            terms = list(map(self._recent_term, self.words(text)))
        else:
            terms = list(chain.from_iterable(map(self._recent_terms, self.words(text))))
        if self.ngrams == 1:
            return terms
        runs = (
            terms[at : at + n]
            for n in range(1, self.ngrams + 1)
            for at in range(len(terms) - n + 1)
        )
        return list(map(" ".join, runs))

    def words(self, text: str) -> list[str]:
        """The folded spellings in a text, before stemming."""
        spaced = text.encode(errors="replace").translate(self.byte_table)
        letters = spaced.replace(b" ", b"")
        if len(letters) <= MAX_WORD_LENGTH and letters.isalnum() and letters.islower():
            return spaced.decode().split()  # most queries: every chunk is a word already
        return self.word_lines(spaced + b" ").decode().split()

    def word_lines(self, chunks: bytes) -> bytes:
        """For chunks that each end in a space, a line each with its words, parted by spaces."""
        lines = b"\n" + chunks.translate(_SPACES_AS_LINES).replace(b".\n", b"\n")
        pieces = _NOT_A_WORD.split(lines)
        fold = self._folding.fold
        folded = [
            # Only Turkish leaves a capital in a chunk.
            chunk if chunk.isascii() and "I" not in chunk else fold(chunk)
            for chunk in map(bytes.decode, pieces[1::2])
        ]
        pieces[1::2] = [b"\n" + words.encode() for words in words_of_each(folded)]
        return b"".join(pieces)[1:]

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The folded words that say nothing of a topic, whether or not they are indexed."""
        return self._stop_words | self._listed(stop_list(self._settings.language))

    def word_terms(self, word: str) -> list[str]:
        """The terms that one folded word adds to the index: none for a stop word."""
        return list(self._recent_terms(word))

    def terms_of_each(self, words: list[str]) -> tuple[list[str], list[int]]:
        """The terms that folded words add to the index, end to end, and how many each adds."""
        if self._one_term_a_word:
            return self.terms(words), [1] * len(words)
        kept = [word not in self._stop_words for word in words]
        indexed = list(compress(words, kept))
        if size := self._settings.char_ngrams:
            sizes = [
                max(len(word) + 3 - size, 1) * keep for word, keep in zip(words, kept, strict=True)
            ]
            return _character_ngrams(indexed, size), sizes
        return self.terms(indexed), list(map(int, kept))

    def _listed(self, entries: Sequence[str]) -> frozenset[str]:
        """An entry stands for itself alone if it is a word; `isn't` is none, and stands for two."""
        listed = set()
        for entry in entries:
            words = self.words(entry)
            listed.update(words[-1:] if words[-1:] == [self._folding.fold(entry)] else words)
        return frozenset(listed)


def _character_ngrams(words: list[str], size: int) -> list[str]:
    """A space marks each end of a word. One that is still too short is a term as it is."""
    lines = "\n " + " \n ".join(words) + " " if words else ""
    return re.findall(f"(?=(.{{{size}}}|(?<=\n).+))", lines)
