"""Which encoding some bytes are in. chardet decides; nothing here second-guesses it."""

from typing import NamedTuple

#: Legacy text that first appears beyond this is an error that names --encoding.
SAMPLE_BYTES = 16 << 20
# These show in the bytes themselves, so a named encoding does not override them.
_EVIDENT = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")


class Encoding(NamedTuple):
    name: str
    is_guess: bool = False


def detect(sample: bytes, named: str | None) -> Encoding:
    """Raises ValueError if `named` is no encoding."""
    import chardet

    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.ALL if named else chardet.EncodingEra.MODERN_WEB,
        max_bytes=SAMPLE_BYTES,
        include_encodings=(*_EVIDENT, named) if named else None,
        no_match_encoding=named or "cp1252",
    )
    name = found["encoding"]
    if name is None or name == "ascii":  # the sample says nothing of the rest
        return Encoding(named or "utf-8")
    return Encoding(name, not named and name.lower() not in _EVIDENT)


def is_known(name: str) -> bool:
    try:
        detect(b"", name)
    except ValueError:
        return False
    return True
