"""Prove a minimum by depth-first branch and bound on the Lagrangian bound of `prices`.

A node starts from its parent's prices, and needs only a few passes. Its reduced costs then rule
out every item that would take the bound past the best reduct so far, so the problem shrinks fast
on the way down (Balas and Carrera, 1996). It branches on the item that the relaxation spends most
on: first with it, and then without. Going without is no new level, so the depth is at most the
size of a reduct, and the root's bound rises as its children close.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.priced.prices import UNIT_BITS, Ascent, Relaxed, ascend, reduced_cost
from reducta_encodings.runtime.kernels import Array, at, kernel, sized
from reducta_encodings.sets.lists import Lists

# Turns seconds of effort into visits of entries: about what one core makes.
_VISITS_PER_SECOND = 3_000_000_000
# An item or a clause costs a pass as much as this many entries, and a node this many passes more.
_VISITS_PER_ROW = 6
_PASSES_PER_NODE = 4
# A turn takes about this many seconds, so that the others soon get theirs.
_TURN = 0.005
# At the root, each ascent goes on from the last with a shorter step. Below it, one has to do.
_ROOT_ASCENTS = [Ascent(40, step, 8) for step in (0.5, 0.5, 0.2, 0.1, 0.05, 0.02)]
_NODE_ASCENT = Ascent(20, 0.5, 5)
# A shake takes up to this share off each price.
_SHAKE = 0.2
# Prices are kept for this many levels, in a ring. Any prices give a true bound, so a level that
# has lost its own only starts from worse ones.
_KEPT_LEVELS = 16


class _Tree(NamedTuple):
    """A path from the root. A level has taken the items of the levels before it.

    Attributes:
        holders: The clauses of each item.
        costs: Each item's cost, in the fine unit.
        order: All the items. A level may still take just the first `free[level]` of them.
        free: See `order`.
        taken: The item that each level took for the next.
        paid: The cost of the items that each level has.
        lacking: How many items each clause needs beside those of the deepest level.
        prices: A row of the clauses' prices for each of the `_KEPT_LEVELS`.
        unmet: Scratch: the clause that each of the node's own numbers stands for.
        numbers: Scratch: the node's own number for each clause, or -1 if it is met.
        options: Scratch: how many free items each of the node's clauses has.
    """

    holders: Lists
    costs: Array
    order: Array
    free: Array
    taken: Array
    paid: Array
    lacking: Array
    prices: Array
    unmet: Array
    numbers: Array
    options: Array


@kernel
def _count_hits(tree: _Tree, item: int, change: int) -> None:
    holders = tree.holders
    for clause in holders.members[holders.starts[item] : holders.starts[item + 1]]:
        tree.lacking[at(clause)] -= change


@kernel
def _give_up(tree: _Tree, level: int, place: int) -> None:
    """Make the item at this place no longer free. The level's last free one takes the place."""
    tree.free[level] -= 1
    last = tree.free[level]
    tree.order[place], tree.order[last] = tree.order[last], tree.order[place]


@kernel
def _load_clauses(tree: _Tree, relaxed: Relaxed, level: int) -> int:
    """Number a level's unmet clauses, and give them their prices. Returns how many they are."""
    count = 0
    for clause in range(len(tree.lacking)):
        tree.numbers[clause] = -1
        if tree.lacking[clause] > 0:
            relaxed.demands[at(count)] = tree.lacking[clause]
            tree.numbers[clause], tree.unmet[at(count)] = count, clause
            relaxed.prices[at(count)] = tree.prices[at(level % _KEPT_LEVELS), clause]
            tree.options[at(count)] = 0
            count += 1
    return count


@kernel
def _load_items(tree: _Tree, relaxed: Relaxed, level: int, room: int) -> None:
    """Give the node the level's free items, less any that meet nothing or cost over `room`."""
    holders, place = tree.holders, 0
    while place < tree.free[level]:
        item, end = tree.order[place], relaxed.starts[place]
        if tree.costs[item] <= room:
            for clause in holders.members[holders.starts[item] : holders.starts[item + 1]]:
                relaxed.clauses[at(end)] = tree.numbers[at(clause)]
                # A met clause is written over by the next. A branch would be mispredicted.
                end += tree.numbers[at(clause)] >= 0
        if end == relaxed.starts[place]:
            _give_up(tree, level, place)
        else:
            relaxed.costs[place], relaxed.starts[place + 1] = tree.costs[item], end
            place += 1


@kernel
def _choose_item(tree: _Tree, relaxed: Relaxed, level: int, clauses: int, margin: int) -> int:
    """Rule out the items whose reduced cost passes the `margin`, and choose one to branch on.

    Returns:
        That item, which is no longer free; or -1 if some clause has too few items left.
    """
    best, best_merit = -1, -1.0
    for place in range(tree.free[level] - 1, -1, -1):
        reduced = reduced_cost(relaxed, place)
        if reduced > margin:
            _give_up(tree, level, place)
            continue
        for clause in relaxed.clauses[relaxed.starts[place] : relaxed.starts[place + 1]]:
            tree.options[at(clause)] += 1
        # The second term only breaks ties, for the lower reduced cost.
        merit = relaxed.values[place] * relaxed.costs[place] + 1 / (2 + max(0, reduced))
        if merit > best_merit:
            best, best_merit = tree.order[place], merit
    for clause in range(clauses):
        if tree.options[clause] < relaxed.demands[clause]:
            return -1
    place = 0
    while tree.order[place] != best:
        place += 1
    _give_up(tree, level, place)
    return best


