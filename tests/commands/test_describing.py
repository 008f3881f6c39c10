"""keywords and vector, as their users see them."""

from tests.samples import documents

HARBOUR = {"1": "tide report late", "2": "harbour crews late tide", "3": "late tide wrong chart"}


def test_the_worked_examples(place, termdex, tmp_path):
    place.open(normalize="none").add(documents(**HARBOUR))

    def weights(name, tf, idf):
        found = termdex("vector", name, "--tf", tf, "--idf", idf, "--json").json["weights"]
        return {term: round(weight, 4) for term, weight in found.items()}

    assert weights(1, "relative", "plain") == {"report": 0.3662, "tide": 0, "late": 0}
    assert weights(2, "relative", "plain")["harbour"] == 0.2747
    assert weights(1, "relative", "laplace") == {"report": 0.1352, "tide": -0.0959, "late": -0.0959}

    words = ["tide", "late", "harbour", "crews", "wrong", "report", "chart"]
    listed = tmp_path / "words.txt"
    for saved in ("\n".join(words).encode(), ("\r\n".join(words) + "\r\n\r\n").encode("utf-16")):
        listed.write_bytes(saved)
        ran = termdex("vector", 1, "--tf=binary", "--idf=none", "--vocabulary", listed, "--json")
        assert ran.json["vector"] == [1, 1, 0, 0, 0, 1, 0]
    listed.write_text("\n")
    assert "is empty" in termdex("vector", 1, "--vocabulary", listed).err


def test_keywords_of_an_id_a_file_and_a_text(place, termdex, tmp_path):
    place.open().add(documents(spoon="wooden spoon spoon", pot="clay two litres", jug="two litres"))
    (tmp_path / "note.txt").write_text("The Samovar, two litres", encoding="utf-8")
    for source, best in (
        (["spoon"], "spoon"),
        ([tmp_path / "note.txt"], "Samovar"),
        (["--text", "the clay litres"], "clay"),
    ):
        [keyword] = termdex("keywords", *source, "-k", 1, "--json").json["keywords"]
        assert keyword["word"] == best
    assert "--text" in termdex("keywords", "green tea").err
    assert termdex("keywords").code == 2
    assert termdex("vector", "absent").code == 1
