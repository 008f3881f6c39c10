"""A segment in the making: documents go in, and frequencies, patches and postings come out."""

from itertools import compress

import numpy as np

from engine.collection import Collection
from engine.counts import CountRows, Floats, Ints, sum_by_key
from engine.indexing import segments
from engine.indexing.backlog import Backlog
from engine.indexing.batch import Batch
from engine.indexing.inversion import Inversion
from engine.indexing.numbering import Lines
from engine.indexing.tokens import Tokens
from engine.indexing.vocabulary import Vocabulary
from engine.storage import codec, documents, postings, spellings, terms
from engine.storage.documents import StoredDocument
from engine.storage.segments import NO_CORRECTIONS, Corrections, spans
from engine.storage.terms import Terms


class Draft:
    """Rows of `documents` are written as they come; all else waits for flush()."""

    def __init__(self, collection: Collection, backlog: Backlog, vocabulary: Vocabulary) -> None:
        self._collection = collection
        self._transaction, self._state = collection.transaction, collection.state
        self._backlog = backlog
        self._start = self._state.next_document
        self._added = Inversion()
        self._removed = [NO_CORRECTIONS.removed]
        self._lost_frequencies: list[tuple[Ints, Ints]] = []
        self._size = 0
        self.vocabulary = vocabulary

    @property
    def is_full(self) -> bool:
        return self._size >= segments.MAX_SEGMENT_SIZE or self.vocabulary.is_full

    def add(self, batch: Batch, tokens: Tokens) -> None:
        """No stored document has any of these ids."""
        term_ids = self.vocabulary.term_ids(tokens, self._stored_terms)
        # The previous rows go in now: binding them needs the GIL, and numpy leaves it free.
        self._backlog.release()
        self._backlog.limit_lead()
        rows = CountRows.tally(*term_ids)
        self._state.next_term = self.vocabulary.next_term
        numbers = range(self._state.next_document, self._state.next_document + len(batch))
        self._state.next_document = numbers.stop
        columns = {"number": numbers, "counts": codec.pack_rows(rows), **batch.columns()}
        self._backlog.hold(self._added.add, np.arange(numbers.start, numbers.stop), rows)
        self._backlog.hold(documents.insert, self._transaction, columns)
        self._count(rows, tokens, +1)

    def remove(self, stored: list[StoredDocument]) -> None:
        numbers = [document.number for document in stored]
        documents.remove(self._transaction, numbers)
        # Frequencies follow the stored counts, which hold even if the stemmer has since changed.
        rows = codec.unpack_rows([document.counts for document in stored], self._state.next_term)
        self._removed.append(np.array(numbers))
        term_ids, lost = np.unique(rows.keys, return_counts=True)
        self._lost_frequencies.append((term_ids, -lost))
        tokens = self.vocabulary.tokenize(Lines.encoding(each.content for each in stored))
        self._count(rows, tokens, -1)

    def flush(self, *, last: bool) -> Vocabulary | None:
        """Returns the vocabulary if the next segment can go on with it."""
        if not self._size:
            return None
        if not self._start:
            self._state.begin_epoch()  # the first documents: their norms are computed exactly
        segment = self._state.next_segment
        self._backlog.wait()  # its jobs fill `_added`
        self._backlog.run(
            spellings.insert, self._transaction, segment, *self.vocabulary.spellings()
        )
        all_terms = self._state.terms + self.vocabulary.next_term - self.vocabulary.first_new_term
        idf, patched, patches = self._update_frequencies()
        # It is of no more use if any of its term ids has no row.
        spent = last or self._state.terms < all_terms or self.vocabulary.is_full
        kept = None if spent else self.vocabulary.renewed()
        corrections = Corrections(np.sort(np.concatenate(self._removed)), patched, patches)
        segments.append_segment(
            self._collection, self._start, self._added, idf, corrections, self._backlog
        )
        return kept

    def _stored_terms(self, names: list[str]) -> Terms:
        self._backlog.wait_for_released()
        return terms.named(self._transaction, names)

    def _count(self, rows: CountRows, tokens: Tokens, sign: int) -> None:
        self.vocabulary.count_spellings(tokens, sign)
        self._size += len(rows.keys) + len(rows)
        self._state.documents += sign * len(rows)
        self._state.postings += sign * len(rows.keys)
        self._state.tokens += sign * int(rows.counts.sum())
        self._state.changes += len(rows)

    def _update_frequencies(self) -> tuple[Floats, Ints, Floats]:
        """Returns the touched terms' reference idf, and the patches that its changes call for."""
        changes = zip(self._added.frequencies, *self._lost_frequencies, strict=True)
        ids, sums = sum_by_key(*map(np.concatenate, changes))
        differences = sums.astype(np.int64)
        known = int(ids.searchsorted(self.vocabulary.first_new_term))
        references = differences.copy()  # a new term starts at its reference
        patched, patches = NO_CORRECTIONS.patched, NO_CORRECTIONS.patches
        if known:
            self._backlog.wait()
            stored = terms.with_ids(self._transaction, ids[:known])
            references[:known], patched, patches = self._update_stored(stored, differences[:known])
        present = known + differences[known:].nonzero()[0]
        if len(present):
            names = self.vocabulary.new_terms(ids[present])
            new = Terms(ids[present], names, differences[present], references[present])
            self._backlog.run(terms.insert, self._transaction, new)
            self._state.terms += len(present)
        return segments.reference_idf(self._collection, ids, references), patched, patches

    def _update_stored(self, stored: Terms, differences: Ints) -> tuple[Ints, Ints, Floats]:
        """Returns the terms' references, and the patches."""
        frequencies = stored.frequencies + differences
        drifted = self._collection.rules.weighting.drifted(frequencies, stored.references)
        references = np.where(drifted, frequencies, stored.references)
        changed = (differences != 0) & (frequencies > 0)
        names = list(compress(stored.names, changed.tolist()))
        moves = (references - stored.references)[changed]
        terms.add_to_frequencies(
            self._transaction, Terms(stored.ids[changed], names, differences[changed], moves)
        )
        terms.remove(self._transaction, stored.ids[frequencies == 0])
        self._state.terms -= int(np.count_nonzero(frequencies == 0))
        if not drifted.any() or segments.epoch_is_over(self._state):
            return references, NO_CORRECTIONS.patched, NO_CORRECTIONS.patches
        before, after = stored.references[drifted], references[drifted]
        return references, *self._patches(stored.ids[drifted], before, after)

    def _patches(self, term_ids: Ints, before: Ints, after: Ints) -> tuple[Ints, Floats]:
        """What moving these terms' references adds to the squared norms of their documents."""
        weighting, size = self._collection.rules.weighting, self._state.reference_documents
        steps = weighting.idf(size, after) ** 2 - weighting.idf(size, before) ** 2
        earlier = [span.id for span in spans(self._transaction)]
        numbers, amounts = [NO_CORRECTIONS.patched], [NO_CORRECTIONS.patches]
        for owners, rows in postings.of_terms(self._transaction, self._state, earlier, term_ids):
            numbers.append(rows.keys)
            step = np.repeat(steps[term_ids.searchsorted(owners)], rows.sizes)
            amounts.append(weighting.tf(rows.counts) ** 2 * step)
        return sum_by_key(np.concatenate(numbers), np.concatenate(amounts))