@kernel
def _explore(
    tree: _Tree, relaxed: Relaxed, level: int, ascent: Ascent, most: int, unit: int, visits: int
) -> tuple[int, bool, int, int]:
    """Search on from `level` for a set that costs `most` or less.

    It pauses at a find, once its visits are spent, and each time that it has bounded the root.
    With no visits it only bounds the level, and does not branch.

    Returns:
        The level to go on from, or -1 at the end; whether that level's items meet every clause;
        the root's bound if it has just been worked out, and else 0; and the visits made.
    """
    made = 0
    while level >= 0 and made <= visits:
        room, at_root = most - tree.paid[level], level == 0
        clauses = _load_clauses(tree, relaxed, level)
        if clauses == 0 and room >= 0:
            return level, True, 0, made
        _load_items(tree, relaxed, level, room)
        items = tree.free[level]
        bound, passes = ascend(relaxed, items, clauses, ascent, room, room + unit)
        per_pass = relaxed.starts[items] + _VISITS_PER_ROW * (items + clauses)
        made += (passes + _PASSES_PER_NODE) * per_pass + len(tree.lacking)
        item = -1
        if bound <= room:
            for clause in range(clauses):
                for row in (level, level + 1):
                    tree.prices[at(row % _KEPT_LEVELS), tree.unmet[clause]] = relaxed.prices[clause]
            if visits == 0:
                return level, False, bound, made
            item = _choose_item(tree, relaxed, level, clauses, room - bound)
        if item < 0:
            level -= 1
            if level >= 0:
                _count_hits(tree, tree.taken[level], -1)
            continue
        tree.taken[level], tree.free[level + 1] = item, tree.free[level]
        tree.paid[level + 1] = tree.paid[level] + tree.costs[item]
        _count_hits(tree, item, 1)
        level += 1
        if at_root:
            return level, False, bound, made
    return level, False, 0, made


class PricedTree:
    """A proof that goes on in turns, while others improve the incumbent.

    Args:
        incumbent: A question that `policy.can_price`.
    """

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent = incumbent
        clauses, items = incumbent.clauses, incumbent.items
        self._unit = 1 << (UNIT_BITS - int(incumbent.costs.max()).bit_length())
        self._relaxed = Relaxed.with_room(items, len(clauses), clauses.entries)
        self._tree = tree = _Tree(
            holders=clauses.occurrences,
            costs=incumbent.costs * self._unit,
            order=np.arange(items),
            free=np.full(items + 1, items),
            taken=np.zeros(items + 1, np.int64),
            paid=np.zeros(items + 1, np.int64),
            lacking=incumbent.demands.astype(np.int32),
            prices=np.zeros((_KEPT_LEVELS, len(clauses)), np.int32),
            unmet=np.zeros(len(clauses), np.int32),
            numbers=np.zeros(len(clauses), np.int32),
            options=np.zeros(len(clauses), np.int32),
        )
        # At first each clause has the least that any of its items costs for each of its clauses.
        shares = tree.costs // np.maximum(1, tree.holders.sizes())
        tree.prices[0] = np.minimum.reduceat(
            shares[clauses.lists.members], clauses.lists.starts[:-1]
        )
        self._level = 0

    def bounding(self) -> Iterator[float]:
        """Raise the bound at the root. Yields the effort of each turn."""
        for ascent in _ROOT_ASCENTS:
            if not self._incumbent.done:
                yield self._turn(ascent, visits=0)

    def proving(self) -> Iterator[float]:
        """Work until the incumbent is done. Yields the effort of each turn."""
        yield from self.bounding()
        while not self._incumbent.done:
            yield self._turn(_NODE_ASCENT, int(_TURN * _VISITS_PER_SECOND))

    def shake(self, chance: np.random.Generator) -> None:
        """Disturb the root's prices, so that `bounding` ends at others that are as good."""
        prices = self._tree.prices[0]
        prices[:] = prices * chance.uniform(1 - _SHAKE, 1, len(prices))

    def reduced_costs(self) -> Array:
        """Each item's cost less the prices of its clauses at the root, in the fine unit."""
        tree = self._tree
        reduced: Array = tree.costs - tree.holders.sums(tree.prices[0])
        return reduced

    def _turn(self, ascent: Ascent, visits: int) -> float:
        incumbent, unit = self._incumbent, self._unit
        explore = sized(
            _explore, visits + ascent.passes * incumbent.clauses.entries * _VISITS_PER_ROW
        )
        most = (incumbent.upper - 1) * unit
        self._level, found, bound, made = explore(
            self._tree, self._relaxed, self._level, ascent, most, unit, visits
        )
        if found:  # That lowers `upper`, so the next turn closes this node.
            incumbent.offer(self._tree.taken[: self._level].tolist())
        incumbent.raise_bound(incumbent.upper if self._level < 0 else -(-int(bound) // unit))
        return float(made / _VISITS_PER_SECOND)
