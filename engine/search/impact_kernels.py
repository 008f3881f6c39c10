"""The loops that lay out Impacts."""

from typing import Any

import numpy as np

from engine.compiling import kernel
from engine.search.layout import CAPACITY, COLUMN, GROUP, SIZE, START

_u = np.uint64


@kernel
def squared_norms(slots: Any, offsets: Any, terms: Any, counts: Any, tf: Any, idf: Any) -> Any:
    """With idf and without. Gathering long documents for numpy would cost ten times as much."""
    squares = np.empty((2, len(slots)))
    for at, slot in enumerate(slots):
        square = tf_square = 0.0
        for entry in range(offsets[slot], offsets[slot + 1]):
            weight = tf[_u(counts[_u(entry)])]
            square += (weight * idf[_u(terms[_u(entry)])]) ** 2
            tf_square += weight**2
        squares[0, at], squares[1, at] = square, tf_square
    return squares


@kernel
def append_postings(
    first_slot: int, offsets: Any, terms: Any, impacts: Any,
    lists: Any, list_slots: Any, list_impacts: Any, used: int, columns: Any, column_maxima: Any,
) -> int:  # fmt: skip
    """Add documents in slot order. Returns how much of the lists' arena is used, or -1 if full."""
    for row in range(len(offsets) - 1):
        slot = first_slot + row
        for entry in range(offsets[row], offsets[row + 1]):
            term, impact = terms[entry], impacts[entry]
            column = lists[term, COLUMN]
            if column >= 0:
                columns[column, slot] = impact
                group = slot // GROUP
                column_maxima[column, group] = max(column_maxima[column, group], impact)
                continue
            start, size = lists[term, START], lists[term, SIZE]
            if size == lists[term, CAPACITY]:
                capacity = size + size // 4 + 4
                if used + capacity > len(list_slots):
                    return -1
                for at in range(size):
                    list_slots[used + at] = list_slots[start + at]
                    list_impacts[used + at] = list_impacts[start + at]
                start = used
                lists[term, START], lists[term, CAPACITY] = start, capacity
                used += capacity
            list_slots[start + size] = slot
            list_impacts[start + size] = impact
            lists[term, SIZE] = size + 1
    return used


@kernel
def narrow_lists(
    places: Any, lists: Any, list_slots: Any, list_impacts: Any, new_slots: Any, new_impacts: Any
) -> None:
    """Keep the postings of the slots that have a place, renumbered. `lists` is rewritten."""
    used = 0
    for term in range(len(lists)):
        start, first = lists[term, START], used
        for at in range(start, start + lists[term, SIZE]):
            place = places[list_slots[_u(at)]]
            if place >= 0:
                new_slots[used], new_impacts[used] = place, list_impacts[_u(at)]
                used += 1
        lists[term, START], lists[term, SIZE] = first, used - first
