"""Documents' fields as columns: what --where tests and --facet counts."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from engine.counts import Ints, Mask, offsets_of, ranges
from engine.search.conditions import Condition, spelled
from engine.search.values import Values
from engine.storage import fields
from engine.storage.state import State
from engine.storage.transaction import Row, Transaction

#: What a document has from its file, unless its metadata has a field of the same name.
FILE_FIELDS = ("kind", "modified", "path")

_NONE = np.empty(0, np.int64)


class Column(NamedTuple):
    """An entry for each value of each document numbered below `stop`, even if removed since."""

    stop: int = 0
    numbers: Ints = _NONE
    codes: Ints = _NONE  # positions in `values`; -1 for a field that is there but empty
    values: Values = Values([])

    def having(self, entries: Mask | slice = slice(None)) -> Mask:
        """By document number, whether it has one of these entries."""
        found = np.zeros(self.stop, np.bool_)
        found[self.numbers[entries]] = True
        return found

    def passing(self, condition: Condition) -> Mask:
        """By document number. A list passes if any member does; != is the opposite of =."""
        passes = np.zeros(len(self.values.texts) + 1, np.bool_)
        passes[list(self.values.passing(condition))] = True
        found = self.having(passes[self.codes])
        if "" in condition.operands and condition.operator in ("=", "!="):
            found |= ~self.having(self.codes >= 0)
        return ~found if condition.operator == "!=" else found

    def counts(self, numbers: Ints) -> dict[str, int]:
        """How many of these documents have each value, the commonest first."""
        wanted = np.zeros(self.stop, np.bool_)
        wanted[numbers] = True
        counts = np.bincount(self.codes[wanted[self.numbers] & (self.codes >= 0)])
        found = [(self.values.texts[at], int(counts[at])) for at in counts.nonzero()[0].tolist()]
        return dict(sorted(found, key=lambda each: (-each[1], each[0])))


def with_new_documents(
    column: Column, field: str, transaction: Transaction, state: State
) -> Column:
    """A number's metadata never changes, so only the documents past the column's end are read."""
    code_of = {text: code for code, text in enumerate(column.values.texts)}
    numbers, codes = [column.numbers], [column.codes]
    for page_numbers, rows, records in _pages(transaction, column.stop, state.next_document):
        listed = [
            [code_of.setdefault(text, len(code_of)) if text else -1 for text in texts]
            for texts in (dict.fromkeys(_values_at(record, field)) for record in records)
        ]
        sizes = np.array(list(map(len, listed)))
        flat = np.array([code for each in listed for code in each], np.int64)
        numbers.append(np.repeat(page_numbers, sizes[rows]))
        codes.append(flat[ranges(offsets_of(sizes)[rows], offsets_of(sizes[rows]))])
    unchanged = len(code_of) == len(column.values.texts)
    values = column.values if unchanged else Values(list(code_of))
    return Column(state.next_document, np.concatenate(numbers), np.concatenate(codes), values)


def with_files(column: Column, field: str, files: list[Row], sources: Ints) -> Column:
    """Fill in a file field for the documents that lack it. `sources` is by number, 0 for none."""
    code_of = {text: code for code, text in enumerate(column.values.texts)}
    by_source = np.full(sources.max(initial=0) + 1, -1)
    for source, path, modified in files:
        if source < len(by_source) and (text := _file_value(field, path, modified)):
            by_source[source] = code_of.setdefault(text, len(code_of))
    numbers = ((sources > 0) & ~column.having()).nonzero()[0]
    return Column(
        column.stop,
        np.concatenate([column.numbers, numbers]),
        np.concatenate([column.codes, by_source[sources[numbers]]]),
        Values(list(code_of), are_paths=field == "path"),
    )


def metadata_names(transaction: Transaction, state: State) -> set[str]:
    pages = _pages(transaction, 0, state.next_document)
    return {name for _, _, records in pages for record in records for name in _names_in(record)}


def _pages(transaction: Transaction, start: int, stop: int) -> Iterator[tuple[Ints, Ints, Any]]:
    """Documents' numbers, the position of each one's metadata, and the distinct metadata."""
    for page in fields.metadata_in_range(transaction, start, stop):
        distinct: dict[str, int] = {}
        rows = [distinct.setdefault(encoded, len(distinct)) for _, encoded in page]
        numbers = np.array([number for number, _ in page])
        yield numbers, np.array(rows), json.loads(f"[{','.join(distinct)}]")


def _values_at(value: Any, path: str) -> Iterator[str]:
    """The values under a name or a dotted path, through any lists on the way."""
    if isinstance(value, list):
        for member in value or ([] if path else [None]):
            yield from _values_at(member, path)
    elif not isinstance(value, dict):
        if not path:
            yield spelled(value)
    elif path in value:
        yield from _values_at(value[path], "")
    elif "." in path:
        for name, inner in value.items():
            if path.startswith(f"{name}."):
                yield from _values_at(inner, path[len(name) + 1 :])


def _names_in(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _names_in(inner, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and value:
        for member in value:
            yield from _names_in(member, path)
    else:
        yield path


def _file_value(field: str, path: str, modified: int | None) -> str:
    if field == "kind":
        return PurePath(path.lower().removesuffix(".gz")).suffix[1:]
    if field == "path":
        return path
    if modified is None:
        return ""
    return datetime.fromtimestamp(modified // 10**9).astimezone().isoformat()
