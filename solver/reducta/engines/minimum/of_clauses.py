"""The minimum of clauses that are all in hand: presolve, prove each component, and add up.

`of_encoding` comes here with a whole matrix, or with the clauses that it has learned so far. A stop
during the proofs is not passed on, because the components' best reducts still make a true answer.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reducta.common.interrupts import STOPS
from reducta.engines import policy
from reducta.engines.minimum.assistance import Assistant, Listener, Standing
from reducta.engines.minimum.incumbent import NOTHING_IS_ENOUGH, Incumbent
from reducta.engines.parallel.workers import Workers
from reducta.engines.running import settle
from reducta.engines.weights import are_weighted
from reducta_encodings.presolve import greedy
from reducta_encodings.presolve.pipeline import Component, Presolved, presolve
from reducta_encodings.presolve.shrinking import Shrunk, shrink
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Overtime, poll
from reducta_encodings.sets.store import ClauseStore


@dataclass(frozen=True)
class Request:
    """What every stage of a search for a minimum needs to know.

    Attributes:
        costs: A whole number from 0 up for each item.
        max_size: The most items in a reduct.
        engine: An engine's name, or `auto`.
        workers: Where tasks may run.
        good_enough: The first reduct of at most this cost ends the work, with no proof.
        listener: Is told how the search stands, and must poll.
        head_start: Seconds of effort that a proof without the matrix has before any helper.
        owes_a_reduct: Whether the greedy reduct gets overtime after a stop. To a user, some reduct
            is worth far more than a prompt stop.
        engines_run: Takes the name of each engine that is set to work. Copies share this set.
    """

    costs: Array
    max_size: int | None
    engine: str
    workers: Workers
    good_enough: int
    listener: Listener
    head_start: float = 0.0
    owes_a_reduct: bool = False
    engines_run: set[str] = field(default_factory=set)


class Solved(NamedTuple):
    """The end of the work on some clauses.

    Attributes:
        reduct: The best that was found, if any. Without costs it may pass the size limit.
        lower: The bound, or None if there is proved to be no reduct within the limits.
        engine: The name of the last engine that was chosen, or else the requested name.
    """

    reduct: list[int] | None
    lower: int | None
    engine: str


def solve_clauses(clauses: ClauseStore, request: Request, known: Sequence[int] = ()) -> Solved:
    """Presolve, settle the components, and put their answers together, also after a stop.

    Args:
        clauses: None is empty, and none holds another.
        request: The costs and the limits, and how to go about it.
        known: A reduct, from which the components may start.

    Raises:
        Stopped: If the time runs out before every component has its greedy reduct.
    """
    costs, max_size = request.costs, request.max_size
    if clauses.sparse:
        # Presolve can take seconds here, and a stop during it should still have a bound.
        unsolved = Incumbent(clauses, costs)
        unsolved.bound_by_packing()
        request.listener(Standing(None, unsolved.lower, 0.0))
    # With no size limit, items that cost nothing are all taken at first, and pruned at the end.
    free = np.flatnonzero(costs == 0).tolist() if max_size is None else []
    shrunk = Shrunk(clauses.rows(clauses.hits(free) == 0) if free else clauses)
    if not policy.suits_bitsets(shrunk.clauses, costs):
        shrunk = shrink(shrunk.clauses, costs, size_limited=max_size is not None)
    presolved = presolve_for_minimum(shrunk.clauses, costs, max_size)
    chosen = [group[0] for group in presolved.forced]
    paid = [*shrunk.paid, *chosen]
    room = None if max_size is None else max_size - len(paid)
    if room is not None and room < 0:
        return Solved(None, None, request.engine)

    # Presolve guides the greedy choice, so with no walk before it a fresh choice is the better.
    is_unchanged = sum(each.clauses.entries for each in presolved.components) == clauses.entries
    if not (is_unchanged or policy.suits_a_first_walk(clauses, costs, max_size)):
        known = ()
    incumbents = _started(presolved.components, costs, room, set(known))
    paid_cost = int(costs[paid].sum())
    used = _settle_all(incumbents, presolved, paid_cost, request)

    lower = paid_cost + sum(incumbent.lower for incumbent in incumbents)
    for component, incumbent in zip(presolved.components, incumbents, strict=True):
        if incumbent.best is None:
            return Solved(None, None if incumbent.settled else lower, used)
        chosen += [component.twins[item][0] for item in incumbent.best]
    chosen = shrunk.restored(chosen)
    if free or shrunk.folds or shrunk.taken:
        with Overtime.granted():  # Pruning polls, and a stop must not lose all that was found.
            chosen = greedy.prune(chosen + free, clauses)
    return Solved(chosen, lower, used)


def set_within(
    clauses: ClauseStore, costs: Array, budget: int, max_size: int | None, engine: str
) -> list[int] | None:
    """Some items that meet the clauses within the budget and the size, or None if there are none.

    Raises:
        Stopped: If the time runs out.
    """
    if budget < 0 or (max_size is not None and max_size < 0) or not clauses.sizes.all():
        return None
    if not len(clauses):
        return []
    if max_size is not None and not are_weighted(costs):
        budget = min(budget, max_size)  # The components come apart, so only this limits their sum.

    def listener(standing: Standing) -> None:
        # Only the proofs end here. Putting their sets together must still run to its end.
        if standing.lower > budget or (standing.upper is not None and standing.upper <= budget):
            raise Stopped
        poll()

    request = Request(costs, max_size, engine, Workers(), NOTHING_IS_ENOUGH, listener)
    reduct = None
    with suppress(*STOPS):
        reduct = solve_clauses(clauses.simplified(), request).reduct
    poll()  # An outer stop proves nothing.
    return reduct if reduct is not None and costs[reduct].sum() <= budget else None


def presolve_for_minimum(clauses: ClauseStore, costs: Array, max_size: int | None) -> Presolved:
    """Presolve so that the cheapest reducts are made of each component's cheapest."""
    # A size limit ties the components together, unless size is what is minimized anyway.
    split = max_size is None or not are_weighted(costs)
    return presolve(clauses, costs.tolist(), split=split)


