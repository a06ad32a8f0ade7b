"""The search of `loss.py` as one kernel, for a table under equality.

It goes depth first, with a partition for each level. A node ranks its open items by the pairs that
they would leave together, which tells good items from bad even where none saves a row yet.
"""

from typing import NamedTuple

import numpy as np

from reducta_encodings.kinds.losses.lanes import Lanes, cut_pieces, fill_lanes, score_lanes
from reducta_encodings.kinds.losses.splitting import (
    NO_LIMIT,
    NOWHERE,
    Granules,
    Rows,
    rows_in,
    split,
)
from reducta_encodings.runtime.kernels import Array, at, bit, kernel
from reducta_encodings.sets import bitsets

# The most levels of one call. A deeper search returns, and goes on from its last node.
LEVELS = 32
# A call returns once it has this many sets, so that they are soon passed on.
_MOST_FOUND = 256
# Items come from worst to best, so once this many have been skipped, the rest would be too.
_PATIENCE = 2
# A better order saves more than it costs only where this many more items can be added.
_LEAST_ROOM_TO_RANK = 3
# What a node or a split costs apart from its rows.
_OVERHEAD_STEPS = 4

# The columns of `Walk.levels`: how many items are open, how many of the first of them are branched
# on, how many of those have been taken, the budget that is left, and the item taken last.
OPEN, BRANCHES, TAKEN, MONEY, ITEM = range(5)
# The entries of `Walk.counters`.
ALLOWED, STEPS, FOUND = range(3)


class Terms(NamedTuple):
    """What one call is to do.

    Attributes:
        room: The most items to add to those of the first node.
        steps: About the most work to do.
        tightens: Whether each set that is found must then be beaten.
        ends_at_found: Whether the supersets of a set that loses little enough are left out.
        wants_failing: Whether the sets to give are each node's largest that loses too much.
        resumed: Whether the first node has been visited, so that `Walk.marked` is its branch.
    """

    room: int
    steps: int
    tightens: bool
    ends_at_found: bool
    wants_failing: bool
    resumed: bool


class Walk(NamedTuple):
    """The state of one call.

    Attributes:
        levels: A row for each level.
        open: Each level's open items.
        costs: Each item's cost.
        marked: Scratch flags for each item.
        losses: Scratch space, for each place among the open items.
        keys: The same, for what they are ranked by.
        found: The added items of each set that was found, ended by -1.
        failing: The added items of each failing set, as words.
        counters: The allowed loss, the steps so far and how many sets there are.
    """

    levels: Array
    open: Array
    costs: Array
    marked: Array
    losses: Array
    keys: Array
    found: Array
    failing: Array
    counters: Array


def new_walk(items: int, candidates: Array, costs: Array, money: int, allowed: int) -> Walk:
    """The state at a first node, which has these open items and this much of the budget left."""
    walk = Walk(
        np.zeros((LEVELS, 5), np.int64),
        np.empty((LEVELS, len(candidates)), np.int64),
        costs,
        np.zeros(items, np.bool_),
        np.empty(len(candidates), np.int64),
        np.empty(len(candidates), np.int64),
        np.empty((_MOST_FOUND + len(candidates) + 1, LEVELS + 2), np.int32),
        bitsets.empty(items, _MOST_FOUND + 1),
        np.array([allowed, 0, 0], np.int64),
    )
    walk.open[0] = candidates
    walk.levels[0, OPEN], walk.levels[0, MONEY] = len(candidates), money
    return walk


@kernel
def _record(walk: Walk, terms: Terms, depth: int, item: int, loss: int) -> None:
    """Keep the set of the items taken at the first `depth` levels, and one more."""
    found = walk.found[walk.counters[FOUND]]
    for level in range(depth):
        found[level] = walk.levels[level, ITEM]
    found[depth], found[depth + 1] = item, -1
    walk.counters[FOUND] += 1
    if terms.tightens:
        walk.counters[ALLOWED] = loss - 1


