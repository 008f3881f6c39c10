"""Did you mean: each unknown word's nearest and commonest neighbour in the collection."""

import re
from collections.abc import Sequence

from engine.search.lexicon import allowed_typos
from engine.search.query import Clause
from engine.search.view import View

# Each costs a scan of all spellings, and a query with more is not one that was mistyped.
_MOST_UNKNOWN_WORDS = 8


def suggestion(view: View, query: str, clauses: Sequence[Clause]) -> str | None:
    analyzer = view.rules.analyzer
    typed = [
        (clause.start + found.start(1), clause.start + found.end(1), words[0])
        for clause in clauses
        if clause.kind in ("words", "phrase") and clause.sign != "-"
        # Not \w, which leaves out combining marks.
        for found in re.finditer(r"([^\s!-/:-@\[-`{-~“-‟«»’¿¡]+)", clause.text)
        if len(words := analyzer.words(found[1])) == 1
        and allowed_typos(words[0])
        and not any(map(str.isdigit, words[0]))
        and words[0] not in analyzer.function_words
    ]
    terms_of = {word: set(analyzer.word_terms(word)) for _, _, word in typed}
    known = set(view.ranker.known(list(set().union(*terms_of.values()))).names)
    unknown = [word for word, terms in terms_of.items() if not terms <= known]
    if len(unknown) > _MOST_UNKNOWN_WORDS:
        return None
    better = {word: next(iter(view.lexicon.near(word)), word) for word in unknown}
    corrected = query
    for start, stop, word in reversed(typed):
        if better.get(word, word) != word:
            corrected = corrected[:start] + better[word] + corrected[stop:]
    return corrected if corrected != query else None
