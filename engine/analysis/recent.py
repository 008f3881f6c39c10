"""A bounded cache whose hits run no Python code, so that map() over it stays in C."""

from collections.abc import Callable
from typing import TypeVar

_MOST_ENTRIES = 100_000
# A longer string is a sentence in a script without spaces, or junk, and will not come again.
_LONGEST_KEY = 32

Value = TypeVar("Value")


class Recent(dict[str, Value]):
    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> Value:
        value = self._compute(key)
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        if len(key) <= _LONGEST_KEY:
            self[key] = value
        return value
