import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine import StorageError
from engine.counts import CountRows, offsets_of
from engine.storage import codec

keys = st.integers(0, 300) | st.integers(0, 2**38)
counts = st.integers(1, 5) | st.integers(1, 2**31 - 1)


def as_dicts(rows):
    taken = [rows.take(np.array([position])) for position in range(len(rows))]
    return [dict(zip(row.keys.tolist(), row.counts.tolist(), strict=True)) for row in taken]


@given(st.lists(st.dictionaries(keys, counts), max_size=6))
def test_rows_round_trip(dicts):
    entries = np.array([pair for row in dicts for pair in sorted(row.items())], np.int64)
    rows = CountRows(offsets_of([len(row) for row in dicts]), *entries.reshape(-1, 2).T)
    assert as_dicts(codec.unpack_rows(list(codec.pack_rows(rows)), 2**39)) == dicts


def test_numbers_on_both_sides_of_every_width_round_trip():
    for number in (2**bits + step for bits in range(1, 31) for step in (-1, 0)):
        for key, count in (number, 3), (0, number):
            rows = CountRows(np.array([0, 1]), *np.array([[key], [count]], np.int32))
            assert as_dicts(codec.unpack_rows(list(codec.pack_rows(rows)), 2**31)) == [{key: count}]


@given(st.sets(keys))
def test_numbers_round_trip(numbers):
    packed = codec.pack_numbers(np.array(sorted(numbers), np.int64))
    assert codec.unpack_numbers(packed, 2**39).tolist() == sorted(numbers)


def test_the_layout_is_as_documented():
    rows = CountRows(np.array([0, 2]), np.array([2, 40]), np.array([1, 9]))
    assert list(codec.pack_rows(rows)) == [bytes([2 * 4 + 1, (38 * 4 + 3) % 128 + 128, 1, 9 * 4])]


@given(st.lists(st.binary(max_size=8), max_size=4))
def test_any_bytes_give_an_error_or_rows_that_are_safe_to_index_with(blobs):
    try:
        rows = codec.unpack_rows(blobs, 5000)
    except StorageError as error:
        assert "damaged" in str(error)
    else:
        assert sum(map(len, as_dicts(rows))) == len(rows.keys)
        assert ((rows.keys >= 0) & (rows.keys < 5000) & (rows.counts > 0)).all()
