"""The loops that find which documents have all of some terms, or a phrase."""

from typing import Any

import numpy as np

from engine.compiling import kernel, step
from engine.counts import Ints, Mask
from engine.search.layout import COLUMN, SIZE, START, Phrase

_u = np.uint64


@kernel
def intersect(terms: Ints, lists: Any, list_slots: Any, columns: Any) -> Ints:
    """The slots that have all the terms. The first is a list, and best the shortest."""
    start = lists[terms[0], START]
    slots: Ints = list_slots[start : start + lists[terms[0], SIZE]].copy()
    for term in terms[1:]:
        column, cursor, kept = lists[term, COLUMN], lists[term, START], 0
        stop = cursor + lists[term, SIZE]
        for slot in slots:
            slots[_u(kept)] = slot
            if column >= 0:
                kept += columns[_u(column), slot] != 0
            else:
                cursor = seek(list_slots, cursor, stop, slot)
                kept += cursor < stop and list_slots[_u(cursor)] == slot
        slots = slots[:kept]
    return slots


@kernel
def hold_phrase(numbers: Ints, offsets: Any, words: Any, lead: Any, endings: Any) -> Mask:
    held = np.empty(len(numbers), np.bool_)
    for at, number in enumerate(numbers):
        held[at] = holds(Phrase(offsets, words, lead, endings), number)
    return held


@step
def holds(phrase: Phrase, number: int) -> bool:
    offsets, words, lead, endings = phrase
    for row in range(2 * number, 2 * number + 2):
        for at in range(offsets[row], offsets[row + 1] - len(lead)):
            matched = 0
            while matched < len(lead) and words[_u(at + matched)] == lead[_u(matched)]:
                matched += 1
            if matched == len(lead):
                word = words[_u(at + matched)]
                place = seek(endings, 0, len(endings), word)
                if place < len(endings) and endings[place] == word:
                    return True
    return False


@step
def seek(ordered: Any, start: int, stop: int, wanted: int) -> int:
    """The first place from `start` on whose value is not less, or `stop`. It gallops."""
    stride = 1
    while start < stop and ordered[_u(start)] < wanted:
        if start + stride < stop and ordered[_u(start + stride)] < wanted:
            start, stride = start + stride, 2 * stride
            continue
        span = min(stride, stop - start)
        while span > 1:
            start += (span >> 1) * (ordered[_u(start + (span >> 1))] < wanted)
            span -= span >> 1
        return start + 1
    return start
