"""The hash table behind CompiledNumbering.

A slot is two 64-bit words: a key of twelve bytes, and the string's number plus one. Nearly every
string is short enough to be its own key, padded with zeros, so one memory access recognises it.
The key of a longer one is a hash and its length, and a match is confirmed byte by byte.
"""

from typing import Any

import numpy as np

from engine.compiling import kernel

KEY_BYTES = 12

_SPACE = 32
# Strings are hashed this many at a time, so that their slots come from memory together.
_BLOCK = 256

_u = np.uint64
_MIX, _LOW_HALF = _u(0x9E3779B97F4A7C15), _u(0xFFFFFFFF)
_FIRST_BYTES = np.array([(1 << 8 * min(max(n, 0), 8)) - 1 for n in range(-8, 13)], np.uint64)


@kernel
def find_strings(data: Any, table: Any, text: Any, edges: Any) -> int:
    """Translate `data` into `text`, and note where each string starts and stops. No branches."""
    found, was_space = _u(0), True
    for at in range(len(data)):
        text[_u(at)] = byte = table[data[_u(at)]]
        edges[found] = at
        found += _u((byte == _SPACE) != was_space)
        was_space = byte == _SPACE
    return int(found)


@kernel
def _home(first: Any, second: Any, mask: Any) -> Any:
    mixed = (first ^ first >> _u(29)) * _MIX + second
    return (mixed ^ mixed >> _u(32)) * _MIX >> _u(32) & mask


@kernel
def number_strings(
    text: Any, eights: Any, edges: Any, done: int, numbers: Any,
    slots: Any, starts: Any, spelled: Any, known: int,
) -> tuple[int, int]:  # fmt: skip
    """Number the strings from `done` on, until the table is too full. Returns (done, known).

    eights[i] is the eight bytes from text[i] on. The string numbered n is at spelled[starts[n]],
    followed by a space.
    """
    mask = _u(len(slots) - 1)
    keys = np.empty((_BLOCK, 4), np.uint64)
    while done < len(numbers) and known + _BLOCK < len(starts):
        block = min(_BLOCK, len(numbers) - done)
        for step in range(block):
            start, stop = _u(edges[_u(2 * (done + step))]), _u(edges[_u(2 * (done + step) + 1)])
            length = stop - start
            if length <= KEY_BYTES:
                first = eights[start] & _FIRST_BYTES[length + _u(8)]
                second = eights[start + _u(8)] & _FIRST_BYTES[length]
            else:
                # A zero byte before others marks the key, as no string holds a zero.
                first, second = eights[stop - _u(8)], (length << _u(8) | _u(1 << 31)) & _LOW_HALF
                for at in range(np.int64(start), np.int64(stop) - 8, 8):
                    first = (first ^ first >> _u(29)) * _MIX + eights[_u(at)]
            keys[step, 0], keys[step, 1], keys[step, 2] = first, second, _home(first, second, mask)
        for step in range(block):
            keys[step, 3] = slots[keys[step, 2], 1]  # only to fetch it
        for step in range(block):
            first, second, slot = keys[step, 0], keys[step, 1], keys[step, 2]
            start, stop = _u(edges[_u(2 * done)]), _u(edges[_u(2 * done + 1)])
            while True:
                entry = slots[slot, 1]
                if entry == 0:
                    number, other = _u(known), _u(starts[known])
                    slots[slot, 0], slots[slot, 1] = first, second | number + _u(1) << _u(32)
                    for byte in range(stop - start + _u(1)):
                        spelled[other + _u(byte)] = text[start + _u(byte)]
                    known += 1
                    starts[known] = other + stop - start + _u(1)
                    break
                if slots[slot, 0] == first and entry & _LOW_HALF == second:
                    number = (entry >> _u(32)) - _u(1)
                    if stop - start <= KEY_BYTES:
                        break
                    own, other = start, _u(starts[number])
                    while own < stop and text[own] == spelled[other]:
                        own, other = own + _u(1), other + _u(1)
                    if own == stop and spelled[other] == _SPACE:
                        break
                slot = slot + _u(1) & mask
            numbers[_u(done)] = number
            done += 1
    return done, known


@kernel
def move_slots(old: Any, new: Any) -> None:
    mask = _u(len(new) - 1)
    for at in range(len(old)):
        if old[at, 1]:
            slot = _home(old[at, 0], old[at, 1] & _LOW_HALF, mask)
            while new[slot, 1]:
                slot = slot + _u(1) & mask
            new[slot, 0], new[slot, 1] = old[at, 0], old[at, 1]
