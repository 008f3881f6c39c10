"""Git's rules for leaving files out, which --include and --exclude use too."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError


class Globs:
    """Patterns as in .gitignore, relative to a folder."""

    def __init__(self, folder: str, patterns: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._start = len(folder.rstrip(os.sep)) + 1
        try:
            self._spec = GitIgnoreSpec.from_lines(patterns)
        except ValueError as error:
            raise InputError(f"a glob cannot be used: {error}") from None

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if the path matches, False if a pattern with ! takes that back, else None."""
        return self._spec.check_file(path[self._start :] + "/" * is_folder).include


class Ignored(NamedTuple):
    """The rules in force in a folder, innermost first."""

    rules: tuple[Globs, ...] = ()

    @classmethod
    def above(cls, root: str) -> "Ignored":
        """Those of the repository that holds the folder. Naming an ignored folder lifts them."""
        folders = [Path(root), *Path(root).parents]
        is_top = (os.path.lexists(folder / ".git") for folder in folders)
        depth = next((depth for depth, found in enumerate(is_top) if found), None)
        if depth is None:
            return cls()
        top = folders[depth]
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")  # noqa: PTH111
        ignored = cls()
        for file in (Path(config, "git/ignore"), top / ".git/info/exclude"):
            if os.access(file, os.R_OK):
                ignored = ignored._with(str(top), file)
        for level in range(depth, 0, -1):
            ignored = ignored.entering(str(folders[level]))
            if ignored.holds(str(folders[level - 1]), is_folder=True):
                ignored = cls()
        return ignored

    def entering(self, folder: str) -> "Ignored":
        """Raises OSError if its rules cannot be read, since they may be what hides a secret."""
        file = Path(folder, ".gitignore")
        return self._with(folder, file) if file.is_file() else self

    def holds(self, path: str, is_folder: bool) -> bool:
        for globs in self.rules:
            if (verdict := globs.verdict(path, is_folder)) is not None:
                return verdict
        return False

    def _with(self, folder: str, file: Path) -> "Ignored":
        lines = file.read_text("utf-8-sig", "surrogateescape").splitlines()
        return Ignored((Globs(folder, filter(_is_pattern, lines)), *self.rules))


def _is_pattern(line: str) -> bool:
    """Git passes over a line that is none."""
    try:
        Globs("", [line])
    except InputError:
        return False
    return True
