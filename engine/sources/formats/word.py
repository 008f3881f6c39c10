"""DOCX: the body with its tables and text boxes, then notes, comments, headers and footers."""

from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from engine.documents import Document
from engine.sources.prose import Prose
from engine.sources.source import NothingToIndexError, Source

_MARGINS = ("/footnotes", "/endnotes", "/comments", "/header", "/footer")
_PARAGRAPH, _RUN = qn("w:p"), qn("w:r")
# A second copy of a text box for older programs, and the old place of text that was moved.
_COPIES = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    qn("w:moveFrom"),
)


def read(source: Source) -> Document:
    source.archive()
    word = docx.Document(source.file)
    headings = {style.style_id for style in word.styles if (style.name or "").startswith("Heading")}
    prose = Prose()
    _add_paragraphs(prose, word.element, headings)
    for link in word.part.rels.values():
        if link.reltype.endswith(_MARGINS) and not link.is_external:
            prose.begin_section()
            _add_paragraphs(prose, parse_xml(link.target_part.blob), headings)
    if not prose:
        raise NothingToIndexError("it has no text")
    # For a file without properties, python-docx would make some up.
    if not any(
        link.reltype.endswith("/core-properties") for link in word.part.package.rels.values()
    ):
        return prose.document(source.path)
    properties = word.core_properties
    return prose.document(source.path, properties.title, author=properties.author)


def _add_paragraphs(prose: Prose, root: Any, headings: set[str]) -> None:
    for copy in list(root.iter(*_COPIES)):
        copy.clear()
    for paragraph in root.iter(_PARAGRAPH):
        # Paragraph.text would miss tracked insertions and form fields.
        runs = (r for r in paragraph.iter(_RUN) if next(r.iterancestors(_PARAGRAPH)) is paragraph)
        text = "".join(run.text for run in runs).strip()
        if text and paragraph.style in headings:
            prose.begin_section(" ".join(text.split()))
        prose.add(text)
