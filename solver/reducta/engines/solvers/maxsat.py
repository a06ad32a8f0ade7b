"""The minimum by core-guided MaxSAT, with PySAT's RC2.

The clauses are hard, and leaving each item out is soft. Every core that RC2 finds raises the lower
bound, but it has no reduct until it has its proof. So local search supplies those, where allowed.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pysat.examples.rc2 import RC2, RC2Stratified

from reducta.engines.incumbent import Incumbent
from reducta.engines.local_search import LocalSearch
from reducta.engines.parallel.workers import Workers
from reducta.engines.running import LOCAL_SEARCH_TURN
from reducta_encodings.export.cnf import cheapest_wcnf, hitting_cnf
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import Progress, Watch, in_background, poll, seconds_left


class _Stoppable:
    """Makes every SAT call of RC2 one that can be stopped.

    The calls that shrink a core would otherwise hold the GIL and miss an interrupt, for seconds.
    """

    oracle: Any

    def _call_oracle(self, assumptions: Sequence[int] = (), expect_interrupt: bool = True) -> Any:
        poll()
        return self.oracle.solve_limited(assumptions=assumptions, expect_interrupt=True)


class _Plain(_Stoppable, RC2):  # type: ignore[misc]
    """For equal costs."""


class _Stratified(_Stoppable, RC2Stratified):  # type: ignore[misc]
    """For unequal costs: the dearest items are settled first."""


def minimize_by_maxsat(incumbent: Incumbent, workers: Workers, assisted: bool) -> None:
    """A `Minimizer`. If it is `assisted`, local search runs beside RC2 or after it."""
    if not assisted:
        _run_rc2(incumbent, None)
        return
    local_search = LocalSearch(incumbent)
    local_search.run(LOCAL_SEARCH_TURN)
    # A first fit can come only from local search, so that runs alongside even on one thread.
    alongside = workers.count > 1 or incumbent.wants_first_fit
    # Otherwise the two take turns: half of the time limit each.
    turn = Watch.within(None if alongside else max(0.0, seconds_left() / 2))

    def meanwhile() -> bool:
        if alongside:
            local_search.run(LOCAL_SEARCH_TURN)
        turn.cancelled = incumbent.done
        return alongside

    if not incumbent.done:
        with suppress(Stopped), turn.active():
            _run_rc2(incumbent, meanwhile)
    while not incumbent.done:
        poll(Progress("Improving the reduct"))
        local_search.run(LOCAL_SEARCH_TURN)


def _run_rc2(incumbent: Incumbent, meanwhile: Callable[[], bool] | None) -> None:
    """Settle the incumbent in another thread. This one calls `meanwhile`, as `result_of` does."""
    solver: Any = None  # It is made in the other thread, because that too can take long.

    def solve() -> list[int] | None:
        nonlocal solver
        hard = hitting_cnf(incumbent.clauses, incumbent.max_size, incumbent.blocked)
        formula = cheapest_wcnf(hard, incumbent.costs.tolist())
        kind = _Stratified if len(set(formula.wght)) > 1 else _Plain
        poll()
        # The option `exhaust` stays off: its SAT calls hold the GIL, so nothing could stop them.
        solver = kind(formula, solver="m22", adapt=True, minz=True)
        model: list[int] | None = solver.compute(expect_interrupt=True)
        return model

    def read_bound() -> bool:
        # The bound is read only before an interrupt. After one, RC2 may count a core twice.
        if solver is not None:
            incumbent.raise_bound(solver.cost)
        return bool(meanwhile and meanwhile())

    def interrupt() -> None:
        if solver is not None:
            solver.interrupt()

    model = in_background(solve, interrupt, read_bound)
    if model is not None:
        incumbent.offer([literal - 1 for literal in model if 0 < literal <= incumbent.items])
    incumbent.raise_bound(incumbent.upper if model is None else solver.cost)
