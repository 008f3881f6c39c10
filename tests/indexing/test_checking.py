import pytest

from tests.samples import documents


@pytest.mark.parametrize(
    ("damage", "noticed"),
    [
        ("UPDATE terms SET df = 7 WHERE term = 'tea'", "the df of 'tea' is 7, not 2"),
        ("UPDATE terms SET reference_df = 7", "reference df"),
        ("DELETE FROM terms WHERE term = 'green'", "term counts of 'a'"),
        ("UPDATE documents SET text = 'other' WHERE id = 'b'", "term counts of 'b'"),
        ("DELETE FROM documents WHERE id = 'b'", "does not list exactly"),
        ("DELETE FROM postings WHERE block = 1", "postings of segment 0"),
        ("UPDATE postings SET counts = :junk", "damaged"),
        ("UPDATE segments SET squares = :zeros", "norms or lengths"),
        ("DELETE FROM segments", "in no segment"),
        ("DELETE FROM spellings", "spellings"),
        ("INSERT INTO embeddings VALUES (0, :junk)", "1 embeddings"),
        ("UPDATE collection SET tokens = 1", "total of tokens"),
    ],
)
def test_check_notices(place, damage, noticed):
    index = place.open()
    index.add(documents(a="green tea", b="black tea"))
    assert index.check() == []
    place.sql(damage, junk=b"\xff", zeros=bytes(16))
    assert noticed in "\n".join(index.check())
    assert index.check(repair=True) != []
    assert index.check() == []
    assert index.search("green")[0].id == "a"
