"""Finding the files that some paths stand for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from engine.sources.report import Problem

STANDARD_INPUT = "-"


class SourceFile(NamedTuple):
    path: str  # absolute and free of links, or STANDARD_INPUT
    size: int


def find_files(paths: Iterable[str], failed: list[Problem]) -> list[SourceFile]:
    """Each file once, in a fixed order. Paths that cannot be listed are added to `failed`."""
    found: dict[str, SourceFile] = {}
    for given in paths:
        if given == STANDARD_INPUT:
            found[given] = SourceFile(given, 0)
            continue
        root = Path(os.path.realpath(given))
        for path in _walk(root, failed) if os.path.isdir(root) else [root]:  # noqa: PTH112
            try:
                found[str(path)] = SourceFile(str(path), path.stat().st_size)
            except OSError as error:
                failed.append(Problem(str(path), error.strerror or str(error)))
    return list(found.values())


def _walk(root: Path, failed: list[Problem]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        failed.append(Problem(error.filename, error.strerror or str(error)))

    for folder, folders, names in os.walk(root, onerror=report):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            path = Path(folder, name)
            # A link leads either outside the folder or to a file that is found under its own name.
            if not name.startswith(".") and not path.is_symlink() and path.is_file():
                yield path
