"""Markdown: front matter is metadata, headings are sections, and either gives the title."""

import re
import tomllib
from collections import Counter
from itertools import accumulate, pairwise
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from engine.documents import Document, Section
from engine.errors import InputError
from engine.sources.formats import plain
from engine.sources.source import Source
from engine.sources.values import as_json, as_text

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n*", re.S | re.M)
# Aliases of aliases multiply: a hundred of them can stand for more than any memory holds.
_MAX_ALIASES = 25
_BLOCKS = MarkdownIt().disable("inline")
_INLINE = MarkdownIt()
_NOT_IN_ANCHOR = re.compile(r"\]\([^)]*\)|[^\w\- ]")


def read(source: Source) -> Document:
    document = plain.read(source)
    if found := _FRONT_MATTER.match(document.text):
        try:
            fields = as_json(tomllib.loads(found[2]) if found[1] == "+++" else _yaml(found[2]))
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            reason = str(error).partition("\n")[0]
            source.notes.append(f"its front matter is indexed as text: {reason}")
            fields = None
        if isinstance(fields, dict):
            title = next((name for name in fields if name.lower() == "title"), None)
            document.title = as_text(fields.pop(title, None))
            document.text, document.metadata = document.text[found.end() :], fields
    blocks = _blocks(document.text)
    document.sections = _sections(blocks, document.text)
    document.title = document.title or _title(blocks)
    return document


def _yaml(text: str) -> Any:
    if text.count("*") > _MAX_ALIASES:
        tokens = yaml.scan(text)
        if sum(isinstance(token, yaml.AliasToken) for token in tokens) > _MAX_ALIASES:
            raise InputError(f"it has more than {_MAX_ALIASES} aliases")
    return yaml.safe_load(text)


def _blocks(text: str) -> list[Token]:
    """Parsing is slow, and is spared a text that can have no heading."""
    return _BLOCKS.parse(text) if "#" in text or "\n=" in text or "\n--" in text else []


def _title(blocks: list[Token]) -> str:
    """The first heading, if it is of the top level or nothing stands before it."""
    at = next((at for at, token in enumerate(blocks) if token.type == "heading_open"), None)
    if at is None or (at and blocks[at].tag != "h1"):
        return ""
    (line,) = _INLINE.parseInline(blocks[at + 1].content.replace("\n", " "))
    shown = (part for part in line.children or () if part.type in ("text", "code_inline"))
    return " ".join("".join(part.content for part in shown).split())


def _sections(blocks: list[Token], text: str) -> tuple[Section, ...]:
    """With the anchors that GitHub gives them."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    sections, seen = [], Counter[str]()
    for token, following in pairwise(blocks):
        if token.type == "heading_open" and token.map:
            name = _NOT_IN_ANCHOR.sub("", following.content.lower()).replace(" ", "-")
            anchor = f"#{name}-{seen[name]}" if seen[name] else f"#{name}"
            sections.append(Section(starts[token.map[0]], anchor))
            seen[name] += 1
    return tuple(sections)
