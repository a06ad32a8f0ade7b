"""Improve a reduct by weighted local search. It finds cheap sets quickly, and proves nothing.

This is the clause-weighting scheme of local searches for set cover and vertex cover. The current
set is kept cheaper than the best so far, so it normally leaves some clauses unmet, and the search
tries to repair it. Each step removes the items whose loss is least until the set is cheap enough,
raises the weight of every unmet clause, and adds the best item of a random unmet clause. A clause
that stays unmet thus grows heavy enough to pull the search out of a local optimum, with no restart
and no temperature to tune. An item that has just moved is tabu.

Scores are updated as items move, so a step visits only the clauses of the items that it moves.
Effort is counted in such visits, and the random numbers have a fixed seed, so a run repeats.
"""

from typing import NamedTuple

import numpy as np

from reducta.engines.incumbent import Incumbent
from reducta.engines.weights import rounded_down
from reducta_encodings.runtime.kernels import Array, at, kernel, sized
from reducta_encodings.sets import bitsets

# Turns seconds of effort into visits: about what one core makes.
_VISITS_PER_SECOND = 300_000_000
# What other work costs, in visits: the fixed part of a step, and offering a set to the incumbent,
# which reads all the clauses and prunes the set in Python.
_STEP_VISITS = 30
_OFFER_VISITS = 50_000
_OFFER_VISITS_PER_WORD = 2
_OFFER_VISITS_PER_ITEM = 2000
# The walk starts on the shortest clauses, up to this many members in all. Long clauses make each
# step slow, and are nearly always met by chance.
_FIRST_MEMBERS = 4_000_000
# With an oracle the known clauses are only a sample, and it starts on no more than this many.
_FIRST_CLAUSES = 2000
# A find that fails adds at most this many clauses, since a few steer the walk as well as many.
_MOST_ADDED_CLAUSES = 64
# Space for this many more members (32 MB) is set aside, so that adding clauses seldom means
# building the walk anew and losing its weights.
_SPARE_MEMBERS = 4_000_000
# The steps of a plain loop that `_take_in` makes for each member, for `sized`.
_STEPS_PER_MEMBER = 10
# An item that moved in the last step is tabu, or the walk would undo its own moves.
_TABU_STEPS = 1
# Stands in for a cost of zero in a division, and makes a free item the best buy.
_LEAST_COST = 1e-9
# Park and Miller's "minimal standard" generator, whose products fit in 64 bits.
_RANDOM_MULTIPLIER = 48271
_RANDOM_MODULUS = 2**31 - 1

# The places in `_Walk.state`, which is an array so that kernels can change it.
_UNMET = 0  # the length of the list `unmet`
_CHOSEN = 1  # the length of the list `chosen`
_COST = 2  # the cost of the chosen items
_STEP = 3  # the number of the current step
_RANDOM = 4  # the last random number
_CLAUSES = 5  # how many clauses have been taken in
_STATE_SIZE = 6

# The signs by which `_pick` looks for the highest score or the lowest.
_MOST_GAIN = 1
_LEAST_LOSS = -1


class _Walk(NamedTuple):
    """The state of a local search. `_add`, `_remove`, `_wander` and `_take_in` keep all this true.

    Attributes:
        clause_starts: Clause c has the items `clause_items[clause_starts[c]:clause_starts[c + 1]]`.
        clause_items: See `clause_starts`.
        item_starts: Item i is in the clauses `item_clauses[item_starts[i]:item_ends[i]]`.
        item_ends: See `item_starts`. Space for more clauses follows each item's end.
        item_clauses: See `item_starts`.
        costs: Each item's cost.
        inverse_costs: One over each item's cost.
        weights: Each clause's weight, from 1 up.
        hits: How many chosen items each clause has.
        hitters: The XOR of each clause's chosen items, which is the item itself if there is one.
        score: For a chosen item its loss: the weight of its critical clauses, which it alone
            meets. For any other item its gain: the weight of the unmet clauses that it is in.
        moved: The step at which each item was last added or removed.
        unmet: The clauses with no hits, in any order.
        unmet_place: Where each unmet clause is in `unmet`.
        chosen: The chosen items, in any order.
        is_chosen: Whether each item is chosen.
        state: The single numbers, from `_UNMET` to `_CLAUSES`.
    """

    clause_starts: Array
    clause_items: Array
    item_starts: Array
    item_ends: Array
    item_clauses: Array
    costs: Array
    inverse_costs: Array
    weights: Array
    hits: Array
    hitters: Array
    score: Array
    moved: Array
    unmet: Array
    unmet_place: Array
    chosen: Array
    is_chosen: Array
    state: Array


