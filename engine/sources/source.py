"""An open file as bytes, text or lines."""

import gzip
import io
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, AnyStr, cast

from engine.errors import InputError
from engine.sources import encodings, limits
from engine.sources.kinds import STANDARD_INPUT, is_gzip
from engine.sources.options import ReadOptions

_BLOCK = 1 << 20
# A line that runs on for longer is measured before it is held in memory.
_LONG_LINE = 32 << 20


class NothingToIndexError(InputError):
    """The file is sound and holds no text. It is skipped, which is no failure."""


@dataclass
class Source:
    path: str
    file: IO[bytes]  # seekable, and unpacked if it was gzip
    size: int
    options: ReadOptions
    #: What the user should know of how the file was read.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, data: bytes, options: ReadOptions) -> "Source":
        return cls(name, io.BytesIO(data), len(data), options)

    def data(self) -> bytes:
        limits.require_small(self.size)
        self.file.seek(0)
        return self.file.read()

    def text(self) -> str:
        """With every line ending as \\n."""
        text = self.data().decode(self._encoding, self._errors)
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def line_blocks(self) -> Iterator[str]:
        """Whole lines, about a megabyte at a time, with every line ending as \\n."""
        encoding = self._encoding  # finding it moves the file's position
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, encoding, self._errors)
        try:
            yield from _blocks(text, "\n")
        finally:
            if not self.file.closed:
                text.detach()

    def utf8_line_blocks(self) -> Iterator[bytes]:
        """The same for a parser that takes UTF-8, and checks it. Most files are so already."""
        if (self._encoding, self._errors) != ("utf-8", "strict"):
            return (block.encode(errors="replace") for block in self.line_blocks())
        self.file.seek(0)
        blocks = _blocks(self.file, b"\n")
        return (
            b.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in b else b for b in blocks
        )

    def archive(self) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(self.file)
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.require_modest_unpacking(self.size, unpacked)
        return archive

    @property
    def _errors(self) -> str:
        """Whoever names an encoding knows better than a few stray bytes."""
        return "replace" if self.options.encoding else "strict"

    @cached_property
    def _encoding(self) -> str:
        self.file.seek(0)
        sample = self.file.read(encodings.SAMPLE_BYTES + 1)  # one more shows that it was cut
        name, is_guess = encodings.detect(sample, self.options.encoding)
        if is_guess:
            self.notes.append(
                f"read as {name}, which is a guess; --encoding names another,"
                " and --encoding utf-8 passes over stray bytes"
            )
        return name


@contextmanager
def open_source(path: str, options: ReadOptions) -> Iterator[Source]:
    piped = path == STANDARD_INPUT
    with ExitStack() as stack:
        name = sys.stdin.fileno() if piped else path
        file: IO[bytes] = stack.enter_context(open(name, "rb", closefd=not piped))
        if piped or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        if is_gzip(path):
            file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
            # Seeking unpacks, so a truncated file fails here, before any of it is indexed.
            packed, size = size, file.seek(limits.most_unpacked(size) + 1)
            limits.require_modest_unpacking(packed, size)
            file.seek(0)
        yield Source(path, file, size, options)


@contextmanager
def open_bytes(name: str, data: bytes) -> Iterator[Source]:
    """They are unpacked in memory, so their size earns them no higher limit."""
    if is_gzip(name):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_UNPACKED_BYTES + 1)
        limits.require_modest_unpacking(0, len(data))
    yield Source.of(name, data, ReadOptions())


def _blocks(file: IO[AnyStr], newline: AnyStr) -> Iterator[AnyStr]:
    while block := file.read(_BLOCK):
        yield block + _rest_of_line(file, newline)


def _rest_of_line(file: IO[AnyStr], newline: AnyStr) -> AnyStr:
    rest = file.readline(_LONG_LINE)
    if len(rest) < _LONG_LINE or rest.endswith(newline):
        return rest
    position, length = file.tell(), len(rest)
    while (piece := file.readline(_BLOCK)) and not piece.endswith(newline):
        length += len(piece)
        limits.require_small(length, "a line of it")
    file.seek(position)
    return rest + file.readline()
