"""Improve a reduct by weighted local search on lists. It finds cheap sets, and proves nothing.

This is the clause-weighting scheme of local searches for set cover and vertex cover. The current
set is kept cheaper than the best so far, so it normally leaves some clauses unmet, and the search
tries to repair it. Each step raises the weight of one unmet clause, adds the best item of another,
and removes the items whose loss is least until the set is cheap enough again. A clause that is
often unmet thus grows heavy enough to pull the search out of a local optimum, with no temperature
to tune.

Scores are updated as items move, and the chosen items wait in a heap by their loss. So a step
visits only the clauses of the items that it moves, however large the problem is. Effort is counted
in such visits, and the random numbers have a fixed seed, so a run repeats.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reducta.engines.heuristics.walking import RANDOM_BITS, inverses_of, next_random
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.weights import rounded_down
from reducta_encodings.runtime.kernels import Array, at, kernel, sized
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import ClauseStore

# Turns seconds of effort into visits: about what one core makes.
_VISITS_PER_SECOND = 350_000_000
# What other work costs, in visits: the fixed part of a step, and mending an item's place.
_STEP_VISITS = 20
_HEAP_VISITS = 4
# A weight rises by 1 at a time from one of these, so the first steps hardly disturb a good set.
# No one of them suits all problems, so the seed chooses.
_FIRST_WEIGHTS = (48, 300, 16, 100)
# An item that left in the last step may not come back, or the walk would undo its own moves.
_TABU_STEPS = 1

# The columns of `_Walk.facts`, which has a row for each clause, so that a visit reads one place.
_SPARE = 0  # how many chosen items the clause has beyond its demand; negative if it is unmet
_HITTERS = 1  # the XOR of its chosen items, which is the item itself if there is one
_WEIGHT = 2
_PLACE = 3  # where it is in the list `unmet`, if it is unmet
_FACTS = 4

# The places in `_Walk.state`, which is an array so that kernels can change it.
_UNMET = 0  # the length of the list `unmet`
_CHOSEN = 1  # the length of the heap
_STALE = 2  # the length of the list `stale`
_COST = 3  # the cost of the chosen items
_STEP = 4  # the number of the current step
_RANDOM = 5  # the last random number
_BELOW = 6  # a set must cost less than this to be a find
_FOUND = 7  # the length of `found`, or -1 if there is no new find
_STATE_SIZE = 8


class _Walk(NamedTuple):
    """The state of a local search. `_add` and `_remove_least` keep all this true.

    Attributes:
        clauses: The items of each clause.
        holders: The clauses of each item.
        costs: Each item's cost.
        inverse_costs: One over each item's cost.
        facts: For each clause, the numbers from `_SPARE` to `_PLACE`.
        score: For a chosen item its loss: the weight of its clauses that have no item to
            spare. For any other item its gain: the weight of the unmet clauses that it is in.
        moved: The step at which each item was last added or removed.
        unmet: The clauses that have fewer chosen items than they demand, in any order.
        is_chosen: Whether each item is chosen.
        heap: The chosen items as a binary heap, by their keys and then by `moved`.
        places: Where each chosen item is in the heap.
        keys: Each chosen item's loss for its cost, when it was last placed in the heap.
        stale: The chosen items whose loss may have changed since.
        is_stale: Whether each item is in that list.
        found: The cheapest set so far that meets every clause.
        has_demands: Whether any clause demands more than one item.
        state: The single numbers, from `_UNMET` to `_FOUND`.
    """

    clauses: Lists
    holders: Lists
    costs: Array
    inverse_costs: Array
    facts: Array
    score: Array
    moved: Array
    unmet: Array
    is_chosen: Array
    heap: Array
    places: Array
    keys: Array
    stale: Array
    is_stale: Array
    found: Array
    has_demands: bool
    state: Array


@kernel
def _leaves_before(walk: _Walk, item: int, other: int) -> bool:
    """Whether one item loses less than another or, at a tie, has been still for longer."""
    mine, theirs = walk.keys[at(item)], walk.keys[at(other)]
    return bool(mine < theirs or (mine == theirs and walk.moved[at(item)] < walk.moved[at(other)]))


@kernel
def _place(walk: _Walk, item: int, place: int) -> None:
    """Put an item in the heap by its present loss, starting from a place that is free for it."""
    heap, length = walk.heap, walk.state[_CHOSEN]
    walk.keys[at(item)] = walk.score[at(item)] * walk.inverse_costs[at(item)]
    while place > 0 and _leaves_before(walk, item, heap[at((place - 1) >> 1)]):
        heap[at(place)] = heap[at((place - 1) >> 1)]
        walk.places[at(heap[at(place)])] = place
        place = (place - 1) >> 1
    while 2 * place + 1 < length:
        child = 2 * place + 1
        if child + 1 < length and _leaves_before(walk, heap[at(child + 1)], heap[at(child)]):
            child += 1
        if not _leaves_before(walk, heap[at(child)], item):
            break
        heap[at(place)] = heap[at(child)]
        walk.places[at(heap[at(place)])] = place
        place = child
    heap[at(place)] = item
    walk.places[at(item)] = place


@kernel
def _push(walk: _Walk, item: int) -> None:
    """Put an item that has been added in the heap, and so allow its removal."""
    walk.is_stale[item] = False
    walk.state[_CHOSEN] += 1
    _place(walk, item, walk.state[_CHOSEN] - 1)


@kernel
def _change_loss(walk: _Walk, item: int, change: int) -> None:
    """Change a chosen item's loss. Its place in the heap is mended before the next removal."""
    walk.score[at(item)] += change
    if not walk.is_stale[at(item)]:
        walk.is_stale[at(item)] = True
        walk.stale[at(walk.state[_STALE])] = item
        walk.state[_STALE] += 1


