"""Reading a file according to its kind."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import chardet

from engine.documents import Document
from engine.errors import InputError
from engine.sources.records import read_json_lines
from engine.sources.walking import STANDARD_INPUT

_TEXT_SUFFIXES = {".txt", ".text", ".md", ".markdown", ".rst"}
_JSON_LINES_SUFFIXES = {".jsonl", ".ndjson"}


def is_readable(path: str) -> bool:
    return path == STANDARD_INPUT or _suffix(path) in _TEXT_SUFFIXES | _JSON_LINES_SUFFIXES


def open_source(path: str) -> BinaryIO:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(path).open("rb")


def read_documents(file: BinaryIO, path: str) -> Iterator[tuple[int, Document | str]]:
    """Each record's line (0 for a whole file), with its document or the reason why it has none."""
    if _suffix(path) in _TEXT_SUFFIXES:
        yield 0, Document(path, _decoded(file.read()))
    else:
        yield from read_json_lines(io.TextIOWrapper(file, "utf-8-sig"), path)


def read_text(path: str) -> str:
    """All the text of a file that is not to be indexed, only compared."""
    try:
        return _decoded(Path(path).read_bytes())
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _decoded(data: bytes) -> str:
    return data.decode(chardet.detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8")


def _suffix(path: str) -> str:
    return Path(path).suffix.lower()
