"""The compiled top-k: nominate documents by bounds on their scores, then score those exactly.

See "The tuned path" in docs/architecture.md, and layout.py for the arrays. Indices are cast to
unsigned in hot loops, which spares numba its test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np

from engine.compiling import kernel, step
from engine.counts import Ints
from engine.search.intrinsics import add_group, clear_unless, lowest_bit, prefetch, reaching
from engine.search.layout import (
    COLUMN,
    END_OF_QUERY,
    GROUP,
    LANES,
    SEARCHED_ROWS,
    SEARCHED_TERMS,
    SIZE,
    START,
    WINDOW,
    Documents,
    Phrase,
    Postings,
    Query,
    Scope,
    Tally,
)
from engine.search.ranking import LEAST_SCORE, MOST_COSINE, TIE_MARGIN, final_scores
from engine.search.selection_kernels import holds, seek

# A window reads a short run of each list, which the processor would not see coming.
_POSTINGS_AHEAD = 256
_LEAST_FLOAT = 1e-30

_u, _f = np.uint64, np.float32


step(final_scores)


class _Shape(NamedTuple):
    """What holds for all of one query."""

    lists: int
    columns: int
    depth: int
    excluded: int
    #: A sum of impacts, times `shrink` and less `slip`, is no more than the exact one.
    shrink: Any
    slip: Any


class _Race(NamedTuple):
    threshold: Any  # the upper bound that a document needs
    nominated: int


@kernel
def top_k(
    box: Any, packed_terms: bytes, like: int, depth: int, min_score: float
) -> tuple[list[int], Ints, list[float], list[tuple[int, int, int]]]:
    """The best slots for each query, by falling score.

    The terms are int32 ids, which may repeat, and each query ends in END_OF_QUERY. If `like` is a
    slot, its terms are the query's too, and it is left out.

    Returns the offsets of each query's scores, the slots, the final scores, and the ties. A tie is
    its first score's place, how many scores it has, and how many slots: more, where `depth` cuts
    it. If the scope gives the weights, scores are not rounded, and go on to TIE_MARGIN below.
    """
    documents, postings, scope, phrase, query, tally = box.content
    offsets, slots, scores, ties = [0], [0][:0], [0.0][:0], [(0, 0, 0)][:0]
    size = 0
    if like >= 0:
        for entry in range(documents.offsets[like], documents.offsets[like + 1]):
            size = _count(query, size, documents.terms[entry], documents.counts[entry])
    for term in np.frombuffer(packed_terms, np.int32):
        if term >= 0 and documents.frequencies[term]:
            size = _count(query, size, term, 1)
        if term != END_OF_QUERY:
            continue
        _weigh(documents, scope, query, size)
        shape = _look_up(postings, query, size, depth, like)
        race = _Race(_f(max(min_score - TIE_MARGIN, _LEAST_FLOAT) * shape.shrink), 0)
        tally.heap[:depth] = 0
        if len(scope.listed):
            race = _nominate_listed(documents, postings, scope, phrase, query, tally, shape, race)
        elif shape.lists + shape.columns:
            race = _nominate(documents, postings, scope, phrase, query, tally, shape, race)
        found = _rescore(documents, postings, query, tally, size, race)
        _sort(tally.nominees, tally.scores, found)
        if len(scope.weights):
            found = kept = _within(tally.scores, found, depth, _LEAST_FLOAT, TIE_MARGIN)
        else:
            for at in range(found):
                tally.scores[at] = final_scores(tally.scores[at], MOST_COSINE)
            found = _within(tally.scores, found, depth, max(min_score, LEAST_SCORE), 0.0)
            kept = min(found, depth)
        start = 0
        for at in range(found):
            slots.append(tally.nominees[at])
            if at + 1 == found or tally.scores[at + 1] != tally.scores[at]:
                if start < at:
                    ties.append((len(scores) + start, min(at + 1, kept) - start, at + 1 - start))
                start = at + 1
        for at in range(kept):
            scores.append(tally.scores[at])
        offsets.append(len(scores))
        for at in range(size):
            query.places[query.terms[at]] = 0
        size = 0
    return offsets, np.array(slots), scores, ties


@step
def _count(query: Query, size: int, term: int, count: int) -> int:
    """Add to the query, which has `size` distinct terms. Returns how many it has then."""
    if query.places[term] == 0:
        query.terms[size], query.counts[size] = term, 0
        size += 1
        query.places[term] = size
    query.counts[query.places[term] - 1] += count
    return size


@step
def _weigh(documents: Documents, scope: Scope, query: Query, size: int) -> None:
    """A weight includes the idf of the document's side too."""
    square = 0.0
    for at in range(size):
        tf, idf = documents.tf[query.counts[at]], _idf(documents, query.terms[at])
        query.weights[at] = tf * idf * idf
        square += query.weights[at] * tf
    norm = np.sqrt(square) if square else 1.0
    for at in range(size):
        query.weights[at] = scope.weights[at] if len(scope.weights) else query.weights[at] / norm


