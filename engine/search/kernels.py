"""The compiled top-k: nominate documents by bounds on their scores, then score those exactly.

See "The tuned path" in docs/architecture.md, and layout.py for the arrays. Indices are cast to
unsigned in hot loops, which spares numba its test for negative ones.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, register_jitable

from engine.compiling import Function, kernel
from engine.counts import Ints, Mask
from engine.search.layout import (
    COLUMN,
    END_OF_QUERY,
    GROUP,
    LANES,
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

# Sorting by insertion is quadratic, so longer results are left to the caller.
_MAX_SORTED = 256
# A window is swept whole if more than one of this many groups has to be looked into.
_SWEEP_FROM = 3
# A document's terms are searched, not scanned, if it has this many for each of the query's.
_SEARCH_FROM = 8

_u, _f = np.uint64, np.float32


def _step(function: Function) -> Function:
    """A part of a kernel. It allocates nothing, so it need not count references to its arrays."""
    compiled: Callable[..., Any] = register_jitable(
        _nrt=False, forceinline=True, error_model="numpy"
    )
    return cast(Function, compiled(function))


_step(final_scores)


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
) -> tuple[list[int], Ints, list[float], list[int]]:
    """For each query, every slot whose exact score is within TIE_MARGIN of the top `depth`.

    The terms are int32 ids, which may repeat, and each query ends in END_OF_QUERY. If `like` is a
    slot, its terms are the query's too, and it is left out.

    Returns the queries' offsets, slots and scores, and which queries are unsettled. The others have
    exactly their hits, in order. Scores are final ones, unless the scope gives the weights.
    """
    documents, postings, scope, phrase, query, tally = box.content
    offsets, slots, scores, unsettled = [0], [0][:0], [0.0][:0], [0][:0]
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
        race = _Race(_f(max(min_score - TIE_MARGIN, 1e-30) * shape.shrink), 0)
        tally.heap[:depth] = 0
        if len(scope.listed):
            race = _nominate_listed(documents, postings, scope, phrase, query, tally, shape, race)
        elif shape.lists + shape.columns:
            race = _nominate(documents, postings, scope, phrase, query, tally, shape, race)
        found = _rescore(documents, postings, query, tally, size, race, depth)
        if found > depth or not _is_settled(tally.scores, found, min_score):
            unsettled.append(len(offsets) - 1)
        for at in range(found):
            slots.append(tally.nominees[at])
            score = tally.scores[at]
            scores.append(score if len(scope.weights) else final_scores(score, MOST_COSINE))
        offsets.append(len(slots))
        for at in range(size):
            query.places[query.terms[at]] = 0
        size = 0
    return offsets, np.array(slots), scores, unsettled


@_step
def _count(query: Query, size: int, term: int, count: int) -> int:
    """Add to the query, which has `size` distinct terms. Returns how many it has then."""
    if query.places[term] == 0:
        query.terms[size], query.counts[size] = term, 0
        size += 1
        query.places[term] = size
    query.counts[query.places[term] - 1] += count
    return size


@_step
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


@_step
def _idf(documents: Documents, term: int) -> Any:
    return documents.base - documents.discounts[_u(term)]


@_step
def _look_up(postings: Postings, query: Query, size: int, depth: int, excluded: int) -> _Shape:
    lists = columns = 0
    slip = 0.0  # each impact was rounded up by less than 1
    for at in range(size):
        term, weight = query.terms[at], query.weights[at]
        if weight <= 0:
            continue
        slip += weight
        if postings.lists[term, COLUMN] >= 0:
            query.columns[columns] = postings.lists[term, COLUMN]
            query.column_weights[columns] = weight
            columns += 1
        else:
            query.cursors[lists] = postings.lists[term, START]
            query.stops[lists] = postings.lists[term, START] + postings.lists[term, SIZE]
            query.list_weights[lists] = weight
            lists += 1
    error = 1 + 1e-6 + size * 1.2e-7  # of summing in float32
    return _Shape(lists, columns, depth, excluded, _f(1 / (error * error)), _f(slip))


@_step
def _nominate(
    documents: Documents, postings: Postings, scope: Scope, phrase: Phrase, query: Query,
    tally: Tally, shape: _Shape, race: _Race,
) -> _Race:  # fmt: skip
    """Block-max pruning: add up the lists, and the columns where their maxima make it matter."""
    sums, best, allowed = tally.sums, tally.best, scope.allowed
    for first in range(0, postings.slots, WINDOW):
        groups = (min(WINDOW, postings.slots - first) + GROUP - 1) // GROUP
        first_group = first // GROUP
        _add_lists(postings, query, tally, shape, first)
        is_open = tally.heap[0] == 0  # too few documents are known to prune by
        promising = groups
        if not is_open or not shape.columns:
            for at in range(shape.columns):
                maxima = postings.column_maxima[query.columns[at]]
                _add(best, 0, maxima, first_group, groups, query.column_weights[at])
            promising = 0
            for group in range(groups):
                most = best[_u(group)] * postings.group_most[_u(first_group + group)]
                promising += most >= race.threshold
        # Where few groups can be skipped, long loops over whole columns are quicker.
        swept = promising * _SWEEP_FROM >= groups
        for at in range(shape.columns if swept else 0):
            column = postings.columns[query.columns[at]]
            _add(sums, 0, column, first, groups * GROUP, query.column_weights[at])
        if swept and not first and not len(allowed) and not len(phrase.endings):
            race = _Race(max(race.threshold, _first_threshold(postings, tally, shape, groups)), 0)
        for group in range(groups if promising else 0):
            factor = postings.group_most[_u(first_group + group)]
            if not swept and best[_u(group)] * factor < race.threshold:
                continue
            wanted = allowed[_u(first_group + group)] if len(allowed) else np.uint32(0xFFFFFFFF)
            if not wanted:
                continue
            local = group * GROUP
            for at in range(0 if swept else shape.columns):
                column = postings.columns[_u(query.columns[at])]
                _add(sums, local, column, first + local, GROUP, query.column_weights[_u(at)])
            passing = _reaching(sums, local, race.threshold / factor) & wanted
            while passing:
                place = local + int(_lowest_bit(passing))
                passing &= passing - np.uint32(1)
                slot, total = first + place, sums[_u(place)]
                if total * postings.most[_u(slot)] >= race.threshold and _is_wanted(
                    documents.numbers, phrase, shape, slot
                ):
                    race = _admit(postings, tally, shape, race, slot, total)
        for place in range(groups * GROUP):
            sums[_u(place)] = 0
    return race


@_step
def _add_lists(postings: Postings, query: Query, tally: Tally, shape: _Shape, first: int) -> None:
    """Into the sums of the window that begins at `first`, with the best sum of each group."""
    sums, best = tally.sums, tally.best
    for group in range(WINDOW // GROUP):
        best[_u(group)] = 0
    for at in range(shape.lists):
        cursor, stop, weight = _u(query.cursors[at]), _u(query.stops[at]), query.list_weights[at]
        while cursor < stop:
            place = _u(postings.list_slots[cursor]) - _u(first)
            if place >= _u(WINDOW):
                break
            total = sums[place] + weight * _f(postings.list_impacts[cursor])
            sums[place] = total
            best[place // _u(GROUP)] = max(best[place // _u(GROUP)], total)
            cursor += _u(1)
        query.cursors[at] = cursor


@_step
def _add(sums: Any, place: int, impacts: Any, start: int, count: int, weight: Any) -> None:
    for step in range(count):
        sums[_u(place + step)] += weight * _f(impacts[_u(start + step)])


def _compare_group(_: Any, sums: Any, place: Any, needed: Any) -> Any:
    """A bit for each of a group's sums that reaches `needed`. LLVM vectorizes no loop for this."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        group = ir.VectorType(ir.FloatType(), GROUP)
        data = context.make_array(sums)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), group.as_pointer())
        limits = group(ir.Undefined)
        for lane in range(GROUP):
            limits = builder.insert_element(limits, values[2], ir.IntType(32)(lane))
        reached = builder.fcmp_ordered(">=", builder.load(address, align=4), limits)
        return builder.bitcast(reached, ir.IntType(GROUP))

    return types.uint32(sums, types.int64, types.float32), generate


