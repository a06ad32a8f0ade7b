"""Approximate reducts, listed or counted straight from the loss.

This suits a wide table, whose matrix would have a clause for each of very many maximal sets that
lose too much. The first reducts come at once, and a size limit cuts the whole search short.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property

import numpy as np

from reducta.common.interrupts import STOPS
from reducta.common.status import Status
from reducta.engines import registry
from reducta.engines.listing.enumeration import COUNTING, Counts, Enumeration
from reducta.engines.parallel.workers import Workers
from reducta.engines.tradeoff.coverage_bound import CoverageBound
from reducta.engines.tradeoff.ground import Ground
from reducta.engines.tradeoff.search import LossSearch
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.losses.loss import Aim
from reducta_encodings.presolve.pipeline import Presolved, presolve
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets


class EnumerationByLoss(Enumeration):
    """An `Enumeration` that needs no clause. It keeps no work folder.

    Args:
        encoding: The same question as clauses, in case they are asked for after all.
        ground: The loss and the choices.
        allowed: The most that a reduct may lose.
        workers: Where tasks run.
    """

    def __init__(self, encoding: Encoding, ground: Ground, allowed: int, workers: Workers) -> None:
        super().__init__(encoding.items, registry.SEARCH, workers, ground.size - len(ground.given))
        self._encoding, self._ground, self._allowed = encoding, ground, allowed
        self._twins = [[item] for item in ground.candidates.tolist()]

    @cached_property
    def presolved(self) -> Presolved:
        """The whole matrix in pieces. Asking for it builds it."""
        presolved = presolve(self._encoding.build_matrix().clauses)
        self._twins = presolved.twins
        return presolved

    @property
    def twins(self) -> list[list[int]]:
        """Until the matrix is built no twins are known, so each item is a group of its own."""
        return self._twins

    def batches(self) -> Iterator[Array]:
        """Every reduct within the size, in batches. Raises `Stopped` if the time runs out."""
        return self._within(None)

    def cheapest_batches(self, costs: Array, cost: int) -> Iterator[Array]:
        """The reducts of the lowest `cost`. The ground has the same costs."""
        return self._within(cost)

    def _within(self, budget: int | None) -> Iterator[Array]:
        ground = self._ground
        if ground.loss.of(ground.given) <= self._allowed:
            yield bitsets.empty(self.items, 1)
            return
        goal = ground.goal(Aim.MINIMAL, self._allowed, budget)
        search = LossSearch(ground, goal, self.workers, CoverageBound.if_useful(ground), lists=True)
        with closing(search.batches()) as batches:
            for batch in batches:
                self.share_done = search.share_done()
                yield bitsets.without(batch, bitsets.mask_of(ground.given))

    def count(self) -> Counts:
        """Count the reducts within the size or, after a stop, those that were found."""
        by_size: Counter[int] = Counter()
        by_item, status = np.zeros(self.items, np.int64), Status.STOPPED
        with suppress(*STOPS):
            for batch in self.batches():
                by_item += bitsets.frequencies(batch, self.items)
                by_size.update(bitsets.sizes(batch).tolist())
                poll(Progress(COUNTING, by_size.total(), self.share_done))
            status = Status.COMPLETE if by_size else Status.NO
        return Counts(dict(sorted(by_size.items())), by_item.tolist(), status)