@step
def _idf(documents: Documents, term: int) -> Any:
    return documents.base - documents.discounts[_u(term)]


@step
def _look_up(postings: Postings, query: Query, size: int, depth: int, excluded: int) -> _Shape:
    lists = columns = 0
    slip = 0.0  # each impact was rounded up by less than 1
    for at in range(size):
        term, weight = query.terms[at], query.weights[at]
        if weight <= 0:
            continue
        slip += weight
        if postings.lists[term, COLUMN] >= 0:
            rank = columns  # the heaviest first, which only pruning needs
            while rank and postings.slots > WINDOW and query.column_weights[rank - 1] < weight:
                query.columns[rank] = query.columns[rank - 1]
                query.column_weights[rank] = query.column_weights[rank - 1]
                rank -= 1
            query.columns[rank], query.column_weights[rank] = postings.lists[term, COLUMN], weight
            columns += 1
        else:
            query.cursors[lists] = postings.lists[term, START]
            query.stops[lists] = postings.lists[term, START] + postings.lists[term, SIZE]
            query.list_weights[lists] = weight
            prefetch(postings.list_slots, query.cursors[lists])
            prefetch(postings.list_impacts, query.cursors[lists])
            lists += 1
    error = 1 + 1e-6 + size * 1.2e-7  # of summing in float32
    return _Shape(lists, columns, depth, excluded, _f(1 / (error * error)), _f(slip))


