"""Index: documents from and to files."""

import os
from collections.abc import Callable, Container, Iterable, Iterator
from typing import IO, TYPE_CHECKING

from engine.documents import Document
from engine.index.core import Core
from engine.sources.report import IndexReport

if TYPE_CHECKING:
    from concurrent.futures import Executor

PathName = str | os.PathLike[str]


class Files(Core):
    def add_paths(
        self,
        paths: PathName | Iterable[PathName],
        *,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        prune: bool = False,
        id_field: str | None = None,
        text_fields: Iterable[str] = (),
        title_field: str | None = None,
        whole_files: bool = False,
        encoding: str | None = None,
        replace: bool = False,
        id_prefix: str = "",
        executor: "Executor | None" = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> IndexReport:
        """Index files and record files, and mirror folders; "-" is JSON Lines on standard input.

        What cannot be read is listed in the report, and the rest is indexed. An id that another
        source holds, or that occurs twice, is not overwritten unless `replace` is set. A long run
        commits as it goes, and after an interruption the same call goes on from there.

        Files are read on `executor`; by default on all cores, if there is enough to do.
        `progress` is called with the bytes read and the bytes in all, which is 0 if unknown.
        """
        from engine.ingest import Request, ingest
        from engine.sources.options import ReadOptions

        fields = several(text_fields)
        options = ReadOptions(id_field, fields, title_field, whole_files, id_prefix, encoding)
        request = Request(options, several(include), several(exclude), prune, replace)
        return ingest(self._store, several(paths), request, executor, progress)

    def documents(self) -> Iterator[Document]:
        """Every whole document, in the order of writing, a few hundred in memory at a time.

        They are one snapshot, which writes made during the iteration do not change.
        """
        from engine import exporting

        found = exporting.documents(self._store)
        # With only one connection, an open snapshot would keep every other call out.
        return found if self._store.database.concurrent else iter(list(found))

    def export(self, to: PathName | IO[bytes], *, ids: Container[str] | None = None) -> int:
        """Write the documents, or those among `ids`, as JSON Lines that add_paths reads back whole.

        `to` is a path, which may end in .gz, or a binary file. Returns how many were written.
        """
        from engine import exporting

        if isinstance(to, str | os.PathLike):
            return exporting.save(self._store, os.fspath(to), ids)
        return exporting.write(self._store, to, ids)


def several(given: PathName | Iterable[PathName]) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.fspath(each) for each in listed)
