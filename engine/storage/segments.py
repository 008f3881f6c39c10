"""The `segments` table: what one write, or one merge of the latest writes, added and changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, delete, select

from engine.counts import Floats, Ints, locate
from engine.storage import codec
from engine.storage.schema import segments
from engine.storage.state import State
from engine.storage.transaction import Transaction

_c = segments.c
_SINCE = _c.id >= bindparam("first")
_SPANS = select(_c.id, _c.start, _c.stop, _c.size).order_by(_c.id)
_MEMBERS = select(_c.start, _c.stop, _c.numbers, _c.removed).where(_SINCE)
_CORRECTIONS = select(_c.removed, _c.patched, _c.patches).where(_SINCE)
_NORMS = select(_c.numbers, _c.squares, _c.tf_squares).order_by(_c.id)
_LENGTHS = select(_c.numbers, _c.lengths).order_by(_c.id)
_DELETE = delete(segments).where(_c.id.between(bindparam("first"), bindparam("last")))


class Span(NamedTuple):
    """A segment holds the documents numbered in range(start, stop). Spans ascend with their ids."""

    id: int
    start: int
    stop: int
    #: Its documents, postings, removals and patches: what merging it costs.
    size: int


class Norms(NamedTuple):
    """Documents, ascending, with their squared norms under the reference idf and under none."""

    numbers: Ints
    squares: Floats
    tf_squares: Floats


class Corrections(NamedTuple):
    """What a segment says of earlier documents: which are gone, and what to add to squares."""

    removed: Ints
    patched: Ints
    patches: Floats


NO_CORRECTIONS = Corrections(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


def insert(
    transaction: Transaction, span: Span, norms: Norms, lengths: Ints, corrections: Corrections
) -> None:
    row = {
        **span._asdict(),
        "removed": codec.pack_numbers(corrections.removed),
        "numbers": codec.pack_numbers(norms.numbers),
        "patched": codec.pack_numbers(corrections.patched),
        "patches": corrections.patches.astype("<f8").tobytes(),
        "squares": norms.squares.astype("<f8").tobytes(),
        "tf_squares": norms.tf_squares.astype("<f4").tobytes(),
        "lengths": lengths.astype("<u4").tobytes(),
    }
    transaction.insert(segments, {name: [value] for name, value in row.items()})


def remove(transaction: Transaction, first: int, last: int) -> None:
    transaction.execute(_DELETE, first=first, last=last)


def spans(transaction: Transaction) -> list[Span]:
    return list(map(Span._make, transaction.rows(_SPANS)))


def members_since(
    transaction: Transaction, state: State, first: int
) -> list[tuple[int, int, Ints, Ints]]:
    """For each segment from this id on: start, stop, its documents, and those it removes."""
    limit = state.next_document
    return [
        (start, stop, codec.unpack_numbers(numbers, limit), codec.unpack_numbers(removed, limit))
        for start, stop, numbers, removed in transaction.rows(_MEMBERS, first=first)
    ]


def corrections_since(transaction: Transaction, state: State, first: int) -> Corrections:
    """Those of all segments from this id on, end to end: a document may be patched many times."""
    found = [NO_CORRECTIONS]
    for removed, patched, patches in transaction.rows(_CORRECTIONS, first=first):
        numbers = codec.unpack_numbers(patched, state.next_document)
        amounts = codec.unpack_array(patches, "<f8", len(numbers))
        found.append(
            Corrections(codec.unpack_numbers(removed, state.next_document), numbers, amounts)
        )
    return Corrections(*map(np.concatenate, zip(*found, strict=True)))


def live_norms(transaction: Transaction, state: State) -> Norms:
    """Of the documents present now, with every patch applied."""
    found = []
    for packed, squares, tf_squares in transaction.rows(_NORMS):
        numbers = codec.unpack_numbers(packed, state.next_document)
        found.append(
            Norms(
                numbers,
                codec.unpack_array(squares, "<f8", len(numbers)),
                codec.unpack_array(tf_squares, "<f4", len(numbers)),
            )
        )
    norms = joined(found)
    corrections = corrections_since(transaction, state, 0)
    if len(corrections.patched):
        norms = norms._replace(squares=norms.squares.copy())
        positions, known = locate(norms.numbers, corrections.patched)
        np.add.at(norms.squares, positions, corrections.patches[known])
    if len(corrections.removed):
        live = np.ones(len(norms.numbers), np.bool_)
        live[locate(norms.numbers, corrections.removed)[0]] = False
        norms = Norms(norms.numbers[live], norms.squares[live], norms.tf_squares[live])
    return norms


def lengths(transaction: Transaction, state: State) -> tuple[Ints, Ints]:
    """Document numbers, ascending and with removed ones among them, and their lengths in terms."""
    numbers: list[Ints] = [np.empty(0, np.int64)]
    found = [np.empty(0, np.uint32)]
    for packed, blob in transaction.rows(_LENGTHS):
        numbers.append(codec.unpack_numbers(packed, state.next_document))
        found.append(codec.unpack_array(blob, "<u4", len(numbers[-1])))
    return np.concatenate(numbers), np.concatenate(found)


def joined(parts: Sequence[Norms]) -> Norms:
    if len(parts) == 1:
        return parts[0]
    empty = Norms(np.empty(0, np.int64), np.empty(0), np.empty(0, np.float32))
    return Norms(*map(np.concatenate, zip(empty, *parts, strict=True)))
