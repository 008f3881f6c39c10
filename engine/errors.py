"""Errors that a caller can act on. Each message names the cause and, if there is one, the cure."""


class TermdexError(Exception):
    """The base of every error that termdex raises on purpose."""


class InputError(TermdexError, ValueError):
    """A document, file or argument cannot be used."""


class SettingsError(InputError):
    """A setting is unknown, or differs from the one stored with the collection."""


class DocumentNotFoundError(TermdexError, LookupError):
    """No document has this id."""

    def __init__(self, document_id: str) -> None:
        super().__init__(document_id)
        self.document_id = document_id

    def __str__(self) -> str:
        return f"no document has the id {self.document_id!r}"


class CollectionError(TermdexError):
    """The database holds no collection, or one that this version cannot open."""


class StorageError(TermdexError):
    """The database failed, or what it returned is damaged."""


class MissingExtraError(TermdexError):
    """A feature needs packages that are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f"{feature} needs the '{extra}' extra: pip install 'termdex[{extra}]'"
