"""The minimum by search: look for anything cheaper than a target, and prove that there is none.

On dense clauses each size costs several times the one before, so the target rises from below and
the bound rises with it. Otherwise the target falls from the best reduct so far.
"""

from reducta.engines.dense.search import Search
from reducta.engines.incumbent import Incumbent
from reducta.engines.local_search import LocalSearch
from reducta.engines.parallel.schedule import LISTING_EFFORT, Job, Schedule
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Part, whole
from reducta.engines.policy import DENSE
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets

# Most proofs end within this many tasks, and then never pay for loading local search.
_TASKS_BEFORE_LOCAL_SEARCH = 12
# The effort of local search after each task, as a share of the task's. The wider the gap, the less
# likely a proof and the more a better find is worth, so the share grows with the gap's square. It
# is capped so that the bound still rises.
_LEAST_SHARE, _SHARE_PER_SQUARED_GAP, _MOST_SHARE = 0.05, 0.1, 2.0


def _job(incumbent: Incumbent, target: int) -> Job:
    """A search that pauses at any sufficient set that costs at most `target`."""
    limits = incumbent.limits_for(target)
    return Job(Search(incumbent.clauses, limits, minimal=False))


def _local_search_effort(incumbent: Incumbent, target: int) -> float:
    if incumbent.wants_first_fit:
        return LISTING_EFFORT
    gap = incumbent.upper - 1 - target
    return LISTING_EFFORT * min(_MOST_SHARE, _LEAST_SHARE + _SHARE_PER_SQUARED_GAP * gap * gap)


def minimize_by_search(incumbent: Incumbent, workers: Workers, assisted: bool) -> None:
    """A `Minimizer`. Local search is part of the method, whether or not it is `assisted`."""
    rising = not incumbent.weighted and incumbent.density >= DENSE and not incumbent.wants_first_fit
    local_search = LocalSearch(incumbent)
    everything = whole(incumbent.items)
    tasks = 0
    while not incumbent.done:
        target = incumbent.lower if rising else incumbent.upper - 1
        schedule = Schedule(_job(incumbent, target), [everything], workers)
        for outcome in schedule.outcomes():
            failed = []
            for mask in map(bitsets.to_mask, outcome.found):
                if not incumbent.offer(bitsets.members_of(mask)):
                    # It fails a clause that was not known, but may still grow into an answer.
                    failed.append(Part(mask, everything.allowed & ~mask, share=0.0))
            tasks += 1
            if tasks > _TASKS_BEFORE_LOCAL_SEARCH:
                local_search.run(_local_search_effort(incumbent, target))
            if incumbent.done:
                return
            if failed or incumbent.upper <= target:
                target = min(target, incumbent.upper - 1)
                schedule.amend(_job(incumbent, target), failed)
            poll(Progress("Proving a lower bound", share=schedule.share_done()))
        incumbent.raise_bound(target + 1)
