"""Bulk analysis gives what the analyzer gives for each text alone."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Document
from engine.analysis import Analyzer
from engine.counts import CountRows
from engine.indexing.numbering import CompiledNumbering, Lines, Numbering
from engine.indexing.vocabulary import Vocabulary
from engine.settings import Settings

awkward = st.text("aIi1 \n.-_@+#<\u0338\u0307\u00a0\u0085\x1céß中ก้\u00ad", max_size=30)
texts = st.lists(awkward | st.text(max_size=20) | awkward.map(lambda text: text * 30), max_size=6)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings("turkish", char_ngrams=3),
        Settings("french", stop_words=("a", "i"), ngrams=3),
    ],
)
@given(batches=st.lists(texts, max_size=3))
def test_counts_equal_the_analyzers(compiled, settings, batches):
    analyzer = Analyzer(settings)
    vocabulary = Vocabulary(analyzer, 0, compiled=compiled)
    for batch in batches:
        tokens = vocabulary.tokenize(Lines.encoding(batch))
        rows = CountRows.tally(*vocabulary.term_ids(tokens, look_up=None))
        for position, text in enumerate(batch):
            row = rows.take(np.array([position]))
            counted = dict(zip(vocabulary.new_terms(row.keys), row.counts, strict=True))
            assert counted == Counter(analyzer.analyze(text))


def test_the_compiled_table_keeps_its_numbers_as_it_grows():
    plain, compiled = Numbering(), CompiledNumbering()
    for step in (3, 2):
        strings = [b"%d long-prefix-%d" % (n, n // 2) for n in range(0, 200_000, step)]
        expected, found = (each.number(Lines.joining(strings)) for each in (plain, compiled))
        assert np.array_equal(found.numbers, expected.numbers)
        assert np.array_equal(found.offsets, expected.offsets)
        assert found.new == expected.new


def test_a_write_goes_on_with_a_fresh_vocabulary_when_one_is_full(place, tiny_blocks, monkeypatch):
    monkeypatch.setattr("engine.indexing.vocabulary._MAX_BYTES", 2000)
    index = place.open()
    index.add(Document(str(n % 50), f"tea max_size{n % 7} 绿茶 word{n}") for n in range(80))
    assert (len(index), index.check()) == (50, [])
    assert [hit.id for hit in index.search("word79 word29")] == ["29"]
