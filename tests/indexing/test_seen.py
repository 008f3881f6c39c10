from engine.indexing import seen


def test_no_id_is_forgotten_even_where_many_share_a_word(monkeypatch):
    monkeypatch.setattr(seen, "_WORD_BITS", 8)
    ids, names = seen.SeenIds(), [f"page {n}" for n in range(1000)]
    assert not ids.add(names).any()
    assert ids.add(names).all()


def test_few_new_ids_are_taken_for_old_ones():
    ids = seen.SeenIds()
    ids.add([f"old {n}" for n in range(100_000)])
    assert ids.add([f"new {n}" for n in range(100_000)]).sum() < 20
