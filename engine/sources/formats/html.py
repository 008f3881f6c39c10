"""HTML: the text that a reader sees, without the site's navigation."""

import re
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.documents import Document
from engine.errors import InputError
from engine.sources.limits import MAX_HTML_NESTING
from engine.sources.prose import Prose
from engine.sources.source import Source

# Elements that only their own end tag closes.
_NESTING_TAG = re.compile(
    r"<(/?)(?:div|span|section|article|blockquote|[ou]l|font)\b", re.IGNORECASE
)
_UNSEEN = ["script", "style", "template", "iframe", "noembed"]
_NAVIGATION = "nav, [role=navigation], a.headerlink"
_CONTENT = "main, [role=main], article, h1"
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_PARAGRAPHS = (
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset"
    " figcaption figure footer form header hr legend main menu nav ol p pre section summary"
    " table ul"
)

# The parser lets no NUL into the text, so NUL and a letter can mark a place in it.
_PARAGRAPH, _LINE, _SECTION, _VERBATIM = "\0p", "\0l", "\0s", "\0v"
_BREAKS = {
    **dict.fromkeys([*_PARAGRAPHS.split(), *_HEADINGS], _PARAGRAPH),
    **dict.fromkeys(["br", "li", "tr", "option"], _LINE),
    **dict.fromkeys(["td", "th", "button", "label", "textarea", "img", "text", "rt"], " "),
}
_BREAKING = ", ".join(tag for tag in _BREAKS if tag != "body")
# XHTML may close these at once; read as HTML, they would swallow the rest of the page.
_CLOSED_AT_ONCE = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>")


def read(source: Source) -> Document:
    prose = Prose()
    title = add_page(prose, source.text())
    return prose.document(source.path, title)


def add_page(prose: Prose, markup: str, address: str | None = "") -> str:
    """Returns the title, else the top heading. Labels are `address` and an anchor, or empty."""
    _require_shallow(markup)
    page = LexborHTMLParser(_CLOSED_AT_ONCE.sub("", markup).replace("\0", " "))
    title = ""
    if named := page.css_first("title:not(svg title)"):
        title = named.text()
        named.decompose()
    page.strip_tags(_UNSEEN, recursive=True)
    if (body := page.body) is None:
        return title
    for node in reversed(body.css(_NAVIGATION)):
        if node.tag == "a" or not node.css_first(_CONTENT):
            node.remove(recursive=False)
    if not title.strip() and (heading := body.css_first("h1")):
        title = heading.text()
    for node in body.css("pre"):
        for line_break in node.css("br"):
            line_break.replace_with("\n")
    for node in body.css(_BREAKING):
        tag = node.tag or ""
        before = after = _BREAKS[tag]
        if tag in _HEADINGS or (node.id and after != " " and tag != "br"):
            anchor = node.id or _anchor_of_heading(node)
            label = f"{address}#{anchor}" if anchor and address is not None else ""
            before = _SECTION + label + _PARAGRAPH
        node.insert_before(before + _VERBATIM if tag == "pre" else before)
        if tag != "br":
            node.insert_after(after)
    _add_marked(prose, body.text())
    return title


def _anchor_of_heading(heading: LexborNode) -> str | None:
    anchor = heading.css_first("[id], a[name]")
    if anchor is None:
        anchor = heading.prev
        while anchor is not None and anchor.is_empty_text_node:
            anchor = anchor.prev
        if anchor is None or anchor.tag != "a":
            return None
    return anchor.id or anchor.attributes.get("name")


def _add_marked(prose: Prose, marked: str) -> None:
    lines: list[str] = []
    for piece in f"p{marked}{_PARAGRAPH}".split("\0"):
        mark, text = "\0" + piece[0], piece[1:]
        if lines and mark != _LINE:
            prose.add("\n".join(lines))
            lines = []
        if mark == _SECTION:
            prose.begin_section(text)
        elif mark == _VERBATIM:
            prose.add(text.strip("\n"))
        elif words := text.split():
            lines.append(" ".join(words))


def _require_shallow(markup: str) -> None:
    if markup.count("<") > MAX_HTML_NESTING:
        depths = accumulate(-1 if closes else 1 for closes in _NESTING_TAG.findall(markup))
        if max(depths, default=0) > MAX_HTML_NESTING:
            raise InputError(f"its elements are nested more than {MAX_HTML_NESTING:,} levels deep")
