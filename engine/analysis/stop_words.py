"""Stop lists. They hold function words only: a list with `fire` or `system` loses searches."""

from functools import cache
from pathlib import Path

_LISTS = Path(__file__).parent / "stop_lists"


def listed_languages() -> list[str]:
    return sorted(path.stem for path in _LISTS.glob("*.txt"))


@cache
def stop_list(language: str) -> str:
    """The words as they are written, parted by white space; "" if the language has no list."""
    path = _LISTS / f"{language}.txt"
    return path.read_text(encoding="utf-8") if path.exists() else ""
