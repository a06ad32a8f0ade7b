"""Prove a minimum by branch and bound on its linear relaxation, with every step exact.

A MIP solver's proof rests on floating-point tolerances and cannot be checked afterwards. Here a
node is closed only by a bound that `Relaxation` has confirmed in integers. Floating-point values
decide nothing but the order of the work.

The open node with the lowest bound goes first, so the proved bound rises steadily, and the search
then dives from it, which keeps each solve close to the one before. It branches by pseudocosts:
the rise in the bound that fixing an item has brought so far.
"""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.solvers.relaxation import Relaxation, Solution
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll

# A value this close to 0 or 1 is whole within HiGHS's tolerance, and not worth branching on.
_WHOLE = 1e-6
# Strong branching: both sides of an item with no pseudocosts yet are solved on trial. That takes
# two solves, so it is done for at most this many items a node.
_TRIALS = 6


class _Node(NamedTuple):
    """The sets that hold the chosen items and only free ones besides. Nodes sort by bound."""

    bound: int
    estimate: float
    serial: int
    packed: Array  # the chosen and the free items, as bits
    branch: tuple[int, int, float] | None  # the item last fixed, its value, and how far it moved


class BranchAndBound:
    """A proof that can be advanced a little at a time, while others improve the incumbent."""

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent = incumbent
        self._relaxation = Relaxation(incumbent)
        self._serials = count()
        self._rises = np.zeros((2, incumbent.items))  # summed, for fixing each item to 0 and to 1
        self._times_fixed = np.zeros((2, incumbent.items))
        self._effort = 0.0
        self._open: list[_Node] = []
        everything = np.ones(incumbent.items, np.bool_)
        self._diving: _Node | None = self._node(incumbent.lower, 0.0, ~everything, everything)

    def bounding(self) -> Iterator[float]:
        """Raise the bound to that of the whole relaxation, and offer its solution, rounded up.

        Yields the effort of each solve.
        """
        incumbent, everything = self._incumbent, np.ones(self._incumbent.items, np.bool_)
        while not incumbent.done:
            solution = self._relaxation.solve(~everything, everything)
            incumbent.raise_bound(solution.bound)
            yield self._effort_since()
            rounded_up = solution.values > _WHOLE
            if solution.finished and self._is_last_word(rounded_up):
                return

    def proving(self) -> Iterator[float]:
        """Work until the incumbent is done, raising its bound. Yields the effort of each node."""
        incumbent = self._incumbent
        while not incumbent.done:
            self._diving = self._expand(self._diving or heapq.heappop(self._open))
            bounds = [self._open[0].bound] if self._open else []
            if self._diving is not None:
                bounds.append(self._diving.bound)
            incumbent.raise_bound(min(bounds, default=incumbent.upper))
            yield self._effort_since()

    def _effort_since(self) -> float:
        """The effort since this was last asked."""
        before, self._effort = self._effort, self._relaxation.effort
        return self._effort - before

    def _is_last_word(self, solution: Array) -> bool:
        """Offer the flagged items. False if they fail clauses, which the model takes in."""
        sufficient = self._incumbent.offer(np.flatnonzero(solution).tolist())
        return sufficient or not self._relaxation.take_in_unmet(solution.astype(np.float64))

    def _node(
        self,
        bound: int,
        estimate: float,
        chosen: Array,
        free: Array,
        branch: tuple[int, int, float] | None = None,
    ) -> _Node:
        return _Node(bound, estimate, next(self._serials), np.packbits([chosen, free], 1), branch)

    def _solve(self, chosen: Array, free: Array) -> Solution | None:
        """None if no set at all is left."""
        if self._relaxation.impossible(chosen, free):
            return None
        return self._relaxation.solve(chosen, free)

    def _expand(self, node: _Node) -> _Node | None:
        """Close a node, or split it. Returns the node to go on with, if it left one."""
        incumbent = self._incumbent
        if node.bound >= incumbent.upper:
            return None
        chosen, free = np.unpackbits(node.packed, 1, incumbent.items).view(np.bool_)
        solution = self._solve(chosen, free)
        if solution is None:
            return None
        bound = max(node.bound, solution.bound)
        if not solution.finished:
            return node._replace(bound=bound)
        if node.branch:
            self._learn(*node.branch, solution.estimate - node.estimate)
        if bound >= incumbent.upper:
            return None

        chosen = chosen | solution.needed
        free = free & ~solution.needed & ~solution.useless
        values = solution.values
        fractional = np.flatnonzero(free & (values > _WHOLE) & (values < 1 - _WHOLE))
        if len(fractional):
            item = self._best_branch(fractional, solution, chosen, free)
        else:
            if not self._is_last_word(chosen | (free & (values > 0.5))):
                return node._replace(bound=bound, branch=None)
            if bound >= incumbent.upper or not free.any():
                return None
            # The solution is whole, but the rounded bound falls short of its cost. With the dearest
            # item fixed, the others' costs are scaled up and lose less to rounding.
            options = np.flatnonzero(free)
            item = int(max(options, key=lambda each: (values[each] > 0.5, incumbent.costs[each])))

        without, holding = (
            self._node(
                bound,
                solution.estimate,
                *_fixed(chosen, free, item, value),
                (item, value, abs(value - values[item])),
            )
            for value in (0, 1)
        )
        heapq.heappush(self._open, without)
        return holding

    def _learn(self, item: int, value: int, moved: float, rise: float) -> None:
        if moved > _WHOLE:
            self._rises[value, item] += max(0.0, rise) / moved
            self._times_fixed[value, item] += 1

    def _merits(self, items: Array, values: Array) -> Array:
        """The product of the rises expected on the two sides, which favours a gain on both."""
        times = self._times_fixed
        usual = (self._rises.sum(axis=1) + _WHOLE) / (times.sum(axis=1) + _WHOLE)
        known = self._rises[:, items] / np.maximum(times[:, items], 1)
        rates = np.where(times[:, items] > 0, known, usual[:, None])
        rises = rates * [values[items], 1 - values[items]]
        merits: Array = np.maximum(rises / usual.sum(), _WHOLE).prod(axis=0)
        return merits

    def _best_branch(self, items: Array, solution: Solution, chosen: Array, free: Array) -> int:
        """The fractional item to branch on: one with a side that closes, or the best by merit."""
        values, upper = solution.values, self._incumbent.upper
        items = items[np.argsort(-self._merits(items, values), kind="stable")]
        untried = items[self._times_fixed[:, items].min(axis=0) == 0]
        for item in untried[:_TRIALS].tolist():
            for value in (0, 1):
                poll()
                trial = self._solve(*_fixed(chosen, free, item, value))
                reached = self._relaxation.as_estimate(upper) if trial is None else trial.estimate
                self._learn(item, value, abs(value - values[item]), reached - solution.estimate)
                if trial is None or trial.bound >= upper:
                    return int(item)
        return int(items[self._merits(items, values).argmax()])


def _fixed(chosen: Array, free: Array, item: int, value: int) -> tuple[Array, Array]:
    """The chosen and the free items, with one more fixed to 0 or 1."""
    chosen, free = chosen.copy(), free.copy()
    chosen[item], free[item] = value, False
    return chosen, free