@step
def _nominate(
    documents: Documents, postings: Postings, scope: Scope, phrase: Phrase, query: Query,
    tally: Tally, shape: _Shape, race: _Race,
) -> _Race:  # fmt: skip
    """Sweep the collection a window at a time."""
    sums = tally.sums
    for first in range(0, postings.slots, WINDOW):
        groups = (min(WINDOW, postings.slots - first) + GROUP - 1) // GROUP
        _add_lists(postings, query, tally, shape, first)
        if not first:  # there is no threshold to prune by yet
            for at in range(shape.columns):
                column, weight = postings.columns[query.columns[at]], query.column_weights[at]
                for group in range(groups):
                    add_group(sums, group, column, group, weight)
            if not len(scope.allowed) and not len(phrase.endings):
                seed = _first_threshold(postings, tally, shape, groups)
                race = _Race(max(race.threshold, seed), 0)
        columns = shape.columns if first else 0
        hopeful = _prune(postings, scope, query, tally, shape, race, first, groups, columns)
        for group in tally.hopeful[:hopeful]:
            passing = _passing(scope, tally, first // GROUP, group)
            while passing:
                place = group * GROUP + int(lowest_bit(passing))
                passing &= passing - np.uint32(1)
                race = _consider(
                    documents.numbers, postings, phrase, tally, shape, race, first + place, place
                )
            clear_unless(sums, group, False)
    return race


@step
def _add_lists(postings: Postings, query: Query, tally: Tally, shape: _Shape, first: int) -> None:
    """Into the sums of the window that begins at `first`, whose groups it marks."""
    for at in range(shape.lists):
        cursor, stop, weight = _u(query.cursors[at]), _u(query.stops[at]), query.list_weights[at]
        while cursor < stop:
            place = _u(postings.list_slots[cursor]) - _u(first)
            if place >= _u(WINDOW):
                break
            tally.sums[place] += weight * _f(postings.list_impacts[cursor])
            tally.marks[place // _u(GROUP)] = 1
            prefetch(postings.list_slots, cursor + _u(_POSTINGS_AHEAD))
            prefetch(postings.list_impacts, cursor + _u(_POSTINGS_AHEAD))
            cursor += _u(1)
        query.cursors[at] = cursor


@step
def _prune(
    postings: Postings, scope: Scope, query: Query, tally: Tally, shape: _Shape, race: _Race,
    first: int, groups: int, columns: int,
) -> int:  # fmt: skip
    """Block-max MaxScore: add each column only to the groups that the remaining ones could lift.

    Returns how many groups are hopeful to the end. Their sums are complete, and all others 0.
    """
    hopeful, needed, marks, base = tally.hopeful, tally.needed, tally.marks, first // GROUP
    for group in range(groups):
        needed[_u(group)] = race.threshold / postings.group_most[_u(base + group)]
    for at in range(columns):
        maxima = postings.column_maxima[query.columns[at]]
        weight = query.column_weights[at] / shape.shrink  # outweighs the error of subtracting
        for group in range(groups):
            needed[_u(group)] -= weight * _f(maxima[_u(base + group)])
    for group in range(groups):
        marks[_u(group)] += _f((needed[_u(group)] <= 0) | (first == 0))
    count = 0
    for block in range(WINDOW // GROUP // GROUP):
        bits = reaching(marks, block, _f(1))
        clear_unless(marks, block, False)
        while bits:
            count = _sift(scope, tally, base, block * GROUP + int(lowest_bit(bits)), count)
            bits &= bits - np.uint32(1)
    for at in range(columns):
        column, weight = postings.columns[query.columns[at]], query.column_weights[at]
        maxima, before, count = postings.column_maxima[query.columns[at]], count, 0
        following = postings.columns[query.columns[min(at + 1, columns - 1)]]
        for group in hopeful[:before]:
            prefetch(following, (base + group) * GROUP)
            add_group(tally.sums, group, column, base + group, weight)
            needed[_u(group)] += weight * _f(maxima[_u(base + group)])
            count = _sift(scope, tally, base, group, count)
    return count


@step
def _sift(scope: Scope, tally: Tally, base: int, group: int, count: int) -> int:
    """List a group after the `count` hopeful ones, or else clear it. Returns the new count."""
    is_hopeful: bool = _passing(scope, tally, base, group) != 0
    clear_unless(tally.sums, group, is_hopeful)
    tally.hopeful[_u(count)] = group
    return count + is_hopeful


@step
def _passing(scope: Scope, tally: Tally, base: int, group: int) -> Any:
    """A bit for each allowed slot of a group that may still reach the threshold."""
    bits = reaching(tally.sums, group, tally.needed[_u(group)])
    return bits & scope.allowed[_u(base + group)] if len(scope.allowed) else bits


@step
def _first_threshold(postings: Postings, tally: Tally, shape: _Shape, groups: int) -> Any:
    """Deal the first window's lower bounds into lanes, whose bests are of distinct documents.

    That takes no branch, and spares the heap most of its work on a small collection.
    """
    lanes, needed = tally.lanes, shape.depth + (shape.excluded >= 0)
    for lane in range(LANES):
        lanes[_u(lane)] = 0
    for start in range(0, groups * GROUP - LANES + 1, LANES):
        for lane in range(LANES):
            slot = _u(start + lane)
            worst = (tally.sums[slot] * shape.shrink - shape.slip) * postings.least[slot]
            lanes[_u(lane)] = worst if worst > lanes[_u(lane)] else lanes[_u(lane)]
    reached = _f(0)
    for lane in range(LANES):
        rank = np.int32(0)
        for other in range(LANES):
            rank = np.int32(rank + (lanes[_u(other)] >= lanes[_u(lane)]))
        reached = max(reached, lanes[_u(lane)] * _f(rank >= needed))
    return reached - _f(TIE_MARGIN)


@step
def _nominate_listed(
    documents: Documents, postings: Postings, scope: Scope, phrase: Phrase, query: Query,
    tally: Tally, shape: _Shape, race: _Race,
) -> _Race:  # fmt: skip
    """Look up each listed slot's impacts."""
    sums = tally.sums
    for first in range(0, len(scope.listed), WINDOW):
        slots = scope.listed[first : first + WINDOW]
        for at in range(shape.lists):
            cursor, stop, weight = query.cursors[at], query.stops[at], query.list_weights[at]
            place = 0
            while place < len(slots) and cursor < stop:
                slot, holder = slots[_u(place)], postings.list_slots[_u(cursor)]
                if holder < slot:
                    cursor = seek(postings.list_slots, cursor + 1, stop, slot)
                elif slot < holder:
                    place = seek(slots, place + 1, len(slots), holder)
                else:
                    sums[_u(place)] += weight * _f(postings.list_impacts[_u(cursor)])
                    place, cursor = place + 1, cursor + 1
            query.cursors[at] = cursor
        for at in range(shape.columns):
            column, weight = postings.columns[query.columns[at]], query.column_weights[at]
            for place, slot in enumerate(slots):
                sums[_u(place)] += weight * _f(column[slot])
        for place, slot in enumerate(slots):
            race = _consider(documents.numbers, postings, phrase, tally, shape, race, slot, place)
            sums[_u(place)] = 0
    return race


@step
def _consider(
    numbers: Any, postings: Postings, phrase: Phrase, tally: Tally, shape: _Shape, race: _Race,
    slot: int, place: int,
) -> _Race:  # fmt: skip
    """Nominate a slot if its sum, at `place`, may rank. The threshold follows the lower bounds."""
    heap, depth, total = tally.heap, _u(shape.depth), tally.sums[_u(place)]
    bound = total * postings.most[_u(slot)]
    if bound < race.threshold or slot == shape.excluded:
        return race
    if len(phrase.endings) and not holds(phrase, numbers[slot]):
        return race
    tally.nominees[_u(race.nominated)], tally.bounds[_u(race.nominated)] = slot, bound
    worst = (total * shape.shrink - shape.slip) * postings.least[_u(slot)]
    if worst > heap[0]:
        parent, child = _u(0), _u(1)
        while child < depth:
            if child + _u(1) < depth:
                child += _u(heap[child + _u(1)] < heap[child])
            if heap[child] >= worst:
                break
            heap[parent] = heap[child]
            parent, child = child, _u(2) * child + _u(1)
        heap[parent] = worst
    return _Race(max(race.threshold, heap[0] - _f(TIE_MARGIN)), race.nominated + 1)


@step
def _rescore(
    documents: Documents, postings: Postings, query: Query, tally: Tally, size: int, race: _Race
) -> int:
    """Keep the nominees that reach the last threshold, with exact scores. Returns how many."""
    slots, survivors = tally.nominees, 0
    for at in range(race.nominated):
        slots[survivors] = postings.members[slots[at]] if len(postings.members) else slots[at]
        survivors += tally.bounds[at] >= race.threshold
    for at in range(survivors):
        prefetch(documents.norms, slots[at])
        prefetch(documents.terms, documents.offsets[slots[at]])
        prefetch(documents.counts, documents.offsets[slots[at]])
    for at in range(survivors):
        slot, row = slots[at], at % SEARCHED_ROWS
        saturation = postings.saturations[slot] if len(postings.saturations) else 0.0
        if size > SEARCHED_TERMS:
            dot = _scanned_dot(documents, query, slot, saturation)
        else:
            if not row:
                _search_rows(documents, query, tally, size, slots[at:survivors][:SEARCHED_ROWS])
            dot = _searched_dot(documents, query, size, tally.entries[row], saturation)
        tally.scores[at] = dot / _norm(documents, slot) if dot and not saturation else dot
    return survivors


@step
def _sort(slots: Any, scores: Any, count: int) -> None:
    """By falling score. Shell's sort with Knuth's gaps: for a dozen, just insertion."""
    gap = 1
    while 16 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for at in range(gap, count):
            slot, score, rank = slots[at], scores[at], at
            while rank >= gap and scores[_u(rank - gap)] < score:
                slots[_u(rank)], scores[_u(rank)] = slots[_u(rank - gap)], scores[_u(rank - gap)]
                rank -= gap
            slots[rank], scores[rank] = slot, score
        gap //= 3


@step
def _within(scores: Any, count: int, depth: int, least: float, margin: float) -> int:
    """How many of these falling scores reach `least`, and come within `margin` of the depth-th."""
    if count > depth:
        least = max(least, scores[depth - 1] - margin)
    while count and scores[count - 1] < least:
        count -= 1
    return count


@step
def _search_rows(documents: Documents, query: Query, tally: Tally, size: int, slots: Any) -> None:
    """Find where each document has each term, if at all.

    The binary searches keep in step, so that they all wait for memory together.
    """
    entries, spans, longest = tally.entries, tally.spans, 0
    for row, slot in enumerate(slots):
        spans[row] = documents.offsets[slot + 1] - documents.offsets[slot]
        longest = max(longest, spans[row])
        for at in range(size):
            entries[_u(row), _u(at)] = documents.offsets[slot]
    while longest > 1:
        longest -= longest >> 1
        for row in range(len(slots)):
            half = spans[_u(row)] >> 1
            spans[_u(row)] -= half
            for at in range(size):
                term = documents.terms[_u(entries[_u(row), _u(at)] + half)]
                entries[_u(row), _u(at)] += half * (term <= query.terms[_u(at)])


@step
def _searched_dot(
    documents: Documents, query: Query, size: int, entries: Any, saturation: float
) -> float:
    dot = 0.0
    for at in range(size):
        entry = _u(entries[_u(at)])
        weight = query.weights[_u(at)] * (documents.terms[entry] == query.terms[_u(at)])
        dot += weight * _tf(documents.counts[entry], documents.tf, saturation)
    return dot


@step
def _scanned_dot(documents: Documents, query: Query, slot: int, saturation: float) -> float:
    dot = 0.0
    for entry in range(documents.offsets[slot], documents.offsets[slot + 1]):
        place = query.places[_u(documents.terms[_u(entry)])]
        if place:
            tf = _tf(documents.counts[_u(entry)], documents.tf, saturation)
            dot += query.weights[_u(place - 1)] * tf
    return dot


@step
def _tf(count: int, table: Any, saturation: float) -> Any:
    return count / (count + saturation) if saturation else table[_u(count)]


@step
def _norm(documents: Documents, slot: int) -> Any:
    if documents.norms[slot] == 0:
        square = 0.0
        for entry in range(documents.offsets[slot], documents.offsets[slot + 1]):
            tf = documents.tf[_u(documents.counts[_u(entry)])]
            square += (tf * _idf(documents, documents.terms[_u(entry)])) ** 2
        documents.norms[slot] = np.sqrt(square)
    return documents.norms[slot]
