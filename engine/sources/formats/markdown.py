"""Markdown: front matter is the title and metadata, and headings are sections."""

import re
import tomllib
from collections import Counter
from itertools import accumulate, pairwise
from typing import Any

import yaml
from markdown_it import MarkdownIt

from engine.documents import Document, Section
from engine.errors import InputError
from engine.sources.formats import plain
from engine.sources.source import Source
from engine.sources.values import as_json, as_text

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n*", re.S | re.M)
# Aliases of aliases multiply: a hundred of them can stand for more than any memory holds.
_MAX_ALIASES = 25
_BLOCKS = MarkdownIt().disable("inline")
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
    document.sections = _headings(document.text)
    return document


def _yaml(text: str) -> Any:
    if text.count("*") > _MAX_ALIASES:
        tokens = yaml.scan(text)
        if sum(isinstance(token, yaml.AliasToken) for token in tokens) > _MAX_ALIASES:
            raise InputError(f"it has more than {_MAX_ALIASES} aliases")
    return yaml.safe_load(text)


def _headings(text: str) -> tuple[Section, ...]:
    """With the anchors that GitHub gives them."""
    if "#" not in text and "\n=" not in text and "\n--" not in text:
        return ()
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    sections, seen = [], Counter[str]()
    for token, following in pairwise(_BLOCKS.parse(text)):
        if token.type == "heading_open" and token.map:
            name = _NOT_IN_ANCHOR.sub("", following.content.lower()).replace(" ", "-")
            anchor = f"#{name}-{seen[name]}" if seen[name] else f"#{name}"
            sections.append(Section(starts[token.map[0]], anchor))
            seen[name] += 1
    return tuple(sections)