@kernel
def _change_scores(walk: _Walk, clause: int, change: int) -> int:
    """Add `change` to the score of every item in a clause. Returns the visits made."""
    start, end = walk.clause_starts[at(clause)], walk.clause_starts[at(clause + 1)]
    for item in walk.clause_items[start:end]:
        walk.score[at(item)] += change
    return int(end - start)


@kernel
def _mark_unmet(walk: _Walk, clause: int) -> int:
    """List a clause that has no hits, and add it to its items' gains. Returns the visits made."""
    walk.unmet[at(walk.state[_UNMET])] = clause
    walk.unmet_place[at(clause)] = walk.state[_UNMET]
    walk.state[_UNMET] += 1
    return _change_scores(walk, clause, walk.weights[at(clause)])


@kernel
def _mark_met(walk: _Walk, clause: int) -> int:
    """Undo `_mark_unmet`. The last of the list fills the gap. Returns the visits made."""
    visits = _change_scores(walk, clause, -walk.weights[at(clause)])
    walk.state[_UNMET] -= 1
    last = walk.unmet[at(walk.state[_UNMET])]
    walk.unmet[at(walk.unmet_place[at(clause)])] = last
    walk.unmet_place[at(last)] = walk.unmet_place[at(clause)]
    return visits


@kernel
def _add(walk: _Walk, item: int) -> int:
    """Choose an item that is not chosen. Returns the visits made."""
    gain = walk.score[item]
    visits = walk.item_ends[item] - walk.item_starts[item]
    for clause in walk.item_clauses[walk.item_starts[item] : walk.item_ends[item]]:
        index = at(clause)
        if walk.hits[index] == 0:
            visits += _mark_met(walk, clause)
        elif walk.hits[index] == 1:  # the clause stops being critical for its one item
            walk.score[at(walk.hitters[index])] -= walk.weights[index]
        walk.hits[index] += 1
        walk.hitters[index] ^= item
    walk.score[item] = gain  # the clauses that it gained are now its critical ones
    walk.is_chosen[item] = True
    walk.moved[item] = walk.state[_STEP]
    walk.chosen[walk.state[_CHOSEN]] = item
    walk.state[_CHOSEN] += 1
    walk.state[_COST] += walk.costs[item]
    return int(visits)


@kernel
def _remove(walk: _Walk, place: int) -> int:
    """Give up the item at this place in `chosen`. Returns the visits made."""
    item = walk.chosen[place]
    loss = walk.score[item]
    visits = walk.item_ends[item] - walk.item_starts[item]
    for clause in walk.item_clauses[walk.item_starts[item] : walk.item_ends[item]]:
        index = at(clause)
        walk.hits[index] -= 1
        walk.hitters[index] ^= item
        if walk.hits[index] == 0:
            visits += _mark_unmet(walk, clause)
        elif walk.hits[index] == 1:  # the clause becomes critical for the item that is left
            walk.score[at(walk.hitters[index])] += walk.weights[index]
    walk.score[item] = loss  # its critical clauses are now unmet, and are what it would gain
    walk.is_chosen[item] = False
    walk.moved[item] = walk.state[_STEP]
    walk.state[_CHOSEN] -= 1
    walk.chosen[place] = walk.chosen[walk.state[_CHOSEN]]
    walk.state[_COST] -= walk.costs[item]
    return int(visits)


