"""The part of a document to show with a hit."""

import re
from collections.abc import Set

from engine.analysis import Analyzer

SNIPPET_CHARACTERS = 200
_LEAD_CHARACTERS = 40
_SCANNED_CHARACTERS = 2_000
_RUN = re.compile(r"\S+")


def snippet(text: str, query_terms: Set[str], analyzer: Analyzer) -> str:
    """From just before the first matching word near the start of the text, else from its start."""
    start = 0
    for run in _RUN.finditer(text, 0, _SCANNED_CHARACTERS) if query_terms else ():
        if not query_terms.isdisjoint(analyzer.analyze(run[0])):
            if run.end() > SNIPPET_CHARACTERS:
                start = text.rfind(" ", 0, max(run.start() - _LEAD_CHARACTERS, 0)) + 1
            break
    shown = text[start : start + SNIPPET_CHARACTERS]
    cut_short = start + len(shown) < len(text)
    if cut_short and " " in shown.strip():
        shown = shown.rpartition(" ")[0]
    return "…" * (start > 0) + " ".join(shown.split()) + "…" * cut_short
