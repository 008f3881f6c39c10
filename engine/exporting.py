"""All of a collection's documents: as objects, or as JSON Lines."""

import gzip
import os
import re
import tempfile
from collections.abc import Container, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, cast

import msgspec

from engine.collection import Store
from engine.documents import Document, storable_id
from engine.errors import InputError
from engine.indexing.wholes import whole_documents
from engine.sources.chunk import Origin
from engine.sources.exported import to_record
from engine.sources.kinds import is_gzip
from engine.storage import sources
from engine.storage.documents import StoredDocument

_ENCODER = msgspec.json.Encoder()
# JSON allows these as they are, but they end a line for some readers, or command a terminal.
# A pattern that starts with one fixed byte is searched for many times as fast.
_UNSAFE = [re.compile(each) for each in (b"\x7f", b"\xc2[\x80-\x9f]", b"\xe2\x80[\xa8\xa9]")]


def documents(store: Store) -> Iterator[Document]:
    with store.reading(any_analyzer=True) as collection:
        for page in whole_documents(collection) if collection else ():
            yield from map(StoredDocument.to_document, page)


def write(store: Store, file: IO[bytes], ids: Container[str] | None) -> int:
    """One snapshot, a page at a time. Returns how many documents were written."""
    count = 0
    with store.reading() as collection:
        if collection is None:
            return 0
        origins: dict[int | None, Origin] = {
            each.id: Origin(each.path, each.modified)
            for each in sources.everything(collection.transaction)
        }
        for page in whole_documents(collection):
            chosen = page if ids is None else [row for row in page if row.id in ids]
            records = [to_record(row.to_document(), origins.get(row.source)) for row in chosen]
            file.write(_escaped(_ENCODER.encode_lines(records)))
            count += len(chosen)
    file.flush()
    return count


def save(store: Store, path: str, ids: Container[str] | None) -> int:
    """The file appears whole or not at all, and like the database is for its owner only."""
    if Path(path).exists() and not Path(path).is_file():
        with Path(path).open("wb") as pipe:
            return write(store, pipe, ids)
    target = Path(os.path.realpath(path))
    if store.database.owns(str(target)):
        raise InputError(f"{path} is the collection itself; export to another file")
    if _is_source(store, str(target)):
        raise InputError(f"{path} is a file that the collection was made from; export to another")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    with tempfile.TemporaryDirectory(prefix=".termdex-", dir=target.parent) as folder:
        partial = Path(folder, target.name)
        partial.touch(0o600)
        with (
            partial.open("wb") as file,
            gzip.open(file, "wb", 6) if is_gzip(path) else nullcontext(file) as packed,
        ):
            count = write(store, cast(IO[bytes], packed), ids)
        partial.replace(target)
    return count


def _is_source(store: Store, path: str) -> bool:
    with store.reading() as collection:
        known = collection and sources.with_paths(collection.transaction, [storable_id(path)])
    return bool(known and known[0].documents and Path(path).exists())


def _escaped(lines: bytes) -> bytes:
    for pattern in _UNSAFE:
        lines = pattern.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), lines)
    return lines
