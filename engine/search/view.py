"""One version of a collection as a search sees it: a ranker, and what is looked up beside it."""

from dataclasses import dataclass, field
from functools import cached_property
from heapq import nsmallest
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from engine.counts import Ints
from engine.errors import InputError
from engine.search import fields
from engine.search.conditions import Condition
from engine.search.fields import FILE_FIELDS, Column
from engine.search.lexicon import Lexicon
from engine.search.phrases import Transcripts
from engine.search.ranking import NeedsTransaction, Ranker
from engine.search.selection import Selection
from engine.storage.fields import files, sources_by_number
from engine.storage.state import Version, versions_since
from engine.storage.transaction import Transaction

if TYPE_CHECKING:
    from engine.search.word_order import WordOrder

Kept = TypeVar("Kept")

_MOST_SELECTIONS = 1024
# Of the memory limit, what transcripts and selections may each take.
_SHARE = 1 / 32
_LISTED_FIELDS = 40


@dataclass(slots=True)
class Lookups:
    """What an Index keeps between searches. Threads may race here: each entry has its version."""

    memory_limit: int
    columns: dict[str, tuple[Version, Column]] = field(default_factory=dict)
    field_names: tuple[Version, set[str]] | None = None
    sources: tuple[object, Ints] | None = None
    lexicon: tuple[Version, Lexicon] | None = None
    transcripts: tuple[Version, Transcripts] | None = None


class View:
    def __init__(self, ranker: Ranker, lookups: Lookups, transaction: Transaction | None) -> None:
        self.ranker, self.rules, self.state = ranker, ranker.rules, ranker.state
        self._lookups, self._transaction = lookups, transaction
        self._budget = int(lookups.memory_limit * _SHARE)

    @property
    def transaction(self) -> Transaction:
        if self._transaction is None:
            raise NeedsTransaction
        return self._transaction

    @property
    def lexicon(self) -> Lexicon:
        kept = self._lookups.lexicon
        if kept is None or kept[0] != self.state.version:
            current = Lexicon(self.transaction, self._inherited(kept))
            kept = self._lookups.lexicon = self.state.version, current
        return kept[1]

    @cached_property
    def transcripts(self) -> Transcripts:
        """Asks for the transaction at once, so that no ranking is done twice."""
        _, kept = self.transaction, self._lookups.transcripts
        if kept is None or kept[0] != self.state.version:
            current = self._inherited(kept) or Transcripts(self.rules.analyzer, self._budget)
            kept = self._lookups.transcripts = self.state.version, current
        return kept[1]

    def word_order(self) -> "WordOrder | None":
        return self.ranker.word_order(self._transaction)

    def selection(self, conditions: tuple[Condition, ...]) -> Selection | None:
        """The slots that meet all the conditions; None if there are no conditions."""
        if not conditions or not self.state.documents:
            return None
        kept = self.ranker.selections
        if (selection := kept.get(conditions)) is None:
            passing = [self.column(each.field).passing(each) for each in conditions]
            selection = Selection(np.logical_and.reduce(passing).take(self.ranker.numbers))
            # A file can be touched, and a path be relative, with no new version of the collection.
            if not any(self._needs_files(each.field) for each in conditions):
                if len(kept) >= _MOST_SELECTIONS or len(kept) * len(selection.mask) > self._budget:
                    kept.clear()
                kept[conditions] = selection
        return selection

    def column(self, name: str) -> Column:
        """Raises InputError if no document has the field."""
        column = self._metadata_column(name)
        if self._needs_files(name):
            column = self._with_files(column, name)
        if self.state.documents and not column.having()[self._live_numbers()].any():
            known = self.field_names()
            listed = ", ".join(known[:_LISTED_FIELDS]) + ", …" * (len(known) > _LISTED_FIELDS)
            hint = f"the fields are {listed}" if known else "these documents have no metadata"
            raise InputError(f"no document has the field {name!r}; {hint}")
        return column

    def field_names(self) -> list[str]:
        kept = self._lookups.field_names
        if kept is None or kept[0] != self.state.version:
            names = fields.metadata_names(self.transaction, self.state)
            kept = self._lookups.field_names = self.state.version, names
        return sorted(kept[1].union(FILE_FIELDS if files(self.transaction) else ()))

    def completions(self, prefix: str, count: int) -> list[str]:
        words = self.rules.analyzer.words(prefix)
        counts = self.lexicon.starting_with(words[-1]) if words else {}
        return nsmallest(count, counts, key=lambda word: (-counts[word], word))

    def _metadata_column(self, name: str) -> Column:
        kept = self._lookups.columns.get(name)
        if kept and kept[0] == self.state.version:
            return kept[1]
        earlier = self._inherited(kept) or Column()
        column = fields.with_new_documents(earlier, name, self.transaction, self.state)
        if len(column.numbers) or name in FILE_FIELDS:
            self._lookups.columns[name] = self.state.version, column
        return column

    def _needs_files(self, name: str) -> bool:
        return (
            name in FILE_FIELDS
            and not self._metadata_column(name).having()[self._live_numbers()].all()
        )

    def _with_files(self, column: Column, name: str) -> Column:
        listed, kept = files(self.transaction), self._lookups.sources
        if kept is None or kept[0] != (self.state.version, listed):
            found = sources_by_number(self.transaction, self.state)
            kept = self._lookups.sources = (self.state.version, listed), found
        return fields.with_files(column, name, listed, kept[1])

    def _live_numbers(self) -> Ints:
        return self.ranker.numbers[self.ranker.live]

    def _inherited(self, kept: tuple[Version, Kept] | None) -> Kept | None:
        """What was kept, if the collection grew from that version."""
        return kept[1] if kept and versions_since(self.transaction, self.state, kept[0]) else None
