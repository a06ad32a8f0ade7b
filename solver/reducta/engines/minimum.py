"""A cheapest reduct: presolve, give each component to an engine, and add up.

Where the matrix is too large to build, this is the implicit hitting set method: solve on some of
the clauses, which gives a lower bound, add those that the answer fails, and repeat.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reducta.common.status import Status
from reducta.engines import policy
from reducta.engines.incumbent import NOTHING_IS_ENOUGH, Incumbent
from reducta.engines.local_search import LocalSearch
from reducta.engines.parallel.workers import Workers
from reducta.engines.running import LOCAL_SEARCH_TURN, settle
from reducta.engines.weights import are_weighted
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.presolve import greedy
from reducta_encodings.presolve.pipeline import Component, Presolved, presolve
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.matrix import Demands
from reducta_encodings.sets.store import ClauseStore, DenseStore


class Optimum(NamedTuple):
    """The end of a search for a minimum.

    Attributes:
        reduct: The best that was found within the limits, if any.
        lower: No reduct within the limits costs less.
        status: COMPLETE if the reduct is proved cheapest, NO if there is proved to be none,
            LIMITED if the reduct is only good enough, and else STOPPED.
        engine: The name of the last engine that ran, or the requested name if none was chosen.
    """

    reduct: list[int] | None
    lower: int
    status: Status
    engine: str


@dataclass(frozen=True)
class _Request:
    """The arguments of `find_minimum`, apart from the encoding."""

    costs: Array
    max_size: int | None
    engine: str
    workers: Workers
    good_enough: int

    def outcome(self, reduct: list[int] | None, lower: int, proved: bool, engine: str) -> Optimum:
        if proved:
            status = Status.NO if reduct is None else Status.COMPLETE
        elif reduct is not None and self.costs[reduct].sum() <= self.good_enough:
            status = Status.LIMITED
        else:
            status = Status.STOPPED
        return Optimum(reduct, lower, status, engine)


def find_minimum(
    encoding: Encoding,
    costs: Array,
    max_size: int | None,
    engine: str,
    workers: Workers,
    good_enough: int = NOTHING_IS_ENOUGH,
) -> Optimum:
    """A cheapest reduct or, after a stop, the best so far with a true lower bound.

    Args:
        encoding: What a reduct must do.
        costs: A whole number from 0 up for each item, from `weights.as_array`.
        max_size: The most items in a reduct.
        engine: An engine's name, or `auto`.
        workers: Where tasks may run.
        good_enough: The first reduct of at most this cost ends the work, with no proof.

    Raises:
        InputError: If no engine has that name.
    """
    request = _Request(costs, max_size, engine, workers, good_enough)
    try:
        if encoding.build_if_compact() is None:
            return _without_matrix(encoding, request)
        return _with_matrix(encoding.build_matrix().clauses, request)
    except Stopped:
        return Optimum(None, 0, Status.STOPPED, engine)


def presolve_for_minimum(clauses: ClauseStore, costs: Array, max_size: int | None) -> Presolved:
    """Presolve so that the cheapest reducts are made of each component's cheapest."""
    # A size limit ties the components together, unless size is what is minimized anyway.
    split = max_size is None or not are_weighted(costs)
    return presolve(clauses, costs.tolist(), split=split)


def costs_in(component: Component, costs: Array) -> Array:
    """The costs in the component's own numbering. The items of a group all cost the same."""
    return costs[[group[0] for group in component.twins]]


def _with_matrix(clauses: ClauseStore, request: _Request) -> Optimum:
    costs, max_size = request.costs, request.max_size
    # With no size limit, items that cost nothing are all taken at first, and pruned at the end.
    free = np.flatnonzero(costs == 0).tolist() if max_size is None else []
    unmet = clauses.rows(clauses.hits(free) == 0)
    presolved = presolve_for_minimum(unmet, costs, max_size)
    chosen = [group[0] for group in presolved.forced]
    forced_cost = int(costs[chosen].sum())
    room = None if max_size is None else max(0, max_size - len(chosen))
    incumbents = [
        Incumbent.started(each.clauses, costs_in(each, costs), room)
        for each in presolved.components
    ]
    used = _settle_all(incumbents, presolved, forced_cost, request)

    lower = forced_cost + sum(incumbent.lower for incumbent in incumbents)
    proved = all(incumbent.settled for incumbent in incumbents)
    for component, incumbent in zip(presolved.components, incumbents, strict=True):
        if incumbent.best is None:
            return request.outcome(None, lower, incumbent.settled, used)
        chosen += [component.twins[item][0] for item in incumbent.best]
    if max_size is not None and len(chosen) > max_size:
        return request.outcome(None, lower, proved, used)
    if free:
        chosen = greedy.prune(chosen + free, clauses)
    return request.outcome(chosen, lower, proved, used)


def _settle_all(
    incumbents: list[Incumbent], presolved: Presolved, forced_cost: int, request: _Request
) -> str:
    """Work on each component in turn, until a stop. Returns the name of the last engine."""
    for_all = policy.choose(request.engine, policy.Minimizing(presolved.components))
    # Local search helps where the problem is large and the user has named no engine.
    assisted = for_all is None
    used = request.engine if for_all is None else for_all.name
    first_fit = request.good_enough != NOTHING_IS_ENOUGH
    with suppress(Stopped):
        if first_fit and assisted:
            # An easy gain in one component may spare another a proof.
            for incumbent in incumbents:
                LocalSearch(incumbent).run(LOCAL_SEARCH_TURN)
        for incumbent in incumbents:
            if first_fit:
                others = sum(each.upper for each in incumbents) - incumbent.upper
                incumbent.good_enough = request.good_enough - forced_cost - others
            engine = for_all or policy.choose(request.engine, policy.MinimizingComponent(incumbent))
            used = engine.name
            settle(incumbent, engine, request.workers, assisted)
    return used


def _without_matrix(encoding: Encoding, request: _Request) -> Optimum:
    nothing = DenseStore(bitsets.empty(encoding.items), encoding.items)
    incumbent = Incumbent(nothing, request.costs, request.max_size, encoding)
    incumbent.good_enough = request.good_enough
    engine = policy.choose(request.engine, policy.MinimizingWithoutMatrix())
    with suppress(Stopped):
        incumbent.record_greedy()
        incumbent.learn(Demands.plain(encoding.seed()))
        incumbent.bound_by_packing()
        if learner := policy.choose(request.engine, policy.Learning(incumbent)):
            settle(incumbent, learner, request.workers)
        while not incumbent.done:
            _solve_a_round(incumbent, replace(request, engine=engine.name))
            poll()
    return request.outcome(incumbent.best, incumbent.lower, incumbent.settled, engine.name)


def _solve_a_round(incumbent: Incumbent, request: _Request) -> None:
    """Minimize on the clauses known so far. The answer is a reduct, or shows more clauses."""
    incumbent.simplify()
    relaxed = _with_matrix(incumbent.clauses, request)
    incumbent.raise_bound(incumbent.upper if relaxed.status is Status.NO else relaxed.lower)
    if relaxed.reduct is not None and not incumbent.settled and not incumbent.offer(relaxed.reduct):
        incumbent.record_greedy(relaxed.reduct)
