"""The linear relaxation of a minimum: solved by HiGHS in floating point, confirmed in integers.

Give each clause any price y >= 0, and call an item's cost less the prices of its clauses its
*reduced cost*. Then every hitting set costs at least the sum of the prices plus the sum of the
negative reduced costs. This is weak duality, and it holds whatever the prices are. So HiGHS only
suggests prices: they are rounded to integers, and the bound is worked out exactly. A rounding
error can weaken a bound, but never make it false. The idea is Neumaier and Shcherbina's ("Safe
bounds in linear and mixed-integer linear programming", 2004).
"""

from typing import NamedTuple

import highspy
import numpy as np

from reducta.engines.incumbent import Incumbent
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets

# HiGHS's tolerances are absolute, so it gets costs scaled to at most 2**10.
_COST_BITS = 10
# Breaking a size limit costs 2**10 times the dearest item, so that HiGHS always has a solution.
_PENALTY_BITS = 10
# Costs are scaled anew once the dearest free item has fallen this many bits below the scale.
_RESCALE_BITS = 8
# A long solve returns this often, so that it can be stopped. The next call goes on from there.
_SLICE_SECONDS = 0.25
# Two sums of this many bits can be added or subtracted in an `int64`.
_SUM_BITS = 61


class Solution(NamedTuple):
    """What the relaxation says of the sets that hold the chosen items and only free ones besides.

    Attributes:
        bound: No such set costs less. This is exact.
        needed: The free items that every such set holds, if it beats the best so far. Exact.
        useless: The free items that none of those holds. Exact.
        values: HiGHS's value for each item, from 0 to 1. Only a guide.
        estimate: The bound before it was rounded up. Only a guide.
        finished: False if the solve ran out of its slice of time.
    """

    bound: int
    needed: Array
    useless: Array
    values: Array
    estimate: float
    finished: bool


def _times_power_of_two(number: int, exponent: int) -> int:
    """`number * 2**exponent`, rounded down."""
    return number << exponent if exponent >= 0 else number >> -exponent


def _run_sums(values: Array, starts: Array) -> Array:
    """The sum of `values[starts[i]:starts[i + 1]]` for each i. A run may be empty."""
    totals = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=totals[1:])
    return np.diff(totals[starts])


