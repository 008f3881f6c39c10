"""Finding the files that some paths stand for."""

import os
import stat
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from engine.sources.ignoring import Globs, Ignored
from engine.sources.kinds import JSON_LINES, MAYBE_TEXT, STANDARD_INPUT, UNKNOWN_KIND, Kind, kind_of
from engine.sources.report import IndexReport, Problem


class SourceFile(NamedTuple):
    path: str  # absolute and free of links, or STANDARD_INPUT
    kind: Kind
    size: int = 0
    modified: int | None = None  # nanoseconds since 1970
    changed: int = 0  # the inode's time, which no program can set back
    #: Found in a folder, as opposed to named.
    walked: bool = False

    @property
    def is_pipe(self) -> bool:
        return self.modified is None


class Walk:
    def __init__(
        self,
        report: IndexReport,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        is_database: Callable[[str], bool] = lambda path: False,
    ) -> None:
        #: By path, in a fixed order.
        self.files: dict[str, SourceFile] = {}
        self.folders: list[str] = []
        #: The given paths that lead nowhere or cannot be listed. They are not in the report.
        self.unreachable: dict[str, OSError] = {}
        #: The files and folders that were passed over on purpose.
        self.left_out: set[str] = set()
        self._report = report
        self._include, self._exclude = (
            [glob.removeprefix("./") for glob in globs] for globs in (include, exclude)
        )
        self._is_database = is_database

    def visit(self, paths: Iterable[str]) -> None:
        for given in paths:
            if given == STANDARD_INPUT:
                self.files[given] = SourceFile(given, JSON_LINES)
                continue
            root = os.path.realpath(given) if given else given
            try:
                status = os.stat(given)  # noqa: PTH116
                if stat.S_ISDIR(status.st_mode):
                    self._walk(root)
                elif not stat.S_ISREG(status.st_mode):
                    pipe = os.path.abspath(given)  # noqa: PTH100 - its links lead to no path
                    self.files[pipe] = SourceFile(pipe, kind_of(pipe) or MAYBE_TEXT)
                elif root not in self.files and not self._is_database(root):
                    self._add(root, kind_of(root) or MAYBE_TEXT, status, walked=False)
            except OSError as error:
                self.unreachable[root] = error

    def _walk(self, root: str) -> None:
        include, exclude = (g and Globs(root, g) for g in (self._include, self._exclude))
        waiting = [(root, Ignored.above(root))]
        while waiting:
            folder, ignored = waiting.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = sorted(listing, key=attrgetter("name"))
                if any(entry.name == ".gitignore" for entry in entries):
                    ignored = ignored.entering(folder)
            except OSError as error:
                if folder == root:
                    raise
                self._fail(folder, error)
                continue
            inner = []
            for entry in entries:
                try:
                    path, is_folder = entry.path, entry.is_dir(follow_symlinks=False)
                    if (
                        entry.name.startswith((".", "~$"))  # the second are Office's lock files
                        or ignored.holds(path, is_folder)
                        or (exclude and exclude.verdict(path, is_folder))
                        or (include and not is_folder and not include.verdict(path))
                    ):
                        self.left_out.add(path)
                    elif is_folder:
                        inner.append((path, ignored))
                        self._note_copies(entry)
                    else:
                        self._consider(entry, root)
                except OSError as error:
                    self._fail(entry.path, error)
            waiting += reversed(inner)
        self.folders.append(root)

    def _consider(self, entry: os.DirEntry[str], root: str) -> None:
        path = entry.path
        if entry.is_symlink():
            # What a link leads to inside the folder is found under its own name.
            if not (os.path.realpath(path) + os.sep).startswith(inside(root)):
                self._skip(path, "a link that leads outside the folder")
        elif kind := kind_of(path) or (MAYBE_TEXT if self._include else None):
            if not entry.is_file():
                self._skip(path, "not a regular file")
            elif kind is not MAYBE_TEXT or not self._is_database(path):
                self._add(path, kind, entry.stat(), walked=True)
        elif not self._is_database(path):
            self._skip(path, UNKNOWN_KIND)

    def _note_copies(self, folder: os.DirEntry[str]) -> None:
        """A site that Sphinx built holds each page twice, so every hit would come twice."""
        site = Path(folder.path).parent if folder.name == "_sources" else None
        if site and not self._include and (site / "searchindex.js").exists():
            reason = "it repeats the site's pages; --include '*.html' indexes only those"
            self._report.notes.append(Problem(folder.path, reason))

    def _add(self, path: str, kind: Kind, status: os.stat_result, *, walked: bool) -> None:
        times = status.st_mtime_ns, status.st_ctime_ns
        self.files[path] = SourceFile(path, kind, status.st_size, *times, walked)

    def _skip(self, path: str, reason: str) -> None:
        self._report.skipped.append(Problem(path, reason))

    def _fail(self, path: str, error: OSError) -> None:
        self._report.failed.append(Problem(path, error.strerror or str(error)))


def inside(folder: str) -> str:
    """How the paths in a folder begin."""
    return folder.rstrip(os.sep) + os.sep