def costs_in(component: Component, costs: Array) -> Array:
    """The costs in the component's own numbering. The items of a group all cost the same."""
    return costs[[group[0] for group in component.twins]]


def _started(
    components: list[Component], costs: Array, room: int | None, known: set[int]
) -> list[Incumbent]:
    """An incumbent for each component, which starts from what that has of the `known` reduct."""
    incumbents = []
    for component in components:
        poll()
        own_costs, hint = costs_in(component, costs), component.part_of(known)
        incumbents.append(Incumbent.started(component.clauses, own_costs, room, hint))
    return incumbents


def _settle_all(
    incumbents: list[Incumbent], presolved: Presolved, paid: int, request: Request
) -> str:
    """Prove each component in turn, until a stop. Returns the name of the last engine.

    `paid` is the cost of the items that presolve has taken.
    """

    def listener(standing: Standing) -> None:
        upper = None if standing.upper is None else paid + standing.upper
        request.listener(Standing(upper, paid + standing.lower, standing.effort))
        # The helpers improve all the components, which the proof of one cannot know.
        if upper is not None and upper <= request.good_enough:
            raise Stopped

    for_all = policy.choose(request.engine, policy.Minimizing(presolved.components))
    first_fit = request.good_enough != NOTHING_IS_ENOUGH
    is_long = any(not policy.suits_bitsets(each.clauses, each.costs) for each in incumbents)
    eager = for_all is None and (first_fit or is_long)
    assistant = Assistant(incumbents, listener, request.workers, eager, request.engines_run)
    used = request.engine if for_all is None else for_all.name
    # For a first fit, each component in turn tries to save all that the whole still costs too much.
    first_costs = [each.upper for each in incumbents]
    to_save = paid + sum(first_costs) - request.good_enough
    with suppress(*STOPS):
        assistant.report()
        for incumbent, first_cost in zip(incumbents, first_costs, strict=True):
            if first_fit:
                incumbent.good_enough = first_cost - to_save
            engine = for_all or policy.choose(request.engine, policy.MinimizingComponent(incumbent))
            used = engine.name
            settle(incumbent, engine, request.workers, assistant)
            to_save -= first_cost - incumbent.upper
    return used
