"""What a server refuses by default. Requests go to the application in this process."""

import gzip
import socket
import sys
from urllib.parse import urlsplit

import httpx
import pytest

from engine.server import guards, limits
from engine.sources import limits as file_limits
from tests.server.conftest import DRINKS
from tests.server.process import serving

SEARCH = "/api/search?q=tea"
TOKEN = "a-token-for-this-test"


@pytest.fixture
def place(sqlite_place):
    sqlite_place.open().add(DRINKS)
    return sqlite_place


def test_it_listens_on_loopback_and_is_read_only(place):
    with serving(*place.arguments) as address, httpx.Client(trust_env=False) as http:
        assert urlsplit(address).hostname == "127.0.0.1"
        assert http.get(address + SEARCH).json()["hits"]
        for refused in (
            http.put(f"{address}/api/documents?id=green", json={"text": ""}),
            http.delete(f"{address}/api/documents?id=green"),
            http.post(f"{address}/api/files?name=a.txt", content=b"text"),
        ):
            assert refused.status_code == 403 and "--writable" in refused.json()["error"]
    index = place.open()
    assert len(index) == len(DRINKS) and index["green"] == DRINKS[0]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "localhost.example"])
def test_another_host_needs_a_token(termdex, monkeypatch, host):
    monkeypatch.delenv("TERMDEX_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would listen"))
    ran = termdex("serve", "--host", host)
    assert ran.code == 2 and "TERMDEX_TOKEN" in ran.err
    assert termdex("serve", "--host", host, "--token", "").code == 2


def test_failing_to_start_says_why(termdex, termdex_process, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = termdex("serve", "--port", taken.getsockname()[1])
    assert ran.code == 1 and "--port" in ran.err
    ran = termdex_process("serve", "--port", "0", timeout=60)
    assert ran.code == 1 and "no collection" in ran.err and not (tmp_path / "termdex.db").exists()
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "termdex[server]" in termdex("serve").err


def test_the_token_guards_all_but_the_empty_page(client_of, place):
    client = client_of(place, token=TOKEN, writable=True)
    right = {"Authorization": f"Bearer {TOKEN}", "Host": "search.example"}
    for path, methods in client.get("/openapi.json", headers=right).json()["paths"].items():
        assert {client.request(method, path).status_code for method in methods} == {401}
    for wrong in (b"Bearer", b"Bearer \xe9", f"Bearer {TOKEN[:-1]}", f"Basic {TOKEN}"):
        assert client.get(SEARCH, headers={"Authorization": wrong}).status_code == 401
    assert client.get(SEARCH, headers=right).json()["hits"]
    assert client.get("/").status_code == 200


def test_only_loopback_names_are_answered(client):
    for host in ("localhost", "LOCALHOST:1", "127.0.0.1:9000", "[::1]:8000"):
        assert client.get(SEARCH, headers={"Host": host}).status_code == 200
    for host in ("", "a.example", "localhost.example", "127.0.0.1.example", "a.example@localhost"):
        assert client.get(SEARCH, headers={"Host": host}).status_code == 403
        assert client.get("/", headers={"Host": host}).status_code == 403


def test_other_sites_can_neither_read_nor_write(client):
    for headers in (
        {"Origin": "https://a.example"},
        {"Origin": "http://localhost:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.get(SEARCH, headers=headers).status_code == 403
        assert client.post("/api/files?name=a.txt", content="a", headers=headers).status_code == 403
    assert client.get("/api/stats").json()["documents"] == len(DRINKS)
    assert client.get(SEARCH, headers={"Origin": "http://localhost:8000"}).status_code == 200
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200  # a link


def test_a_path_in_a_request_is_never_opened(client, tmp_path):
    (private := tmp_path / "private.txt").write_text("green tea")
    for route in ("documents", "similar", "keywords", "reading"):
        assert client.get(f"/api/{route}", params={"id": private}).status_code == 404
    named = {"name": private}
    assert client.post("/api/text", params=named, content="sent").json() == {"text": "sent"}
    assert client.post("/api/files", params=named, content="sent").json()["added"] == 1
    assert client.get("/api/documents", params={"id": private}).json()["text"] == "sent"
    assert private.read_text() == "green tea"
    for path in ("/page/%2e%2e/app.py", f"/page/{private}"):
        assert client.get(path).status_code == 404


def test_large_requests_are_refused(client, monkeypatch):
    monkeypatch.setattr(guards, "MAX_BODY_BYTES", 1000)
    monkeypatch.setattr(file_limits, "MAX_UNPACKED_BYTES", 5000)
    for path in ("/api/files?name=a.txt", "/api/similar"):
        assert client.post(path, content=b"a" * 1001).status_code == 413
        assert client.post(path, content=iter([b"a" * 600] * 2)).status_code == 413  # no length
    packed = client.post("/api/files?name=a.txt.gz", content=gzip.compress(b"a " * 5000))
    assert "limit" in packed.json()["failed"][0]["reason"]
    assert client.post("/api/files?name=a.txt", content=b"a" * 1000).json()["added"] == 1


def test_what_a_request_asks_for_has_limits(client):
    assert client.get(f"{SEARCH}&k={limits.MAX_K}").status_code == 200
    for path in (
        f"{SEARCH}&k={limits.MAX_K + 1}",
        f"{SEARCH}&offset={limits.MAX_OFFSET + 1}",
        SEARCH + "a" * limits.MAX_QUERY_CHARACTERS,
        SEARCH + "&facet=type" * (limits.MAX_REPEATS + 1),
        f"/api/similar?id=green&k={limits.MAX_K + 1}",
        "/api/duplicates?threshold=0",
    ):
        assert client.get(path).status_code == 422
    text = "a" * (limits.MAX_TEXT_CHARACTERS + 1)
    assert client.post("/api/similar", json={"text": text}).status_code == 422


def test_every_response_has_the_policy(client):
    responses = [client.get(path) for path in ("/", "/page/main.js", SEARCH, "/absent")]
    for response in [*responses, client.get("/", headers={"Host": "a.example"})]:
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert response.headers["x-content-type-options"] == "nosniff"
