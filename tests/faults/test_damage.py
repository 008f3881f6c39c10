"""Any derived cell may be damaged: reads fail clearly or survive, check notices, repair mends."""

import random
from contextlib import suppress

import pytest

from engine import Document, TermdexError
from tests.samples import Prose

# Each table's key, and the columns whose every bit matters.
DERIVED = {
    "documents": ("number", ["counts"]),
    "postings": ("block", ["counts"]),
    "terms": ("id", ["df", "term"]),
    "segments": ("id", ["numbers", "squares", "tf_squares", "lengths"]),
    "spellings": ("segment", ["words", "occurrences"]),
    "collection": ("epoch", ["documents", "terms", "postings", "tokens"]),
}


def damaged(value, rng):
    if isinstance(value, int):
        return rng.choice([value + 1, -value, value * 1000])
    if isinstance(value, str):
        return value + "x"
    value = bytes(value)
    return rng.choice([value[:-1], value + b"\x7d", rng.randbytes(len(value)), b"\xfd" * 4 + value])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("table", DERIVED)
def test_damage(place, table):
    rng = random.Random(table)
    prose = Prose(rng, words=30)
    index = place.open(memory_limit=0)
    index.add(Document(f"d{number}", "tea " + prose.text(10)) for number in range(25))
    query = prose.text(60)
    expected = index.search(query)
    key, columns = DERIVED[table]
    for column in rng.choices(columns, k=8):
        row, value = rng.choice(place.sql(f"SELECT {key}, {column} FROM {table} ORDER BY 1"))
        update = f"UPDATE {table} SET {column} = :value WHERE {key} = :row"
        place.sql(update, value=damaged(value, rng), row=row)
        reader = place.open()
        for call in (
            lambda r=reader: r.search(query),
            reader.warm,
            lambda r=reader: r.similar("d1"),
        ):
            with suppress(TermdexError):
                call()
        reader.close()
        assert index.check(repair=True) != []
        assert index.check() == []
        assert index.search(query) == expected
