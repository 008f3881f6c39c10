"""An open file as bytes, text or lines, and what a reader makes of it."""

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
from typing import IO, NamedTuple, cast

from engine.documents import Document, storable
from engine.errors import InputError
from engine.sources import limits
from engine.sources.kinds import STANDARD_INPUT, is_gzip
from engine.sources.options import ReadOptions
from engine.sources.report import IndexReport, Problem, place_in

_BLOCK = 1 << 20
# Legacy text that first appears beyond this is an error that names --encoding.
_SAMPLE_BYTES = 16 << 20
# The commonest legacy encoding wins close calls: "crème" would otherwise be read as "crčme".
_PRIORS: dict[str | None, float] = {"Windows-1252": 1.5}


class NothingToIndexError(InputError):
    """The file is sound and holds no text. It is skipped, which is no failure."""


class Origin(NamedTuple):
    """The file from which an exported document was first read."""

    path: str
    modified: int | None


@dataclass(slots=True)
class Chunk:
    """Some of what was read from one file."""

    documents: list[Document] = field(default_factory=list)
    #: The line or row of each document, for messages; 0 stands for the whole file.
    lines: list[int] = field(default_factory=list)
    #: Lines that gave no document, with the reason.
    failures: list[tuple[int, str]] = field(default_factory=list)
    #: By position in `documents`.
    origins: dict[int, Origin] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    skipped: str | None = None
    #: How much of the file has been read, from 0 to 1.
    progress: float = 0.0

    def usable(self, path: str, report: IndexReport) -> list[tuple[str, Document]]:
        """Each storable document, after its place. The rest of the chunk goes to the report."""
        found, failures = [], list(self.failures)
        for line, document in zip(self.lines, self.documents, strict=True):
            try:
                found.append((place_in(path, line), storable(document)))
            except InputError as error:
                failures.append((line, str(error)))
        report.failed += [Problem(place_in(path, line), reason) for line, reason in failures]
        report.notes += [Problem(path, note) for note in self.notes]
        if self.skipped:
            report.skipped.append(Problem(path, self.skipped))
        return found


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
        """Whole lines, about a megabyte at a time, without the last one's ending."""
        encoding = self._encoding  # finding it moves the file's position
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, encoding, self._errors)
        try:
            while block := text.read(_BLOCK):
                rest = text.readline(limits.MAX_WHOLE_BYTES + 1)
                limits.require_small(len(rest))
                yield (block + rest).removesuffix("\n")
        finally:
            if not self.file.closed:
                text.detach()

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
        import chardet

        self.file.seek(0)
        sample = self.file.read(_SAMPLE_BYTES + 1)
        era = chardet.EncodingEra.MODERN_WEB
        guesses = chardet.detect_all(
            sample, ignore_threshold=True, encoding_era=era, max_bytes=_SAMPLE_BYTES
        )
        name = max(guesses, key=lambda g: g["confidence"] * _PRIORS.get(g["encoding"], 1))[
            "encoding"
        ]
        if name and name.lower().startswith("utf"):
            return name
        if name is None or name == "ascii" or self.options.encoding:
            return self.options.encoding or "utf-8"
        self.notes.append(f"not UTF-8, so read as {name}; --encoding names another")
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
