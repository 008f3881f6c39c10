"""Where to begin in a collection that one does not know, judged from its latest documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from engine.collection import Store
from engine.documents import decode_metadata
from engine.parts import parent_id, part_id
from engine.search.conditions import spelled
from engine.storage import captions, fields
from engine.storage.latest import latest_rows

_DOCUMENTS = 8
_FACETS = 6
# A facet has short values: few of them, or else each is shared by several documents.
_LONGEST_VALUE = 60
_FEW_VALUES = 8
_DOCUMENTS_A_VALUE = 3


@dataclass(frozen=True, slots=True)
class Caption:
    id: str
    title: str
    opening: str


@dataclass(frozen=True, slots=True)
class Overview:
    latest: list[Caption]
    facets: list[str]
    #: Folded words that say nothing of a topic, and so are not worth showing as shared.
    function_words: list[str]


def overview(store: Store) -> Overview:
    with store.reading() as collection:
        if collection is None:
            return Overview([], [], sorted(store.initial_rules.analyzer.function_words))
        transaction, rules = collection.transaction, collection.rules
        is_split = rules.settings.is_split
        latest = {parent_id(id) if is_split else id: data for id, data in latest_rows(transaction)}
        shown = {part_id(id, 1) if is_split else id: id for id in list(latest)[:_DOCUMENTS]}
        found = {
            stored: Caption(shown[stored], title or "", " ".join(opening.split()))
            for stored, title, _, opening in captions.with_ids(transaction, list(shown))
        }
        of_files = ["kind"] if fields.files(transaction) else []
    facets = dict.fromkeys(of_files + _facets(map(decode_metadata, latest.values())))
    return Overview(
        [found[stored] for stored in shown],
        list(facets)[:_FACETS],
        sorted(rules.analyzer.function_words),
    )


def _facets(records: Iterable[dict[str, Any]]) -> list[str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        for name, value in record.items():
            members = value if isinstance(value, list) else [value]
            counts[name].update(spelled(m) for m in members if not isinstance(m, dict | list))
    return [
        name
        for name, values in counts.items()
        if not set(name) & set("=<>")  # no condition could name it
        and 0 < max(map(len, values), default=0) <= _LONGEST_VALUE
        and len(values) <= max(_FEW_VALUES, values.total() / _DOCUMENTS_A_VALUE)
    ]
