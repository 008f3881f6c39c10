"""A collection as one transaction sees it: what indexing and search work on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from engine.analysis import Analyzer
from engine.errors import CollectionError, StorageError
from engine.settings import Settings
from engine.storage.database import Database
from engine.storage.state import State, create_state, read_state
from engine.storage.transaction import Transaction
from engine.weighting import Weighting

if TYPE_CHECKING:
    from engine.cluster import Cluster


@dataclass(frozen=True, slots=True)
class Rules:
    """The settings, and what follows from them."""

    settings: Settings
    analyzer: Analyzer
    weighting: Weighting


@lru_cache(maxsize=16)
def rules_for(stored_settings: str) -> Rules:
    try:
        settings = Settings.from_json(stored_settings)
    except (ValueError, TypeError, KeyError) as error:
        raise StorageError(f"the collection's settings are damaged: {error}") from None
    return Rules(settings, Analyzer(settings), Weighting(settings.tf, settings.idf))


@dataclass(slots=True)
class Collection:
    transaction: Transaction
    state: State
    rules: Rules


class Store:
    """A database, with the settings that the caller expects its collection to have."""

    def __init__(self, database: Database, requested: Mapping[str, Any]) -> None:
        self.database = database
        self.cluster: Cluster | None = None
        self._requested = requested
        self._trusted_analyzer: str | None = None

    @property
    def initial_rules(self) -> Rules:
        """Those that a first write would store."""
        return rules_for(Settings(**self._requested).to_json())

    def expect(self, settings: Mapping[str, Any]) -> None:
        """Stop insisting on settings that the caller has since changed."""
        self._requested = {k: v for k, v in self._requested.items() if k not in settings}

    def trust_analyzer(self, version: str) -> None:
        """Accept terms from another version of the analyzer, which was found to give the same."""
        self._trusted_analyzer = version

    def knows_analyzer(self, collection: Collection) -> bool:
        known = (collection.rules.analyzer.version, self._trusted_analyzer)
        return collection.state.analyzer in known

    @contextmanager
    def reading(self, *, any_analyzer: bool = False) -> Iterator[Collection | None]:
        """None until the first write."""
        if not self.database.exists():
            yield None
            return
        with self.database.reading() as transaction:
            state = read_state(transaction)
            yield self._collection(transaction, state, any_analyzer) if state else None

    @contextmanager
    def writing(self, *, any_analyzer: bool = False) -> Iterator[Collection]:
        with self.database.writing() as transaction:
            if (state := read_state(transaction)) is None:
                rules = self.initial_rules
                state = create_state(transaction, rules.settings.to_json(), rules.analyzer.version)
            collection = self._collection(transaction, state, any_analyzer)
            state.analyzer = collection.rules.analyzer.version
            yield collection

    def _collection(self, transaction: Transaction, state: State, any_analyzer: bool) -> Collection:
        collection = Collection(transaction, state, rules_for(state.settings))
        collection.rules.settings.require(self._requested)
        if not any_analyzer and not self.knows_analyzer(collection):
            raise CollectionError(
                f"{self.database.name} has terms from {state.analyzer}, which differ from those of "
                f"{collection.rules.analyzer.version}; run `termdex migrate` to derive them again"
            )
        return collection
