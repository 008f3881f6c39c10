"""How much one file may ask of a run. Each limit is far above real use."""

from engine.documents import MAX_TEXT_CHARACTERS
from engine.errors import InputError

#: For what is read at once: any file but a table, JSON Lines or a mailbox, and one line of those.
MAX_WHOLE_BYTES = 512_000_000
#: gzip and archives may unpack to this size or by this factor. Text shrinks 3 to 20 times.
MAX_UNPACKED_BYTES = 256_000_000
MAX_UNPACKED_RATIO = 100
#: Of JSON and front matter. Python's own recursion stops at 1,000.
MAX_NESTING = 100
#: Parsing HTML takes time by the square of its depth. Browsers stop at 512.
MAX_HTML_NESTING = 20_000

TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"


def require_short(characters: int) -> None:
    if characters > MAX_TEXT_CHARACTERS:
        raise InputError(f"its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters")


def require_small(size: int, what: str = "it") -> None:
    if size > MAX_WHOLE_BYTES:
        raise InputError(f"{what} is over the limit of {MAX_WHOLE_BYTES // 10**6} MB")


def most_unpacked(packed: int) -> int:
    return max(MAX_UNPACKED_BYTES, packed * MAX_UNPACKED_RATIO)


def require_modest_unpacking(packed: int, unpacked: int) -> None:
    if unpacked > (most := most_unpacked(packed)):
        raise InputError(f"it unpacks past the limit of {most // 10**6:,} MB")