@kernel
def _record_failing(walk: Walk, level: int) -> None:
    """Keep the set of the items taken so far, and of the open ones that are not branched on."""
    words = walk.failing[walk.counters[FOUND]]
    for above in range(level):
        words[walk.levels[above, ITEM] >> 6] |= bit(walk.levels[above, ITEM])
    for item in walk.open[level, walk.levels[level, BRANCHES] : walk.levels[level, OPEN]]:
        words[item >> 6] |= bit(item)
    walk.counters[FOUND] += 1


@kernel
def _sort(items: Array, keys: Array) -> None:
    """Shell's sort by key, which is quick on the nearly sorted order that a node inherits."""
    gap = 1
    while 9 * gap < len(items):
        gap = 3 * gap + 1
    while gap > 0:
        for place in range(gap, len(items)):
            item, key, hole = items[place], keys[place], place
            while hole >= gap and keys[at(hole - gap)] > key:
                items[at(hole)], keys[at(hole)] = items[at(hole - gap)], keys[at(hole - gap)]
                hole -= gap
            items[at(hole)], keys[at(hole)] = item, key
        gap //= 3


@kernel
def _marked_first(walk: Walk, items: Array) -> int:
    """Move the marked items to the front, keeping the order, and return how many they are."""
    marked = others = 0
    for item in items:
        if walk.marked[at(item)]:
            items[at(marked)] = item
            marked += 1
        else:
            walk.keys[at(others)] = item
            others += 1
    for place in range(others):
        items[marked + place] = walk.keys[place]
    return marked


