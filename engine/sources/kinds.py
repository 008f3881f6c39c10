"""Which reader a file's name calls for."""

import os
from functools import cache
from typing import Literal, NamedTuple

STANDARD_INPUT = "-"
UNKNOWN_KIND = "not a kind of file that termdex reads"


class Kind(NamedTuple):
    name: str
    #: A function in `formats`, as module.function. It is imported when first needed.
    reader: str
    #: What the reader returns: a Document, Chunks, Records or Tables.
    gives: Literal["document", "chunks", "records", "tables"] = "document"
    #: About how many seconds a hundred megabytes take beyond copying them.
    cost: int = 0

    @property
    def holds_records(self) -> bool:
        return self.gives in ("records", "tables")


#: Source code, and names that say nothing: text if the content is.
MAYBE_TEXT = Kind("text", "plain.read_if_text")
JSON_LINES = Kind("JSON Lines", "json_files.read_lines", "records")

_SUFFIXES = {
    Kind("text", "plain.read"): "txt text log adoc asciidoc org pod srt vtt",
    Kind("Markdown", "markdown.read", cost=60): "md markdown mdown mkd mdx qmd rmd",
    Kind("reStructuredText", "plain.read_restructured", cost=1): "rst rest",
    Kind("HTML", "html.read", cost=4): "html htm xhtml",
    Kind("PDF", "pdf.read", cost=20): "pdf",
    Kind("DOCX", "word.read", cost=50): "docx",
    Kind("EPUB", "epub.read", cost=10): "epub",
    Kind("mail", "mail.read_message", cost=30): "eml",
    Kind("mbox", "mail.read_mailbox", "chunks", cost=30): "mbox mbx",
    Kind("notebook", "json_files.read_notebook", cost=1): "ipynb",
    JSON_LINES: "jsonl ndjson",
    Kind("JSON", "json_files.read", "records"): "json",
    Kind("CSV", "delimited.read", "tables"): "csv tsv tab",
    Kind("spreadsheet", "spreadsheet.read", "tables", cost=50): "xlsx xlsm xls ods",
    Kind("Parquet", "parquet.read", "records"): "parquet",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Where programs keep their keys and passwords, and pictures.
_NOT_SOURCE_CODE = {"env", "pem", "svg", "eps", "ps"}


def is_gzip(path: str) -> bool:
    return path[-3:].lower() == ".gz"


def kind_of(path: str) -> Kind | None:
    if path == STANDARD_INPUT:
        return JSON_LINES
    name = path.rpartition(os.sep)[2].lower().removesuffix(".gz")
    if name.endswith((".rst.txt", ".md.txt")):  # as Sphinx publishes its sources
        name = name.removesuffix(".txt")
    stem, _, suffix = name.rpartition(".")
    if stem and suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if not stem or suffix.isdigit() or stem == "readme" or suffix in _source_code_suffixes():
        return MAYBE_TEXT
    return None


@cache
def _source_code_suffixes() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    patterns = (pattern for lexer in get_all_lexers(plugins=False) for pattern in lexer[2])
    return frozenset(each[2:].lower() for each in patterns if each[:2] == "*.") - _NOT_SOURCE_CODE
