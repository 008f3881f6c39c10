"""Each example of docs/scoring.md: its arithmetic is right, and its command gives that result."""

import math
import re
import shlex

import pytest

from engine import Document
from tests.conftest import ROOT

PAGE = (ROOT / "docs/scoring.md").read_text(encoding="utf-8")
EXAMPLE = re.compile(r"\| `([^`]+)` \| `(\w+)` \| ([^|]+) = (\S+) \|$", re.MULTILINE)


def test_the_examples(place, termdex):
    texts = re.findall(r"^\| `(\d)` \| `(.+)` \|$", PAGE, re.MULTILINE)
    place.open(normalize="none").add(Document(*each) for each in texts)
    examples = EXAMPLE.findall(PAGE)
    assert len(examples) == len(re.findall(r" = \S+ \|$", PAGE, re.MULTILINE)) > 0
    for command, subject, arithmetic, result in examples:
        printed = termdex(*shlex.split(command), "--json").json
        values = printed.get("weights", {})
        values |= {hit["id"]: hit["score"] for hit in printed.get("hits", ())}
        values |= {row["term"]: row["idf"] for row in printed.get("terms", ())}
        assert f"{values[subject]:.4f}" == result, command

        expression = arithmetic.translate({ord("×"): "*", ord("²"): "**2", ord("√"): "sqrt"})
        worked = eval(expression, {"ln": math.log, "sqrt": math.sqrt})
        assert worked == pytest.approx(float(result), abs=1e-4), arithmetic
