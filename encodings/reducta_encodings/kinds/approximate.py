"""The kind of reduct that may lose some rows or clauses.

A set suffices unless it lies inside a maximal set that loses too much. So the clauses are the
complements of those sets. They belong to no pair of objects.
"""

from collections.abc import Sequence

import numpy as np

from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.losses.loss import STEPS_PER_SECOND, Aim, Goal, Loss, Node
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.matrix import Matrix
from reducta_encodings.sets.store import flags_of

# Each clause takes a pass over all the items, and further ones for the same set add less and less.
_MOST_MISSED = 4
# The search returns about twenty times a second, so that it can be stopped.
_SLICE_STEPS = STEPS_PER_SECOND // 20


class WithinLoss(Encoding):
    """The minimal sets that lose at most `allowed`, which must be no less than all items lose.

    Attributes:
        loss: What a set loses.
        allowed: The most that it may.
    """

    def __init__(self, loss: Loss, allowed: int) -> None:
        self.loss, self.allowed, self.items = loss, allowed, loss.items

    def sufficient(self, chosen: Sequence[int]) -> bool:
        """Whether these items lose little enough."""
        return self.loss.of(chosen) <= self.allowed

    def _clauses(self, failing: Sequence[int]) -> Matrix:
        everything = (1 << self.items) - 1
        return Matrix.unpaired(bitsets.from_masks([everything ^ it for it in failing], self.items))

    def missed(self, chosen: Sequence[int], limit: int) -> Matrix:
        """The complements of some maximal supersets of `chosen` that lose too much."""
        if self.sufficient(chosen):
            return self._clauses([])
        # Taking the worst items first lets the set grow largest, and so makes its clause short.
        order = np.argsort(-self.loss.keys, kind="stable")
        order = order[~flags_of(chosen, self.items)[order]]
        failing = []
        for _ in range(min(limit, _MOST_MISSED)):
            taken = self.loss.grown(chosen, order, self.allowed)
            failing.append(bitsets.mask_of([*chosen, *taken]))
            # The items that were left out go first next time, which gives another clause.
            order = order[np.argsort(flags_of(taken, self.items)[order], kind="stable")]
        return self._clauses(list(dict.fromkeys(failing)))

    def collect(self, minimal: MinimalSets) -> None:
        """Walk the sets that lose too much. Each node gives a large one, and skips its subsets."""
        goal = Goal(Aim.FAILING, self.allowed, self.items)
        nodes = [] if self.sufficient([]) else [Node(0, (1 << self.items) - 1)]
        while nodes:
            poll(Progress("Finding the sets that lose too much"))
            failing: list[int] = []
            steps = 0
            while nodes and steps < _SLICE_STEPS:
                walked = self.loss.walk(nodes.pop(), goal, _SLICE_STEPS)
                failing += walked.found
                nodes += walked.rest
                steps += walked.steps
            minimal.charge(steps)
            minimal.add(*self._clauses(failing))