@kernel
def _room_at(walk: Walk, terms: Terms, level: int) -> int:
    """Close the items that cost too much, and return a bound on how many more can be added."""
    items, money = walk.open[level], walk.levels[level, MONEY]
    count, cheapest = 0, NO_LIMIT
    for place in range(walk.levels[level, OPEN]):
        cost = walk.costs[at(items[place])]
        if cost <= money:
            items[at(count)] = items[place]
            count += 1
            cheapest = min(cheapest, cost)
    walk.levels[level, OPEN] = count
    room = min(terms.room - level, count)
    return int(min(room, money // cheapest) if cheapest > 0 else room)


@kernel
def _rank(table: Rows, granules: Granules, walk: Walk, level: int, count: int) -> None:
    """Sort the first `count` open items, the best first.

    One that is enough alone comes before all others, so that no other branch holds it.
    """
    items = walk.open[level, :count]
    for place in range(count):
        loss, pairs, steps = split(table, granules, level, items[place], NOWHERE, NO_LIMIT)
        walk.keys[place] = pairs if loss > walk.counters[ALLOWED] else loss - NO_LIMIT
        walk.counters[STEPS] += steps + _OVERHEAD_STEPS
    _sort(items, walk.keys)


@kernel
def _try_singles(table: Rows, granules: Granules, walk: Walk, terms: Terms, level: int) -> None:
    """Look at all the branches of a node that has room for only one item."""
    for item in walk.open[level, : walk.levels[level, BRANCHES]]:
        loss, _, steps = split(table, granules, level, item, NOWHERE, walk.counters[ALLOWED])
        walk.counters[STEPS] += steps + _OVERHEAD_STEPS
        if loss <= walk.counters[ALLOWED]:
            _record(walk, terms, level, item, loss)
    walk.levels[level, BRANCHES] = 0


@kernel
def _mark_branches(table: Rows, granules: Granules, walk: Walk, terms: Terms, level: int) -> None:
    """Grow a set that loses too much, in the next two slots, and mark the items that it skips."""
    source, target, skipped = level, level + 1, 0
    for place in range(walk.levels[level, OPEN] - 1, -1, -1):
        item = walk.open[level, place]
        walk.marked[at(item)] = True
        if skipped < _PATIENCE or terms.wants_failing:
            loss, _, steps = split(table, granules, source, item, target, NO_LIMIT)
            walk.counters[STEPS] += steps + _OVERHEAD_STEPS
            if loss > walk.counters[ALLOWED]:
                walk.marked[at(item)] = False
                source, target, skipped = target, 2 * level + 3 - target, 0
            else:
                skipped += 1


@kernel
def _visit(
    table: Rows, granules: Granules, lanes: Lanes, walk: Walk, terms: Terms, level: int
) -> bool:
    """Choose a node's branches, and put them first. Says whether they are to be tried by lanes."""
    state, resumed = walk.levels[level], terms.resumed and level == 0
    room = _room_at(walk, terms, level)
    items = walk.open[level, : state[OPEN]]
    walk.counters[STEPS] += _OVERHEAD_STEPS + len(items)
    state[TAKEN], state[BRANCHES] = 0, _marked_first(walk, items) if resumed else len(items)
    if room < 2 and not terms.wants_failing:
        _try_singles(table, granules, walk, terms, level)
        return False
    if room == 2 and not terms.wants_failing:
        walk.counters[STEPS] += rows_in(granules, level) // 4
        if cut_pieces(table, granules, level, items, lanes):
            count = granules.counts[level]
            steps = fill_lanes(table, granules, level, items, lanes)
            steps += score_lanes(
                table, lanes, count, -1, len(items), walk.counters[ALLOWED], walk.keys
            )
            walk.counters[STEPS] += steps
            return True
    if not resumed:
        _mark_branches(table, granules, walk, terms, level)
        state[BRANCHES] = _marked_first(walk, items)
        if terms.wants_failing:
            _record_failing(walk, level)
    if state[BRANCHES] > 1 and (room >= _LEAST_ROOM_TO_RANK or terms.ends_at_found):
        _rank(table, granules, walk, level, state[BRANCHES])
    return False


@kernel
def _try_pairs(
    table: Rows, granules: Granules, lanes: Lanes, walk: Walk, terms: Terms, level: int
) -> None:
    """Look at the next branch of a node with lanes, whose `keys` hold the loss of each item."""
    state, items = walk.levels[level], walk.open[level]
    first = state[TAKEN]
    state[TAKEN], state[ITEM] = first + 1, items[first]
    if walk.keys[first] <= walk.counters[ALLOWED]:
        _record(walk, terms, level, items[first], walk.keys[first])
        if terms.ends_at_found:
            return
    money, limit = state[MONEY] - walk.costs[items[first]], walk.counters[ALLOWED]
    steps = score_lanes(
        table, lanes, granules.counts[level], first, state[OPEN], limit, walk.losses
    )
    walk.counters[STEPS] += steps + state[OPEN] - first
    for place in range(first + 1, state[OPEN]):
        if walk.losses[place] <= walk.counters[ALLOWED] and walk.costs[items[place]] <= money:
            _record(walk, terms, level + 1, items[place], walk.losses[place])


@kernel
def _descend(table: Rows, granules: Granules, walk: Walk, terms: Terms, level: int) -> bool:
    """Take a node's next branch, and say whether there is more to look for below it."""
    state, below = walk.levels[level], walk.levels[level + 1]
    item = state[ITEM] = walk.open[level, state[TAKEN]]
    state[TAKEN] += 1
    loss, _, steps = split(table, granules, level, item, level + 1, NO_LIMIT)
    walk.counters[STEPS] += steps + _OVERHEAD_STEPS
    if loss <= walk.counters[ALLOWED]:
        if not terms.wants_failing:
            _record(walk, terms, level, item, loss)
        if terms.ends_at_found:
            return False
    below[OPEN], below[MONEY] = state[OPEN] - state[TAKEN], state[MONEY] - walk.costs[item]
    for place in range(below[OPEN]):
        walk.open[level + 1, place] = walk.open[level, state[TAKEN] + place]
    return True


@kernel
def walk_below(table: Rows, granules: Granules, lanes: Lanes, walk: Walk, terms: Terms) -> int:
    """Search from the node in slot 0. Returns the last level that has work left, or -1."""
    level, is_new, in_lanes, has_moved = 0, True, False, False
    while level >= 0:
        if is_new:
            in_lanes, is_new = _visit(table, granules, lanes, walk, terms, level), False
        is_tired = walk.counters[STEPS] > terms.steps or walk.counters[FOUND] >= _MOST_FOUND
        if walk.levels[level, TAKEN] >= walk.levels[level, BRANCHES]:
            level, in_lanes = level - 1, False
        elif has_moved and (is_tired or level == LEVELS - 1):
            break
        else:
            has_moved = True
            if in_lanes:
                _try_pairs(table, granules, lanes, walk, terms, level)
            elif _descend(table, granules, walk, terms, level):
                level, is_new = level + 1, True
    return level
