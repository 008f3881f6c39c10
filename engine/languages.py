"""The Snowball languages, by name and by ISO 639-1 code."""

from engine.errors import SettingsError

_CODES = {
    "arabic": "ar", "armenian": "hy", "basque": "eu", "catalan": "ca", "czech": "cs",
    "danish": "da", "dutch": "nl", "english": "en", "esperanto": "eo", "estonian": "et",
    "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hindi": "hi",
    "hungarian": "hu", "indonesian": "id", "irish": "ga", "italian": "it", "lithuanian": "lt",
    "nepali": "ne", "norwegian": "no", "persian": "fa", "polish": "pl", "portuguese": "pt",
    "romanian": "ro", "russian": "ru", "serbian": "sr", "sesotho": "st", "spanish": "es",
    "swedish": "sv", "tamil": "ta", "turkish": "tr", "yiddish": "yi",
}  # fmt: skip
_NAMES = {code: name for name, code in _CODES.items()}


def language_code(name: str) -> str:
    return _CODES.get(name, name)


def language_named(name_or_code: str) -> str:
    """The Snowball name for `German`, `de` or `de-AT`."""
    import Stemmer

    given = str(name_or_code).strip().lower()
    name: str = _NAMES.get(given.replace("_", "-").partition("-")[0], given)
    if name not in Stemmer.algorithms():
        known = ", ".join(Stemmer.algorithms())
        raise SettingsError(f"unknown language {name_or_code!r}; choose from {known}")
    return name
