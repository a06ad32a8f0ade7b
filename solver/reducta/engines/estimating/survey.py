"""What is known of one component: an exact count that may be unfinished, and its probes.

Both advance by counted effort and never by the clock. The exact count runs here, and the batches
of probes are fixed before any is handed out. So the number of workers changes no figure.
"""

from collections.abc import Generator
from contextlib import closing
from functools import cached_property
from typing import Any

from reducta.engines.dense.prober import DRAWS, Batch, Guide, Prober
from reducta.engines.estimating.sums import ProbeSums
from reducta.engines.listing.counting import total_of
from reducta.engines.parallel.schedule import Job, work
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Limits, Lister, whole
from reducta.engines.protocol import Engine
from reducta.engines.running import lister_of
from reducta.engines.tally import Tally, add_to
from reducta_encodings.presolve.pipeline import Component
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

# Efforts are in seconds. The exact count goes on by this much at a time, and its first slice
# finishes most components.
SLICE = 0.02
# The first probes have no guide, so they are few.
FIRST_PROBES = 8
# A batch is this part of the work so far, so that a round has some for every worker.
_BATCH_PART = 1 / 16
# It is long enough to repay its memory and its messages, and short enough to lose little at a stop.
_LEAST_BATCH, _MOST_BATCH = 0.005, 0.05
# The reducts that it returns fill at most this many words (8 MiB).
_BATCH_WORDS = 1 << 20


class Survey:
    """The work on one component.

    Args:
        component: Its clauses and twins.
        limits: The bound on the size of its reducts.
        engine: What counts exactly.
        key: The seed and the component's place, from which all its random numbers follow.

    Attributes:
        counted: What the exact count has found.
        sums: What the probes have found.
        counting: The effort that has gone into the exact count.
        probing: The effort that has gone into probes.
    """

    def __init__(
        self, component: Component, limits: Limits, engine: Engine, key: tuple[int, int]
    ) -> None:
        self.component, self.limits, self._engine, self._key = component, limits, engine, key
        self.copies = [len(group) for group in component.twins]
        self.counted: Tally = {}
        self.sums = ProbeSums(component.items)
        self.counting = self.probing = 0.0
        self._parts = [whole(component.items)]
        self._guide = Guide()
        self._shared: Any = None

    @property
    def exact(self) -> bool:
        """Whether the exact count is finished."""
        return not self._parts

    @cached_property
    def lister(self) -> Lister:
        """The engine's lister for the component."""
        return lister_of(self._engine, self.component.clauses, self.limits)

    def tally(self, with_items: bool) -> tuple[Tally, int]:
        """The best figures there are, and the power of two that they must be multiplied by."""
        return (self.counted, 0) if self.exact else (self.sums.tally(with_items), self.sums.shift)

    def total(self) -> int:
        """About how many reducts the component has."""
        tally, shift = self.tally(with_items=False)
        return shifted(total_of(tally), shift)

    def effort_to_count(self) -> float:
        """About how much effort the whole exact count takes, if it keeps its pace."""
        found = max(1, total_of(self.counted))
        # The cap is far past any run, and keeps the quotient within a float.
        return self.counting * (min(self.total(), found * 10**100) / found)

    def count_until(self, effort: float) -> Generator[None, None, None]:
        """Go on with the exact count, a slice at a time, until it has had this effort in all."""
        while self._parts and self.counting < effort:
            poll()
            outcome = work(Job(self.lister, self.copies), self._parts, SLICE)
            add_to(self.counted, outcome.counted)
            self._parts = outcome.rest
            self.counting += SLICE
            yield

    def probe(self, probes: int, workers: Workers) -> Generator[Batch, None, None]:
        """Make a round of so many more probes, all under the guide that the earlier ones left."""
        if self._shared is None:
            self._shared = workers.share(Prober(self.component.clauses, self.limits, self.copies))
        first, guide, size = self.sums.probes, self._guide, self._batch_size()
        tasks = (
            (self._shared, guide, (*self._key, first + done), min(size, probes - done))
            for done in range(0, probes, size)
        )
        with closing(workers.in_order(Prober.run, tasks)) as batches:
            for batch in batches:
                self.sums.add(batch)
                self._guide = self._guide.joined(batch.learned)
                self.probing += batch.effort
                yield batch

    def _batch_size(self) -> int:
        if not self.probing:
            return FIRST_PROBES
        effort = min(_MOST_BATCH, max(_LEAST_BATCH, self.probing * _BATCH_PART))
        most = _BATCH_WORDS // (DRAWS * bitsets.words_for(self.component.items))
        return max(1, min(most, int(effort * self.sums.probes / self.probing)))


def shifted(number: int, shift: int) -> int:
    """A number times two to this power, to the nearest integer.

    >>> shifted(7, -2), shifted(7, 2)
    (2, 28)
    """
    return number << shift if shift >= 0 else ((number >> (-shift - 1)) + 1) >> 1
