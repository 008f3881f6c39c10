"""The words in folded text, which holds only word characters, joiners and spaces."""

import re
import unicodedata
import zlib
from functools import cache
from itertools import accumulate, filterfalse, pairwise
from operator import add

import numpy as np

from engine.analysis.folding import JOINERS

# At four bytes a character, still far below what a B-tree entry may hold.
MAX_WORD_LENGTH = 128

_RUN = re.compile("[^ \n\0]+")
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
def _unspaced_runs() -> re.Pattern[str]:
    """Compiled on first use: the wide ranges would cost every command several milliseconds."""
    thai_lao = "\u0e01-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"
    myanmar_khmer = "\u1000-\u103f\u1780-\u17d3"
    hangul = "\u1100-\u11ff\uac00-\ud7ff"
    kana_han = "\u3005-\u30ff\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
    return re.compile(f"([{thai_lao}{myanmar_khmer}{hangul}{kana_han}]+)")


def words_of_each(chunks: list[str]) -> list[str]:
    """For each folded chunk, its words parted by spaces. Lists would take twice as long."""
    wide = "\n".join(filterfalse(str.isascii, chunks))
    lines = iter(_words_in_any_script(wide).split("\n") if wide else ())
    return [_spaced_words(chunk) if chunk.isascii() else next(lines) for chunk in chunks]


def is_simple(word: str) -> bool:
    """Whether it is neither a compound nor a pair of characters, which repeat other words."""
    if word.isascii():
        return word.isalnum()
    if not _unspaced_runs().match(word):
        return bool(_PART.fullmatch(word))
    return len(word if word.isalpha() else _clusters(word)) == 1


def _words_in_any_script(lines: str) -> str:
    pieces = _unspaced_runs().split(lines)
    between = _RUN.sub(lambda run: _spaced_words(run[0]), "\0".join(pieces[::2]))
    pieces[::2] = between.split("\0")
    if len(pieces) > 1:
        pieces[1::2] = _unspaced_words(pieces[1::2])
    return "".join(pieces)


def _spaced_words(run: str) -> str:
    """The parts, then each compound whole."""
    if len(run) <= MAX_WORD_LENGTH:
        if run.isalnum():
            return run
        # By far the commonest compounds.
        if run.replace("_", "").isalnum() and "__" not in f"_{run}_":
            return f"{run.replace('_', ' ')} {run}"
        if run.replace(".", "").isalpha():
            return run.replace(".", " ")
    words = _PART.findall(run)
    if "_" in run:
        words += _IDENTIFIER.findall(run)
    if "@" in run:
        words += [address for address in _DOTTED.findall(run) if "@" in address]
    if "." in run:
        words += _VERSION.findall(run)
    if "+" in run or "#" in run:
        words += _NAME.findall(run)
    return _line(words, run)


def _unspaced_words(runs: list[str]) -> list[str]:
    """Scripts without spaces give each character, with its marks, and then each adjacent pair."""
    pairs = _pairs("".join(runs))
    return [
        run.replace("", " ") + pairs[3 * (stop - len(run)) : 3 * stop - 3]
        if run.isalpha()
        else _marked_words(run)
        for run, stop in zip(runs, accumulate(map(len, runs)), strict=True)
    ]


def _pairs(text: str) -> str:
    """For "abc", "ab bc ", without making a string for each."""
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    cells = np.empty((len(codes) - 1, 3), "<u4")
    cells[:, 0], cells[:, 1], cells[:, 2] = codes[:-1], codes[1:], ord(" ")
    return cells.tobytes().decode("utf-32-le")


def _marked_words(run: str) -> str:
    clusters = _clusters(run)
    return f" {_line([*clusters, *map(add, clusters, clusters[1:])], run)} "


def _clusters(run: str) -> list[str]:
    starts = [at for at, sign in enumerate(run) if unicodedata.category(sign)[0] != "M"]
    return [run[start:stop] for start, stop in pairwise([*starts, len(run)])]


def _line(words: list[str], run: str) -> str:
    """None of the words is longer than the run that they come from."""
    return " ".join(map(_shortened, words) if len(run) > MAX_WORD_LENGTH else words)


def _shortened(word: str) -> str:
    """An overlong word keeps a checksum of the whole, so that it still finds only itself."""
    if len(word) <= MAX_WORD_LENGTH:
        return word
    return f"{word[: MAX_WORD_LENGTH - 10]}{zlib.crc32(word.encode()):010d}"
