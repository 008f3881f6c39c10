"""Phrases, prefixes, required words and filters."""

import math

import tantivy

from benchmarks.engines import Fts5, K, Tantivy, Termdex
from benchmarks.run import timed_calls
from engine import Document

_QUERIES = 500
_FIRST_PHRASES = 40
_PREFIX_LETTERS = 4


class TantivyWithPositions(Tantivy):
    indexed = "position"

    def starting_with(self, prefix):
        return self._ids(tantivy.Query.regex_query(self.index.schema, "text", f"{prefix}.*"), K)


def operators(run):
    ours, fts5, positional = run.engine(Termdex), run.engine(Fts5), run.engine(TantivyWithPositions)
    ours.index.warm()
    # The short queries are runs of words from the text, so most are phrases that occur.
    queries = [query.split() for query in run.corpus.all_queries[:_QUERIES]]
    phrases = [f'"{" ".join(words[:4])}"' for words in queries]
    prefixes = [max(words, key=len)[:_PREFIX_LETTERS] for words in queries]

    def compare(work, ours_asked, fts5_asked, ask_tantivy, tantivy_asked, note=""):
        peers = {
            fts5.name: run.latency(fts5.match, fts5_asked),
            positional.name + note: run.latency(ask_tantivy, tantivy_asked),
        }
        run.row(work, run.latency(ours.search, ours_asked), peers)

    first = timed_calls(ours.search, phrases[:_FIRST_PHRASES], limit=math.inf)
    run.row(
        f"The first {_FIRST_PHRASES} phrases, which load word order",
        first.mean * _FIRST_PHRASES,
        {},
    )
    compare("Phrase", phrases, phrases, positional.search, phrases)
    starred, quoted = [f"{each}*" for each in prefixes], [f'"{each}"*' for each in prefixes]
    compare("Prefix", starred, quoted, positional.starting_with, prefixes, " (unranked)")
    required = [" ".join(f"+{word}" for word in words[:4]) for words in queries]
    joined = [" AND ".join(f'"{word}"' for word in words[:4]) for words in queries]
    compare("Required words", required, joined, positional.search, required)
    run.discard(TantivyWithPositions)


def filters(run):
    tagged = Termdex(
        run,
        [
            Document(each.id, each.text, each.title, {"percentile": at * 37 % 100})
            for at, each in enumerate(run.corpus.documents)
        ],
    )
    tagged.index.warm()
    for kind, queries in run.corpus.queries.items():
        for share in (1, 50):
            where = f"percentile<{share}"
            run.row(
                f"`search`, {kind}, with a filter that passes {share}%",
                run.latency(lambda query, w=where: tagged.index.search(query, K, where=w), queries),
                {"without it": run.latency(tagged.search, queries)},
            )
    tagged.discard()