_reaching: Any = intrinsic(_compare_group)
_lowest_bit: Any = trailing_zeros


@_step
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


@_step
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
                    cursor = _seek(postings.list_slots, cursor + 1, stop, slot)
                elif slot < holder:
                    place = _seek(slots, place + 1, len(slots), holder)
                else:
                    sums[_u(place)] += weight * _f(postings.list_impacts[_u(cursor)])
                    place, cursor = place + 1, cursor + 1
            query.cursors[at] = cursor
        for at in range(shape.columns):
            column, weight = postings.columns[query.columns[at]], query.column_weights[at]
            for place, slot in enumerate(slots):
                sums[_u(place)] += weight * _f(column[slot])
        for place in range(len(slots)):
            slot, total = slots[place], sums[_u(place)]
            sums[_u(place)] = 0
            if total * postings.most[_u(slot)] >= race.threshold and _is_wanted(
                documents.numbers, phrase, shape, slot
            ):
                race = _admit(postings, tally, shape, race, slot, total)
    return race


@_step
def _seek(ordered: Any, start: int, stop: int, wanted: int) -> int:
    """The first place from `start` on whose value is not less, or `stop`. It gallops."""
    stride = 1
    while start < stop and ordered[_u(start)] < wanted:
        if start + stride < stop and ordered[_u(start + stride)] < wanted:
            start, stride = start + stride, 2 * stride
            continue
        span = min(stride, stop - start)
        while span > 1:
            start += (span >> 1) * (ordered[_u(start + (span >> 1))] < wanted)
            span -= span >> 1
        return start + 1
    return start


@_step
def _is_wanted(numbers: Any, phrase: Phrase, shape: _Shape, slot: int) -> bool:
    return slot != shape.excluded and (not len(phrase.endings) or _holds(phrase, numbers[slot]))


