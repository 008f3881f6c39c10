"""The words in folded text, which holds only word characters, joiners and spaces."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from operator import add

from engine.analysis.folding import JOINERS

_LETTER = f"[^ {JOINERS}]"
_PART = re.compile(f"{_LETTER}+")
# Each pattern starts only at the start of a part and never backtracks, so matching stays linear.
_START = f"(?<!{_LETTER})"
_IDENTIFIER = re.compile(
    rf"{_START}(?:__{_LETTER}++__(?!{_LETTER})|{_LETTER}++(?:_++{_LETTER}++)+)"
)
_DOTTED = re.compile(rf"{_START}[^ @.+#]++(?:[.@+][^ @.+#]++)+")
_VERSION = re.compile(rf"{_START}[a-z]*+\d++(?:\.\d{_LETTER}*+)+")
_NAME = re.compile(rf"{_START}[a-z]++(?:\+\+(?![a-z+])|#(?![^ .]))")


@cache
def _runs() -> re.Pattern[str]:
    """Compiled on first use: the wide ranges would cost every command several milliseconds."""
    thai_lao = "\u0e01-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"
    myanmar_khmer = "\u1000-\u103f\u1780-\u17d3"
    hangul = "\u1100-\u11ff\uac00-\ud7ff"
    kana_han = "\u3005-\u30ff\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
    unspaced = thai_lao + myanmar_khmer + hangul + kana_han
    return re.compile(f"([{unspaced}]+)|([^ {unspaced}]+)")


def split_words(folded: str) -> list[str]:
    if folded.isascii():
        return _spaced_words(folded)
    words: list[str] = []
    for unspaced, spaced in _runs().findall(folded):
        words += _unspaced_words(unspaced) if unspaced else _spaced_words(spaced)
    return words


def _spaced_words(run: str) -> list[str]:
    """The parts, then each compound whole."""
    if all(map(str.isalnum, words := run.split("_"))):  # by far the commonest compound
        return [*words, run] if len(words) > 1 else words
    words = _PART.findall(run)
    if "_" in run:
        words += _IDENTIFIER.findall(run)
    if "@" in run:
        words += [address for address in _DOTTED.findall(run) if "@" in address]
    if "." in run:
        words += _VERSION.findall(run)
    if "+" in run or "#" in run:
        words += _NAME.findall(run)
    return words


def _unspaced_words(run: str) -> list[str]:
    """Scripts without spaces give each character, with its marks, and each adjacent pair."""
    clusters: Sequence[str] = run
    if not run.isalpha():
        starts = [at for at, sign in enumerate(run) if unicodedata.category(sign)[0] != "M"]
        clusters = [run[start:stop] for start, stop in pairwise([*starts, len(run)])]
    return [*clusters, *map(add, clusters, clusters[1:])]
