"""A cheapest reduct of an encoding, with a proof or a true lower bound.

It starts from the greedy reduct. A compact matrix is then built, and goes to `of_clauses`.
Where the matrix is too large to build, this is the implicit hitting set method: solve on some of
the clauses, which gives a lower bound, add those that the answer fails, and repeat.
"""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from reducta.common.interrupts import STOPS
from reducta.common.status import Status
from reducta.engines import policy
from reducta.engines.dense.granule_bound import GranuleBound
from reducta.engines.minimum.assistance import Assistant, Listener, Standing, only_poll
from reducta.engines.minimum.incumbent import NOTHING_IS_ENOUGH, Incumbent
from reducta.engines.minimum.of_clauses import Request, solve_clauses
from reducta.engines.parallel.workers import Workers
from reducta.engines.running import settle
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.presolve import greedy
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Overtime, Progress, Watch, poll
from reducta_encodings.sets.store import ClauseStore

# About how many seconds a round takes apart from its proofs: to simplify, presolve and check.
_ROUND_EFFORT = 0.02
# Most of the parts of a list hold no reduct, which a proof shows within this many seconds.
_HEAD_START_ON_A_PART = 0.05
# The phase that progress shows.
LOOKING = "Looking for a minimum"

Priced = Callable[[int], int | float]


class Optimum(NamedTuple):
    """The end of a search for a minimum.

    Attributes:
        reduct: The best that was found within the limits, if any.
        lower: No reduct within the limits costs less.
        status: COMPLETE if the reduct is proved cheapest, NO if there is proved to be none,
            LIMITED if the reduct is only good enough, and else STOPPED.
        engine: The name of the last engine that was chosen, or else the requested name.
        engine_ran: False if the work ended before any engine was set to it.
    """

    reduct: list[int] | None
    lower: int
    status: Status
    engine: str
    engine_ran: bool = True


def find_minimum(
    encoding: Encoding,
    costs: Array,
    max_size: int | None,
    engine: str,
    workers: Workers,
    good_enough: int = NOTHING_IS_ENOUGH,
    priced: Priced = int,
) -> Optimum:
    """A cheapest reduct or, after a stop, the best so far with a true lower bound.

    It starts from the reduct that `heuristic` gives, and so is never worse than that.

    Args:
        encoding: What a reduct must do.
        costs: A whole number from 0 up for each item, from `weights.as_array`.
        max_size: The most items in a reduct.
        engine: An engine's name, or `auto`.
        workers: Where tasks may run.
        good_enough: The first reduct of at most this cost ends the work, with no proof.
        priced: Turns a total of `costs` into the cost that progress shows.

    Raises:
        InputError: If no engine has that name.
    """
    whole = Incumbent.unstarted(encoding, costs, max_size, good_enough)
    granules = GranuleBound(encoding, whole)

    def show(standing: Standing) -> None:
        whole.raise_bound(standing.lower)
        cost = None if whole.best is None else priced(whole.upper)
        if standing.upper is not None and standing.upper < whole.upper:
            cost = priced(standing.upper)
        poll(Progress(LOOKING, cost=cost, bound=priced(whole.lower)))
        granules.after(standing)

    request = Request(costs, max_size, engine, workers, good_enough, show, owes_a_reduct=True)
    engine = _solve(encoding, whole, request)
    if whole.settled:
        status = Status.NO if whole.best is None else Status.COMPLETE
    else:
        status = Status.LIMITED if whole.done else Status.STOPPED
    return Optimum(whole.best, whole.lower, status, engine, bool(request.engines_run))


def reduct_within(
    encoding: Encoding, costs: Array, budget: int, max_size: int | None, engine: str
) -> list[int] | None:
    """Any reduct within the budget and the size, or None if there is none.

    Raises:
        Stopped: If the time runs out.
    """
    if budget < 0 or (max_size is not None and max_size < 0):
        return None
    whole = Incumbent.unstarted(encoding, costs, max_size, good_enough=budget)
    whole.upper = min(whole.upper, budget + 1)
    request = Request(
        costs, max_size, engine, Workers(), budget, only_poll, head_start=_HEAD_START_ON_A_PART
    )
    _solve(encoding, whole, request)
    if not whole.done:
        raise Stopped
    return whole.best


