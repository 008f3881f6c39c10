"""An open file as bytes, text or lines, and what a reader makes of it."""

import codecs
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

from engine.documents import Document
from engine.errors import InputError
from engine.sources import limits
from engine.sources.kinds import STANDARD_INPUT, is_gzip
from engine.sources.options import ReadOptions

_BLOCK = 1 << 20
# Below this, chardet has too little text to tell related encodings apart.
_CONFIDENT = 0.2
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
        text = self.data().decode(*self._codec)
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def line_blocks(self) -> Iterator[str]:
        """Whole lines, about a megabyte at a time, without the last one's ending."""
        encoding, errors = self._codec
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, encoding, errors)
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

    @cached_property
    def _codec(self) -> tuple[str, str]:
        """The encoding, and what to do about errors. Valid UTF-8 is UTF-8, whatever it declares."""
        sample = self._first_block_beyond_utf8()
        if sample is None:
            return "utf-8-sig", "strict"
        if _is_damaged_utf8(sample):
            self.notes.append("some of its bytes are not UTF-8, and are read as \ufffd")
            return "utf-8-sig", "replace"
        name, confidence = _detected(sample)
        if name.lower().startswith(("utf-16", "utf-32")):
            return name, "strict"
        if not self.options.encoding and 0 < confidence < _CONFIDENT:
            self.notes.append(f"not UTF-8, so read as {name}; --encoding names another")
        return self.options.encoding or name, "strict"

    def _first_block_beyond_utf8(self) -> bytes | None:
        self.file.seek(0)
        block = self.file.read(_BLOCK)
        if block.count(0) * 10 > len(block):  # UTF-16 without a byte-order mark can pass for UTF-8
            return block
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            while block:
                decoder.decode(block, final=self.file.tell() >= self.size)
                block = self.file.read(_BLOCK)
        except UnicodeDecodeError:
            return block
        return None


def _detected(sample: bytes) -> tuple[str, float]:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    candidates = chardet.detect_all(
        sample, ignore_threshold=True, encoding_era=era, max_bytes=len(sample), prefer_superset=True
    )
    best = max(candidates, key=lambda c: c["confidence"] * _PRIORS.get(c["encoding"], 1))
    return (best["encoding"], best["confidence"]) if best["encoding"] else ("utf-8-sig", 0)


def _is_damaged_utf8(sample: bytes) -> bool:
    """Read in a legacy encoding for the sake of a stray byte, all its other text would be wrong."""
    text = sample.decode(errors="ignore")
    size = len(text.encode())
    return size - len(text) > 4 * (len(sample) - size) > 0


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
