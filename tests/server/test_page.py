"""The page in headless Chromium, against a real server."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from engine import Document, Index
from tests.server.conftest import DRINKS
from tests.server.process import serving

MARKUP = (
    "<script>document.title = 'ran'</script> <img src=x onerror=\"document.title = 'ran'\">"
    "</div><b>😀 walnut</b> &amp; [/usr]"
)
NOTES = [Document(f"note {n:02}", f"kettle number{n} " + "steam " * n) for n in range(12)]
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    for (const type of ["dragover", "drop"])
        document.body.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true}));
}"""

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "collection.db"
    marked_up = [Document(MARKUP + n, MARKUP, MARKUP, {"<i>": MARKUP, "type": "<u>"}) for n in "12"]
    with Index(path) as index:
        index.add([*DRINKS, *NOTES, *marked_up])
    with serving("--db", path) as served:
        yield served


@contextmanager
def visiting(browser, address, **options):
    """No script may fail, and nothing may be asked of any other address."""
    with browser.new_context(base_url=address, **options) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto("/")
        yield page
        assert faults == []


@pytest.fixture
def page(browser, address):
    with visiting(browser, address) as opened:
        expect(opened.get_by_role("heading", name="19 documents")).to_be_visible()
        yield opened


def titles(page):
    return page.locator(".hit h3")


def test_search_open_and_follow_by_keyboard(page):
    page.keyboard.type("green le")
    expect(page.locator(".hit").first.locator(".snippet mark")).to_have_text(["Green", "leaves"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Green tea")
    expect(page.locator(".text")).to_have_text(DRINKS[0].text)
    expect(page.locator(".chart .label").first).to_have_text("Green")
    expect(page.locator(".text .word")).to_have_text(["tea", "steamed", "rolled"])
    expect(page.locator(".near .hit").first.locator(".shared li")).to_contain_text(["tea"])
    page.get_by_role("link", name="Black tea").press("Enter")
    expect(page.locator("h1")).to_have_text("Black tea")
    page.reload()
    expect(page.locator("h1")).to_have_text("Black tea")
    page.go_back()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("green le")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_heavier_words_are_shaded_darker(page):
    page.goto("/document?id=green")
    words = page.locator(".text .word")
    expect(words).to_have_count(5)
    shades = words.evaluate_all("all => all.map(w => [+w.title, +w.style.cssText.slice(9, -1)])")
    ordered = [shade for _, shade in sorted(shades)]
    assert ordered == sorted(ordered) and ordered[0] < ordered[-1]


def test_facets_pages_and_suggestions(page):
    page.goto("/?q=tea")
    page.locator(".facet").get_by_role("link", name="coffee").click()
    expect(titles(page)).to_have_text(["Latte"])
    page.get_by_label("Remove the filter type=coffee").click()
    expect(titles(page)).to_have_count(3)
    page.get_by_role("searchbox").fill("ketle")
    expect(page.locator("h1")).to_have_text("No documents match")
    page.get_by_role("link", name="kettle").click()
    expect(titles(page)).to_have_count(10)
    page.get_by_role("link", name="Next").click()
    expect(titles(page)).to_have_text(["note 10", "note 11"])


def test_markup_is_shown_as_text(page):
    def shows_it_as_text(selector):
        expect(page.locator(selector).first).to_have_text(MARKUP)
        expect(page.locator("main :is(script, img, b, u)")).to_have_count(0)
        assert page.title() != "ran"

    shows_it_as_text(".hit h3")
    page.get_by_role("searchbox").fill("walnut")
    expect(page.locator(".snippet mark").first).to_have_text("walnut")
    shows_it_as_text(".snippet")
    titles(page).first.get_by_role("link").click()
    for selector in (".text", "h1", ".fields dd", ".near h3"):
        shows_it_as_text(selector)
    page.get_by_role("link", name="Duplicates").click()
    expect(page.locator(".groups > li")).to_have_count(2)
    expect(page.locator("main :is(script, img, b, u)")).to_have_count(0)
    # Should a view ever slip, the policy refuses.
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("text => document.body.innerHTML = text", MARKUP)


def test_pasted_text_and_dropped_files_are_compared_and_not_stored(page):
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Text to compare").fill("Espresso and milk")
    page.keyboard.press("Control+Enter")
    expect(titles(page).first).to_have_text("Latte")
    page.evaluate(DROP, [["leaf.html", "<p>Oxidised black leaves</p>"]])
    expect(page.locator(".text")).to_have_text("Oxidised black leaves")
    expect(titles(page).first).to_have_text("Black tea")
    page.evaluate(DROP, [["broken.pdf", "no PDF"]])
    expect(page.get_by_role("alert")).to_contain_text("broken.pdf")
    page.get_by_role("link", name="termdex").click()
    expect(page.locator("h1")).to_have_text("19 documents")


def test_dead_ends_say_what_to_do(page):
    for path, advice in [
        ("/document?id=absent", "Start over"),
        ("/add", "--writable"),
        ("/?q=tea&page=9", "first page"),
        ("/?q=tea&where=colour=red", "the fields are"),
    ]:
        page.goto(path)
        expect(page.locator("main")).to_contain_text(advice)
    page.route("**/api/**", lambda route: route.abort())
    page.get_by_role("searchbox").fill("tea ")
    expect(page.get_by_role("alert")).to_contain_text("termdex serve")


def test_it_fits_a_narrow_dark_screen(browser, address):
    options = {"viewport": {"width": 320, "height": 600}, "color_scheme": "dark"}
    with visiting(browser, address, **options) as page:
        for path in ("/", "/?q=tea+walnut", "/document?id=green", "/duplicates"):
            page.goto(path)
            expect(titles(page).first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 320
        expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 23)")


def test_an_empty_collection_is_filled_from_the_page(browser, tmp_path):
    (folder := tmp_path / "trees").mkdir()
    (folder / "elm.txt").write_text("elm bark")
    (folder / ".env").write_text("PASSWORD=bark")
    arguments = ("--db", tmp_path / "new.db", "--writable", "--token", "right")
    with serving(*arguments) as address, visiting(browser, address) as page:
        for token, outcome in [("wrong", "not the right one"), ("right", "is empty")]:
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("main")).to_contain_text(outcome)
        files = [["oak.md", "oak bark"], ["b.csv", "id,text\n1,ash bark\n2,fir"], ["c.png", "\0"]]
        page.evaluate(DROP, files)
        expect(page.locator(".uploads .line .quiet")).to_have_text(["added", "2 added", "skipped"])
        page.evaluate(DROP, [["oak.md", "oak acorn"]])
        page.get_by_role("button", name="Replace").click()
        expect(page.get_by_role("status")).to_contain_text("3 documents added, 1 updated")

        # Only the browser itself can drag a folder.
        devtools = page.context.new_cdp_session(page)
        data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "dragOver", "drop"):
            devtools.send("Input.dispatchDragEvent", {"type": step, "x": 9, "y": 99, "data": data})
        expect(page.get_by_role("status")).to_contain_text("4 documents added")

        page.get_by_role("searchbox").fill("elm bark")
        expect(titles(page)).to_have_text(["elm.txt", "1"])
        page.get_by_role("link", name="elm.txt").click()
        expect(page).to_have_url(re.compile("id=trees%2Felm.txt"))
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Remove").click()
        expect(page.locator("h1")).to_have_text("3 documents")