@kernel
def _change_gains(walk: _Walk, clause: int, change: int) -> int:
    """Add `change` to the gains of an unmet clause's items. Returns the visits made."""
    start, end = walk.clauses.starts[at(clause)], walk.clauses.starts[at(clause + 1)]
    for item in walk.clauses.members[start:end]:
        if not (walk.has_demands and walk.is_chosen[at(item)]):
            walk.score[at(item)] += change
    return int(end - start)


@kernel
def _change_losses(walk: _Walk, clause: int, hitters: int, change: int) -> None:
    """Add `change` to the losses of a clause's chosen items, which with no demands are one."""
    if not walk.has_demands:
        _change_loss(walk, hitters, change)
        return
    start, end = walk.clauses.starts[at(clause)], walk.clauses.starts[at(clause + 1)]
    for item in walk.clauses.members[start:end]:
        if walk.is_chosen[at(item)]:
            _change_loss(walk, item, change)


@kernel
def _add(walk: _Walk, item: int) -> int:
    """Choose an item that is not chosen. It must then be pushed. Returns the visits made."""
    facts, gain = walk.facts, walk.score[item]
    start, end = walk.holders.starts[item], walk.holders.starts[item + 1]
    visits = end - start
    for clause in walk.holders.members[start:end]:
        row = _FACTS * np.int64(clause)
        if facts[at(row + _SPARE)] == -1:
            visits += _change_gains(walk, clause, -facts[at(row + _WEIGHT)])
            walk.state[_UNMET] -= 1
            last = walk.unmet[at(walk.state[_UNMET])]  # It fills the gap in the list.
            walk.unmet[at(facts[at(row + _PLACE)])] = last
            facts[at(_FACTS * last + _PLACE)] = facts[at(row + _PLACE)]
        elif facts[at(row + _SPARE)] == 0:  # The clause stops being critical for its items.
            _change_losses(walk, clause, facts[at(row + _HITTERS)], -facts[at(row + _WEIGHT)])
        facts[at(row + _SPARE)] += 1
        facts[at(row + _HITTERS)] ^= item
    walk.score[item] = gain  # The clauses that it gained are its critical ones.
    walk.is_chosen[item] = True
    walk.is_stale[item] = True  # That keeps it off the list until it is in the heap.
    walk.moved[item] = walk.state[_STEP]
    walk.state[_COST] += walk.costs[item]
    return int(visits)


@kernel
def _remove_least(walk: _Walk) -> int:
    """Give up the item of least loss in the heap, which must not be empty. Returns the visits."""
    visits = _HEAP_VISITS * (walk.state[_STALE] + 1)
    for stale in walk.stale[: walk.state[_STALE]]:
        walk.is_stale[at(stale)] = False
        _place(walk, stale, walk.places[at(stale)])
    walk.state[_STALE] = 0
    item = walk.heap[0]
    walk.state[_CHOSEN] -= 1
    _place(walk, walk.heap[walk.state[_CHOSEN]], 0)

    facts, loss = walk.facts, walk.score[item]
    walk.is_chosen[item] = False
    start, end = walk.holders.starts[item], walk.holders.starts[item + 1]
    for clause in walk.holders.members[start:end]:
        row = _FACTS * np.int64(clause)
        facts[at(row + _SPARE)] -= 1
        facts[at(row + _HITTERS)] ^= item
        if facts[at(row + _SPARE)] == -1:
            visits += _change_gains(walk, clause, facts[at(row + _WEIGHT)])
            walk.unmet[at(walk.state[_UNMET])] = clause
            facts[at(row + _PLACE)] = walk.state[_UNMET]
            walk.state[_UNMET] += 1
        elif facts[at(row + _SPARE)] == 0:  # The clause becomes critical for those that are left.
            _change_losses(walk, clause, facts[at(row + _HITTERS)], facts[at(row + _WEIGHT)])
    walk.score[item] = loss  # Its critical clauses are unmet, and are what it would gain.
    walk.moved[item] = walk.state[_STEP]
    walk.state[_COST] -= walk.costs[item]
    return int(visits + end - start)


@kernel
def _any_unmet(walk: _Walk) -> int:
    """An unmet clause at random. There must be one."""
    place = next_random(walk.state, _RANDOM) * walk.state[_UNMET] >> RANDOM_BITS
    return int(walk.unmet[at(place)])


