"""The linear relaxation of a minimum: solved by HiGHS in floating point, confirmed in integers.

Give each clause any price y >= 0, and call an item's cost less the prices of its clauses its
*reduced cost*. Then every hitting set costs at least the sum of the prices plus the sum of the
negative reduced costs. This is weak duality, and it holds whatever the prices are. So HiGHS only
suggests prices: they are rounded to integers, and the bound is worked out exactly. A rounding
error can weaken a bound, but never make it false. The idea is Neumaier and Shcherbina's ("Safe
bounds in linear and mixed-integer linear programming", 2004).

Where the clauses far outnumber the items, few of them bind. So the model starts on the shortest,
and takes in the others as its solutions fall short of them.
"""

from typing import NamedTuple

import highspy
import numpy as np

from reducta.engines.minimum.incumbent import Incumbent
from reducta_encodings.presolve.vast_costs import excess_bits
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import flags_of

# HiGHS's tolerances are absolute, so it gets costs scaled to at most 2**10.
_COST_BITS = 10
# Breaking a size limit costs 2**10 times the dearest item, so that HiGHS always has a solution.
_PENALTY_BITS = 10
# Costs are scaled anew once the dearest free item has fallen this many bits below the scale.
_RESCALE_BITS = 8
# A long solve returns this often, so that it can be stopped. The next call goes on from there.
_SLICE_SECONDS = 0.1
# Two sums of this many bits can be added or subtracted in an `int64`.
_SUM_BITS = 61
# The model starts on this many clauses for each item and, where they are long, on no more than
# this many entries, unless that is about all. It takes in up to this many more at a time.
_FIRST_CLAUSES_PER_ITEM, _FIRST_ENTRIES = 10, 30_000
_ADDED_AT_ONCE = 50
# A solution that is this near to a clause's demand meets it, as far as HiGHS can tell.
_SHORTFALL = 1e-5
# A model of the time taken, in seconds. Unlike the clock, it makes a run repeat exactly.
_SOLVE_SECONDS, _ENTRY_SECONDS, _PIVOT_SECONDS, _CHECK_SECONDS = 4e-4, 3e-8, 3e-8, 2e-9
# A pivot visits every row and column, but of a sparse model's entries only about one in this many.
_ENTRIES_PER_VISIT = 8


