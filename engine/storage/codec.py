"""Packing rows of (key, count) into bytes, many rows at a time.

A row is a run of unsigned LEB128 integers. For each entry, in ascending order of key:

    gap * 4 + min(count, 3)     gap is the key less the previous key, or the key itself at first
    count * 4                   only if the count exceeds 3; the low bits, 0, mark it

Decoding validates everything, because the kernels that use the result check no index.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.counts import CountRows, Ints, offsets_of
from engine.errors import StorageError
from engine.storage.columns import Joined

_MAX_INTEGER_BYTES = 6
_MAX_COUNT = 2**31 - 1


def damaged(what: str) -> StorageError:
    return StorageError(f"the collection is damaged: {what}; run `termdex check --repair`")


def pack_rows(rows: CountRows) -> Joined:
    keys, counts, offsets = rows.keys, rows.counts, rows.offsets
    values = keys.astype(_word_type(4 * int(max(keys.max(initial=0), counts.max(initial=0))) + 3))
    np.subtract(keys[1:], keys[:-1], out=values[1:], casting="unsafe")
    firsts = offsets[: offsets.searchsorted(len(keys))]
    values[firsts] = keys[firsts]
    values <<= 2
    values |= np.minimum(counts, 3).astype(values.dtype)
    large = (counts > 3).nonzero()[0]
    if len(large):
        values = np.insert(values, large + 1, counts[large].astype(values.dtype) << 2)
        offsets = offsets + large.searchsorted(offsets)
    packed, edges = _pack_integers(values, offsets)
    return Joined(packed, edges[:-1], edges[1:])


def unpack_rows(blobs: Sequence[bytes], key_limit: int) -> CountRows:
    """Raises StorageError unless every blob is a well-formed row of keys below the limit."""
    values, offsets = _unpack_integers(blobs)
    counts = (values & 3).astype(np.int32)
    values >>= 2
    is_entry = counts != 0
    large = (~is_entry).nonzero()[0]
    if len(large):
        if (
            not is_entry[offsets[: offsets.searchsorted(len(values))]].all()
            or (counts[large - 1] != 3).any()
            or not 3 < values[large].min() <= values[large].max() <= _MAX_COUNT
        ):
            raise damaged("a packed count is out of place")
        counts[large - 1] = values[large]
        values, counts = values[is_entry], counts[is_entry]
        offsets = offsets - large.searchsorted(offsets)
    if len(values):
        firsts = offsets[:-1][offsets[1:] > offsets[:-1]]
        lasts = np.add.reduceat(values, firsts)
        repeats = np.count_nonzero(values[firsts]) - np.count_nonzero(values) + len(values)
        if repeats != len(firsts) or max(values.max(), lasts.max()) >= key_limit:
            raise damaged("a packed number is out of order or range")
        values[firsts[1:]] -= lasts[:-1]  # so that one running sum restarts at each row
        values.cumsum(out=values)
    return CountRows(offsets, values, counts)


def pack_numbers(numbers: Ints) -> bytearray:
    """Ascending numbers, as runs: LEB128 pairs of how many to skip and how many to take."""
    if not len(numbers):
        return bytearray()
    breaks = (numbers[1:] - numbers[:-1] > 1).nonzero()[0]
    edges = np.zeros(2 * len(breaks) + 3, np.int64)
    edges[1], edges[-1] = numbers[0], numbers[-1] + 1
    edges[2:-1:2], edges[3:-1:2] = numbers[breaks] + 1, numbers[breaks + 1]
    return _pack_integers(np.diff(edges).astype(np.uint64), breaks[:0])[0]


def unpack_numbers(blob: bytes, limit: int) -> Ints:
    if not blob:
        return np.empty(0, np.int64)
    values, _ = _unpack_integers([blob])
    if len(values) % 2 or values.sum() > limit:
        raise damaged("a packed list of documents is out of range")
    numbers: Ints = np.repeat(values[::2].cumsum(), values[1::2])
    numbers += np.arange(len(numbers))
    return numbers


def unpack_array(blob: bytes, dtype: str, length: int) -> NDArray[Any]:
    if len(blob) != length * np.dtype(dtype).itemsize:
        raise damaged("a packed array has the wrong length")
    return np.frombuffer(blob, dtype)


def _word_type(largest: int) -> type[np.unsignedinteger[Any]]:
    """One that has a byte for every seven bits."""
    return np.uint32 if largest < 1 << 28 else np.uint64


def _pack_integers(words: Ints, offsets: Ints) -> tuple[bytearray, Ints]:
    """The bytes, and where the integers at these offsets start in them. Overwrites `words`.

    Each integer is spread over the bytes of its own word, and then the unused bytes are dropped.
    """
    size, word = words.itemsize, words.dtype.type
    everything = (1 << 8 * size) - 1
    ones = everything // 255
    for byte in range(1, size):
        words += words & word(everything << 8 * byte - 1 & everything)
    later = words >> 8
    for shift in (8, 16, 32)[: size.bit_length() - 1]:
        later |= later >> shift
    later += 127 * ones
    later &= 128 * ones  # the top bit of each byte that another follows
    words |= later
    later <<= 1
    later |= 1
    words, later = (each.astype(f"<u{size}", copy=False) for each in (words, later))
    kept = later.view(np.bool_).nonzero()[0]
    # A bytearray, because sqlite3 binds its slices without looking for an adapter.
    return bytearray(words.view(np.uint8).take(kept).data), kept.searchsorted(size * offsets)


def _unpack_integers(blobs: Sequence[bytes]) -> tuple[Ints, Ints]:
    """All the integers, and the offsets of each blob's among them."""
    try:
        data = np.frombuffer(b"".join(blobs), np.uint8)
    except TypeError:
        raise damaged("a packed column holds something else") from None
    bounds = offsets_of(np.fromiter(map(len, blobs), np.int64, len(blobs)))
    if not len(data):
        return np.empty(0, np.int64), bounds
    continued = data > 127
    if continued[bounds - 1].any():
        raise damaged("a packed integer is cut short")
    ends = (~continued).nonzero()[0]
    values = data[ends].astype(np.int64)
    # Walk back from each last byte. Index -1 is the last byte of all, which stops the walk too.
    longer = continued[ends - 1].nonzero()[0]
    at = ends[longer] - 1
    for _ in range(_MAX_INTEGER_BYTES):
        if not len(longer):
            return values, ends.searchsorted(bounds)
        values[longer] = values[longer] << 7 | data[at] & 127
        more = continued[at - 1].nonzero()[0]
        longer, at = longer[more], at[more] - 1
    raise damaged("a packed integer is too long")
