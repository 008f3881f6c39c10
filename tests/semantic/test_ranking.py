import random

import numpy as np
import pytest

from benchmarks.quality import agreement_with_ratings
from engine import Document
from tests.public_data import public_data
from tests.semantic.samples import NOTES

WORDS = "inn hotel lodging ship boat ferry doctor nurse clinic bread loaf oven car engine".split()  # noqa: SIM905


def cosine(encoder, left, right):
    a, b = (encoder.encode(text).vector.astype(float) for text in (left, right))
    return max(a @ b / np.sqrt((a @ a) * (b @ b) or 1), 0)


@pytest.mark.parametrize("scoring", ["cosine", "bm25"])
def test_hits_are_those_of_scoring_every_document(open_index, encoder, scoring):
    draw, index = random.Random(0), open_index()
    texts = {f"d{n:03}": " ".join(draw.choices(WORDS, k=draw.randrange(5))) for n in range(130)}
    index.add(Document(name, text, "", {"n": int(name[1:]) % 3}) for name, text in texts.items())
    index.embed()
    index.search("warm", semantic=True)
    index.remove(gone := draw.sample(sorted(texts), 3))
    texts = {name: text for name, text in texts.items() if name not in gone}
    rows = {name: encoder.encode(text).vector.astype(float) for name, text in texts.items()}

    def ranking(query):
        lexical = dict(index.search(query, 999, scoring=scoring))
        best = max(lexical.values(), default=1) if scoring == "bm25" else 1
        weight, own = {"cosine": 0.4, "bm25": 0.7}[scoring], encoder.encode(query).vector * 1.0
        scores = {
            name: weight * max(row @ own / np.sqrt((row @ row) * (own @ own) or 1), 0)
            + (1 - weight) * lexical.get(name, 0) / best
            for name, row in rows.items()
        }
        hits = [(name, round(score, 7)) for name, score in scores.items() if score > 0]
        return sorted(hits, key=lambda hit: (-hit[1], hit[0]))

    def check(found, wanted):
        assert [hit.id for hit in found] == [name for name, _ in wanted]
        assert [hit.score for hit in found] == pytest.approx([s for _, s in wanted], abs=1e-6)

    for query in ["hospital", *(" ".join(draw.sample(WORDS, 1 + n % 5)) for n in range(10))]:
        everything, options = ranking(query), {"scoring": scoring, "semantic": True}
        for k, offset in (1, 0), (3, 2), (500, 0):
            check(index.search(query, k, offset=offset, **options), everything[offset:][:k])
        filtered = [hit for hit in everything if int(hit[0][1:]) % 3 == 1]
        check(index.search(query, 2, where="n=1", **options), filtered[:2])
        high = [hit for hit in everything if hit[1] >= 0.3]
        check(index.search_many([query], 500, min_score=0.3, **options)[0], high)
    if scoring == "cosine":
        for name in list(texts)[:8]:
            others = [hit for hit in ranking(texts[name]) if hit[0] != name]
            check(index.similar(name, 3, semantic=True), others[:3])


def test_operators_explanations_and_facets(open_index, encoder):
    index = open_index()
    index.add(Document(each.id, each.text, "", {"tag": "x"}) for each in NOTES)
    index.embed()

    def found(query):
        return [hit.id for hit in index.search(query, semantic=True)]

    assert found("lodging +staff") == found('lodging "on holiday"') == ["hotel"]
    assert found("lodging -hotel")[0] == "inn"
    assert "hotel" not in found("lodging -hotel")
    assert found("???") == found("") == found("-hotel") == []
    results = index.search_results("hotel", semantic=True, explain=True, facet="tag")
    assert results.facets == {"tag": {"x": len(results.hits)}}
    for hit in results.hits:
        shares = {each.word: each.share for each in hit.explanation}
        assert sum(shares.values()) == pytest.approx(hit.score)
        assert shares["(meaning)"] == pytest.approx(
            0.4 * cosine(encoder, "hotel", index[hit.id].text)
        )


def test_a_split_document_is_shown_once_by_its_best_part(open_index):
    index = open_index(split="line")
    index.add([*NOTES, Document("log", "Kernels crashed\nThe ferry sank\nThe boat went down")])
    index.embed()
    hits = index.search_results("operating system failure", semantic=True).hits
    assert (hits[0].id, hits[0].part) == ("log", "log#1")
    assert len({hit.id for hit in hits}) == len(hits)
    for name in "log", "log#1":
        assert index.similar(name, semantic=True)[0].id == "kernel"
        assert "log" not in dict(index.similar(name, semantic=True))


def test_scores_follow_peoples_ratings():
    assert agreement_with_ratings(public_data("lee"), semantic=True) >= 0.69