@kernel
def _best_buy(walk: _Walk, clause: int) -> int:
    """The item of an unmet clause to add: the one with the most gain for its cost.

    Ties go to the item that has been still for longest. One that is tabu counts as no gain.
    """
    start, end = walk.clauses.starts[clause], walk.clauses.starts[clause + 1]
    best, best_merit = -1, -1.0
    for item in walk.clauses.members[start:end]:
        merit = walk.score[at(item)] * walk.inverse_costs[at(item)]
        if merit < best_merit or walk.is_chosen[at(item)]:
            continue
        if walk.moved[at(item)] >= walk.state[_STEP] - _TABU_STEPS:
            merit = 0.0
        is_older = best >= 0 and walk.moved[at(item)] < walk.moved[at(best)]
        if merit > best_merit or (merit == best_merit and is_older):
            best, best_merit = item, merit
    return int(best)


@kernel
def _wander(walk: _Walk, floor: int, visits: int) -> int:
    """Take steps until the `visits` are spent, or a find costs `floor`, which is 0 or more.

    Returns:
        What is left of the visits.
    """
    state = walk.state
    while visits > 0 and state[_BELOW] > floor:
        item = -1
        if state[_UNMET]:
            state[_STEP] += 1
            heavier, clause = _any_unmet(walk), _any_unmet(walk)
            walk.facts[_FACTS * heavier + _WEIGHT] += 1
            visits -= _STEP_VISITS + 2 * _change_gains(walk, heavier, 1)
            if walk.has_demands:  # An unmet clause may then have chosen items.
                _change_losses(walk, heavier, -1, 1)
            item = _best_buy(walk, clause)
            visits -= _add(walk, item)
        elif state[_COST] < state[_BELOW]:
            state[_BELOW], state[_FOUND] = state[_COST], state[_CHOSEN]
            for place in range(state[_CHOSEN]):
                walk.found[place] = walk.heap[place]
        # The new item joins the heap last, so that it is not the one to go.
        while state[_COST] >= state[_BELOW] and state[_CHOSEN]:
            visits -= _remove_least(walk)
        if item >= 0:
            _push(walk, item)
    return visits


@kernel
def _start(walk: _Walk, chosen: Array) -> None:
    for item in chosen:
        _add(walk, item)
        _push(walk, item)


def _new_walk(
    clauses: ClauseStore,
    demands: Array,
    costs: Array,
    chosen: Sequence[int],
    below: int,
    seed: int = 0,
) -> _Walk:
    weight = _FIRST_WEIGHTS[seed % len(_FIRST_WEIGHTS)]
    items, count = clauses.items, len(clauses)
    facts = np.zeros((count, _FACTS), np.int64)
    facts[:, _SPARE], facts[:, _WEIGHT] = -demands, weight
    facts[:, _PLACE] = np.arange(count)
    state = np.zeros(_STATE_SIZE, np.int64)
    state[[_UNMET, _RANDOM, _BELOW, _FOUND]] = count, seed + 1, below, -1
    walk = _Walk(
        clauses=clauses.lists,
        holders=clauses.occurrences,
        costs=costs,
        inverse_costs=inverses_of(costs),
        facts=facts.ravel(),
        score=weight * clauses.occurrences.sizes(),
        moved=np.zeros(items, np.int64),
        unmet=np.arange(count),
        is_chosen=np.zeros(items, np.bool_),
        heap=np.zeros(items, np.int64),
        places=np.zeros(items, np.int64),
        keys=np.zeros(items),
        stale=np.zeros(items, np.int64),
        is_stale=np.zeros(items, np.bool_),
        found=np.zeros(items, np.int64),
        has_demands=bool((demands > 1).any()),
        state=state,
    )
    sized(_start, _STEP_VISITS * clauses.entries)(walk, np.array(chosen, np.int64))
    state[_STEP] = _TABU_STEPS  # Every item counts as moved at step 0, and none is tabu.
    return walk


class ListWalk:
    """A local search that can be run in slices, and offers what it finds to an incumbent.

    Args:
        incumbent: The problem, with all its clauses. The walk starts from its best reduct.
        seed: A small number from 0 up, which decides the random choices.
    """

    def __init__(self, incumbent: Incumbent, seed: int = 0) -> None:
        self._incumbent = incumbent
        costs, self._shift = rounded_down(incumbent.costs, incumbent.upper)
        below = incumbent.upper >> self._shift
        start = incumbent.best or []
        self._walk = _new_walk(incumbent.clauses, incumbent.demands, costs, start, below, seed)

    def run(self, effort: float) -> None:
        """Go on for about `effort` seconds, or until there is nothing cheaper to look for."""
        incumbent, walk = self._incumbent, self._walk
        # A find must also beat the walk's last one. The incumbent may have turned that down, as
        # too large or as blocked, and the walk would then offer it for ever.
        walk.state[_BELOW] = min(walk.state[_BELOW], incumbent.upper >> self._shift)
        floor = max(incumbent.lower, incumbent.good_enough) >> self._shift
        visits = int(effort * _VISITS_PER_SECOND)
        sized(_wander, visits)(walk, floor, visits)
        if walk.state[_FOUND] >= 0:
            incumbent.offer(walk.found[: walk.state[_FOUND]].tolist())
            walk.state[_FOUND] = -1
