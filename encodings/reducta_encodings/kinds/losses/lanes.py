"""Kernels for the last two items of a set, which count 64 rows at a time.

Nearly all the sets of a search lie at its last level. So at a node with room for two more items,
the rows of the mixed granules are numbered afresh, and each value of each open item gets a bitset
over them: a *lane*. Adding two items is then an AND of two lanes, and a population count. The inner
loops run across the lanes of all the second items, which the compiler turns into vector code.
"""

from typing import NamedTuple

import numpy as np

from reducta_encodings.kinds.losses.splitting import Granules, Rows, rows_in
from reducta_encodings.runtime.kernels import FULL, ZERO, Array, at, bit, kernel, popcount

# Lanes take at most 32 MiB. A table that would need more has too many values to gain from them.
_MOST_WORDS = 1 << 22
# A pass over the lanes takes a step for this many of them, and these steps to start.
_LANES_PER_STEP, _PASS_STEPS = 16, 2
# Setting a bit takes about a third of a step.
_BITS_PER_STEP = 3
_RUN, _TOP, _WEIGHT, _LOST = range(4)
_WORD, _LABEL, _EACH = range(3)


class Lanes(NamedTuple):
    """One node's rows as bitsets.

    A *piece* is some rows of one granule that share a word, a label and a weight.

    Attributes:
        bits: For each word of rows, that word of every lane. Lane 0 holds all the rows.
        firsts: The first lane of each open item and, last, the end of the lanes.
        masks: The rows of each piece.
        pieces: The word, the label and the weight of each.
        starts: The first piece of each granule and, last, the end of the pieces.
        sums: Scratch space, for each lane.
    """

    bits: Array
    firsts: Array
    masks: Array
    pieces: Array
    starts: Array
    sums: Array


def lanes_for(table: Rows) -> Lanes:
    """Room for any node's lanes, or no room if this table is to do without."""
    rows, lanes = len(table.labels), int(table.counts.sum()) + 1
    words = rows // 64 + 1
    # Whether a granule is mixed is told by weights here, so none may be 0.
    if words * lanes > _MOST_WORDS or not table.weights.all():
        rows = words = lanes = 0
    return Lanes(
        np.empty((words, lanes), np.uint64),
        np.empty(len(table.counts) + 1, np.int64),
        np.empty(rows, np.uint64),
        np.empty((rows, 3), np.int32),
        np.empty(rows + 1, np.int32),
        np.empty((4, lanes), np.int64),
    )