@kernel
def _pick(walk: _Walk, items: Array, sign: int) -> int:
    """Find the best of some items by score for cost. `sign` is `_MOST_GAIN` or `_LEAST_LOSS`.

    Ties go to the item that has been still for longest. Needs one item at least.

    Returns:
        The place in `items` of the best that is not tabu, or 0 if all are.
    """
    best, best_merit, best_moved = 0, -np.inf, 0
    for place in range(len(items)):
        item = at(items[place])
        merit = sign * walk.score[item] * walk.inverse_costs[item]
        better = merit > best_merit or (merit == best_merit and walk.moved[item] < best_moved)
        if better and walk.moved[item] < walk.state[_STEP] - _TABU_STEPS:
            best, best_merit, best_moved = place, merit, walk.moved[item]
    return best


@kernel
def _wander(walk: _Walk, below: int, visits: int) -> int:
    """Take steps until every clause is met at a cost under `below`, which must be positive.

    Returns:
        What is left of `visits`. If that is positive, the chosen items are such a set.
    """
    while visits > 0:
        while walk.state[_COST] >= below:
            visits -= walk.state[_CHOSEN]
            visits -= _remove(walk, _pick(walk, walk.chosen[: walk.state[_CHOSEN]], _LEAST_LOSS))
        if walk.state[_UNMET] == 0:
            break
        for clause in walk.unmet[: walk.state[_UNMET]]:
            walk.weights[at(clause)] += 1
            visits -= _change_scores(walk, clause, 1)
        walk.state[_STEP] += 1
        walk.state[_RANDOM] = walk.state[_RANDOM] * _RANDOM_MULTIPLIER % _RANDOM_MODULUS
        clause = walk.unmet[walk.state[_RANDOM] % walk.state[_UNMET]]
        options = walk.clause_items[walk.clause_starts[clause] : walk.clause_starts[clause + 1]]
        visits -= _add(walk, options[_pick(walk, options, _MOST_GAIN)]) + _STEP_VISITS
    return visits


@kernel
def _take_in(walk: _Walk, starts: Array, members: Array) -> None:
    """Add clauses, in the form of `bitsets.to_sparse`. The walk must have space for them."""
    for row in range(len(starts) - 1):
        clause = walk.state[_CLAUSES]
        walk.state[_CLAUSES] += 1
        end = walk.clause_starts[clause]
        for item in members[starts[row] : starts[row + 1]]:
            walk.clause_items[end] = item
            end += 1
            walk.item_clauses[walk.item_ends[item]] = clause
            walk.item_ends[item] += 1
            if walk.is_chosen[item]:
                walk.hits[clause] += 1
                walk.hitters[clause] ^= item
        walk.clause_starts[clause + 1] = end
        if walk.hits[clause] == 0:
            _mark_unmet(walk, clause)
        elif walk.hits[clause] == 1:
            walk.score[walk.hitters[clause]] += walk.weights[clause]


def _new_walk(costs: Array, chosen: list[int], clauses: Array, spare: int) -> _Walk:
    """A walk from `chosen` with no clauses yet, but with space for these and any `spare` more."""
    items, count = len(costs), len(clauses) + spare
    item_starts = np.cumsum([0, *(bitsets.frequencies(clauses, items) + spare)])
    state = np.zeros(_STATE_SIZE, np.int64)
    state[_CHOSEN], state[_COST] = len(chosen), costs[chosen].sum()
    state[_STEP] = _TABU_STEPS + 1  # every item counts as moved at step 0, and none is tabu
    state[_RANDOM] = 1
    return _Walk(
        clause_starts=np.zeros(count + 1, np.int64),
        clause_items=np.empty(item_starts[-1], np.int32),
        item_starts=item_starts,
        item_ends=item_starts[:-1].copy(),
        item_clauses=np.empty(item_starts[-1], np.int32),
        costs=costs,
        inverse_costs=1 / np.maximum(costs, _LEAST_COST),
        weights=np.ones(count, np.int64),
        hits=np.zeros(count, np.int32),
        hitters=np.zeros(count, np.int32),
        score=np.zeros(items, np.int64),
        moved=np.zeros(items, np.int64),
        unmet=np.zeros(count, np.int32),
        unmet_place=np.zeros(count, np.int32),
        chosen=np.array(chosen + [0] * (items - len(chosen)), np.int32),
        is_chosen=np.isin(np.arange(items), chosen),
        state=state,
    )


