"""Stop lists. They hold function words only: a list with `fire` or `system` loses searches."""

from collections.abc import Sequence
from pathlib import Path

from engine.errors import SettingsError
from engine.settings import Settings

_LISTS = Path(__file__).parent / "stop_lists"


def stop_list(language: str) -> list[str]:
    """Empty if the language has none."""
    path = _LISTS / f"{language}.txt"
    return path.read_text(encoding="utf-8").split() if path.exists() else []


def stop_words_of(settings: Settings) -> Sequence[str]:
    if isinstance(settings.stop_words, tuple):
        return settings.stop_words
    if settings.stop_words == "none":
        return ()
    if words := stop_list(settings.stop_words):
        return words
    listed = ", ".join(sorted(path.stem for path in _LISTS.glob("*.txt")))
    raise SettingsError(
        f"there is no stop list for {settings.stop_words}; give a file of words, or one of {listed}"
    )
