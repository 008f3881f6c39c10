import os
import shutil
from contextlib import ExitStack, closing
from functools import partial

import pytest
from starlette.testclient import TestClient

from engine import Document, Index
from engine.server.access import Access
from engine.server.app import create_app
from engine.server.served import Served

DRINKS = [
    Document("green", "Green tea leaves are steamed, then rolled.", "Green tea", {"type": "tea"}),
    Document("black", "Black tea leaves are rolled and oxidised.", "Black tea", {"type": "tea"}),
    Document("latte", "Espresso with steamed milk, and no tea.", "Latte", {"type": "coffee"}),
    Document("/notes/a b.txt", "Cocoa beans are fermented and roasted."),
    Document("copy", "Cocoa beans are fermented and roasted."),
]


@pytest.fixture
def client_of():
    """Gives a client of the application, in this process, over a place."""
    with ExitStack() as opened:

        def client(place, **access):
            # Without memory to warm into, no test waits for the compiler.
            open_index = partial(Index, place.target, schema=place.schema, memory_limit=0)
            served = opened.enter_context(closing(Served(open_index)))
            app = create_app(served, Access(**access))
            return opened.enter_context(TestClient(app, base_url="http://localhost:8000"))

        yield client


@pytest.fixture
def client(client_of, place):
    place.open().add(DRINKS)
    return client_of(place, writable=True)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        reason = "Chromium is not on PATH, so the page is not tested"
        (pytest.fail if os.environ.get("TERMDEX_REQUIRE_ALL") else pytest.skip)(reason)
    from playwright.sync_api import sync_playwright

    offline = ["background-networking", "component-update", "sync", "quic", "gpu"]
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in offline)]
        with playwright.chromium.launch(executable_path=program, args=flags) as launched:
            yield launched
