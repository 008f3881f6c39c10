"""What a write costs, measured in rows and not in seconds."""

import random

from engine import Document
from tests.samples import Prose


def test_single_writes_leave_few_segments_and_the_first_one_untouched(place):
    prose = Prose(random.Random(2), words=500)
    index = place.open()
    index.add(Document(f"d{number}", prose.text(30)) for number in range(5000))
    first = "SELECT squares FROM segments WHERE id = 0"
    before = place.sql(first)
    for number in range(100):
        index.add([Document(f"d{number * 7}", prose.text(30))])
    assert place.sql(first) == before
    assert index.stats().segments < 20
    assert index.check() == []


def test_churn_leaves_nothing_behind(sqlite_place):
    index = sqlite_place.open()
    for round_ in range(20):
        index.add(Document(str(number), f"word{round_}x{number}") for number in range(50))
    for table, rows in {"terms": 50, "postings": 50, "segments": 1, "spellings": 1}.items():
        assert sqlite_place.sql(f"SELECT count(*) FROM {table}") == [(rows,)]
