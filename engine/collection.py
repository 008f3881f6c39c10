"""A collection as one transaction sees it: what indexing and search work on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from engine.analysis import Analyzer
from engine.settings import Settings
from engine.storage.database import Database
from engine.storage.state import State, create_state, read_state
from engine.storage.transaction import Transaction
from engine.weighting import Weighting


@dataclass(frozen=True, slots=True)
class Rules:
    """The settings, and what follows from them."""

    settings: Settings
    analyzer: Analyzer
    weighting: Weighting


@lru_cache(maxsize=16)
def rules_for(stored_settings: str) -> Rules:
    settings = Settings.from_json(stored_settings)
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
        self._requested = requested

    @property
    def initial_rules(self) -> Rules:
        """Those that a first write would store."""
        return rules_for(Settings(**self._requested).to_json())

    @contextmanager
    def reading(self) -> Iterator[Collection | None]:
        """None until the first write."""
        if not self.database.exists():
            yield None
            return
        with self.database.reading() as transaction:
            state = read_state(transaction)
            yield self._collection(transaction, state) if state else None

    @contextmanager
    def writing(self) -> Iterator[Collection]:
        with self.database.writing() as transaction:
            state = read_state(transaction) or create_state(
                transaction, self.initial_rules.settings.to_json()
            )
            yield self._collection(transaction, state)

    def _collection(self, transaction: Transaction, state: State) -> Collection:
        rules = rules_for(state.settings)
        rules.settings.require(self._requested)
        return Collection(transaction, state, rules)
