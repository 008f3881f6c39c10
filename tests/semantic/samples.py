"""Documents that are alike only in meaning, and the model that can tell."""

import os
from functools import cache

import pytest

from engine import Document, TermdexError
from engine.semantic import DEFAULT_MODEL

NOTES = [
    Document("inn", "The inn is shut this week"),
    Document("hotel", "Hotel staff are on holiday"),
    Document("kernel", "Kernels map pages into memory. Then they run."),
]


@cache
def real_encoder():
    """The first run downloads it. Without it, the test is skipped."""
    try:
        from engine.semantic.encoder import Encoder

        return Encoder(DEFAULT_MODEL)
    except TermdexError as error:
        reason = f"semantic search is not tested, as its model cannot be had: {error}"
        (pytest.fail if os.environ.get("TERMDEX_REQUIRE_ALL") else pytest.skip)(reason)
