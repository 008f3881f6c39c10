"""PDF: the text layer, a section for each page."""

import threading
from contextlib import closing

import pypdfium2

from engine.documents import Document
from engine.sources.prose import Prose
from engine.sources.source import NothingToIndexError, Source

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe with threads
# The first two stand for a hyphen that only broke a word at the end of a line.
_MARKS = str.maketrans("", "", "\x02\ufffe\r")


def read(source: Source) -> Document:
    prose = Prose()
    with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(source.data())) as pdf:
        for number, page in enumerate(pdf, 1):
            with closing(page), closing(page.get_textpage()) as text:
                prose.begin_section(f"page {number}")
                prose.add(text.get_text_range().translate(_MARKS).strip())
        title, author = map(pdf.get_metadata_value, ("Title", "Author"))
    if not prose:
        raise NothingToIndexError("it has no text; a scan needs OCR first")
    return prose.document(source.path, title, author=author)