class Relaxation:
    """One HiGHS model, whose basis carries over from each solve to the next.

    Its rows are the clauses, each of which needs one item, and then the *limits*, each of which
    allows only so many: the size limit, and one for each blocked reduct.

    Attributes:
        iterations: The simplex iterations so far.
        entries: The size of the model, as items summed over the rows.
    """

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent = incumbent
        items = incumbent.items
        limits = {reduct: reduct.bit_count() - 1 for reduct in incumbent.blocked}
        if incumbent.max_size is not None and incumbent.max_size < items:
            limits[(1 << items) - 1] = incumbent.max_size
        self._clauses = len(incumbent.clauses)
        rows = np.concatenate([incumbent.clauses.words, bitsets.from_masks(limits, items)])
        self._right_sides = np.array([1] * self._clauses + list(limits.values()), np.int64)
        self._row_starts, self._row_items = bitsets.to_sparse(rows)
        self._item_starts, self._item_rows = bitsets.to_sparse(bitsets.transpose(rows, items))
        self.entries = len(self._row_items)
        self.iterations = 0

        # The bits of a cost in the integer check, chosen so that no sum there can overflow.
        penalty_bits = _PENALTY_BITS if limits else 0
        self._bits = _SUM_BITS - (self.entries + items).bit_length() - penalty_bits
        self._scale: int | None = None
        self._scaled_costs = np.zeros(items, np.int64)
        self._low, self._high = np.zeros(items), np.ones(items)
        self._highs = self._model(len(limits))

    def _model(self, limits: int) -> highspy.Highs:
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("presolve", "off")  # it would throw the basis away at every solve
        # The simplex method is serial. Asking for one thread would make every solve fail in a
        # program that has run HiGHS with more.
        highs.setOptionValue("solver", "simplex")
        highs.addVars(len(self._low), self._low, self._high)
        is_clause = np.arange(len(self._right_sides)) < self._clauses
        highs.addRows(
            len(is_clause),
            np.where(is_clause, 1.0, -np.inf),
            np.where(is_clause, np.inf, self._right_sides),
            self.entries,
            self._row_starts[:-1].astype(np.int32),
            self._row_items,
            np.ones(self.entries),
        )
        penalty = 2.0 ** (_COST_BITS + _PENALTY_BITS)
        for row in range(self._clauses, self._clauses + limits):
            highs.addCol(penalty, 0, np.inf, 1, np.array([row], np.int32), np.array([-1.0]))
        return highs

    def impossible(self, chosen: Array, free: Array) -> bool:
        """Whether a clause has no item left, or the chosen items already break a limit."""
        available = _run_sums((chosen | free)[self._row_items], self._row_starts)
        if not available[: self._clauses].all():
            return True
        limit_starts = self._row_starts[self._clauses :]
        held = _run_sums(chosen[self._row_items[limit_starts[0] :]], limit_starts - limit_starts[0])
        return bool((held > self._right_sides[self._clauses :]).any())

    def solve(self, chosen: Array, free: Array) -> Solution:
        """Solve with the `chosen` items at 1, the `free` ones open and all others at 0."""
        scale = self._rescale(free)
        self._fix(chosen, free)
        highs = self._highs
        highs.setOptionValue("time_limit", highs.getRunTime() + _SLICE_SECONDS)
        highs.run()
        self.iterations += max(0, highs.getInfoValue("simplex_iteration_count")[1])
        found = highs.getSolution()
        prices = self._whole_prices(np.array(found.row_dual))

        reduced = self._scaled_costs * free - _run_sums(prices[self._item_rows], self._item_starts)
        total = int(prices @ self._right_sides + reduced[chosen | (free & (reduced < 0))].sum())
        paid = int(self._incumbent.costs[chosen].sum())
        shift = self._bits - scale
        # To go against the sign of an item's reduced cost adds its size to the total.
        margin = _times_power_of_two(self._incumbent.upper - 1 - paid, shift) - total
        decided = free & (np.abs(reduced) > margin)
        return Solution(
            bound=paid - _times_power_of_two(-max(0, total), -shift),
            needed=decided & (reduced < 0),
            useless=decided & (reduced > 0),
            values=np.resize(np.nan_to_num(found.col_value), len(free)),
            estimate=paid + total * 2.0**-shift,
            finished=highs.getModelStatus() != highspy.HighsModelStatus.kTimeLimit,
        )

    def _rescale(self, free: Array) -> int:
        """Scale the costs to the dearest free item, so that a huge fixed one hides no others."""
        costs = self._incumbent.costs
        scale = int(costs[free].max(initial=0)).bit_length()
        if self._scale is not None and 0 <= self._scale - scale <= _RESCALE_BITS:
            return self._scale
        self._scale = scale
        self._scaled_costs = np.array(
            [
                _times_power_of_two(min(cost, 1 << scale), self._bits - scale)
                for cost in costs.tolist()
            ],
            np.int64,
        )
        floats = self._scaled_costs * 2.0 ** (_COST_BITS - self._bits)
        self._highs.changeColsCost(len(floats), np.arange(len(floats), dtype=np.int32), floats)
        return scale

    def _fix(self, chosen: Array, free: Array) -> None:
        low, high = chosen.astype(np.float64), (chosen | free).astype(np.float64)
        changed = np.flatnonzero((low != self._low) | (high != self._high)).astype(np.int32)
        if len(changed):
            self._highs.changeColsBounds(len(changed), changed, low[changed], high[changed])
        self._low, self._high = low, high

    def _whole_prices(self, duals: Array) -> Array:
        """The duals as integers with the signs that the proof needs: limits' are not positive."""
        duals = np.resize(np.nan_to_num(duals), len(self._right_sides))
        most = 2.0 ** (_COST_BITS + (_PENALTY_BITS if len(duals) > self._clauses else 0))
        duals[: self._clauses] = duals[: self._clauses].clip(0, most)
        duals[self._clauses :] = duals[self._clauses :].clip(-most, 0)
        return (duals * 2.0 ** (self._bits - _COST_BITS)).astype(np.int64)
