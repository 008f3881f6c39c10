"""The scan behind WordOrder."""

from typing import Any

import numpy as np

from engine.compiling import kernel
from engine.counts import Mask


@kernel
def hold_phrase(rows: Any, offsets: Any, words: Any, lead: Any, endings: Any) -> Mask:
    """Whether each row, or the one after it, has `lead` and then one of the sorted `endings`."""
    held = np.zeros(len(rows), np.bool_)
    if not len(endings):
        return held
    for position in range(len(rows)):
        for row in range(rows[position], rows[position] + 2):
            for at in range(offsets[row], offsets[row + 1] - len(lead)):
                matched = 0
                while matched < len(lead) and words[np.uint64(at + matched)] == lead[matched]:
                    matched += 1
                if matched == len(lead):
                    word, low, span = words[at + matched], 0, len(endings)
                    while span > 1:
                        low += span // 2 * (endings[low + span // 2] <= word)
                        span -= span // 2
                    if endings[low] == word:
                        held[position] = True
                        break
    return held
