"""A split collection stores parts, and gives back the documents that it was given."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Document, InputError, Section
from engine.analysis.splitting import part_offsets
from engine.parts import label_at
from engine.results import Changes
from tests.samples import documents

SPLITS = ["passage", "paragraph", "sentence", "line"]


def parts(text, split, sections=()):
    offsets = part_offsets(text, sections, split)
    return [text[start:stop].strip() for start, stop in pairwise(offsets)]


def test_where_parts_begin():
    text = "\nDr. J. Li came, e.g. by bus. “Why?” She\r\nleft.\r\n \r\n好。是。\n\n"
    assert parts(text, "sentence") == [
        "Dr. J. Li came, e.g. by bus.", "“Why?”", "She\r\nleft.", "好。", "是。"
    ]  # fmt: skip
    assert (len(parts(text, "line")), len(parts(text, "paragraph"))) == (3, 2)


def test_passages_follow_headings_and_pages_and_stay_near_200_words():
    text = "a " * 450 + "b " * 10 + "c " * 10
    sections = [Section(900, "#b"), Section(920, "page 2")]
    assert [len(part.split()) for part in parts(text, "passage", sections)] == [
        200,
        200,
        50,
        10,
        10,
    ]


@given(st.text("aB .\n\r。\f", max_size=60), st.sampled_from(SPLITS), st.lists(st.integers(0, 60)))
def test_parts_cover_the_text_and_none_is_blank(text, split, offsets):
    sections = [Section(offset, "page 1") for offset in sorted(offsets) if offset <= len(text)]
    cuts = part_offsets(text, sections, split)
    assert (cuts[0], cuts[-1]) == (0, len(text)) and cuts == sorted(cuts)
    assert all(parts(text, split, sections)) or not text.strip()


def test_documents_are_added_read_replaced_and_removed_whole(place):
    index = place.open(split="line")
    sections = (Section(0, "#top"), Section(8, "#end"), Section(14, ""))
    book = Document("a", "one\ntwo\nthree\n", "Title", {"n": 1}, sections)
    assert index.add([book, *documents(**{"a#1": "x\ny", "empty": ""})]) == Changes(added=3)
    assert (len(index), index["a"], index["a#1"].text) == (6, book, "x\ny")
    assert (index["a#2"].text, label_at(index["a#2"], 0)) == ("two\n", "#top")
    assert [index.parent_of(each) for each in ("a#2", "a#1", "a", "b")] == ["a", None, None, None]
    assert index.add([book, Document("a#1", "z")]) == Changes(updated=1, unchanged=1)
    with pytest.raises(InputError, match="is a part"):
        index.remove(["a#2"])
    assert index.remove(["a"]) == 1
    assert place.sql("SELECT id FROM documents ORDER BY id") == [("a#1#1",), ("empty#1",)]
    assert index.check() == []
