"""Agreement with people, on public data in $TERMDEX_DATA."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest


def data(name):
    folder = Path(os.environ.get("TERMDEX_DATA", ""), name)
    if not folder.is_dir():
        pytest.skip(f"$TERMDEX_DATA has no folder {name}")
    return folder


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def test_scores_follow_the_ratings_of_the_lee_set(sqlite_place):
    folder, index = data("lee"), sqlite_place.open()
    index.add_paths([folder / "corpus.jsonl", folder / "background.jsonl"])
    scores = {frozenset((a, b)): score for a, b, score in index.pairs(0)}
    rated = table(folder / "similarities.tsv")
    both = [(scores.get(frozenset((a, b)), 0), float(rating)) for a, b, rating in rated]
    correlation = np.corrcoef(np.transpose(both))[0, 1]
    print(f"lee: {correlation:.3f}")
    assert correlation >= 0.60


@pytest.mark.parametrize(
    ("name", "char_ngrams", "one_to_one", "least"),
    [
        ("dblp-acm", 0, False, 0.97),
        ("dblp-acm", 3, False, 0.98),
        ("dblp-acm", 3, True, 0.97),
        ("abt-buy", 0, False, 0.70),
        ("abt-buy", 3, False, 0.84),
        ("abt-buy", 3, True, 0.95),
    ],
)
def test_the_first_match_is_right(sqlite_place, name, char_ngrams, one_to_one, least):
    folder, index = data(name), sqlite_place.open(char_ngrams=char_ngrams)
    index.add_paths([folder / "right.jsonl"])
    records, _ = index.read_records([folder / "left.jsonl"])
    right = set(map(tuple, table(folder / "matches.tsv")))
    found = {match[:2] for match in index.match(records, one_to_one=one_to_one)}
    share = len(found & right) / len({left for left, _ in right})
    print(f"{name}, char_ngrams={char_ngrams}, one_to_one={one_to_one}: {share:.3f}")
    assert share >= least
