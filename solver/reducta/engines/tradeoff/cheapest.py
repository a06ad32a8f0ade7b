"""A cheapest approximate reduct, straight from the loss.

The matrix has a clause for each maximal set that loses too much, and on a wide table there are
far more of those than there are small reducts. The frontier's search needs none of them.
"""

from contextlib import closing, suppress

from reducta.common.interrupts import STOPS
from reducta.common.status import Status
from reducta.engines import registry
from reducta.engines.minimum.incumbent import NOTHING_IS_ENOUGH
from reducta.engines.minimum.of_encoding import LOOKING, Optimum, Priced
from reducta.engines.parallel.workers import Workers
from reducta.engines.tradeoff.coverage_bound import CoverageBound
from reducta.engines.tradeoff.ground import Ground
from reducta.engines.tradeoff.search import LossSearch
from reducta_encodings.kinds.losses.loss import Aim
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets

# Low budgets are refuted first, so that a stop leaves a useful bound. The gap is halved this many
# times at most, and only while a try ends within this many tasks, or about half a second.
_HALVINGS, _TASKS_PER_TRY = 8, 25


class _Cheapest:
    """The cheapest set so far that loses at most `allowed`, and a cost that none is below."""

    def __init__(
        self, ground: Ground, allowed: int, workers: Workers, good_enough: int, priced: Priced
    ) -> None:
        self._ground, self._allowed, self._workers = ground, allowed, workers
        self._good_enough, self._priced = good_enough, priced
        self._relaxation = CoverageBound.if_useful(ground)
        self.best: list[int] | None = None
        self.lower, self.upper = 0, ground.cost_of(ground.candidates.tolist()) + 1

    @property
    def done(self) -> bool:
        return self.lower >= self.upper or (
            self.best is not None and self.upper <= self._good_enough
        )

    def offer(self, chosen: list[int] | None) -> None:
        """Keep a minimal set, if it is small enough and the cheapest so far."""
        ground = self._ground
        if (
            chosen is not None
            and len(chosen) <= ground.size
            and ground.cost_of(chosen) < self.upper
        ):
            self.best, self.upper = chosen, ground.cost_of(chosen)

    def search(self, budget: int, tasks: int | None = None) -> bool:
        """Look for the cheapest set within a budget, and say whether the search came to its end."""
        ground = self._ground
        goal = ground.goal(Aim.MINIMAL, self._allowed, budget)
        search = LossSearch(ground, goal, self._workers, self._relaxation)
        with closing(search.batches()) as batches:
            for done, batch in enumerate(batches):
                for chosen in bitsets.to_lists(batch):
                    self.offer(ground.pruned(chosen, self._allowed))
                if self.done or done == tasks:
                    return False
                cost = None if self.best is None else self._priced(self.upper)
                poll(Progress(LOOKING, cost=cost, bound=self._priced(self.lower)))
        self.lower = min(self.upper, budget + 1)
        return True


def cheapest_within(
    ground: Ground,
    allowed: int,
    workers: Workers,
    good_enough: int = NOTHING_IS_ENOUGH,
    priced: Priced = int,
) -> Optimum:
    """As `find_minimum`, for the sets that lose at most `allowed`. Its reduct has no given item."""
    found = _Cheapest(ground, allowed, workers, good_enough, priced)
    with suppress(*STOPS):
        found.offer(ground.quick(allowed))
        if found.best != ground.given and len(ground.candidates):
            found.lower = min(found.upper, int(ground.costs[ground.candidates].min()))
        for _ in range(_HALVINGS):
            budget = (found.lower + found.upper - 1) // 2
            if found.done or budget == found.upper - 1 or not found.search(budget, _TASKS_PER_TRY):
                break
        if not found.done:
            found.search(found.upper - 1)
    status = Status.LIMITED if found.done else Status.STOPPED
    if found.lower >= found.upper:
        status = Status.NO if found.best is None else Status.COMPLETE
    return Optimum(
        None if found.best is None else ground.added(found.best),
        found.lower,
        status,
        registry.SEARCH.name,
    )
