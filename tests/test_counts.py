from collections import Counter

import numpy as np
import pytest

from engine.counts import CountRows


@pytest.mark.parametrize("largest", [5, 2**24, 2**31 - 1])
def test_tally_counts_each_row_apart(largest):
    random = np.random.default_rng(0)
    # The empty stretch brings together rows whose numbers agree in their low bits.
    sizes = np.concatenate([[2], np.zeros(255, int), [2], random.integers(0, 6, 700)])
    keys = random.choice([0, 1, largest], sizes.sum())
    keys[:4] = largest
    rows = CountRows.tally(keys, sizes)
    for at, given in enumerate(np.split(keys, sizes.cumsum()[:-1])):
        row = rows.take(np.array([at]))
        assert list(zip(row.keys, row.counts, strict=True)) == sorted(Counter(given).items())
