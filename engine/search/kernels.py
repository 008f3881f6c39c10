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

# Sorting by insertion is quadratic, so longer results are left to the caller.
_MAX_SORTED = 256

_u, _f = np.uint64, np.float32


def _step(function: Function) -> Function:
    """A part of a kernel. It allocates nothing, so it need not count references to its arrays."""
    compiled: Callable[..., Any] = register_jitable(
        _nrt=False, forceinline=True, error_model="numpy"
    )
    return cast(Function, compiled(function))


_step(final_scores)
_intrinsic: Any = intrinsic
_lowest_bit: Any = trailing_zeros

# LLVM unrolls a loop over one group and leaves it scalar, so these two are written as vectors.
_FLOATS = ir.VectorType(ir.FloatType(), GROUP)


@_intrinsic  # type: ignore[untyped-decorator]
def _add_group(_: Any, sums: Any, group: Any, impacts: Any, source: Any, weight: Any) -> Any:
    """Add one group of impacts, weighted, to one group of sums."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = _group_address(context, builder, sums, *values[:2])
        read = builder.load(_group_address(context, builder, impacts, *values[2:4]), align=2)
        added = builder.fmul(builder.uitofp(read, _FLOATS), _spread(builder, values[4]))
        builder.store(builder.fadd(builder.load(target, align=4), added), target, align=4)

    return types.void(sums, types.int64, impacts, types.int64, types.float32), generate


@_intrinsic  # type: ignore[untyped-decorator]
def _reaching(_: Any, sums: Any, group: Any, needed: Any) -> Any:
    """A bit for each of a group's sums that is at least `needed`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        read = builder.load(_group_address(context, builder, sums, *values[:2]), align=4)
        reached = builder.fcmp_ordered(">=", read, _spread(builder, values[2]))
        return builder.bitcast(reached, ir.IntType(GROUP))

    return types.uint32(sums, types.int64, types.float32), generate


def _group_address(context: Any, builder: Any, kind: Any, array: Any, group: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    address = builder.gep(data, [builder.mul(group, group.type(GROUP))])
    vector = ir.VectorType(context.get_data_type(kind.dtype), GROUP)
    return builder.bitcast(address, vector.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    one = builder.insert_element(_FLOATS(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), GROUP)(None))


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
        survivors = _rescore(documents, postings, query, tally, size, race)
        found = _keep_best(tally.nominees, tally.scores, survivors, depth)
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
            lists += 1
    error = 1 + 1e-6 + size * 1.2e-7  # of summing in float32
    return _Shape(lists, columns, depth, excluded, _f(1 / (error * error)), _f(slip))


@_step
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
                    _add_group(sums, group, column, group, weight)
            if not len(scope.allowed) and not len(phrase.endings):
                seed = _first_threshold(postings, tally, shape, groups)
                race = _Race(max(race.threshold, seed), 0)
        columns = shape.columns if first else 0
        hopeful = _prune(postings, scope, query, tally, shape, race, first, groups, columns)
        for group in tally.hopeful[:hopeful]:
            passing = _passing(scope, tally, first // GROUP, group)
            while passing:
                place = group * GROUP + int(_lowest_bit(passing))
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
def _prune(
    postings: Postings, scope: Scope, query: Query, tally: Tally, shape: _Shape, race: _Race,
    first: int, groups: int, columns: int,
) -> int:  # fmt: skip
    """Block-max MaxScore: add each column only to the groups that the remaining ones could lift.

    Returns how many groups are hopeful to the end. Their sums are complete.
    """
    hopeful, needed, unread, base = tally.hopeful, tally.needed, tally.unread, first // GROUP
    for group in range(groups):
        needed[_u(group)] = race.threshold / postings.group_most[_u(base + group)]
        unread[_u(group)] = 0
    for at in range(columns):
        maxima = postings.column_maxima[query.columns[at]]
        weight = query.column_weights[at] / shape.shrink  # outweighs the error of subtracting
        for group in range(groups):
            unread[_u(group)] += weight * _f(maxima[_u(base + group)])
    # `best` becomes flags. In the first window it lacks the columns, which the sums have already.
    for group in range(groups):
        reaches = tally.best[_u(group)] >= needed[_u(group)] - unread[_u(group)]
        tally.best[_u(group)] = reaches | (first == 0)
    count = 0
    for block in range(WINDOW // GROUP // GROUP):
        bits = _reaching(tally.best, block, _f(1))
        while bits:
            group = block * GROUP + int(_lowest_bit(bits))
            bits &= bits - np.uint32(1)
            hopeful[_u(count)] = group
            count += _passing(scope, tally, base, group) != 0
    for at in range(columns):
        column, weight = postings.columns[query.columns[at]], query.column_weights[at]
        maxima, before, count = postings.column_maxima[query.columns[at]], count, 0
        for group in hopeful[:before]:
            _add_group(tally.sums, group, column, base + group, weight)
            unread[_u(group)] -= weight * _f(maxima[_u(base + group)])
            hopeful[_u(count)] = group
            count += _passing(scope, tally, base, group) != 0
    return count


@_step
def _passing(scope: Scope, tally: Tally, base: int, group: int) -> Any:
    """A bit for each allowed slot of a group that may still reach the threshold."""
    bits = _reaching(tally.sums, group, tally.needed[_u(group)] - tally.unread[_u(group)])
    return bits & scope.allowed[_u(base + group)] if len(scope.allowed) else bits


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
    documents: Documents, postings: Postings, query: Query, tally: Tally, size: int, race: _Race
) -> int:
    """Keep the nominees that reach the last threshold, with exact scores. Returns how many."""
    slots, survivors = tally.nominees, 0
    for at in range(race.nominated):
        slots[survivors] = postings.members[slots[at]] if len(postings.members) else slots[at]
        survivors += tally.bounds[at] >= race.threshold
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


@_step
def _keep_best(slots: Any, scores: Any, count: int, depth: int) -> int:
    """Sort them, unless they are many, and return how many are within reach of the top."""
    found = 0
    for at in range(count):
        slot, score, rank = slots[at], scores[at], found
        while 0 < rank < _MAX_SORTED and scores[_u(rank - 1)] < score:
            slots[_u(rank)], scores[_u(rank)] = slots[_u(rank - 1)], scores[_u(rank - 1)]
            rank -= 1
        slots[rank], scores[rank] = slot, score
        found += score > 0
    while depth < found <= _MAX_SORTED and scores[found - 1] < scores[depth - 1] - TIE_MARGIN:
        found -= 1
    return found


@_step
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


@_step
def _searched_dot(
    documents: Documents, query: Query, size: int, entries: Any, saturation: float
) -> float:
    dot = 0.0
    for at in range(size):
        entry = _u(entries[_u(at)])
        weight = query.weights[_u(at)] * (documents.terms[entry] == query.terms[_u(at)])
        dot += weight * _tf(documents.counts[entry], documents.tf, saturation)
    return dot


@_step
def _scanned_dot(documents: Documents, query: Query, slot: int, saturation: float) -> float:
    dot = 0.0
    for entry in range(documents.offsets[slot], documents.offsets[slot + 1]):
        place = query.places[_u(documents.terms[_u(entry)])]
        if place:
            tf = _tf(documents.counts[_u(entry)], documents.tf, saturation)
            dot += query.weights[_u(place - 1)] * tf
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
