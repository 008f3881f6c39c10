"""Writing segments: new ones, merged ones, and all of them again when an epoch ends."""

from collections.abc import Iterable, Iterator

import numpy as np

from engine.collection import Collection
from engine.counts import Floats, Ints, locate, sum_by_key
from engine.indexing.backlog import Backlog
from engine.indexing.inversion import Inversion
from engine.storage import codec, documents, postings, segments, spellings, terms
from engine.storage.documents import CountedDocuments
from engine.storage.segments import NO_CORRECTIONS, Corrections, Norms, Span
from engine.storage.state import State, forget_generations

# Documents plus postings. A segment is built in memory, at about 10 bytes a posting.
MAX_SEGMENT_SIZE = 16_000_000
# Fewer segments than this are never merged: each merge has a fixed cost.
MERGE_COUNT = 8
# A merge multiplies the size of every segment in it by this much, so a posting is rewritten
# only log(collection size) times.
_MERGE_GROWTH = 4
# The share of the documents that may be added or removed before all norms are recomputed.
# Recomputing costs the whole collection, so a write pays 1 / EPOCH_SHARE times its size on average.
EPOCH_SHARE = 0.05
# Postings are rewritten at an epoch's end when more than this share of them is dead.
_MAX_WASTE = 0.2


def epoch_is_over(state: State) -> bool:
    return state.changes > EPOCH_SHARE * state.reference_documents


def reference_idf(collection: Collection, term_ids: Ints, references: Ints) -> Floats:
    """Indexed by term id, and defined only for these terms."""
    state = collection.state
    idf = np.empty(state.next_term)
    idf[term_ids] = collection.rules.weighting.idf(state.reference_documents, references)
    return idf


def append_segment(
    collection: Collection,
    start: int,
    inversion: Inversion,
    idf: Floats,
    corrections: Corrections,
    backlog: Backlog,
) -> None:
    """Write the last segment, which holds all documents from the number `start` on."""
    state = collection.state
    size = 1 + inversion.size + len(corrections.removed) + len(corrections.patched)
    span = Span(state.next_segment, start, state.next_document, size)
    state.next_segment += 1
    norms, lengths = measure(collection, inversion.parts(), idf)
    backlog.run(segments.insert, collection.transaction, span, norms, lengths, corrections)
    _write_postings(collection, span.id, inversion, backlog)
    backlog.wait()


def measure(
    collection: Collection, parts: Iterable[CountedDocuments], idf: Floats
) -> tuple[Norms, Ints]:
    """The documents' norms and lengths."""
    norms = []
    lengths: list[Floats] = [np.empty(0)]
    for numbers, _, rows in parts:
        squares = collection.rules.weighting.squared_norms(rows, idf.take(rows.keys))
        norms.append(Norms(numbers, *squares))
        lengths.append(rows.row_sums(rows.counts))
    return segments.joined(norms), np.concatenate(lengths).astype(np.int64)


def merge_latest(collection: Collection) -> None:
    """Merge the longest run of latest segments in which none outweighs the rest."""
    transaction, state = collection.transaction, collection.state
    spans = segments.spans(transaction)
    first, total, largest = None, 0, 0
    for count, span in enumerate(reversed(spans), 1):
        total, largest = total + span.size, max(largest, span.size)
        if total > MAX_SEGMENT_SIZE:
            break
        if count >= MERGE_COUNT and total >= min(_MERGE_GROWTH, MERGE_COUNT) * largest:
            first = span
    if first is None:
        return
    # The merged documents get fresh norms, so only what concerns earlier ones is carried on.
    removed, patched, patches = segments.corrections_since(transaction, state, first.id)
    removed = np.sort(removed[removed < first.start])
    carried = (patched < first.start) & ~locate(removed, patched)[1]
    corrections = Corrections(removed, *sum_by_key(patched[carried], patches[carried]))
    inversion = Inversion(
        documents.counts_in_range(transaction, state, first.start, state.next_document)
    )
    term_ids, _ = inversion.frequencies
    idf = reference_idf(collection, term_ids, terms.with_ids(transaction, term_ids).references)
    segments.remove(transaction, first.id, spans[-1].id)
    postings.remove(transaction, first.id, spans[-1].id)
    spellings.merge(transaction, first.id, into=state.next_segment)
    append_segment(collection, first.start, inversion, idf, corrections, Backlog())


def begin_epoch(collection: Collection, *, compact: bool = False) -> None:
    """Recompute every norm from live frequencies, which ends all patches and removal marks.

    With `compact`, also leave as few segments as possible, and no dead posting.
    """
    transaction, state = collection.transaction, collection.state
    state.begin_epoch()
    forget_generations(transaction)
    terms.reset_references(transaction)
    frequencies = terms.all_frequencies(transaction, state)
    idf = collection.rules.weighting.idf(state.documents, frequencies)
    spans, rewritten = segments.spans(transaction), compact
    for group in _fullest_groups(spans) if compact else ([span] for span in spans):
        first, last = group[0], group[-1]
        inversion = Inversion(documents.counts_in_range(transaction, state, first.start, last.stop))
        norms, lengths = measure(collection, inversion.parts(), idf)
        size, kept_share = 1 + inversion.size, 1 if compact else 1 - _MAX_WASTE
        segments.remove(transaction, first.id, last.id)
        if len(group) > 1 or not inversion.size or size < first.size * kept_share:
            postings.remove(transaction, first.id, last.id)
            _write_postings(collection, first.id, inversion, Backlog())
            rewritten = True
        else:
            size = first.size
        if inversion.size:
            span = Span(first.id, first.start, last.stop, size)
            segments.insert(transaction, span, norms, lengths, NO_CORRECTIONS)
    if rewritten:
        spellings.merge(transaction, 0, into=0)


def _fullest_groups(spans: list[Span]) -> Iterator[list[Span]]:
    group: list[Span] = []
    for span in spans:
        if group and sum(each.size for each in group) + span.size > MAX_SEGMENT_SIZE:
            yield group
            group = []
        group.append(span)
    if group:
        yield group


def _write_postings(
    collection: Collection, segment: int, inversion: Inversion, backlog: Backlog
) -> None:
    for term_ids, rows in inversion.blocks():
        blobs = codec.pack_rows(rows)
        backlog.run(postings.insert, collection.transaction, segment, term_ids, blobs)
