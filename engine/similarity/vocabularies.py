"""A list of words from a file. Each entry is a place in a vector, so no stray one may slip in."""

import re

from engine.errors import InputError
from engine.sources import margins
from engine.sources.kinds import kind_of
from engine.sources.options import ReadOptions
from engine.sources.reading import read_text
from engine.sources.tables import SAMPLE_ROWS

_HEADINGS = ("word", "words", "term", "terms", "vocabulary")


def read_vocabulary(path: str) -> list[str]:
    """Entries on lines or between commas; in a sheet with a heading such as `word`, that column."""
    lines = [line.strip() for line in read_text(path).splitlines()]
    rows = [
        [cell.strip().strip('"[]') for cell in re.split("[,;\t]", line)]
        for line in lines
        if not (line.startswith(("# ", "sep=")) or margins.is_fence([line]))
    ]
    rows = list(filter(any, rows))
    if rows and (kind := kind_of(path)) and kind.gives == "tables":
        at = margins.header_position(rows[:SAMPLE_ROWS], ReadOptions(text_fields=_HEADINGS))
        named = [column for column, cell in enumerate(rows[at]) if cell.lower() in _HEADINGS]
        if named and (not at or len(rows[at]) > 1):
            rows = [row[named[0] : named[0] + 1] for row in rows[at + 1 :]]
        elif sum(len(list(filter(None, row))) > 1 for row in rows) > 1:
            raise InputError(f"the vocabulary {path} has several columns; head one of them `word`")
    if not (words := [" ".join(cell.split()) for row in rows for cell in row if cell]):
        raise InputError(f"the vocabulary {path} is empty; list its words, one a line")
    return words
