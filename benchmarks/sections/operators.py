"""Phrases, prefixes, required words and filters."""

from dataclasses import replace
from functools import partial

from benchmarks.engines.fts5 import Fts5, expression
from benchmarks.engines.tantivy import TantivyWithPositions
from benchmarks.engines.termdex import Termdex
from benchmarks.timing import call_times

_QUERIES = 500
_FIRST_PHRASES = 100
# Word order is loaded only after some hundreds of phrases, if documents are short.
_PASSES_TO_WARM = 4
_PREFIX_LETTERS = 4


def operators(run):
    ours, fts5, tantivy = run.engine(Termdex), run.engine(Fts5), run.new(TantivyWithPositions)
    # The short queries are runs of words from the text, so most are phrases that occur.
    queries = [query.split() for query in run.corpus.queries["short"][:_QUERIES]]

    def compare(work, timed, *calls_and_inputs, note=""):
        mine, *theirs = (timed(*each) for each in calls_and_inputs)
        run.row(work, mine, dict(zip((fts5.name, tantivy.name + note), theirs, strict=True)))

    phrases = [f'"{" ".join(words)}"' for words in queries]
    small = run.new(Termdex, run.corpus.documents[:1000])
    call_times(small.search, phrases)  # numba compiles, on a new machine
    small.discard()
    asked = [(call, phrases) for call in (ours.search, fts5.match, tantivy.search)]
    compare(f"The first {_FIRST_PHRASES} phrases", _first_in_all, *asked)
    call_times(ours.search, phrases * _PASSES_TO_WARM)
    compare("Phrase", run.latency, *asked)
    prefixes = [max(words, key=len)[:_PREFIX_LETTERS] for words in queries]
    compare(
        "Prefix",
        run.latency,
        (ours.search, [f"{each}*" for each in prefixes]),
        (fts5.match, [f'"{each}"*' for each in prefixes]),
        (tantivy.starting_with, prefixes),
        note=" (unranked)",
    )
    required = [" ".join(f"+{word}" for word in words) for words in queries]
    compare(
        "Required words",
        run.latency,
        (ours.search, required),
        (fts5.match, [expression(words, "AND") for words in queries]),
        (tantivy.search, required),
    )
    tantivy.discard()


def _first_in_all(call, inputs):
    return sum(call_times(call, inputs[:_FIRST_PHRASES]))


def filters(run):
    documents = enumerate(run.corpus.documents)
    tagged = run.new(Termdex, [replace(each, metadata={"n": at % 100}) for at, each in documents])
    queries = run.corpus.all_queries
    without = {"without it": run.latency(tagged.search, queries)}
    for share in (1, 50):
        filtered = run.latency(partial(tagged.index.search, where=f"n<{share}"), queries)
        run.row(f"`search` with a filter that passes {share}%", filtered, without)
    tagged.discard()
