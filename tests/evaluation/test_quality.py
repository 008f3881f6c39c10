"""The least that the figures of docs/quality.md may fall to."""

from statistics import mean

import pytest

from benchmarks import quality
from tests.public_data import public_data


def test_ranking():
    rankings = dict(list(quality.RANKINGS.items())[:3])
    figures = [quality.ndcg_by_ranking(public_data(name), rankings) for name in quality.JUDGED]
    for ranking, least in zip(rankings, (0.545, 0.555, 0.572), strict=True):
        assert mean(each[ranking] for each in figures) >= least


def test_scores_follow_peoples_ratings():
    assert quality.agreement_with_ratings(public_data("lee")) >= 0.60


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
def test_the_first_match_is_right(name, char_ngrams, one_to_one, least):
    assert quality.share_matched(public_data(name), char_ngrams, one_to_one) >= least


@pytest.mark.parametrize(
    ("name", "least"), list(zip(quality.LABELLED, (0.98, 0.76, 0.99, 0.975), strict=True))
)
def test_classifying(name, least):
    accuracy, confidence = quality.accuracy_and_confidence(public_data(name))
    assert accuracy >= least
    assert confidence == pytest.approx(accuracy, abs=0.03)
