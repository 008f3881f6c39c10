"""The choices that decide what documents a file gives."""

from dataclasses import dataclass

from engine.errors import InputError
from engine.sources import encodings


@dataclass(frozen=True, slots=True)
class ReadOptions:
    id_field: str | None = None
    text_fields: tuple[str, ...] = ()
    title_field: str | None = None
    whole_files: bool = False
    id_prefix: str = ""
    #: Of the files that are not Unicode. By default it is detected.
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.encoding and not encodings.is_known(self.encoding):
            raise InputError(f"{self.encoding!r} is not an encoding; one is cp1252")
