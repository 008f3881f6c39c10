"""The API gives what the commands give, on both databases."""

import gzip
import json
import threading
from contextlib import closing
from functools import partial

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from engine import Document, Index
from engine.search.searcher import Searcher
from engine.server.served import Served
from engine.similarity import shading
from tests.server.conftest import DRINKS

SAME_AS_COMMANDS = [
    (
        "search?q=steamed+tee+leavs&facet=type&explain=true&where=type!=milk&k=2&offset=1",
        "search|steamed tee leavs|--facet|type|--explain|--where|type!=milk|-k|2|--offset|1",
    ),
    ("search?q=-tea&literal=true&scoring=bm25", "search|--literal|--scoring|bm25|--|-tea"),
    ("similar?id=green&explain=true", "similar|green|--explain"),
    ("documents?id=/notes/a+b.txt", "show|/notes/a b.txt"),
    ("keywords?id=latte&k=3", "keywords|latte|-k|3"),
    ("terms?q=teas+absent", "terms|teas|absent"),
    ("stats", "stats"),
]


def upload(client, name, data, **more):
    return client.post("/api/files", params={"name": name, **more}, content=data).json()


def found(client, query):
    return [hit["id"] for hit in client.get("/api/search", params={"q": query}).json()["hits"]]


def test_answers_are_those_of_the_commands(client, termdex):
    def printed(command, *arguments):
        return termdex(command, "--json", *arguments).json

    for request, command in SAME_AS_COMMANDS:
        assert client.get(f"/api/{request}").json() == printed(*command.split("|")), request
    for name in ("similar", "keywords"):
        answered = client.post(f"/api/{name}", json={"text": "roasted tea"}).json()
        assert answered == printed(name, "--text", "roasted tea")
    duplicates = client.get("/api/duplicates").json()
    assert duplicates["groups"] == printed("duplicates")["groups"] == [["/notes/a b.txt", "copy"]]
    assert duplicates["titles"]["copy"] == DRINKS[-1].text


def test_put_get_and_delete(client):
    odd = {"id": "../a/%2F?#\n😀"}
    content = {"text": "oolong", "title": "T", "metadata": {"year": 2024}}
    assert client.put("/api/documents", params=odd, json=content).json()["added"] == 1
    assert client.get("/api/documents", params=odd).json().items() >= (odd | content).items()
    assert client.put("/api/documents", params=odd, json={"text": "pu"}).json()["updated"] == 1
    assert found(client, "oolong") == []
    assert client.delete("/api/documents", params=odd).json() == {"removed": 1}
    assert client.delete("/api/documents", params=odd).json() == {"removed": 0}
    assert client.get("/api/documents", params=odd).status_code == 404


def test_other_writers_are_seen_at_once(client, place):
    assert client.get("/api/duplicates").json()["total"] == 1
    other = place.open()
    other.add([Document("new", "matcha")])
    other.remove(["copy"])
    assert found(client, "matcha") == ["new"]
    assert client.get("/api/duplicates").json()["total"] == 0


def test_a_collection_that_is_not_there_yet_reads_as_empty(client_of, place):
    client = client_of(place, writable=True)
    assert found(client, "tea") == []
    assert client.get("/api/stats").json()["documents"] == 0
    assert client.get("/api/overview").json()["latest"] == []
    assert client.get("/api/duplicates").json()["groups"] == []
    assert client.post("/api/reading", json={"text": "tea"}).json()["text"] == "tea"
    assert upload(client, "a.txt", b"tea")["added"] == 1
    assert found(client, "tea") == ["a.txt"]


def test_errors_name_their_cause(client):
    deep = json.loads('{"a":' * 200 + "1" + "}" * 200)
    for response, status, cause in [
        (client.get("/api/search?q=tea&wher=type=tea"), 422, "wher"),
        (client.get("/api/search?q=tea&where=colour=red"), 422, "the fields are type"),
        (client.get("/api/search"), 422, "q"),
        (client.get("/api/search?q=tea&semantic=true"), 409, "termdex embed"),
        (client.get("/api/similar?id=green&semantic=true"), 409, "termdex embed"),
        (client.put("/api/documents?id=a", json={"text": "", "metadata": deep}), 422, "nested"),
        (client.get("/api/similar?id=absent"), 404, "absent"),
        (client.get("/api/serch"), 404, "/openapi.json"),
        (client.post("/api/similar", data={"text": "tea"}), 422, "Content-Type"),
        (client.post("/api/text?name=a.pdf", content=b"not a PDF"), 422, "a.pdf"),
    ]:
        assert response.status_code == status and cause in response.json()["error"]


def test_a_failing_database_is_unhealthy(client, place):
    assert client.get("/api/health").json()["ok"]
    place.sql("UPDATE collection SET settings = 'damaged'")
    assert client.get("/api/health").status_code == 503


