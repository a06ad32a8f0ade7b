"""All the reducts of a presolved matrix, listed or counted, component by component.

An engine lists each component alone. A list of the whole is the product of those lists, made
lazily by `expansion.py`. A count of the whole is worked out by `counting.py`, with no product made.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from reducta.common.interrupts import STOPS
from reducta.common.status import Status
from reducta.engines import policy
from reducta.engines.estimating.estimator import Estimator
from reducta.engines.estimating.figures import Figures
from reducta.engines.estimating.foresight import Foresight
from reducta.engines.listing import expansion
from reducta.engines.listing.counting import combine, floor_of_whole, total_of
from reducta.engines.listing.expansion import Factor
from reducta.engines.listing.guided_lister import GuidedLister
from reducta.engines.listing.leading import led_by, other_than
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.minimum.of_clauses import costs_in
from reducta.engines.parallel.journal import Journal, Store
from reducta.engines.parallel.schedule import Job
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Limits
from reducta.engines.protocol import Engine
from reducta.engines.registry import SEARCH
from reducta.engines.running import lister_of, settle, workers_of
from reducta.engines.weights import are_weighted
from reducta_encodings.presolve.pipeline import Component, Presolved
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Overtime, Progress, poll
from reducta_encodings.sets import bitsets

# The phase that progress shows.
COUNTING = "Counting reducts"
# The estimate beside a list only foretells its length. That beside a count may have to rank items.
_LISTING_MARGIN, _COUNTING_MARGIN = 0.2, 0.02
# The reducts that lead a list are kept, so as to leave them out of the rest. They end at this many
# words (32 MiB).
_LEADING_WORDS = 1 << 22


class Counts(NamedTuple):
    """How many reducts there are.

    Attributes:
        by_size: The number of each size.
        by_item: For each item, the number that hold it.
        status: COMPLETE; NO if there is none; or STOPPED, when only those found are counted.
            They are then no sample, so only their `total` means anything.
        unsorted: How many were found beside those in `by_size`.
        estimate: After a stop, the estimate that was made on the way, if it can be trusted.
    """

    by_size: dict[int, int]
    by_item: list[int]
    status: Status
    unsorted: int = 0
    estimate: Figures | None = None

    @property
    def total(self) -> int:
        """How many were found in all."""
        return sum(self.by_size.values()) + self.unsorted


class Enumeration(ABC):
    """The reducts of one matrix, to be listed or counted once.

    The methods here work on the presolved matrix. `EnumerationOfMatrix` is given that. Another
    subclass may answer without it, and build it only for the methods that it does not replace.

    Args:
        items: How many items the whole has.
        engine: What lists each component.
        workers: Where tasks run.
        max_size: The most items in a reduct.

    Attributes:
        store: Where progress is recorded, and resumed from.
        share_done: An estimate for a list in progress, where there is just one component.
        seed: Fixes the estimate that is made beside a list or a count.
        foresight: That estimate, once `batches` has begun. Whoever reads them gives it its turns.
        known: A reduct within the limits, if one is known. It tells how much of a limit each
            component can do with, and where proofs should start.
    """

    def __init__(self, items: int, engine: Engine, workers: Workers, max_size: int | None) -> None:
        self.items, self.max_size = items, max_size
        self.engine, self.workers = engine, workers
        self.store: Store | None = None
        self.share_done: float | None = None
        self.seed = 0
        self.foresight: Foresight | None = None
        self.known: list[int] | None = None

    @property
    @abstractmethod
    def presolved(self) -> Presolved:
        """The forced groups and the components."""

    @property
    def twins(self) -> list[list[int]]:
        """The groups of items that stand for each other. An item in no group is in no reduct."""
        return self.presolved.twins

    def batches(self) -> Iterator[Array]:
        """Every reduct, in batches of bitsets. Raises `Stopped` if the time runs out."""
        if self.known is None or self.max_size is None or len(self.presolved.components) < 2:
            yield from self._all_batches()
            return
        # Sharing out a size takes a proof for each component, which may never end. So the reducts
        # that fit the known one's shares go first.
        shares = [Limits(len(each)) for each in self._known_in_components]
        shares[0] = Limits(len(self._known_in_components[0]) + self.max_size - len(self.known))
        factors = [
            self._factor(place, partial(self._listed, place, limits))
            for place, limits in enumerate(shares)
        ]
        leading, words = [], 0
        for batch in self._expanded(factors, None):
            yield batch
            leading.append(batch)
            words += batch.size
            if words > _LEADING_WORDS:
                break
        yield from other_than(np.concatenate(leading), self._all_batches())

    def _all_batches(self) -> Iterator[Array]:
        least, slack = self._size_limits
        if slack is not None and slack < 0:
            return
        factors = [
            self._factor(place, partial(self._listed, place, _within(size, slack)), size)
            for place, size in enumerate(least)
        ]
        self.foresight = self._foresight(_LISTING_MARGIN)
        yield from self._expanded(factors, slack)

    def cheapest_batches(self, costs: Array, cost: int) -> Iterator[Array]:
        """The reducts of the lowest `cost`, which must be that of the `known` one.

        The matrix must come from `presolve_for_minimum`.
        """
        room = None if self.max_size is None else self.max_size - len(self.presolved.forced)
        factors = [
            self._factor(place, partial(self._cheapest, place, costs, room))
            for place in range(len(self.presolved.components))
        ]
        yield from self._expanded(factors, None)

    @cached_property
    def _known_in_components(self) -> list[list[int]]:
        """What the known reduct has of each component, in that one's own numbering."""
        known = set(self.known or ())
        return [each.part_of(known) for each in self.presolved.components]

    def _factor(self, place: int, batches: expansion.Batches, least: int = 0) -> Factor:
        """A component's reducts. No engine is started until more than the known one is needed."""
        if self.known is None:
            return Factor(batches, least, self._numbers(place))

        def led() -> Iterator[Array]:
            mask = bitsets.mask_of(self._known_in_components[place])
            items = self.presolved.components[place].items
            return led_by(bitsets.from_masks([mask], items), batches())

        return Factor(led, least, self._numbers(place))

    def count(self) -> Counts:
        """Count the reducts without keeping them. Raises `Stopped` only before any is counted."""
        least, slack = self._size_limits
        if slack is not None and slack < 0:
            return Counts({}, [0] * self.items, Status.NO)
        journals = [
            self._journal(place, _within(size, slack), counting=True)
            for place, size in enumerate(least)
        ]
        runs = [journal.batches() for journal in journals]
        so_far = math.prod(map(len, self.presolved.forced))
        foresight, share = self._foresight(_COUNTING_MARGIN), None
        try:
            # Start on every component first, because one with no find makes a stopped count zero.
            for run in runs:
                next(run, None)
            for place, (journal, run) in enumerate(zip(journals, runs, strict=True)):
                for _ in run:
                    own = total_of(journal.counted)
                    foresight.advance(share)
                    share = foresight.share_counted(place, own)
                    found = so_far * own if slack is None or len(runs) == 1 else None
                    if foresight.total is None:
                        poll(Progress(COUNTING, found, journal.share_done()))
                    else:
                        poll(Progress(COUNTING, found, share, max(foresight.total, found or 0)))
                so_far *= total_of(journal.counted)
            tallies = [journal.counted for journal in journals]
            by_size, by_item = combine(self.presolved, tallies, self.items, self.max_size)
        except STOPS:
            tallies = [journal.counted for journal in journals]
            with Overtime.granted():
                floor = floor_of_whole(self.presolved, tallies, self.max_size)
                return Counts({}, [0] * self.items, Status.STOPPED, floor, foresight.figures())
        return Counts(by_size, by_item, Status.COMPLETE if by_size else Status.NO)

    def estimator(self, seed: int, workers: Workers | None = None) -> Estimator:
        """An estimator of these reducts, on the enumeration's own workers unless others are given.

        Raises:
            Stopped: If the time runs out.
        """
        least, slack = self._size_limits
        # If the least sizes do not fit together, no component has a reduct that is of use.
        limits = [_within(size, slack) if (slack or 0) >= 0 else Limits(0) for size in least]
        workers = workers or self.workers
        return Estimator(
            self.presolved, limits, self.items, self.max_size, self.engine, workers, seed
        )

    def _foresight(self, margin: float) -> Foresight:
        """Its probes run here, so that they neither wait behind the search nor reorder it."""
        return Foresight(partial(self.estimator, self.seed, Workers()), margin)

    @cached_property
    def _size_limits(self) -> tuple[list[int], int | None]:
        """A least size for each component, and the slack: how many more they may have in all."""
        components = self.presolved.components
        least = [0] * len(components)
        if self.max_size is None:
            return least, None
        room = self.max_size - len(self.presolved.forced)
        if len(components) > 1 and room >= 0:
            least = [
                self._least_cost(each, np.ones(each.items, np.int64), room) for each in components
            ]
        return least, room - sum(least)

    def _least_cost(self, component: Component, costs: Array, max_size: int | None) -> int:
        """The cost of a cheapest reduct or, with none in `max_size`, more than any could cost."""
        incumbent = Incumbent.started(component.clauses, costs, max_size)
        settle(incumbent, self.engine, self.workers)
        return incumbent.lower

    def _is_guided(self, place: int, costs: Array | None) -> bool:
        """Whether proofs guide the list of a component, whose items have these costs or none."""
        component = self.presolved.components[place]
        if costs is None:
            costs = np.ones(component.items, np.int64)
        is_led = self.known is not None
        return is_led and policy.suits_guidance(self.engine, component.clauses, costs)

    def _journal(self, place: int, limits: Limits, counting: bool = False) -> Journal:
        component = self.presolved.components[place]
        if self._is_guided(place, limits.costs):
            search = lister_of(SEARCH, component.clauses, limits)
            guided = GuidedLister(search, self.engine.name, self._known_in_components[place])
            # A task in another process cannot be stopped, and a proof may take any time.
            workers = self.workers if self.workers.in_process else Workers()
            return Journal(Job(guided), workers, None, "")
        lister = lister_of(self.engine, component.clauses, limits)
        copies = [len(group) for group in component.twins] if counting else None
        workers = workers_of(self.engine, self.workers)
        return Journal(Job(lister, copies), workers, self.store, f"component-{place}")

    def _listed(self, place: int, limits: Limits) -> Iterator[Array]:
        """One component's reducts, in its own numbering."""
        journal = self._journal(place, limits)
        for found in journal.batches():
            if len(self.presolved.components) == 1:
                self.share_done = journal.share_done()
            if len(found):
                yield found

    def _cheapest(self, place: int, all_costs: Array, room: int | None) -> Iterator[Array]:
        """One component's cheapest reducts, by the best way that the engine has."""
        costs = costs_in(self.presolved.components[place], all_costs)
        # Whatever a cheapest reduct has of a component is a cheapest reduct of that.
        cost = int(costs[self._known_in_components[place]].sum())
        engine, weighted = self.engine, are_weighted(costs)
        lists_them = engine.lister is not None and (engine.lists_within_budget or not weighted)
        if engine.takes_blocked and not lists_them and not self._is_guided(place, costs):
            # Without weights the cost is the size, which is known to fit.
            yield from self._by_blocking(place, costs, cost, room if weighted else None)
        else:
            yield from self._listed(place, Limits.for_cost(costs, cost, room))

    def _by_blocking(
        self, place: int, costs: Array, cost: int, max_size: int | None
    ) -> Iterator[Array]:
        """Minimize again and again, with the reducts found so far blocked, until the cost rises."""
        component = self.presolved.components[place]
        found = [bitsets.mask_of(self._known_in_components[place])]
        while True:
            incumbent = Incumbent(component.clauses, costs, max_size, blocked=found)
            settle(incumbent, self.engine, self.workers)
            if incumbent.best is None or incumbent.upper > cost:
                return
            found.append(bitsets.mask_of(incumbent.best))
            yield bitsets.from_masks([found[-1]], component.items)

    def _numbers(self, place: int) -> Array:
        """For each item of a component, the first of the items in the whole that it stands for."""
        return np.array([group[0] for group in self.presolved.components[place].twins])

    def _expanded(self, factors: list[Factor], slack: int | None) -> Iterator[Array]:
        """The product of the components' reducts, with the forced items and every substitute."""
        forced = self.presolved.forced
        base = bitsets.from_masks([bitsets.mask_of(group[0] for group in forced)], self.items)
        groups = [group for group in self.presolved.twins if len(group) > 1]
        batches = expansion.product(factors, slack, self.items) if factors else [base]
        for batch in batches:
            yield from expansion.substituted(batch | base if forced else batch, groups)


class EnumerationOfMatrix(Enumeration):
    """An `Enumeration` of a matrix that is already `presolved`. See there for the rest."""

    def __init__(
        self,
        presolved: Presolved,
        items: int,
        engine: Engine,
        workers: Workers,
        max_size: int | None = None,
        store: Store | None = None,
        known: list[int] | None = None,
    ) -> None:
        super().__init__(items, engine, workers, max_size)
        self._presolved, self.store, self.known = presolved, store, known

    @property
    def presolved(self) -> Presolved:
        """As it was given."""
        return self._presolved


def _within(least: int, slack: int | None) -> Limits:
    """The size limit of a component that may take all of the slack."""
    return Limits(None if slack is None else least + slack)
