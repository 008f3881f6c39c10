"""Where a long text is cut into parts."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from engine.documents import Section
from engine.settings import Split

PASSAGE_WORDS = 200
# A heading starts a new passage unless the one before it would be left shorter than this.
_FEWEST_WORDS = 30
# The last part takes whatever is left.
MAX_PARTS = 500_000

# Each matches up to the start of the next piece. None backtracks, so cutting stays linear.
_LINE = re.compile(r"[\n\r]\s*+")
_PARAGRAPH = re.compile(r"\n[^\S\n]*+\n\s*+|\f\s*+")
_SENTENCE = re.compile(
    r"(?<!\b\w)(?<!\b[MD]r)(?<!\b(?:Ms|St|No|vs))(?<!\b(?:Mrs|Fig))\.[\"'”’»)\]]{0,3}+\s++(?![a-z])"
    r"|[!?…।؟][\"'”’»)\]]{0,3}+\s++(?![a-z])|[。！？][」』”）]{0,3}+\s*+|" + _PARAGRAPH.pattern
)
_WORD = re.compile(r"\s+")
_BOUNDARIES = {"line": _LINE, "paragraph": _PARAGRAPH, "sentence": _SENTENCE}
_VISIBLE = re.compile(r"\S")


def part_offsets(text: str, sections: Sequence[Section], split: Split) -> list[int]:
    """From 0 to len(text): part i is text[offsets[i]:offsets[i + 1]]. There is at least one."""
    if split == "passage":
        cuts = _passage_starts(text, sections)
    else:
        blocks = _blocks(text, sections)
        cuts = (at for block in blocks for at, _ in _pieces(text, *block, _BOUNDARIES[split]))
    offsets = [0]
    last_visible = len(text.rstrip())
    for cut in islice(cuts, MAX_PARTS - 1):
        if cut < last_visible and _VISIBLE.search(text, offsets[-1], cut):  # no part is blank
            offsets.append(cut)
    return [*offsets, len(text)]


def _passage_starts(text: str, sections: Sequence[Section]) -> Iterator[int]:
    pages = {section.offset for section in sections if section.label.startswith("page ")}
    filled = 0
    for start, stop in _blocks(text, sections):
        if filled >= _FEWEST_WORDS or start in pages:
            yield start
            filled = 0
        for at, words in _small_pieces(text, start, stop, [_PARAGRAPH, _SENTENCE, _LINE, _WORD]):
            if filled >= _FEWEST_WORDS and filled + words > PASSAGE_WORDS:
                yield at
                filled = 0
            filled += words


def _small_pieces(
    text: str, start: int, stop: int, boundaries: list[re.Pattern[str]]
) -> Iterator[tuple[int, int]]:
    """The start and word count of pieces that fit a passage, cut at the strongest boundaries."""
    piece = text[start:stop]
    # A script without spaces has about one word in nine bytes.
    words = max(len(piece.split()), 0 if piece.isascii() else len(piece.encode()) // 9)
    if words <= PASSAGE_WORDS or not boundaries:
        yield start, words
    else:
        for smaller in _pieces(text, start, stop, boundaries[0]):
            yield from _small_pieces(text, *smaller, boundaries[1:])


def _blocks(text: str, sections: Sequence[Section]) -> Iterator[tuple[int, int]]:
    return pairwise(sorted({0, *(section.offset for section in sections), len(text)}))


def _pieces(
    text: str, start: int, stop: int, boundary: re.Pattern[str]
) -> Iterator[tuple[int, int]]:
    for found in boundary.finditer(text, start, stop):
        yield start, found.end()
        start = found.end()
    if start < stop:
        yield start, stop
