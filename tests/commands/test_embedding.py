"""embed, and the commands that use its vectors."""

from tests.semantic.samples import NOTES, real_encoder


def test_from_embedding_to_removing(place, termdex, tmp_path):
    model = real_encoder().identity.model
    place.open().add(NOTES)
    assert termdex("similar", "inn", "--json").json["hits"] == []
    early = termdex("similar", "inn", "--semantic")
    assert (early.code, "termdex embed" in early.err) == (1, True)

    assert termdex("embed", "--json").json["embedded"] == 3
    embedded = {"model": model, "dimensions": 384, "vectors": 3}
    assert termdex("stats", "--json").json["embeddings"] == embedded
    assert f"embeddings\t3 by {model}" in termdex("stats").out
    for name, nearest in ("inn", "hotel"), ("hotel", "inn"):
        assert termdex("similar", name, "--semantic", "--json").json["hits"][0]["id"] == nearest
    assert "(meaning)" in termdex("search", "guesthouse", "--semantic", "--explain").out

    (tmp_path / "queries.tsv").write_text("q\toperating system\n")
    (tmp_path / "qrels.tsv").write_text("q\tkernel\t1\n")
    judged = ("eval", tmp_path / "queries.tsv", tmp_path / "qrels.tsv", "--json")
    assert (termdex(*judged).json["mrr"], termdex(*judged, "--semantic").json["mrr"]) == (0, 1)

    (tmp_path / "pairs.csv").write_text("a,b,label\ninn,hotel,same\ninn,kernel,different\n")
    found = termdex("baseline", tmp_path / "pairs.csv", "--json").json
    assert found["auroc"] == {"bag_of_words": 0.5, "tfidf": 0.5, "semantic": 1}
    assert found["validated"]
    assert termdex("embed", "--remove", "--json").json == {"removed": 3}
    assert termdex("stats", "--json").json["embeddings"] is None