class LocalSearch:
    """A local search that can be run in slices, and offers what it finds to an incumbent.

    Where clauses are many, it starts on the shortest and takes in those that its finds fail. The
    incumbent checks each find against all the clauses, and prunes it to a reduct.

    Args:
        incumbent: The problem, and the best reduct so far, from which the walk starts.
    """

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent = incumbent
        self._costs, self._shift = rounded_down(incumbent.costs, incumbent.upper)
        # A find must also beat the walk's last one. The incumbent may have turned that down, as
        # too large or as blocked, and the walk would then offer it for ever.
        self._below = incumbent.upper >> self._shift
        self._debt = 0  # visits past the last call's effort, which the next makes up for
        self._walk: _Walk | None = None
        self._clauses: list[Array] = []  # those that the walk has taken in

    def run(self, effort: float) -> None:
        """Go on for about `effort` seconds, or until there is nothing cheaper to look for."""
        incumbent = self._incumbent
        visits = int(effort * _VISITS_PER_SECOND) - self._debt
        if self._walk is None:
            self._walk = self._walk_with(self._first_clauses(), incumbent.best or [])
        while visits > 0 and not incumbent.done:
            walk, below = self._walk, min(self._below, incumbent.upper >> self._shift)
            if below <= incumbent.lower >> self._shift:
                break
            visits = sized(_wander, visits)(walk, below, visits)
            if visits > 0:
                visits -= self._offer(walk)
        self._debt = max(0, -visits)

    def _first_clauses(self) -> Array:
        """The clauses to start on: the shortest, as many as fit."""
        most = _FIRST_CLAUSES if self._incumbent.oracle else None
        clauses = self._incumbent.clauses.shortest(most).words
        fitting: Array = clauses[np.cumsum(bitsets.sizes(clauses)) <= _FIRST_MEMBERS]
        return fitting

    def _offer(self, walk: _Walk) -> int:
        """Offer the walk's set, and take in clauses that it fails. Returns the cost in visits."""
        incumbent = self._incumbent
        chosen = walk.chosen[: walk.state[_CHOSEN]].tolist()
        visits = _OFFER_VISITS + _OFFER_VISITS_PER_WORD * incumbent.clauses.words.size
        if incumbent.offer(chosen):
            self._below = int(walk.state[_COST])
        else:
            unmet = incumbent.clauses.hits(chosen) == 0
            self._walk = self._walk_with(
                incumbent.clauses.words[unmet][:_MOST_ADDED_CLAUSES], chosen
            )
        return visits + _OFFER_VISITS_PER_ITEM * len(chosen)

    def _walk_with(self, clauses: Array, chosen: list[int]) -> _Walk:
        """The walk with these clauses added or, if it has no space, a new one from `chosen`."""
        walk, incumbent = self._walk, self._incumbent
        self._clauses.append(clauses)
        if walk is None or walk.state[_CLAUSES] + len(clauses) > len(walk.hits):
            clauses = np.concatenate(self._clauses)
            whole = walk is None and not incumbent.oracle and len(clauses) == len(incumbent.clauses)
            spare = 0 if whole else _SPARE_MEMBERS // incumbent.items
            walk = _new_walk(self._costs, chosen, clauses, spare)
        starts, members = bitsets.to_sparse(clauses)
        sized(_take_in, _STEPS_PER_MEMBER * len(members))(walk, starts, members)
        return walk
