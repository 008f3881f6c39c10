"""CSV and TSV, whichever separator the program that saved them chose."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from engine.errors import InputError
from engine.sources import limits
from engine.sources.margins import names_a_field
from engine.sources.options import ReadOptions
from engine.sources.source import Source
from engine.sources.tables import SAMPLE_ROWS, Row, Table

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)  # as Excel allows in the first line
_LINE = re.compile(r".*\n|.+")  # splitlines() would also cut at form feeds and the like
# No line holds this, so with it as the separator each is one cell.
_ONE_COLUMN = "\x1f"


def read(source: Source) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_WHOLE_BYTES))
    sample = _LINE.findall(next(source.line_blocks(), "\n"))
    declared = _DECLARED.fullmatch(sample[0].rstrip("\n"))
    separator = declared[1] if declared else _separator(sample, source)
    # In much TSV a quotation mark is only text, and taking it for more would join rows.
    quoted = separator != "\t" or not any(
        isinstance(cells, InputError) for _, cells in _rows(_lines(source), separator)
    )
    yield Table(islice(_rows(_lines(source), separator, quoted), bool(declared), None))


def _lines(source: Source) -> Iterator[str]:
    return chain.from_iterable(map(_LINE.findall, source.line_blocks()))


def _rows(lines: Iterable[str], separator: str, quoted: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    while True:
        try:
            for cells in reader:
                yield line, list(map(str.strip, cells))
                line = reader.line_num + 1
            return
        except csv.Error:
            span = f", so the lines up to {reader.line_num} are lost" * (reader.line_num > line)
            yield line, InputError(f"a quotation mark is not closed or not doubled{span}")
            line = reader.line_num + 1


def _separator(sample: list[str], source: Source) -> str:
    """csv.Sniffer is misled by captions, and by commas in the text between semicolons."""
    is_tsv = source.path.lower().removesuffix(".gz").endswith((".tsv", ".tab"))
    usual = "\t" if is_tsv else ","
    fits = {each: _fit(sample, each, True, source.options) for each in (usual, *_SEPARATORS)}
    fits["\t"] = max(fits["\t"], _fit(sample, "\t", False, source.options))
    best = max(fits, key=fits.__getitem__)
    if fits[best][0]:
        return best
    first = next((line for line in sample if line.strip()), "")
    is_one_column = names_a_field([first.strip('" \n')], source.options) or fits[best][1] < 0.5
    return _ONE_COLUMN if is_one_column else best


def _fit(
    sample: list[str], separator: str, quoted: bool, options: ReadOptions
) -> tuple[bool, float]:
    """Whether a header with known names appears, and the share of rows that are equally wide."""
    read = _rows(filter(str.strip, sample), separator, quoted)
    rows = [cells for _, cells in islice(read, SAMPLE_ROWS)]
    wide = [cells for cells in rows if isinstance(cells, list) and len(cells) > 1]
    if not wide:
        return False, 0.0
    width, count = Counter(map(len, wide)).most_common(1)[0]
    first_full = next(cells for cells in wide if len(cells) == width)
    has_header = names_a_field(wide[0], options) or names_a_field(first_full, options)
    return has_header, count / len(rows)