@kernel
def cut_pieces(table: Rows, granules: Granules, slot: int, items: Array, lanes: Lanes) -> bool:
    """Cut a slot's granules into pieces, and say whether lanes would be quicker than splitting."""
    if len(lanes.bits) == 0:
        return False
    lanes.firsts[0] = 1
    for place in range(len(items)):
        lanes.firsts[place + 1] = lanes.firsts[place] + table.counts[at(items[place])]
    width, rows = lanes.firsts[len(items)], granules.rows[slot]
    # Each first item takes a pass for every piece and value, or else a split for each second item.
    by_splitting = rows_in(granules, slot) * len(items) * (len(items) // 2 + 2)
    most = by_splitting // (width * (_PASS_STEPS + width // (2 * _LANES_PER_STEP)))
    made = 0
    for granule in range(granules.counts[slot]):
        if made > most:
            return False
        lanes.starts[granule] = made
        label = each = -1
        for place in range(granules.starts[slot, granule], granules.starts[slot, granule + 1]):
            row = at(rows[at(place)])
            if place & 63 == 0 or table.labels[row] != label or table.weights[row] != each:
                label, each = table.labels[row], table.weights[row]
                lanes.pieces[at(made), _WORD] = place >> 6
                lanes.pieces[at(made), _LABEL], lanes.pieces[at(made), _EACH] = label, each
                lanes.masks[at(made)] = ZERO
                made += 1
            lanes.masks[at(made - 1)] |= bit(place)
    lanes.starts[granules.counts[slot]] = made
    return bool(made <= most)


@kernel
def fill_lanes(table: Rows, granules: Granules, slot: int, items: Array, lanes: Lanes) -> int:
    """Set the bits of these items' lanes, after `cut_pieces`. Returns the steps taken."""
    rows, count, firsts = granules.rows[slot], rows_in(granules, slot), lanes.firsts
    for word in range((count + 63) >> 6):
        bits = lanes.bits[word]
        for lane in range(firsts[len(items)]):
            bits[lane] = ZERO
        bits[0] = FULL
        for place in range(word << 6, min(count, (word + 1) << 6)):
            row, own = at(rows[at(place)]), bit(place)
            for each in range(len(items)):
                bits[at(firsts[each] + table.codes[at(items[each]), row])] |= own
    return count * len(items) // _BITS_PER_STEP


@kernel
def _lost_by(lanes: Lanes, place: int) -> int:
    """What has been lost so far in the lanes of the item at this place."""
    lost = 0
    for lane in range(lanes.firsts[place], lanes.firsts[place + 1]):
        lost += lanes.sums[_LOST, at(lane)]
    return lost


@kernel
def _add_cell(lanes: Lanes, granule: int, by: int, low: int, high: int, by_majority: bool) -> int:
    """Add, to the lanes from `low` to `high`, what they lose of a granule's rows in lane `by`."""
    runs, tops = lanes.sums[_RUN, low:high], lanes.sums[_TOP, low:high]
    weights, lost = lanes.sums[_WEIGHT, low:high], lanes.sums[_LOST, low:high]
    first, end = lanes.starts[granule], lanes.starts[granule + 1]
    label, passes, mixed = -1, 0, False
    for piece in range(first, end):
        if lanes.masks[at(piece)] & lanes.bits[at(lanes.pieces[at(piece), _WORD]), at(by)]:
            mixed |= 0 <= label != lanes.pieces[at(piece), _LABEL]
            label = lanes.pieces[at(piece), _LABEL]
    if not mixed:
        return 0
    label = -1
    for piece in range(first, end):
        word = at(lanes.pieces[at(piece), _WORD])
        mask = lanes.masks[at(piece)] & lanes.bits[word, at(by)]
        if mask == ZERO:
            continue
        bits, each = lanes.bits[word, low:high], int(lanes.pieces[at(piece), _EACH])
        # These are all ones to carry a sum on, and zero to start it afresh.
        in_run, in_cell = -int(lanes.pieces[at(piece), _LABEL] == label), -int(label != -1)
        label = lanes.pieces[at(piece), _LABEL]
        for lane in range(len(bits)):
            weight = popcount(bits[lane] & mask) * each
            run = (runs[lane] & in_run) + weight
            runs[lane] = run
            tops[lane] = max(tops[lane] & in_cell, run)
            weights[lane] = (weights[lane] & in_cell) + weight
        passes += 1
    kept = -int(by_majority)
    for lane in range(len(lost)):
        lost[lane] += (weights[lane] - (tops[lane] & kept)) & -int(weights[lane] > tops[lane])
    return (passes + 1) * (_PASS_STEPS + (high - low) // _LANES_PER_STEP)


@kernel
def score_lanes(
    table: Rows, lanes: Lanes, granules: int, first: int, items: int, limit: int, losses: Array
) -> int:
    """Write the loss with the item at place `first`, and each of those after it, added.

    Args:
        table: The rows.
        lanes: Those of the node.
        granules: How many granules it has.
        first: The place of the first item, or -1 to add each item alone.
        items: How many open items it has.
        limit: A loss that passes this need not be counted to the end.
        losses: Gets the loss for each later place.

    Returns:
        The steps taken.
    """
    firsts, steps = lanes.firsts, 0
    low, high = first + 1, items
    for lane in range(firsts[low], firsts[high]):
        lanes.sums[_LOST, at(lane)] = 0
    for granule in range(granules):
        for by in range(firsts[first] if first >= 0 else 0, firsts[first + 1]):
            steps += 1 + _add_cell(lanes, granule, by, firsts[low], firsts[high], table.by_majority)
        while low < high and _lost_by(lanes, high - 1) > limit:
            high -= 1
        while low < high and _lost_by(lanes, low) > limit:
            low += 1
        if low == high:
            break
    for place in range(first + 1, items):
        losses[place] = _lost_by(lanes, place)
    return steps