class Solution(NamedTuple):
    """What the relaxation says of the sets that hold the chosen items and only free ones besides.

    Attributes:
        bound: No such set costs less. This is exact.
        needed: The free items that every such set holds, if it beats the best so far. Exact.
        useless: The free items that none of those holds. Exact.
        values: HiGHS's value for each item, from 0 to 1. Only a guide.
        estimate: The bound before it was rounded up. Only a guide.
        finished: False if the solve ran out of its slice of time, or has taken in more clauses.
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


def _pivot_seconds(items: int, rows: int, entries: int) -> float:
    return _PIVOT_SECONDS * (items + rows + entries / _ENTRIES_PER_VISIT)


def _first_clauses(incumbent: Incumbent) -> Array:
    """The places of the clauses that the model starts on."""
    clauses = incumbent.clauses
    shortest = np.argsort(clauses.sizes, kind="stable")[: _FIRST_CLAUSES_PER_ITEM * clauses.items]
    if clauses.sparse or (incumbent.oracle is None and len(clauses) <= clauses.items):
        return shortest
    few: Array = shortest[np.cumsum(clauses.sizes[shortest]) <= _FIRST_ENTRIES]
    return few


def expected_effort(incumbent: Incumbent) -> float:
    """About how many seconds the first solve takes: a pivot for each item or clause that binds."""
    sizes = incumbent.clauses.sizes[_first_clauses(incumbent)]
    pivot = _pivot_seconds(incumbent.items, len(sizes), int(sizes.sum()))
    return pivot * min(incumbent.items, len(sizes))


class Relaxation:
    """One HiGHS model, whose basis carries over from each solve to the next.

    Its rows are the *limits*, each of which allows only so many items: the size limit, and one for
    each blocked reduct. Then come the clauses that it has taken in, each with its demand.

    Attributes:
        effort: About how many seconds all the solves have taken.
    """

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent = incumbent
        self.effort = 0.0
        self._excess_bits = excess_bits(int(incumbent.costs.sum()))
        items = incumbent.items
        limits = {reduct: reduct.bit_count() - 1 for reduct in incumbent.blocked}
        if incumbent.max_size is not None and incumbent.max_size < items:
            limits[(1 << items) - 1] = incumbent.max_size
        self._limits = len(limits)
        self._rows = self._columns = Lists.of([])
        self._right_sides = np.zeros(0, np.int64)
        self._taken_in = np.zeros(0, np.int64)
        self._bits = 0
        self._scale: int | None = None
        self._scaled_costs = np.zeros(items, np.int64)
        self._low, self._high = np.zeros(items), np.ones(items)

        self._highs = highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("presolve", "off")  # it would throw the basis away at every solve
        # The simplex method is serial. Asking for one thread would make every solve fail in a
        # program that has run HiGHS with more.
        highs.setOptionValue("solver", "simplex")
        highs.addVars(items, self._low, self._high)
        if limits:
            rows = Lists(*bitsets.to_sparse(bitsets.from_masks(limits, items)))
            self._add_rows(rows, np.array(list(limits.values())), at_most=True)
        penalty = 2.0 ** (_COST_BITS + _PENALTY_BITS)
        for row in range(self._limits):
            highs.addCol(penalty, 0, np.inf, 1, np.array([row], np.int32), np.array([-1.0]))
        self._take_in(_first_clauses(incumbent))

    def _add_rows(self, rows: Lists, right_sides: Array, at_most: bool = False) -> None:
        unbounded, entries = np.full(len(right_sides), np.inf), len(rows.members)
        low, high = (-unbounded, right_sides) if at_most else (right_sides, unbounded)
        starts = rows.starts[:-1].astype(np.int32)
        self._highs.addRows(len(low), low, high, entries, starts, rows.members, np.ones(entries))
        self._rows = Lists.joined([self._rows, rows])
        self._right_sides = np.concatenate([self._right_sides, right_sides])

    def _take_in(self, places: Array) -> None:
        """Add the incumbent's clauses at these places."""
        incumbent = self._incumbent
        self._add_rows(incumbent.clauses.rows(places).lists, incumbent.demands[places])
        self._taken_in = np.concatenate([self._taken_in, places])
        self._columns = self._rows.transposed(incumbent.items)
        # The bits of a cost in the integer check, chosen so that no sum there can overflow.
        bits = _SUM_BITS - (len(self._rows.members) + incumbent.items).bit_length()
        if self._limits:
            bits -= _PENALTY_BITS
        if bits != self._bits:
            self._bits, self._scale = bits, None

    def take_in_unmet(self, values: Array) -> bool:
        """Add the clauses that these values fall furthest short of. Returns whether any were."""
        clauses = self._incumbent.clauses
        if len(self._taken_in) == len(clauses):
            return False
        shortfalls = self._incumbent.demands - clauses.sums(values)
        self.effort += _CHECK_SECONDS * len(clauses) * np.count_nonzero(values)
        short = np.flatnonzero((shortfalls > _SHORTFALL) & ~flags_of(self._taken_in, len(clauses)))
        if len(short):
            most = _ADDED_AT_ONCE
            if clauses.sparse:  # Very many may bind, so the model grows by a quarter at a time.
                most = max(most, len(self._taken_in) // 4)
            self._take_in(short[np.argsort(-shortfalls[short], kind="stable")[:most]])
        return len(short) > 0

    def impossible(self, chosen: Array, free: Array) -> bool:
        """Whether a clause has too few items left, or the chosen items already break a limit."""
        limits, right_sides = self._limits, self._right_sides
        if (self._rows.sums(chosen | free) < right_sides)[limits:].any():
            return True
        return bool(limits and (self._rows.sums(chosen) > right_sides)[:limits].any())

    def solve(self, chosen: Array, free: Array) -> Solution:
        """Solve with the `chosen` items at 1, the `free` ones open and all others at 0."""
        scale = self._rescale(free)
        self._fix(chosen, free)
        highs, entries = self._highs, len(self._rows.members)
        highs.setOptionValue("time_limit", highs.getRunTime() + _SLICE_SECONDS)
        highs.run()
        pivots = max(0, highs.getInfoValue("simplex_iteration_count")[1])
        self.effort += _SOLVE_SECONDS + _ENTRY_SECONDS * entries
        self.effort += pivots * _pivot_seconds(len(free), len(self._right_sides), entries)
        found = highs.getSolution()
        prices = self._whole_prices(np.array(found.row_dual))

        reduced = self._scaled_costs * free - self._columns.sums(prices)
        total = int(prices @ self._right_sides + reduced[chosen | (free & (reduced < 0))].sum())
        paid = int(self._incumbent.costs[chosen].sum())
        shift = self._bits - scale
        # To go against the sign of an item's reduced cost adds its size to the total.
        margin = _times_power_of_two(self._incumbent.upper - 1 - paid, shift) - total
        decided = free & (np.abs(reduced) > margin)
        values = np.resize(np.nan_to_num(found.col_value), len(free))
        in_time = highs.getModelStatus() != highspy.HighsModelStatus.kTimeLimit
        return Solution(
            bound=paid - _times_power_of_two(-max(0, total), -shift),
            needed=decided & (reduced < 0),
            useless=decided & (reduced > 0),
            values=values,
            estimate=self.as_estimate(paid) + total * 2.0 ** (-shift - self._excess_bits),
            finished=in_time and (margin < 0 or not self.take_in_unmet(values)),
        )

    def as_estimate(self, cost: int) -> float:
        """A cost on the scale of `Solution.estimate`, which is its own unless costs are vast."""
        return float(cost >> self._excess_bits)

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
        most = 2.0 ** (_COST_BITS + (_PENALTY_BITS if self._limits else 0))
        duals[: self._limits] = duals[: self._limits].clip(-most, 0)
        duals[self._limits :] = duals[self._limits :].clip(0, most)
        return (duals * 2.0 ** (self._bits - _COST_BITS)).astype(np.int64)
