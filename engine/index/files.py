"""Index: documents from and to files."""

import os
from collections.abc import Callable, Iterable

from engine.index.core import Core
from engine.sources.report import IndexReport


class Files(Core):
    def add_paths(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        replace: bool = False,
        id_prefix: str = "",
        progress: Callable[[int, int], None] | None = None,
    ) -> IndexReport:
        """Index files, folders and JSON Lines; "-" is standard input.

        What cannot be read is listed in the report, and the rest is indexed. An id that another
        source holds, or that occurs twice, is not overwritten unless `replace` is set.
        `progress` is called with the bytes read and the bytes in all, which is 0 if unknown.
        """
        from engine.ingest import Ingest

        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        return Ingest(self._store, replace, id_prefix, progress).run([os.fspath(p) for p in given])
