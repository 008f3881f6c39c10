"""One spelling for each character: case, width, ligatures and, where it is safe, accents."""

import unicodedata

# These may stand inside a compound such as max_size, ada@example.org, 3.11, c++ or c#.
JOINERS = "_@.+#"

# Letters of their own in a language's alphabet: folding them would merge different words.
_OWN_LETTERS = {
    "czech": "áčďéěíňóřšťúůýž",
    "danish": "æøå",
    "esperanto": "ĉĝĥĵŝŭ",
    "estonian": "äõöüšž",
    "finnish": "äöå",
    "german": "äöü",
    "hungarian": "áéíóöőúüű",
    "lithuanian": "ąčęėįšųūž",
    "norwegian": "æøå",
    "polish": "ąćęłńóśźż",
    "romanian": "ăâîșțşţ",
    "serbian": "čćđšž",
    "spanish": "ñ",
    "swedish": "åäö",
    "turkish": "çğıöşü",
}
# Letters that Unicode does not take apart into a base and an accent.
_PLAIN_SPELLINGS = {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ł": "l", "ı": "i", "ё": "е"}
# Accents that compose with nothing; Hebrew and Arabic vowel signs, and the Arabic filler stroke.
_OPTIONAL_MARKS = [
    ("\u0300", "\u036f"),
    ("\u0591", "\u05c7"),
    ("\u0640", "\u0640"),
    ("\u064b", "\u0652"),
    ("\u0670", "\u0670"),
]
_ZERO_WIDTH_SPACE = "\u200b"


class Folding(dict[int, str]):
    """A table for str.translate that fills itself. What no word can hold becomes a space."""

    def __init__(self, language: str, *, keep_accents: bool = False) -> None:
        super().__init__({ord("I"): "ı", ord("İ"): "i"} if language == "turkish" else {})
        self._own_letters = _OWN_LETTERS.get(language, "")
        self._keep_accents = keep_accents

    def fold(self, text: str) -> str:
        composed = unicodedata.normalize("NFC", text)
        return unicodedata.normalize("NFC", composed.translate(self))

    def byte_table(self) -> bytes:
        """For bytes.translate on UTF-8: the part of fold() that needs no neighbouring character."""
        table = bytearray(range(256))
        for byte in range(128):
            # Turkish I folds beyond ASCII, and to another letter when a combining dot follows.
            if self[byte].isascii():
                table[byte] = ord(self[byte])
        return bytes(table)

    def __missing__(self, code: int) -> str:
        self[code] = folded = self._fold_character(chr(code))
        return folded

    def _fold_character(self, character: str) -> str:
        category = unicodedata.category(character)
        name = unicodedata.name(character, "")
        if (category == "Cf" and character != _ZERO_WIDTH_SPACE) or "VARIATION SELECTOR" in name:
            return ""  # invisible, like the soft hyphen: it neither splits nor changes a word
        if category in ("So", "Sk") and "RADICAL" not in name:
            return " "  # else the sign in Acme™ would join its word as letters
        spelled = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold())
        return "".join(map(self._fold_accent, spelled))

    def _fold_accent(self, character: str) -> str:
        if character in self._own_letters or character in JOINERS:
            return character
        if unicodedata.category(character)[0] not in "LMN":
            return " "
        if any(first <= character <= last for first, last in _OPTIONAL_MARKS):
            return ""
        if self._keep_accents:
            return character
        if unicodedata.name(character, "").startswith(("LATIN", "GREEK")):
            character = unicodedata.normalize("NFD", character)[0]
        return _PLAIN_SPELLINGS.get(character, character)
