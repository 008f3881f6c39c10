"""Reading a file according to its kind."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any

from engine.documents import Document
from engine.errors import InputError, MissingExtraError, TermdexError
from engine.sources import limits, records, tables
from engine.sources.chunk import Chunk
from engine.sources.kinds import MAYBE_TEXT, STANDARD_INPUT, Kind, kind_of
from engine.sources.options import ReadOptions
from engine.sources.prose import Prose
from engine.sources.source import NothingToIndexError, Source, open_bytes, open_source
from engine.sources.values import as_json, as_text, outline


def read_file(path: str, options: ReadOptions) -> Iterator[Chunk]:
    """All of a file, a megabyte or so at a time. What goes wrong is in the chunks, not raised."""
    return _chunks(open_source(path, options), kind_of(path) or MAYBE_TEXT)


def read_bytes(name: str, data: bytes) -> Iterator[Chunk]:
    """As read_file, for a file that is in memory. The name tells its kind, and is never opened."""
    return _chunks(open_bytes(name, data), kind_of(name) or MAYBE_TEXT)


def _chunks(opening: AbstractContextManager[Source], kind: Kind) -> Iterator[Chunk]:
    try:
        with opening as source:
            for chunk in read_source(source, kind):
                chunk.notes, source.notes = source.notes, []
                chunk.progress = source.file.tell() / max(source.size, 1)
                yield chunk
    except NothingToIndexError as error:
        yield Chunk(skipped=str(error))
    # Parsers raise errors of every type on damaged input, and one file must not stop a run.
    except Exception as error:
        yield Chunk(failures=[(0, reason_for(error, kind.name))])


def read_text(path: str) -> str:
    """All the text of a file that is not to be indexed. CSV and JSON come as they are written."""
    kind = kind_of(path) or MAYBE_TEXT
    try:
        with open_source(path, ReadOptions(whole_files=True)) as source:
            if kind.name in ("CSV", "JSON", "JSON Lines"):
                return source.text()
            chunks = read_source(source, kind)
            return "\n\n".join(each.content for chunk in chunks for each in chunk.documents)
    except Exception as error:
        raise InputError(f"cannot read {path}: {reason_for(error, kind.name)}") from error


def read_source(source: Source, kind: Kind) -> Iterator[Chunk]:
    module, function = kind.reader.split(".")
    try:
        reader = getattr(import_module(f"engine.sources.formats.{module}"), function)
    except ImportError:
        raise MissingExtraError(f"reading this {kind.name} file", "formats") from None
    read = reader(source)
    if kind.holds_records and source.options.whole_files and source.path != STANDARD_INPUT:
        read = read if isinstance(read, Document) else _as_one(read, source)
    if isinstance(read, Document):
        limits.require_short(len(read.text))
        yield Chunk([read], [0])
        return
    if kind.gives == "tables":
        read = (block for table in read for block in tables.to_records(table, source))
    empty = True
    for chunk in read if kind.gives == "chunks" else records.to_chunks(read, source):
        empty = empty and not chunk.documents and not chunk.failures
        yield chunk
    if empty:
        raise NothingToIndexError("it holds no records")


def reason_for(error: Exception, kind: str) -> str:
    if isinstance(error, TermdexError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if isinstance(error, UnicodeDecodeError):
        return f"it is not text in {error.encoding}; if it is text, --encoding names its encoding"
    if isinstance(error, RecursionError):
        return limits.TOO_DEEP
    detail = str(error).strip().partition("\n")[0] or type(error).__name__
    return f"not a readable {kind} file: {detail}"


def _as_one(blocks: Iterator[records.Records | tables.Table], source: Source) -> Document:
    prose = Prose()
    for block in blocks:
        if isinstance(block, records.Records):
            for record in _sound(zip(block.lines, block.values, strict=True)):
                prose.add(outline(as_json(record)))
            continue
        if block.sheet:
            prose.begin_section(f"sheet {block.sheet}")
            prose.add(block.sheet)
        for cells in _sound(block.rows):
            prose.add("\t".join(map(as_text, cells)).strip())
    return prose.document(source.path)


def _sound(rows: Iterable[tuple[int, Any]]) -> Iterator[Any]:
    for line, row in rows:
        if isinstance(row, InputError):
            raise InputError(f"line {line}: {row}")
        yield row
