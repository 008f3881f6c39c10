import math

import pytest

from engine.similarity import blocks, joins, matching


@pytest.fixture(params=["product", "prefixes", "compiled prefixes", "sweep"])
def any_join(request, monkeypatch):
    """Keeps to one join, in blocks so small that a few dozen documents cross their boundaries."""
    monkeypatch.setattr(joins, "SMALL_JOB", math.inf if request.param == "product" else -1)
    monkeypatch.setattr(joins, "SMALL_PREFIX_JOB", math.inf if request.param == "prefixes" else -1)
    cost = -1 if "prefixes" in request.param else math.inf
    monkeypatch.setattr(joins.Prefixes, "cost", lambda self: cost)
    monkeypatch.setattr(joins, "PAIRS_A_BLOCK", 150)
    monkeypatch.setattr(joins, "DENSE_SHARE", 5)
    monkeypatch.setattr(blocks, "FEWEST_ROWS", 16)
    monkeypatch.setattr(matching, "FIRST_DEPTH", 2)
    monkeypatch.setattr(matching, "LATER_DEPTH", 3)