@_step
def _admit(
    postings: Postings, tally: Tally, shape: _Shape, race: _Race, slot: int, total: Any
) -> _Race:
    """Nominate a slot, and raise the threshold to the depth-th best lower bound so far."""
    heap, depth = tally.heap, _u(shape.depth)
    tally.nominees[_u(race.nominated)] = slot
    tally.bounds[_u(race.nominated)] = total * postings.most[_u(slot)]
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


@_step
def _rescore(
    documents: Documents, postings: Postings, query: Query, tally: Tally, size: int, race: _Race,
    depth: int,
) -> int:  # fmt: skip
    """Replace the nominees by the best of them and their exact scores. Returns how many."""
    slots, scores, found = tally.nominees, tally.scores, 0
    for at in range(race.nominated):
        if tally.bounds[at] < race.threshold:
            continue
        slot = postings.members[slots[at]] if len(postings.members) else slots[at]
        saturation = postings.saturations[slot] if len(postings.saturations) else 0.0
        score = _dot(documents, query, size, slot, saturation)
        if not score:
            continue
        if not saturation:
            score /= _norm(documents, slot)
        rank = found
        while 0 < rank < _MAX_SORTED and scores[_u(rank - 1)] < score:
            slots[_u(rank)], scores[_u(rank)] = slots[_u(rank - 1)], scores[_u(rank - 1)]
            rank -= 1
        slots[rank], scores[rank] = slot, score
        found += 1
    while depth < found <= _MAX_SORTED and scores[found - 1] < scores[depth - 1] - TIE_MARGIN:
        found -= 1
    return found


@_step
def _dot(documents: Documents, query: Query, size: int, slot: int, saturation: float) -> float:
    terms, counts, tf = documents.terms, documents.counts, documents.tf
    start, stop, dot = documents.offsets[slot], documents.offsets[slot + 1], 0.0
    if stop - start <= _SEARCH_FROM * size:
        for entry in range(start, stop):
            place = query.places[_u(terms[_u(entry)])]
            if place:
                dot += query.weights[_u(place - 1)] * _tf(counts[_u(entry)], tf, saturation)
        return dot
    # The binary searches keep in step, so that they wait for memory together.
    entries, span = query.cursors, stop - start
    for at in range(size):
        entries[_u(at)] = start
    while span > 1:
        half = span >> 1
        for at in range(size):
            entries[_u(at)] += half * (terms[_u(entries[_u(at)] + half)] <= query.terms[_u(at)])
        span -= half
    for at in range(size):
        entry = entries[_u(at)]
        is_held = terms[_u(entry)] == query.terms[_u(at)]
        dot += is_held * query.weights[_u(at)] * _tf(counts[_u(entry)], tf, saturation)
    return dot


@_step
def _tf(count: int, table: Any, saturation: float) -> Any:
    return count / (count + saturation) if saturation else table[_u(count)]


@_step
def _norm(documents: Documents, slot: int) -> Any:
    if documents.norms[slot] == 0:
        square = 0.0
        for entry in range(documents.offsets[slot], documents.offsets[slot + 1]):
            tf = documents.tf[_u(documents.counts[_u(entry)])]
            square += (tf * _idf(documents, documents.terms[_u(entry)])) ** 2
        documents.norms[slot] = np.sqrt(square)
    return documents.norms[slot]


@_step
def _is_settled(scores: Any, found: int, min_score: float) -> bool:
    """Whether rounding can neither make two of the scores tie, nor take one below the least."""
    last = max(min_score, LEAST_SCORE)
    for at in range(found - 1, -1, -1):
        if scores[at] - last <= TIE_MARGIN:
            return False
        last = scores[at]
    return found <= _MAX_SORTED


@kernel
def intersect(terms: Ints, lists: Any, list_slots: Any, columns: Any) -> Ints:
    """The slots that have all the terms. The first is a list, and best the shortest."""
    start = lists[terms[0], START]
    slots: Ints = list_slots[start : start + lists[terms[0], SIZE]].copy()
    for term in terms[1:]:
        column, cursor, kept = lists[term, COLUMN], lists[term, START], 0
        stop = cursor + lists[term, SIZE]
        for slot in slots:
            slots[_u(kept)] = slot
            if column >= 0:
                kept += columns[_u(column), slot] != 0
            else:
                cursor = _seek(list_slots, cursor, stop, slot)
                kept += cursor < stop and list_slots[_u(cursor)] == slot
        slots = slots[:kept]
    return slots


@kernel
def hold_phrase(numbers: Ints, offsets: Any, words: Any, lead: Any, endings: Any) -> Mask:
    held = np.empty(len(numbers), np.bool_)
    for at, number in enumerate(numbers):
        held[at] = _holds(Phrase(offsets, words, lead, endings), number)
    return held


@_step
def _holds(phrase: Phrase, number: int) -> bool:
    offsets, words, lead, endings = phrase
    for row in range(2 * number, 2 * number + 2):
        for at in range(offsets[row], offsets[row + 1] - len(lead)):
            matched = 0
            while matched < len(lead) and words[_u(at + matched)] == lead[_u(matched)]:
                matched += 1
            if matched == len(lead):
                word = words[_u(at + matched)]
                place = _seek(endings, 0, len(endings), word)
                if place < len(endings) and endings[place] == word:
                    return True
    return False
