"""Whole documents, as callers give and get them, from the parts that a split collection stores."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from engine.analysis.splitting import part_offsets
from engine.collection import Collection
from engine.documents import Section, decode_sections, sections_json
from engine.indexing.batch import Batch
from engine.parts import parent_id, part_id
from engine.settings import Split
from engine.storage import documents
from engine.storage.documents import StoredDocument


def stored_parts(collection: Collection, ids: Sequence[str]) -> dict[str, list[StoredDocument]]:
    """The rows of each of these whole documents that exists, in order."""
    transaction = collection.transaction
    if not collection.rules.settings.is_split:
        return {stored.id: [stored] for stored in documents.with_ids(transaction, ids)}
    firsts = documents.with_ids(transaction, [part_id(each, 1) for each in ids])
    return {
        parent: [
            part
            for part in documents.with_id_prefix(transaction, f"{parent}#")
            if parent_id(part.id) == parent
        ]
        for parent in (parent_id(first.id) for first in firsts)
    }


def whole(document_id: str, parts: Sequence[StoredDocument]) -> StoredDocument:
    """One row for a document, with the number of its first part. Its counts are not the whole's."""
    if parts[0].id == document_id:
        return parts[0]
    sections, start = [], 0
    for part in parts:
        own = decode_sections(part.sections)
        sections += [Section(start + offset, label) for offset, label in own if offset >= 0]
        start += len(part.text)
    text = "".join(part.text for part in parts)
    return parts[0]._replace(id=document_id, text=text, sections=sections_json(sections))


def find(collection: Collection, document_id: str) -> StoredDocument | None:
    """The whole document with this id, or else the part."""
    if parts := stored_parts(collection, [document_id]).get(document_id):
        return whole(document_id, parts)
    return next(iter(documents.with_ids(collection.transaction, [document_id])), None)


def whole_documents(collection: Collection) -> Iterator[list[StoredDocument]]:
    """All of them, a page at a time, in the order in which they were written."""
    pages = documents.in_range(collection.transaction, -documents.NO_END, documents.NO_END)
    if not collection.rules.settings.is_split:
        yield from pages
        return
    rows = (row for page in pages for row in page)
    page: list[StoredDocument] = []
    for parent, parts in groupby(rows, key=lambda row: parent_id(row.id)):
        page.append(whole(parent, list(parts)))
        if len(page) == documents.WHOLE_ROWS_A_PAGE:
            yield page
            page = []
    if page:
        yield page


def split_batch(batch: Batch, split: Split) -> tuple[Batch, Sequence[int]]:
    """The rows to store for a batch, and for each the position of its document in the batch."""
    if split == "none":
        return batch, range(len(batch))
    owners, ids, texts, outlines = [], [], [], []
    for position, text in enumerate(batch.texts):
        sections = decode_sections(batch.sections[position])
        for number, (start, stop) in enumerate(pairwise(part_offsets(text, sections, split)), 1):
            owners.append(position)
            ids.append(part_id(batch.ids[position], number))
            texts.append(text[start:stop])
            outlines.append(_sections_within(sections, start, stop + (stop == len(text))))
    return replace(batch.take(owners), ids=ids, texts=texts, sections=outlines), owners


def _sections_within(sections: Sequence[Section], start: int, stop: int) -> str | None:
    """Those that begin in a part, after the last labelled one that began before it."""
    if not sections:
        return None
    first, last = bisect_left(sections, (start,)), bisect_left(sections, (stop,))
    earlier = next(
        (sections[at : at + 1] for at in reversed(range(first)) if sections[at].label), ()
    )
    shown = [*earlier, *sections[first:last]]
    return sections_json([Section(offset - start, label) for offset, label in shown])
