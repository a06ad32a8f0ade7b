"""Run an engine on one component, and make up for the traits that it lacks."""

from collections.abc import Iterator

from reducta.engines.minimum.assistance import Assistant
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.parallel.schedule import LISTING_EFFORT, Job, Schedule
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Limits, Lister, Part, whole
from reducta.engines.protocol import Engine
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

# About how many seconds any engine takes to start on a component.
_EFFORT_TO_START = 0.001


class _Filtered:
    """A lister that keeps all the limits, made from one that keeps only some."""

    def __init__(self, lister: Lister, limits: Limits) -> None:
        self._lister = lister
        self.items, self.limits = lister.items, limits

    @property
    def clauses(self) -> ClauseStore:
        return self._lister.clauses

    def run(self, parts: list[Part], effort: float) -> Iterator[Array]:
        for found in self._lister.run(parts, effort):
            wanted = self.limits.admit(found)
            if wanted.any():
                yield found[wanted]


def lister_of(engine: Engine, clauses: ClauseStore, limits: Limits) -> Lister:
    """The engine's lister for these clauses, which keeps all the limits.

    Raises:
        InputError: If the engine cannot list.
    """
    if engine.lister is None:
        raise InputError(f"the {engine.name} engine only minimizes")
    max_size = limits.max_size if engine.lists_within_size else None
    kept = Limits(max_size)
    if engine.lists_within_budget:
        kept = Limits(max_size, limits.costs, limits.budget)
    lister = engine.lister(clauses, kept)
    keeps_all = (kept.max_size, kept.budget) == (limits.max_size, limits.budget)
    return lister if keeps_all else _Filtered(lister, limits)


def workers_of(engine: Engine, workers: Workers) -> Workers:
    """The workers that the engine's lister gains from: these, or just this thread."""
    return workers if engine.gains_from_threads or workers.remote else Workers()


def settle(
    incumbent: Incumbent, engine: Engine, workers: Workers, assistant: Assistant | None = None
) -> None:
    """Work until the incumbent is done.

    Args:
        incumbent: The question, which takes the answer too.
        engine: Any engine, even one that only lists.
        workers: Where tasks may run.
        assistant: What takes turns with the engine; by default, one for this incumbent alone.

    Raises:
        Stopped: If the time runs out. The incumbent's reduct and bound are then still true.
    """
    if incumbent.done:
        return
    assistant = assistant or Assistant([incumbent])
    assistant.after(_EFFORT_TO_START)
    if incumbent.done:
        return
    assistant.engines_run.add(engine.name)
    if engine.minimizer is None:
        _minimize_by_listing(incumbent, engine, workers, assistant)
    else:
        engine.minimizer(incumbent, workers, assistant)


def _minimize_by_listing(
    incumbent: Incumbent, engine: Engine, workers: Workers, assistant: Assistant
) -> None:
    """List the reducts that beat the best so far, and tighten the limit at each find."""

    def cheaper() -> Job:
        limits = incumbent.limits_for(incumbent.upper - 1)
        return Job(lister_of(engine, incumbent.clauses, limits))

    schedule = Schedule(cheaper(), [whole(incumbent.items)], workers_of(engine, workers))
    for outcome in schedule.outcomes():
        for reduct in bitsets.to_lists(outcome.found):
            incumbent.record(reduct)
        assistant.after(LISTING_EFFORT)
        if incumbent.done:
            return
        if len(outcome.found):
            schedule.amend(cheaper())
    incumbent.raise_bound(incumbent.upper)
