"""What a run has to do: which files to read, and which are gone."""

import os
import re
import stat
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from engine.collection import Collection
from engine.documents import storable_id
from engine.sources.kinds import STANDARD_INPUT
from engine.sources.options import ReadOptions
from engine.sources.report import IndexReport, Problem
from engine.sources.walking import SourceFile, Walk, inside
from engine.storage import sources
from engine.storage.sources import StoredSource

#: Raise this when a reader comes to give other text, and every file is read once more.
READERS_VERSION = 3
_SPELLED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")

#: Is told the bytes that have been read and the bytes in all, which is 0 if unknown.
Progress = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class Request:
    options: ReadOptions = field(default_factory=ReadOptions)
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    prune: bool = False
    replace: bool = False

    def mirrors(self, file: SourceFile) -> bool:
        """Whether the documents that the file no longer holds are removed."""
        return not file.is_pipe and (file.walked or self.prune or not file.kind.holds_records)


class Plan:
    """Making one reports the files that need no reading, and the folders that cannot be used."""

    def __init__(
        self, collection: Collection | None, walk: Walk, request: Request, report: IndexReport
    ) -> None:
        self.to_read: list[SourceFile] = []
        #: Their documents are to be removed.
        self.gone: list[StoredSource] = []
        self._walk, self._request, self._report = walk, request, report
        for_documents = ReadOptions(encoding=request.options.encoding)
        self._digests = [
            zlib.crc32(ascii((READERS_VERSION, each)).encode())
            for each in (for_documents, request.options)
        ]
        found = {storable_id(path): file for path, file in walk.files.items()}
        stored: dict[str, StoredSource] = {}
        under: dict[str, list[StoredSource]] = {r: [] for r in (*walk.folders, *walk.unreachable)}
        self._held: dict[int, int] = {}
        if collection:
            transaction = collection.transaction
            for root in filter(None, under):
                name = storable_id(root)
                under[root] = sources.at_or_under(transaction, name, inside(name))
                stored |= {each.path: each for each in under[root]}
            named = [path for path, file in found.items() if not file.walked]
            stored |= {each.path: each for each in sources.with_paths(transaction, named)}
            ids = [each.id for each in stored.values()]
            self._held = sources.document_counts(
                transaction, ids, collection.rules.settings.is_split
            )
        for path, file in found.items():
            self._compare(file, stored.get(path))
        self._protected: set[StoredSource] = set()
        for root, known in under.items():
            self._mirror(root, [each for each in known if each.path not in found])
        # A folder that looks unmounted may lie inside another that was given too.
        self.gone = [each for each in self.gone if each not in self._protected]
        if request.prune and STANDARD_INPUT in found:
            report.notes.append(Problem("standard input", "--prune applies only to files"))

    def stamp(self, file: SourceFile) -> str:
        """Changes whenever reading the file might give something else."""
        return (
            f"{file.size} {file.modified} {file.changed} {self._digests[file.kind.holds_records]}"
        )

    def walks(self, path: str) -> bool:
        """Whether the path is in one of the folders that this run mirrors."""
        return path.startswith(tuple(map(inside, self._walk.folders)))

    def holds_documents(self, source: int) -> bool:
        return bool(self._held.get(source))

    def _compare(self, file: SourceFile, known: StoredSource | None) -> None:
        if (
            known is None
            or known.stamp != self.stamp(file)
            or known.documents != self._held.get(known.id, 0)  # some were removed or taken over
            or self._request.replace
        ):
            self.to_read.append(file)
        elif known.skipped:
            self._report.skipped.append(Problem(file.path, known.skipped))
        else:
            self._report.unchanged += known.documents or 0

    def _mirror(self, root: str, unseen: list[StoredSource]) -> None:
        """Decide about the stored files at or under a given path that were not found."""
        prune, error = self._request.prune, self._walk.unreachable.get(root)
        absent = [each for each in unseen if _is_absent(_on_disk(each.path))]
        kept = sorted(set(unseen).difference(absent))
        if error:
            if prune and self._documents_in(absent):
                self.gone += absent
                return
            reason = error.strerror or str(error)
            if self._documents_in(unseen):
                reason += "; its documents are kept, and --prune removes them once it is gone"
            self._report.failed.append(Problem(root, reason))
            self._protected.update(unseen)
            return
        left_out = [each for each in kept if self._is_left_out(_on_disk(each.path), root)]
        prefix = inside(root)
        is_empty = not any(path.startswith(prefix) for path in self._walk.files)
        if prune:
            self.gone += absent + left_out
        elif is_empty and (count := self._documents_in(absent)) == self._documents_in(unseen) > 0:
            reason = (
                f"all its files are gone, as if it were not mounted; its documents ({count:,})"
                " are kept, and --prune removes them"
            )
            self._report.failed.append(Problem(root, reason))
            self._protected.update(unseen)
        else:
            self.gone += absent
            if count := self._documents_in(left_out):
                reason = (
                    f"documents of files now left out ({count:,}) are kept; --prune removes them"
                )
                self._report.notes.append(Problem(root, reason))

    def _documents_in(self, files: list[StoredSource]) -> int:
        return sum(self._held.get(each.id, 0) for each in files)

    def _is_left_out(self, path: str, root: str) -> bool:
        while len(path) > len(root) and path not in self._walk.left_out:
            path = path.rpartition(os.sep)[0]
        return len(path) > len(root)


def _on_disk(stored_path: str) -> str:
    """Undoes storable_id, for a name that is not valid UTF-8."""
    return _SPELLED_BYTE.sub(lambda found: chr(int(found[1], 16)), stored_path)


def _is_absent(path: str) -> bool:
    """Only if the file system says so: any other error leaves it open."""
    try:
        # Through a link, a file would be found under another name.
        return not stat.S_ISREG(os.lstat(path).st_mode) or os.path.realpath(path) != path
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (OSError, ValueError):
        return False
