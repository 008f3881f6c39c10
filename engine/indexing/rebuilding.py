"""Deriving everything again from the stored text: for new settings, a new stemmer, or a repair."""

import pickle
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

from engine.collection import Collection, Store, rules_for
from engine.errors import StorageError
from engine.indexing.batch import Batch, groups
from engine.indexing.carrying import carrying_embeddings
from engine.indexing.checking import counts_match_texts
from engine.indexing.wholes import whole_documents
from engine.indexing.writer import writer_for
from engine.storage.documents import StoredDocument
from engine.storage.state import State, clear, write_state


def rebuild(store: Store, changes: Mapping[str, Any]) -> None:
    """One transaction: until it commits, readers see the collection as it was."""
    # The documents wait in a nameless file, as the ids of new parts could clash with old ones.
    with store.writing(any_analyzer=True) as old, tempfile.TemporaryFile() as spool:
        settings = replace(old.rules.settings, **changes).to_json()
        rules = rules_for(settings)
        for page in whole_documents(old):
            pickle.dump(page, spool)
        spool.seek(0)
        with carrying_embeddings(old.transaction):
            clear(old.transaction)
            state = State(settings, rules.analyzer.version, generation=old.state.generation + 1)
            state.begin_epoch()
            write_state(old.transaction, state)
            with writer_for(Collection(old.transaction, state, rules), store) as writer:
                writer.add(map(Batch.of_stored, groups(_unspooled(spool))))
    store.expect(changes)


def accept_analyzer(store: Store) -> bool:
    """Whether this analyzer gives the stored terms, though another version of it made them."""
    with store.reading(any_analyzer=True) as collection:
        if collection is None or store.knows_analyzer(collection):
            return True
        if not counts_match_texts(collection):
            return False
        checked = collection.state.analyzer
    store.trust_analyzer(checked)
    # Spare the next process the comparison, if this one may write.
    with suppress(StorageError), store.writing() as collection:
        write_state(collection.transaction, collection.state)
    return True


def _unspooled(spool: IO[bytes]) -> Iterator[StoredDocument]:
    with suppress(EOFError):
        while True:
            yield from pickle.load(spool)
