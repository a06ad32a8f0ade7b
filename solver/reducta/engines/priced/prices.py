"""A lower bound from a price for each clause, raised by the subgradient method.

Give each clause any price from 0 up, and call an item's cost less the prices of its clauses its
*reduced cost*. Every hitting set then costs at least the sum of the prices, each times its
clause's demand, plus the sum of the negative reduced costs.

The best prices give the bound of the linear relaxation, and a few dozen passes over the entries
come near it, which is far sooner than the simplex method gets there. Prices and costs are whole
numbers in a fine unit, so every bound is exact. Only the next step's direction is a float.
"""

from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.kernels import Array, at, kernel

# The dearest item costs at most this many of the fine units, and so does a price. Then no sum
# over the entries that a store may hold can overflow.
UNIT_BITS = 30
# The direction keeps this share of the last one, which damps the method's zigzag.
_MOMENTUM = 0.7
# The step is cut to this share each time that the bound has not risen for a while.
_STEP_DECAY = 0.6
# An item's value is a running mean of whether its reduced cost was negative, and the latest pass
# has at least this share in it. That approaches its value in the linear relaxation.
_LATEST_SHARE = 0.05


class Relaxed(NamedTuple):
    """Some items and the clauses that they must meet, both numbered afresh, with room for more.

    Attributes:
        starts: Item i is in the clauses `clauses[starts[i]:starts[i + 1]]`.
        clauses: See `starts`.
        costs: Each item's cost.
        demands: How many items each clause needs.
        prices: Each clause's price.
        best_prices: The prices that gave the best bound.
        lacks: For each clause, its demand less the number of its items of negative reduced cost.
        direction: For each clause, where its price is heading.
        values: For each item, an estimate of its value in the linear relaxation.
    """

    starts: Array
    clauses: Array
    costs: Array
    demands: Array
    prices: Array
    best_prices: Array
    lacks: Array
    direction: Array
    values: Array

    @classmethod
    def with_room(cls, items: int, clauses: int, entries: int) -> "Relaxed":
        """Zeros for so many items, clauses and entries."""
        return cls(
            starts=np.zeros(items + 1, np.int64),
            clauses=np.zeros(entries + 1, np.int32),
            costs=np.zeros(items, np.int64),
            demands=np.zeros(clauses, np.int64),
            prices=np.zeros(clauses, np.int64),
            best_prices=np.zeros(clauses, np.int64),
            lacks=np.zeros(clauses, np.int64),
            direction=np.zeros(clauses),
            values=np.zeros(items),
        )


class Ascent(NamedTuple):
    """How to raise a bound.

    Attributes:
        passes: How many passes over the entries to make at most.
        step: The first step, as a share of the one that would reach the target on a straight path.
        patience: The step is cut after this many passes in a row with no rise.
    """

    passes: int
    step: float
    patience: int


@kernel
def reduced_cost(relaxed: Relaxed, item: int) -> int:
    """An item's cost less the present prices of its clauses."""
    reduced = relaxed.costs[at(item)]
    for clause in relaxed.clauses[relaxed.starts[at(item)] : relaxed.starts[at(item + 1)]]:
        reduced -= relaxed.prices[at(clause)]
    return int(reduced)


@kernel
def _evaluate(relaxed: Relaxed, items: int, clauses: int, share: float) -> int:
    """The bound of the present prices. Sets `lacks`, and gives the pass its `share` of `values`."""
    bound = 0
    for clause in range(clauses):
        bound += relaxed.prices[clause] * relaxed.demands[clause]
        relaxed.lacks[clause] = relaxed.demands[clause]
    for item in range(items):
        reduced = reduced_cost(relaxed, item)
        relaxed.values[item] *= 1 - share
        if reduced < 0:
            bound += reduced
            relaxed.values[item] += share
            for clause in relaxed.clauses[relaxed.starts[item] : relaxed.starts[item + 1]]:
                relaxed.lacks[at(clause)] -= 1
    return bound


@kernel
def _move_prices(relaxed: Relaxed, clauses: int, share: float, rise: float) -> None:
    """Give `lacks` its `share` of the direction, and go far enough for the bound to `rise`."""
    squares = 0
    for clause in range(clauses):
        heading = share * relaxed.lacks[clause] + (1 - share) * relaxed.direction[clause]
        relaxed.direction[clause] = heading
        if heading > 0 or relaxed.prices[clause] > 0:
            # In whole numbers, since the compiler may not reorder a sum of floats to vectorise it.
            squares += int(heading * heading * 1024)
    length = rise * 1024 / (squares + 1)
    for clause in range(clauses):
        price = relaxed.prices[clause] + length * relaxed.direction[clause]
        relaxed.prices[clause] = int(min(max(price, 0.0), 2.0**UNIT_BITS))


@kernel
def ascend(
    relaxed: Relaxed, items: int, clauses: int, ascent: Ascent, enough: int, target: int
) -> tuple[int, int]:
    """Raise the bound from the present prices, and leave the best in their place.

    Args:
        relaxed: The problem.
        items: How many of its items are in use.
        clauses: How many of its clauses are.
        ascent: How to go about it.
        enough: A bound above this ends the work.
        target: The bound that the steps aim at, which must be above `enough`.

    Returns:
        The best bound, and how many passes were made.
    """
    best, step, idle, passes = 0, ascent.step, 0, 0
    while passes < ascent.passes and (passes == 0 or best <= enough):
        passes += 1
        bound = _evaluate(relaxed, items, clauses, max(_LATEST_SHARE, 1 / passes))
        idle += 1
        if bound > best or passes == 1:
            best, idle = bound, 0
            for clause in range(clauses):
                relaxed.best_prices[clause] = relaxed.prices[clause]
        elif idle >= ascent.patience:
            step, idle = step * _STEP_DECAY, 0
        _move_prices(relaxed, clauses, max(1 - _MOMENTUM, 1 / passes), step * (target - bound))
    for clause in range(clauses):
        relaxed.prices[clause] = relaxed.best_prices[clause]
    return best, passes
