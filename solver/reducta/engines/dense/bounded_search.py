"""The minimum by search: look for anything cheaper than a target, and prove that there is none.

On dense clauses each size costs several times the one before, so the target rises from below and
the bound rises with it. Otherwise the target falls from the best reduct so far.
"""

from reducta.engines.dense.search import Search
from reducta.engines.minimum.assistance import Assistant
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.parallel.schedule import LISTING_EFFORT, Job, Schedule
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Part, whole
from reducta.engines.policy import DENSE
from reducta_encodings.sets import bitsets

# Under a limit most lists are cut short, so a task takes only about this many seconds.
_TASK_EFFORT = LISTING_EFFORT / 4


def _job(incumbent: Incumbent, target: int) -> Job:
    """A search that pauses at any sufficient set that costs at most `target`."""
    limits = incumbent.limits_for(target)
    return Job(Search(incumbent.clauses, limits, minimal=False))


def minimize_on_bitsets(incumbent: Incumbent, workers: Workers, assistant: Assistant) -> None:
    """A `Minimizer`."""
    rising = not incumbent.weighted and incumbent.density >= DENSE and not incumbent.wants_first_fit
    everything = whole(incumbent.items)
    while not incumbent.done:
        target = incumbent.lower if rising else incumbent.upper - 1
        schedule = Schedule(_job(incumbent, target), [everything], workers)
        for outcome in schedule.outcomes():
            failed = []
            for mask in map(bitsets.to_mask, outcome.found):
                if not incumbent.offer(bitsets.members_of(mask)):
                    # It fails a clause that was not known, but may still grow into an answer.
                    failed.append(Part(mask, everything.allowed & ~mask, share=0.0))
            assistant.after(_TASK_EFFORT if outcome.rest else 0.0)
            if incumbent.done:
                return
            if incumbent.lower > target:
                break  # Another has refuted this target first.
            if failed or incumbent.upper <= target:
                target = min(target, incumbent.upper - 1)
                schedule.amend(_job(incumbent, target), failed)
        incumbent.raise_bound(target + 1)
