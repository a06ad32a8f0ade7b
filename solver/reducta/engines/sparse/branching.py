"""Depth-first enumeration of minimal hitting sets on occurrence lists.

As in MMCS, every chosen item keeps a critical clause, and only the current path is stored. But a
node branches on one candidate, and its first child *bars* it. Items then enter the set by force,
as the last candidate of a clause, which stays critical for good. So with no limit and no doubtful
item, first children lead straight to a reduct, however many clauses there are.

The second child chooses the candidate, which is then doubtful. The search next branches on the
candidates of one of its critical clauses, until it is settled. A dead end therefore shows itself
at once, and not beneath thousands of unrelated steps that would all be tried again.
"""

import numpy as np

from reducta.engines.sparse.bound import out_of_reach
from reducta.engines.sparse.path import (
    CANDIDATE,
    CHOSEN,
    DECIDED,
    DEPTH,
    DOUBTFUL,
    LEVELS,
    NO_ITEM,
    TURNS,
    UNMET,
    WORK,
    Instance,
    Path,
    bar,
    bar_from_last,
    choose,
    first_candidate,
    first_critical,
    is_harmless,
    pop,
    push,
    settle,
)
from reducta_encodings.runtime.kernels import Array, at, bit, kernel

# The level that holds the node with no step taken. It is no branching, and the search stays above.
BASE = 1
# `_in_tightest` packs a count above a clause's index, so that one minimum finds both.
_INDEX_BITS = 32
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_ABOVE_ANY_PACKED = 1 << 62
# With at most this many unmet clauses no dead end can be deep, so doubtful items may stay so.
_FEW_UNMET = 4
# Copying a word of a reduct, and whatever the caller does with it, cost as much as so many entries.
_FOUND_WORD_WORK = 10


@kernel
def _in_tightest(instance: Instance, path: Path) -> int:
    """The lowest candidate of the first unmet clause with the fewest, among those in the window."""
    best = _ABOVE_ANY_PACKED
    window = min(path.now[UNMET], instance.window)
    path.now[WORK] += window
    for clause in path.unmet[:window]:
        best = min(best, np.int64(path.states[at(clause)]) << _INDEX_BITS | clause)
    return first_candidate(instance, path, best & _INDEX_MASK)


@kernel
def _next_item(instance: Instance, path: Path) -> int:
    """The candidate to branch on. Settles doubtful items on the way. Needs an unmet clause."""
    while path.now[DOUBTFUL] != NO_ITEM and path.now[UNMET] > _FEW_UNMET:
        item = first_candidate(instance, path, first_critical(instance, path, path.now[DOUBTFUL]))
        if item != NO_ITEM:
            return item
        settle(instance, path)
    return _in_tightest(instance, path)


@kernel
def _first_child(instance: Instance, path: Path, item: int) -> bool:
    """Branch on a candidate, and bar it. Returns False at a dead end."""
    push(path)
    alive, useful = bar(instance, path, item)
    if useful:
        path.now[DEPTH] += 1
    else:
        path.now[LEVELS] -= 1  # it could have no critical clause, so there is no second child
    return alive


@kernel
def _second_child(instance: Instance, path: Path) -> bool:
    """Go back to the last level, and choose the item that it barred. False at a dead end."""
    pop(path)
    path.now[DEPTH] += 1
    path.now[TURNS] += 1
    return choose(instance, path, int(path.trail[at(path.now[DECIDED])]), False)


@kernel
def _emit(path: Path, found: Array, row: int) -> None:
    """Write the chosen items to a row of `found`."""
    for word in range(len(path.chosen)):
        found[at(row), word] = path.chosen[word]
    path.now[WORK] += _FOUND_WORD_WORK * len(path.chosen)


@kernel
def enter(instance: Instance, path: Path, barred: Array, chosen: Array, one_of: Array) -> bool:
    """Go from wherever the path is to the first node of a part.

    Args:
        instance: The clauses.
        path: New, or as the last part left it.
        barred: The items that the part may not use.
        chosen: The items that it must hold, among them all that are a clause on their own.
        one_of: If not empty, the part's reducts hold one of these. Each becomes a level.

    Returns:
        False if that node is a dead end. The levels that lead to it are still to be searched.
    """
    if path.now[LEVELS]:
        path.now[LEVELS] = BASE
        pop(path)
    push(path)
    for item in barred:
        if path.roles[at(item)] == CHOSEN or not bar(instance, path, int(item))[0]:
            return False
    for item in chosen:
        if path.roles[at(item)] == CANDIDATE and not choose(instance, path, int(item), False):
            return False
    for item in one_of:
        if path.roles[at(item)] == CHOSEN:
            return True
        if not _first_child(instance, path, int(item)):
            return False
    return len(one_of) == 0


@kernel
def explore(
    instance: Instance, path: Path, alive: bool, until: int, found: Array, count: int
) -> tuple[bool, int]:
    """Search on until the work reaches `until` or `found` is full, but for one step at least.

    Args:
        instance: The clauses.
        path: The current node and the levels above it.
        alive: Whether the current node is still to be searched.
        until: The value of WORK at which to pause.
        found: Takes the reducts, one bitset to a row.
        count: How many of its rows are in use. One at least must be free.

    Returns:
        Whether anything is left, and the new count. What is left is the current node, and the
        second child of each level.
    """
    now = path.now
    while True:
        if alive and now[UNMET] == 0:
            _emit(path, found, count)
            count += 1
            alive = False
        elif alive and instance.bounded and out_of_reach(instance, path):
            alive = False
        elif alive:
            item = _next_item(instance, path)
            if now[UNMET] == 1 and is_harmless(instance, path, item):
                # The second child is just one reduct, so it needs neither a level nor a step.
                _emit(path, found, count)
                found[at(count), at(item >> 6)] |= bit(item)
                count += 1
                alive = bar_from_last(instance, path, item)
            else:
                alive = _first_child(instance, path, item)
        while not alive:
            if now[LEVELS] == BASE:
                return False, count
            alive = _second_child(instance, path)
        if now[WORK] >= until or count == len(found):
            return True, count
