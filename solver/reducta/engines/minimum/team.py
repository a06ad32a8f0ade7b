"""The helpers of a proof on one component, and the share of the time that each gets.

Local search finds cheaper reducts, and the relaxations raise the bound. They work on a copy of the
incumbent, so what they learn does not slow the proof, and they can run on another thread. Each is a
generator that works for a turn and yields the effort, and is imported only at its first turn.
"""

from collections.abc import Iterator

from reducta.engines import policy
from reducta.engines.minimum.incumbent import Incumbent
from reducta_encodings.runtime.watch import poll

# All efforts are in seconds. Local search has this many times the proof's effort while it still
# improves: that is, until it has gone as long again, and a moment more, without a find.
_IMPROVING_SHARE, _MOMENT = 8.0, 0.002
# After that, the wider the gap, the less likely a proof and the more a better find is worth. So
# the share grows with the square of the gap, in steps of the cost and as a fraction of it,
# whichever gives less. It is capped so that the bound still rises.
_LEAST_SHARE, _MOST_SHARE = 0.05, 3.0
_SHARE_PER_SQUARED_STEP, _SHARE_PER_SQUARED_FRACTION = 0.05, 200.0
# A narrow gap can still be too hard to close. So the least share rises with the proof's effort,
# until the two are level at this much.
_LONG_PROOF = 20.0
# A gap of this many steps is wide enough for that cap, and its square still fits a float.
_WIDE_GAP = 1000
# The share of all the other effort that a relaxation has until it is solved. At a fifth, one that
# needs a tenth of the time is sure to get it.
_BOUNDING_SHARE = 0.2
# HiGHS is loaded no sooner than this, nor until a share of what its solve should take has passed.
_EFFORT_BEFORE_SIMPLEX, _SHARE_BEFORE_SIMPLEX = 0.15, 0.2


def _walking(incumbent: Incumbent) -> Iterator[float]:
    from reducta.engines.heuristics import long_walk

    yield from long_walk.walking(incumbent)


def _bounding_by_prices(incumbent: Incumbent) -> Iterator[float]:
    from reducta.engines.priced.tree import PricedTree

    yield from PricedTree(incumbent).bounding()


def _bounding_by_simplex(incumbent: Incumbent) -> Iterator[float]:
    """Solve the linear relaxation. To wait before that, it yields effort that it has not spent."""
    yield _BOUNDING_SHARE * _EFFORT_BEFORE_SIMPLEX
    from reducta.engines.solvers.branch_and_bound import BranchAndBound
    from reducta.engines.solvers.relaxation import expected_effort

    yield _BOUNDING_SHARE * _SHARE_BEFORE_SIMPLEX * expected_effort(incumbent)
    yield from BranchAndBound(incumbent).bounding()


class Team:
    """The helpers of one component.

    Args:
        incumbent: The component's own.
        needs_prices: False if its proof makes the bound by prices itself.

    Attributes:
        attention: The effort of the proofs for which it has been paid.
    """

    def __init__(self, incumbent: Incumbent, needs_prices: bool) -> None:
        self._incumbent = incumbent
        self._copy = copy = incumbent.copy()
        if copy.oracle is not None and copy.oracle.has_demands and not copy.takes_demands:
            copy.takes_demands = True
            copy.learn_seed()
        self.attention = 0.0
        self._walk = _walking(copy)
        self._walked = self._walked_at_last_find = 0.0
        self._bounders = [_bounding_by_simplex(copy)]
        if needs_prices and policy.can_price(copy) and policy.walks_on_lists(copy):
            self._bounders.insert(0, _bounding_by_prices(copy))
        # The effort of others for which local search and the bounds have yet to get their shares.
        self._walking_credit = self._bounding_credit = 0.0

    def pay(self, effort: float) -> None:
        """Take note of the effort that a proof has had."""
        self.attention += effort
        self._walking_credit += effort
        self._bounding_credit += effort

    def exchange(self) -> None:
        """Let the incumbent and the helpers' copy each take over what is better in the other."""
        self._incumbent.absorb(self._copy)
        self._copy.absorb(self._incumbent)
        self._copy.good_enough = self._incumbent.good_enough

    @property
    def is_owed(self) -> bool:
        """Whether local search has a turn coming."""
        return self._walking_credit > 0 and not self._copy.done

    def work(self, share: float | None = None) -> float:
        """Give the helpers one turn, if they are owed it. Returns the effort of local search.

        `share` fixes how much local search gets for each unit of the proof's effort.
        """
        copy, walked = self._copy, 0.0
        if self.is_owed:
            before = copy.upper
            walked = next(self._walk)
            self._walked += walked
            if copy.upper < before:
                self._walked_at_last_find = self._walked
            self._walking_credit -= walked / (share or self._walking_share())
            self._bounding_credit += walked
        while self._bounders and self._bounding_credit > 0 and not copy.done:
            poll()
            spent = next(self._bounders[0], None)
            if spent is None:
                self._bounders.pop(0)
            else:
                self._bounding_credit -= spent / _BOUNDING_SHARE
        return walked

    def _walking_share(self) -> float:
        """How much effort local search now gets for each unit of the proof's."""
        copy = self._copy
        if copy.wants_first_fit or self._walked < 2 * self._walked_at_last_find + _MOMENT:
            return _IMPROVING_SHARE
        gap = copy.upper - 1 - copy.lower
        by_fraction = _SHARE_PER_SQUARED_FRACTION * (gap / max(1, copy.upper)) ** 2
        by_steps = _SHARE_PER_SQUARED_STEP * min(gap, _WIDE_GAP) ** 2
        by_age = min(1.0, self.attention / _LONG_PROOF)
        return min(_MOST_SHARE, max(_LEAST_SHARE, by_age) + min(by_fraction, by_steps))
