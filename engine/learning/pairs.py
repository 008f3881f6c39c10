"""Pairs of ids labelled same or different, from records whose columns people named."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.learning.labels import field_named, key_of
from engine.sources.options import ReadOptions
from engine.sources.reading import read_file

_SAME = {"same", "1", "true", "yes", "y", "match", "duplicate", "similar", "positive"}
_DIFFERENT = {"different", "diff", "0", "-1", "false", "no", "n", "negative"}
_LABEL_COLUMNS = ("label", "same", "is_same", "match", "is_duplicate", "duplicate")
_ID_COLUMNS = [
    ("a", "b"),
    ("id1", "id2"),
    ("id_a", "id_b"),
    ("left", "right"),
    ("left_id", "right_id"),
    ("qid1", "qid2"),
]


class LabelledPairs(NamedTuple):
    a: list[str]
    b: list[str]
    same: list[bool]
    #: The other columns that hold a number for every pair.
    scores: dict[str, list[float]]


def read_rows(path: str) -> list[Mapping[str, Any]]:
    """From any file of records. One bad row fails all, as leaving it out would bias the result."""
    rows: list[Mapping[str, Any]] = []
    for chunk in read_file(path, ReadOptions()):
        for line, reason in [(0, chunk.skipped)] if chunk.skipped else chunk.failures:
            raise InputError(f"cannot read {path}{f':{line}' if line else ''}: {reason}")
        rows += [record.metadata for record in chunk.documents]
    return rows


def labelled_pairs(given: Iterable[Any], required: Iterable[str]) -> LabelledPairs:
    """From mappings, or from (a, b, label). The `required` score columns must be complete."""
    rows = list(map(_as_row, given))
    columns = list(dict.fromkeys(name for row in rows for name in row))
    if len(columns) < 3:
        raise InputError("the pairs need two columns of ids and a label, such as a, b and label")
    label = _label_column(columns, rows)
    others = [name for name in columns if name != label]
    named = ([field_named(name, others) for name in pair] for pair in _ID_COLUMNS)
    a, b = next(([str(a), str(b)] for a, b in named if a and b), others[:2])
    others = [name for name in others if name not in (a, b)]
    same = [_is_same(row.get(label)) for row in rows]
    if None in same:
        at = same.index(None)
        raise InputError(
            f"pair {at + 1} has the {label} {rows[at].get(label)!r}; "
            "write same or different, or 1 or 0"
        )
    if len(set(same)) < 2:
        raise InputError("an AUROC takes some pairs that are the same and some that are different")
    scores = {name: [_number(row.get(name)) for row in rows] for name in others}
    for name in required:
        if (column := field_named(name, others)) is None:
            raise InputError(f"no score column is named {name!r}; there are {', '.join(columns)}")
        for at, score in enumerate(scores[column]):
            if not math.isfinite(score):
                raise InputError(f"pair {at + 1} has {rows[at].get(column)!r} for {column!r}")
    return LabelledPairs(
        [_id(row.get(a)) for row in rows],
        [_id(row.get(b)) for row in rows],
        list(map(bool, same)),
        {name: each for name, each in scores.items() if all(map(math.isfinite, each))},
    )


def _as_row(pair: Any) -> Mapping[str, Any]:
    if isinstance(pair, Mapping):
        return pair
    if isinstance(pair, tuple | list) and len(pair) == 3:
        return dict(zip(("a", "b", "label"), pair, strict=True))
    raise InputError(f"a pair is (a, b, label) or a mapping, not {pair!r}")


def _label_column(columns: list[str], rows: list[Mapping[str, Any]]) -> str:
    named = (field_named(name, columns) for name in _LABEL_COLUMNS)
    fitting = (name for name in columns[2:] if _is_same(rows[0].get(name)) is not None)
    return next(filter(None, named), None) or next(fitting, columns[2])


def _is_same(value: Any) -> bool | None:
    key = key_of(str(value))
    return True if key in _SAME else False if key in _DIFFERENT else None


def _id(value: Any) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else str(int(value) if is_whole else value)


def _number(value: Any) -> float:
    if isinstance(value, str):
        value = unicodedata.normalize("NFKC", value).replace("\N{MINUS SIGN}", "-")
        value = re.sub(r"^\s*([-+]?\d+),(\d+)\s*$", r"\1.\2", value)  # a decimal comma
    with suppress(TypeError, ValueError, OverflowError):
        return float(value)
    return math.nan