def _solve(encoding: Encoding, whole: Incumbent, request: Request) -> str:
    """Work until the incumbent is done, or until a stop. Returns the name of the last engine."""
    costs, max_size, engine = request.costs, request.max_size, request.engine
    with suppress(*STOPS):
        poll()
        with Overtime.granted() if request.owes_a_reduct else nullcontext():
            whole.record(greedy.reduct(encoding, costs))
        whole.raise_bound(int(np.sort(costs)[: encoding.least_size()].sum()))
        request.listener(Standing(None, 0, 0.0))
        if whole.best is None and whole.weighted and max_size is not None:
            fitting_engine = _fit_the_size(encoding, whole, max_size, request)
            if whole.settled:
                return fitting_engine
        if encoding.build_if_compact() is None:
            engine = policy.choose(engine, policy.MinimizingWithoutMatrix(whole)).name
            _without_matrix(whole, request)
        else:
            clauses = encoding.build_matrix().clauses
            if whole.best and policy.suits_a_first_walk(clauses, costs, max_size):
                _walk_first(whole, clauses, request.listener)
            reduct, lower, engine = solve_clauses(clauses, request, whole.best or ())
            if reduct is not None:
                whole.record(reduct)
            whole.raise_bound(whole.upper if lower is None else lower)
    return engine


def _fit_the_size(encoding: Encoding, whole: Incumbent, max_size: int, request: Request) -> str:
    """Find any reduct within the size, or prove that there is none. Returns the engine's name.

    Costs have no bearing on that. Without them the components come apart, and every proof applies.
    """
    least_costs = [0, *accumulate(np.sort(request.costs).tolist())]  # of so many items

    def listener(standing: Standing) -> None:
        size = min(standing.lower, max_size)
        request.listener(Standing(None, least_costs[size], standing.effort))

    ones = np.ones(encoding.items, np.int64)
    by_size = Incumbent.unstarted(encoding, ones, max_size, good_enough=max_size)
    counting = replace(request, costs=ones, good_enough=max_size, listener=listener)
    engine = _solve(encoding, by_size, counting)
    if by_size.best is not None:
        whole.record(by_size.best)
    elif by_size.settled:
        whole.raise_bound(whole.upper)
    return engine


def _walk_first(whole: Incumbent, clauses: ClauseStore, listener: Listener) -> None:
    """Improve the greedy reduct by a short local search, before presolve."""
    from reducta.engines.heuristics import first_walk  # Few problems need its kernels.

    for effort in first_walk.walking(whole, clauses):
        listener(Standing(None, 0, effort))


def _without_matrix(whole: Incumbent, request: Request) -> None:
    """Work until the incumbent is done, on the clauses that its oracle gives."""
    engine = policy.choose(request.engine, policy.MinimizingWithoutMatrix(whole))
    whole.takes_demands = (
        engine.takes_demands and whole.oracle is not None and whole.oracle.has_demands
    )
    whole.learn_seed()
    whole.bound_by_packing()
    assistant = Assistant(
        [whole], request.listener, eager=whole.takes_demands, engines_run=request.engines_run
    )
    assistant.give_head_start(request.head_start)
    if policy.choose(request.engine, policy.Learning(whole)):
        settle(whole, engine, request.workers, assistant)
    while not whole.done:
        _solve_a_round(whole, request, assistant)
        assistant.after(_ROUND_EFFORT)


def _solve_a_round(whole: Incumbent, request: Request, assistant: Assistant) -> None:
    """Minimize on the clauses known so far. The answer is a reduct, or shows more clauses."""
    watch = Watch.within(None)

    def listener(standing: Standing) -> None:
        whole.raise_bound(standing.lower)
        assistant.after(standing.effort)
        watch.cancelled = whole.done
        poll()

    whole.simplify()
    with suppress(*STOPS), watch.active():
        relaxed = solve_clauses(whole.clauses, replace(request, listener=listener))
        whole.raise_bound(whole.upper if relaxed.lower is None else relaxed.lower)
        if relaxed.reduct is not None and not whole.done and not whole.offer(relaxed.reduct):
            whole.record_greedy(relaxed.reduct)
