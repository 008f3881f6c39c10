"""The analyzer: text to words, and words to terms."""

import re
import threading
import zlib
from collections.abc import Callable
from functools import cached_property

import Stemmer

from engine.analysis.folding import Folding
from engine.analysis.stop_words import stop_list
from engine.analysis.words import split_words
from engine.settings import Settings

# At four bytes a character, still far below what a B-tree entry may hold.
MAX_WORD_LENGTH = 128
_MAX_RECENT_TERMS = 100_000

# Most chunks are one word as they stand, and are passed over at the speed of the regex engine.
_NOT_A_WORD = re.compile(rb"\n[a-z0-9]{0,%d}+[^\n]+" % MAX_WORD_LENGTH)


class Analyzer:
    """Invariant: the words of a text are those of its chunks, in order.

    A chunk is a run of non-space bytes in the UTF-8 text after `byte_table`. Bulk indexing relies
    on this to analyse each distinct chunk once.
    """

    def __init__(self, settings: Settings) -> None:
        self._folding = Folding(settings.language)
        self._stemmers = _Stemmers(settings.language) if settings.normalize == "stem" else None
        self._recent_terms = _RecentTerms(self.terms)
        self.byte_table = self._folding.byte_table()
        self._language = settings.language

    def analyze(self, text: str) -> list[str]:
        return list(map(self._recent_terms.__getitem__, self.words(text)))

    def words(self, text: str) -> list[str]:
        """The folded spellings in a text, before stemming."""
        spaced = text.encode(errors="replace").translate(self.byte_table)
        letters = spaced.replace(b" ", b"")
        if len(letters) <= MAX_WORD_LENGTH and letters.isalnum() and letters.islower():
            return spaced.decode().split()  # most queries: every chunk is a word already
        return self.word_lines(spaced + b" ").decode().split()

    def word_lines(self, chunks: bytes) -> bytes:
        """For chunks that each end in a space, a line each with its words, parted by spaces."""
        lines = b"\n" + chunks.replace(b". ", b" ").replace(b" ", b"\n")
        return _NOT_A_WORD.sub(self._words_of_chunk, lines)[1:]

    def _words_of_chunk(self, line: re.Match[bytes]) -> bytes:
        chunk = line[0][1:].decode()
        if not chunk.isascii() or "I" in chunk:  # only Turkish leaves a capital in a chunk
            chunk = self._folding.fold(chunk)
        words = split_words(chunk)
        if len(chunk) > MAX_WORD_LENGTH:
            words = list(map(_shortened, words))
        return ("\n" + " ".join(words)).encode()

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The folded words that say nothing of a topic, whether or not they are indexed."""
        return frozenset(self.words(stop_list(self._language)))

    def word_terms(self, word: str) -> list[str]:
        """The terms that one folded word adds to the index: none for a stop word."""
        return self.terms([word])

    def terms(self, words: list[str]) -> list[str]:
        """One stem or lemma for each folded word, stop words too."""
        if self._stemmers is None:
            return words
        stems: list[str] = self._stemmers.stem(words)
        if "" in stems:
            return [stem or word for stem, word in zip(stems, words, strict=True)]
        return stems


class _RecentTerms(dict[str, str]):
    """Queries repeat their words, and a lookup is several times as quick as a stemmer."""

    def __init__(self, terms: Callable[[list[str]], list[str]]) -> None:
        self._terms = terms

    def __missing__(self, word: str) -> str:
        if len(self) >= _MAX_RECENT_TERMS:
            self.clear()
        self[word] = term = self._terms([word])[0]
        return term


class _Stemmers(threading.local):
    """A Snowball stemmer has state, so each thread gets its own."""

    def __init__(self, language: str) -> None:
        # No cache: each distinct word is stemmed once, where a cache only costs time.
        self.stem = Stemmer.Stemmer(language, 0).stemWords


def _shortened(word: str) -> str:
    """An overlong word keeps a checksum of the whole, so that it still finds only itself."""
    if len(word) <= MAX_WORD_LENGTH:
        return word
    return f"{word[: MAX_WORD_LENGTH - 10]}{zlib.crc32(word.encode()):010d}"