def test_nul_and_lone_surrogates_are_stored_and_echoed(client):
    body = rb'{"text": "left\u0000right \ud83d", "metadata": {"a": "\ud83d"}}'
    typed = {"Content-Type": "application/json"}
    assert client.put("/api/documents?id=odd%00", content=body, headers=typed).status_code == 200
    assert len(found(client, "right\0")) == 1
    similar = client.post("/api/similar", content=rb'{"text": "right \ud83d"}', headers=typed)
    assert len(similar.json()["hits"]) == 1


def test_a_nul_in_a_path_condition_matches_nothing(client, place, tmp_path):
    (file := tmp_path / "tea.txt").write_text("tea")
    place.open().add_paths([file])
    assert client.get("/api/search?q=tea&where=path=/a%00").json()["hits"] == []


def test_uploads_overwrite_only_when_asked(client):
    records = b"id,text\ngreen,sencha\nmate,yerba\nmate,again\n"
    report = upload(client, "a.csv", records)
    assert report["added"] == 1 and found(client, "sencha") == []
    assert [each["reason"] for each in report["failed"]] == [
        "the id 'mate' occurs twice",
        "the id 'green' belongs to another document",
    ]
    report = upload(client, "a.csv", records, replace=True)
    assert (report["updated"], report["unchanged"], found(client, "sencha")) == (1, 1, ["green"])


def test_uploads_are_read_as_files_are(client):
    assert upload(client, "in/a.html.gz", gzip.compress(b"<p>rooi<b>bos</b></p>"))["added"] == 1
    assert upload(client, "b.txt", "purée".encode("utf-16"))["added"] == 1
    assert (found(client, "rooibos"), found(client, "puree")) == (["in/a.html.gz"], ["b.txt"])
    assert upload(client, "c.png", b"\x89PNG\0")["skipped"][0]["source"] == "c.png"
    assert "gzip" in upload(client, "d.txt.gz", b"plain")["failed"][0]["reason"]
    before = client.get("/api/stats").json()["documents"]
    assert client.post("/api/text?name=e.html", content=b"<p>a &amp; b").json() == {"text": "a & b"}
    assert client.get("/api/stats").json()["documents"] == before


def test_words_weigh_what_scikit_learn_says(client, place):
    text = "😀 İİ Steamed tea, the teas; max_pool_size"
    (index := place.open()).add([Document("odd", text)])
    oracle = TfidfVectorizer(analyzer=index.analyze, sublinear_tf=True, norm=None)
    row = oracle.fit_transform([text, *(each.content for each in DRINKS)]).toarray()[0]
    reading = client.get("/api/reading?id=odd&mark=steam").json()
    shaded = {text[start:stop]: weight for start, stop, weight in reading["words"]}
    assert list(shaded) == ["İİ", "Steamed", "tea", "teas", "max_pool_size"]
    for word, weight in shaded.items():
        assert weight == pytest.approx(row[oracle.vocabulary_[index.analyze(word)[-1]]])
    assert [text[start:stop] for start, stop in reading["marks"]] == ["Steamed"]


def test_stretches_make_up_the_text_and_begin_where_the_words_are(client, monkeypatch):
    monkeypatch.setattr(shading, "STRETCH_CHARACTERS", 200)
    text = "one two three\n" * 60 + "needle " + "x" * 500
    pieces, start = [], 0
    while start is not None:
        reading = client.post("/api/reading", json={"text": text, "start": start}).json()
        pieces, start = [*pieces, reading["text"]], reading["next"]
    assert "".join(pieces) == text and max(map(len, pieces)) <= 200
    reading = client.post("/api/reading", json={"text": text, "mark": "needles"}).json()
    assert reading["text"][reading["focus"] :].startswith("needle")


@pytest.mark.parametrize("split", ["none", "line"])
def test_the_overview_has_whole_documents_and_fields_with_shared_values(client_of, place, split):
    place.open(split=split).add(
        Document(f"d{n}", "a\nb", metadata={"serial": n, "tags": ["x", n % 3], "note": "n" * 99})
        for n in range(30)
    )
    overview = client_of(place).get("/api/overview").json()
    assert [each["id"] for each in overview["latest"][:2]] == ["d29", "d28"]
    assert overview["facets"] == ["tags"]


def test_searches_are_answered_while_the_collection_loads(sqlite_place, monkeypatch):
    sqlite_place.open().add(DRINKS)
    loading, may_finish = threading.Event(), threading.Event()

    def slow_load(*arguments):
        loading.set()
        may_finish.wait(60)

    monkeypatch.setattr(Searcher, "_load", slow_load)
    with closing(Served(partial(Index, sqlite_place.target))) as served:
        served.begin_warming()
        assert loading.wait(60)
        assert all(served.index.search("espresso") for _ in range(50)) and not served.is_warm
        may_finish.set()
