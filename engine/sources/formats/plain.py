"""Text, source code and reStructuredText, which are indexed as they are written."""

import re

from engine.documents import MAX_TEXT_CHARACTERS, Document, Section
from engine.sources import limits
from engine.sources.kinds import UNKNOWN_KIND
from engine.sources.source import NothingToIndexError, Source

_SNIFFED_BYTES = 8192
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff")
_CONTROLS = re.compile(rb"[\0-\x06\x0e-\x19]")
_PRIVATE_KEY = re.compile(rb"\s*-----BEGIN [A-Z ]*PRIVATE KEY")
_UNDERLINED = re.compile(
    r"""^(?:([-=~^"'`#*+_:.])\1{2,}[ \t]*\n *)?((?=[^\w\n]{0,4}\w)\S[^\n]{0,200})\n"""
    r"""(([-=~^"'`#*+_:.])\4{2,})[ \t]*$""",
    re.MULTILINE,
)
_INLINE_MARKUP = re.compile(r"(?::[\w.-]+)+:`[~!]?|`|\*\*")


def read(source: Source) -> Document:
    if source.size > MAX_TEXT_CHARACTERS:
        limits.require_short(source.size // 4)  # no character takes more bytes
    return Document(source.path, source.text())


def read_if_text(source: Source) -> Document:
    start = source.file.read(_SNIFFED_BYTES)
    if _CONTROLS.search(start) and not start.startswith(_WIDE_MARKS):
        raise NothingToIndexError(UNKNOWN_KIND)
    if _PRIVATE_KEY.match(start):
        raise NothingToIndexError("a private key")
    return read(source)


def read_restructured(source: Source) -> Document:
    """The first heading is the title."""
    document = read(source)
    headings = [
        (found.start(), _INLINE_MARKUP.sub("", found[2]).strip())
        for found in _UNDERLINED.finditer(document.text)
        if len(found[3]) >= len(found[2].strip())
    ]
    document.title = headings[0][1] if headings else ""
    document.sections = tuple(
        Section(offset, "#" + "-".join(re.findall(r"[^\W_]+", words.lower())))
        for offset, words in headings
    )
    return document
