"""The query language. Every string parses: what is not an operator in its place is text."""

import re
from typing import Literal, NamedTuple

Kind = Literal["words", "phrase", "prefix", "typos"]

_QUOTES = '"“”„＂'
# A quick test that passes nearly all plain text, and never a query with an operator.
may_have_operators = re.compile(f"[-+*~{_QUOTES}]").search
# An opening quote follows no letter or digit: the inches in 3" x 5" open no phrase.
_CLAUSE = (
    rf"(?P<sign>(?<!\S)[-+](?=[\w{_QUOTES}]))?"
    rf"(?:(?<![0-9A-Za-z])[{_QUOTES}](?P<phrase>[^{_QUOTES}]*+)[{_QUOTES}]"
    rf"|(?P<word>[^\s{_QUOTES}]++))"
)
_SUFFIXED = r"(?s)(.*[^\s!-/:-@\[-^`{-~])([*~])[,;:.!?)]*"


class Clause(NamedTuple):
    text: str
    start: int  # where the text is in the query
    kind: Kind = "words"
    sign: str = ""  # + required, - excluded


def parse(query: str, literal: bool = False) -> list[Clause]:
    if literal or not may_have_operators(query):
        return [Clause(query, 0)]
    clauses = []
    for found in re.finditer(_CLAUSE, query):
        sign = found["sign"] or ""
        if found["phrase"] is not None:
            clauses.append(Clause(found["phrase"], found.start("phrase"), "phrase", sign or "+"))
            continue
        word, start = found["word"], found.start("word")
        suffixed = re.fullmatch(_SUFFIXED, word)
        # In *stress* and ~five~ the signs are a pair of brackets.
        if suffixed and not word.startswith(suffixed[2]):
            kind: Kind = "prefix" if suffixed[2] == "*" else "typos"
            clauses.append(Clause(suffixed[1], start, kind, sign))
        else:
            clauses.append(Clause(word, start, "words", sign))
    return clauses
