"""The hash table behind CompiledNumbering."""

from typing import Any

import numpy as np

from engine.compiling import kernel

_SPACE = 32
_MIX = np.uint64(0x9E3779B97F4A7C15)
_8, _29, _32, _56 = np.uint64(8), np.uint64(29), np.uint64(32), np.uint64(56)
_LOW_HALF = np.uint64(0xFFFFFFFF)


@kernel
def number_strings(
    data: Any, ends: Any, table: Any, slots: Any, starts: Any, spelled: Any, totals: Any,
    place: Any, numbers: Any, offsets: Any,
) -> bool:  # fmt: skip
    """Number the strings of the texts in `data`, each of which ends in a space, before `ends`.

    A slot holds a key, then `length << 32 | number`. Up to eight bytes are their own key, so most
    strings are recognised in one memory access; longer ones are compared with `spelled`.
    `totals` counts the strings and the bytes of `spelled`. `place` is (text, byte, strings done).
    Returns False if the table is half full: enlarge it and call again.
    """
    mask = np.uint64(len(slots) - 1)
    known, used = totals[0], totals[1]
    text, at, done = place[0], place[1], place[2]
    while text < len(ends):
        end = ends[text]
        while at < end:
            byte = table[data[np.uint64(at)]]
            if byte == _SPACE:
                at += 1
                continue
            start, key = at, np.uint64(0)
            while byte != _SPACE:
                if key >> _56:
                    key = (key * _MIX) ^ (key >> _29)
                    key ^= np.uint64(byte)
                else:
                    key = key << _8 | np.uint64(byte)
                at += 1
                byte = table[data[np.uint64(at)]]
            length = at - start
            slot = (key ^ key >> _29) * _MIX >> _32 & mask
            while True:
                entry = slots[slot, 1]
                if entry == 0:
                    if known == len(starts):
                        totals[0], totals[1] = known, used
                        place[0], place[1], place[2] = text, start, done
                        return False
                    number = known
                    slots[slot, 0] = key
                    slots[slot, 1] = np.uint64(length) << _32 | np.uint64(number)
                    starts[number] = used
                    for step in range(length + 1):
                        spelled[used + step] = table[data[start + step]]
                    known += 1
                    used += length + 1
                    break
                if slots[slot, 0] == key and entry >> _32 == np.uint64(length):
                    number = np.int64(entry & _LOW_HALF)
                    step = length if length <= 8 else 0
                    while (
                        step < length
                        and spelled[starts[number] + step] == table[data[start + step]]
                    ):
                        step += 1
                    if step == length:
                        break
                slot = slot + np.uint64(1) & mask
            numbers[np.uint64(done)] = number
            done += 1
            at += 1
        text += 1
        offsets[text] = done
    totals[0], totals[1] = known, used
    return True
