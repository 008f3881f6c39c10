"""Recomputing all that is derived from the stored text, and comparing it with what is stored."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from engine.collection import Collection
from engine.counts import CountRows, Floats, Ints, locate
from engine.errors import StorageError
from engine.indexing.batch import groups
from engine.indexing.inversion import Inversion
from engine.indexing.numbering import CompiledNumbering, Lines
from engine.indexing.segments import measure
from engine.indexing.vocabulary import Vocabulary
from engine.storage import codec, documents, embeddings, postings, segments, spellings, terms
from engine.storage.documents import CountedDocuments, StoredDocument

MAX_PROBLEMS = 100
_BYTES_A_TOKEN = 6


def find_problems(collection: Collection) -> list[str]:
    problems: list[str] = []
    try:
        problems.extend(islice(_Check(collection).problems(), MAX_PROBLEMS))
    except StorageError as error:
        problems.append(str(error))
    except (ArithmeticError, LookupError, MemoryError, TypeError, ValueError) as error:
        problems.append(f"a stored value is impossible ({type(error).__name__}: {error})")
    return problems


def counts_match_texts(collection: Collection) -> bool:
    for span in segments.spans(collection.transaction):
        vocabulary = _vocabulary(collection)
        for page in _batches(collection, span):
            if _miscounted(collection, vocabulary, page):
                return False
    return True


def _batches(collection: Collection, span: segments.Span) -> Iterator[list[StoredDocument]]:
    pages = documents.in_range(collection.transaction, span.start, span.stop)
    return groups(chain.from_iterable(pages))


def _vocabulary(collection: Collection) -> Vocabulary:
    compiled = CompiledNumbering.repays(_BYTES_A_TOKEN * collection.state.tokens)
    return Vocabulary(collection.rules.analyzer, collection.state.next_term, compiled=compiled)


def _miscounted(
    collection: Collection, vocabulary: Vocabulary, page: list[StoredDocument]
) -> list[str]:
    tokens = vocabulary.tokenize(Lines.encoding(document.content for document in page))
    vocabulary.count_spellings(tokens, +1)
    rows = CountRows.tally(
        *vocabulary.term_ids(tokens, partial(terms.named, collection.transaction))
    )
    expected = zip(page, codec.pack_rows(rows), strict=True)
    return [document.id for document, counts in expected if document.counts != counts]


class _Check:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._transaction, self._state = collection.transaction, collection.state
        self._frequencies = np.zeros(self._state.next_term, np.int64)
        self._spellings: Counter[str] = Counter()
        self._totals: Counter[str] = Counter()

    def problems(self) -> Iterator[str]:
        transaction, state = self._transaction, self._state
        yield from transaction.file_problems()
        yield from self._check_layout()
        references = np.zeros(state.next_term, np.int64)
        for stored in terms.in_range(transaction, 0, state.next_term):
            references[stored.ids] = stored.references
        idf = self._collection.rules.weighting.idf(state.reference_documents, references)
        norms, lengths = (
            segments.live_norms(transaction, state),
            segments.lengths(transaction, state),
        )
        for span in segments.spans(transaction):
            parts: list[CountedDocuments] = []
            yield from self._recount(span, parts)
            yield from self._check_postings(span, parts)
            yield from self._check_norms(span, parts, idf, norms, lengths)
        yield from self._check_terms()
        if self._spellings != spellings.totals(transaction):
            yield "the spellings differ from those in the documents"
        for name in ("documents", "terms", "postings", "tokens"):
            if self._totals[name] != getattr(state, name):
                yield f"the total of {name} is {getattr(state, name)}, not {self._totals[name]}"
        if (rows := documents.count(transaction)) != self._totals["documents"]:
            yield f"{rows - self._totals['documents']} documents are in no segment"
        if damaged := embeddings.count_damaged(transaction):
            yield f"{damaged} embeddings have no document, or the wrong length"

    def _check_layout(self) -> Iterator[str]:
        state, spans = self._state, segments.spans(self._transaction)
        edges = [
            0,
            *(edge for span in spans for edge in (span.start, span.stop)),
            state.next_document,
        ]
        if edges != sorted(edges) or any(span.id >= state.next_segment for span in spans):
            yield "the segments overlap, or reach beyond the collection's counters"
        if strays := postings.count_outside(self._transaction, [span.id for span in spans]):
            yield f"{strays} blocks of postings belong to no segment"
        if abs(state.documents - state.reference_documents) > state.changes:
            yield "the count of changes is less than the change in the number of documents"

    def _recount(self, span: segments.Span, parts: list[CountedDocuments]) -> Iterator[str]:
        """Analyse a segment's texts again. Appends their stored counts to `parts`."""
        state = self._state
        vocabulary = _vocabulary(self._collection)
        for page in _batches(self._collection, span):
            for document_id in _miscounted(self._collection, vocabulary, page):
                yield f"the term counts of {document_id!r} do not match its text"
            for document in page:
                if document.metadata or document.sections:
                    document.to_document()  # raises if its JSON is damaged
            rows = codec.unpack_rows([document.counts for document in page], state.next_term)
            parts.append(CountedDocuments(np.array([each.number for each in page]), (), rows))
            np.add.at(self._frequencies, rows.keys, 1)
            self._totals.update(
                documents=len(page), postings=len(rows.keys), tokens=int(rows.counts.sum())
            )
        words, occurrences = vocabulary.spellings()
        self._spellings.update(dict(zip(words.decode().split(), occurrences.tolist(), strict=True)))

    def _check_postings(self, span: segments.Span, parts: list[CountedDocuments]) -> Iterator[str]:
        live = np.concatenate([np.empty(0, np.int64), *(part.numbers for part in parts)])
        stored = postings.of_segment(self._transaction, self._state, span.id)
        if _digest(stored, live, span) != _digest(Inversion(parts).blocks(), live, span):
            yield f"the postings of segment {span.id} do not match its documents"

    def _check_norms(
        self,
        span: segments.Span,
        parts: list[CountedDocuments],
        idf: Floats,
        norms: segments.Norms,
        lengths: tuple[Ints, Ints],
    ) -> Iterator[str]:
        expected, expected_lengths = measure(self._collection, parts, idf)
        within = slice(*norms.numbers.searchsorted((span.start, span.stop)))
        if not np.array_equal(norms.numbers[within], expected.numbers):
            yield f"segment {span.id} does not list exactly its documents"
        elif not (
            np.allclose(norms.squares[within], expected.squares, rtol=1e-9, atol=1e-9)
            and np.allclose(norms.tf_squares[within], expected.tf_squares, rtol=1e-6)
            and np.array_equal(
                lengths[1][locate(lengths[0], expected.numbers)[0]], expected_lengths
            )
        ):
            yield f"the norms or lengths of segment {span.id} do not match its documents"

    def _check_terms(self) -> Iterator[str]:
        weighting = self._collection.rules.weighting
        for stored in terms.in_range(self._transaction, -documents.NO_END, documents.NO_END):
            self._totals["terms"] += len(stored.ids)
            counted = self._frequencies[stored.ids]
            for at in ((counted != stored.frequencies) | (counted == 0)).nonzero()[0].tolist():
                name, df = stored.names[at], stored.frequencies[at]
                yield f"the df of {name!r} is {df}, not {counted[at]}"
            for at in weighting.drifted(counted, stored.references).nonzero()[0].tolist():
                yield f"the reference df of {stored.names[at]!r} is too far from its df"


def _digest(blocks: Iterator[tuple[Ints, CountRows]], live: Ints, span: segments.Span) -> bytes:
    """A hash of the postings that matter: all but those of this segment's removed documents."""
    digest = hashlib.sha256()
    for term_ids, rows in blocks:
        kept = np.isin(rows.keys, live) | (rows.keys < span.start) | (rows.keys >= span.stop)
        entries = np.column_stack([np.repeat(term_ids, rows.sizes), rows.keys, rows.counts])
        digest.update(entries[kept].astype(np.int64).tobytes())
    return digest.digest()
