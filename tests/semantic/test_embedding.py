from pathlib import Path

import pytest

from engine import CollectionError, Document, InputError, StorageError
from engine.semantic import memory
from tests.samples import copy_database
from tests.semantic.samples import NOTES


def vectors(place):
    rows = place.sql("SELECT id, vector FROM embeddings LEFT JOIN documents USING (number)")
    return {name: bytes(vector) for name, vector in rows}


def expected(place, encoder):
    rows = place.sql("SELECT id, text FROM documents")
    return {name: encoder.encode(text).vector.tobytes() for name, text in rows}


def test_vectors_follow_their_documents(place, encoder):
    index = place.open()
    index.add(NOTES)
    assert index.embed().embedded == 3
    index.add([NOTES[0], Document("hotel", "Rooms to let"), Document("empty", "")])
    assert vectors(place).keys() == {"inn", "kernel"}
    report = index.embed()
    assert (report.embedded, report.unchanged, report.dimensions) == (2, 2, 384)
    index.remove(["inn"])
    assert vectors(place) == expected(place, encoder)
    assert index.remove_embeddings() == 3
    with pytest.raises(CollectionError, match="termdex embed"):
        index.search("inn", semantic=True)


def test_vectors_in_memory_do_not_outlive_a_restored_backup(sqlite_place, tmp_path):
    index = sqlite_place.open()
    index.add(Document(str(number), "filler") for number in range(40))
    index.embed()
    copy_database(sqlite_place.target, tmp_path / "backup.db")
    for text in ("Rooms to let", "A recipe for soup"):
        copy_database(tmp_path / "backup.db", sqlite_place.target)
        index.add([Document("new", text)])
        fresh = sqlite_place.open().search("hotel", 50, semantic=True)
        assert index.search("hotel", 50, semantic=True) == fresh


def test_a_removed_document_leaves_no_vector_in_the_file(sqlite_place):
    index = sqlite_place.open()
    index.add(NOTES)
    index.embed()
    stored = vectors(sqlite_place)
    index.remove(["inn"])
    index.optimize()
    path = Path(sqlite_place.target)
    content = b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*"))
    assert stored["hotel"] in content
    assert stored["inn"] not in content


def test_configure_keeps_the_vectors_of_unchanged_texts(place, encoder):
    index = place.open()
    index.add([Document("gone", "first"), *NOTES])
    index.embed()
    index.remove(["gone"])
    before = index.similar("inn", semantic=True)
    index.configure(tf="raw")
    assert vectors(place) == expected(place, encoder)
    assert index.similar("inn", semantic=True) == before
    index.configure(split="sentence")
    report = index.embed()
    assert (report.embedded, report.unchanged) == (2, 2)
    assert vectors(place) == expected(place, encoder)


def test_embed_resumes(place, encoder, monkeypatch):
    monkeypatch.setattr("engine.semantic.embedding.DOCUMENTS_A_COMMIT", 2)
    index = place.open()
    index.add(NOTES)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index.embed(progress=interrupt)
    assert index.embed().embedded == 1
    assert vectors(place) == expected(place, encoder)


def test_others_write_and_renumber_while_embed_computes(place, encoder, monkeypatch):
    index, other = place.open(), place.open()
    index.add(NOTES)
    encode_all = type(encoder).encode_all

    def meanwhile(*arguments):
        if other.remove(["inn"]):
            other.configure(tf="raw")
        return encode_all(*arguments)

    monkeypatch.setattr(type(encoder), "encode_all", meanwhile)
    index.embed()
    assert vectors(place) == expected(place, encoder)


def test_a_document_without_a_vector_is_not_left_out(place, monkeypatch, caplog):
    index = place.open()
    index.add(NOTES[1:])
    index.embed()
    index.add(NOTES[:1])
    before = index.search("tavern closed until Monday", semantic=True)
    assert before[0].id == "inn"
    assert "termdex embed" in caplog.text
    monkeypatch.setattr(memory, "MOST_ENCODED_ON_THE_FLY", 0)
    with pytest.raises(CollectionError, match="no vector; run `termdex embed`"):
        place.open().search("tavern closed until Monday", semantic=True)
    index.embed()
    assert place.open().search("tavern closed until Monday", semantic=True) == before


def test_vectors_of_two_models_are_never_mixed(place, model_folder):
    index = place.open()
    index.add(NOTES)
    index.embed()
    before = index.search("guesthouse", semantic=True)
    assert index.embed(model_folder).embedded == 0  # the same model, from elsewhere

    (model_folder / "1_Pooling").mkdir()
    (model_folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    with pytest.raises(CollectionError, match="has changed"):
        place.open().search("guesthouse", semantic=True)
    assert place.open().embed().embedded == 3
    assert index.search("guesthouse", semantic=True) != before


def test_a_model_that_cannot_be_used_costs_no_vectors(place, model_folder):
    index = place.open()
    index.add(NOTES)
    index.embed()
    (model_folder / "model.onnx").unlink()
    with pytest.raises(InputError, match=r"has no model\.onnx"):
        index.embed(model_folder)
    (model_folder / "model.onnx").write_text("not a model")
    with pytest.raises(InputError, match="as an encoder"):
        index.embed(model_folder)
    with pytest.raises(InputError, match="is missing"):
        index.embed(model_folder / "absent")
    assert len(vectors(place)) == 3


def test_a_damaged_vector_is_an_error(place):
    index = place.open()
    index.add(NOTES)
    index.embed()
    place.sql("UPDATE embeddings SET vector = :short WHERE number = 1", short=b"x")
    with pytest.raises(StorageError, match="damaged"):
        index.similar("inn", semantic=True)


def test_long_and_odd_texts(encoder):
    opening = "bread and butter " * 100
    assert not encoder.encode(opening * 3).truncated
    assert encoder.encode(opening * 4).truncated
    late = encoder.encode(opening + "volcano lava " * 100).vector
    assert late.tolist() != encoder.encode(opening).vector.tolist()
    assert not encoder.encode(" ??? ").vector.any()
    assert encoder.encode("ok \ud83d\0 [SEP] done").vector.any()
