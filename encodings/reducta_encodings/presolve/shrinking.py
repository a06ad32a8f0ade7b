"""Shrink a question of a minimum, by rules that keep one cheapest reduct but not the others.

The rules of `outpriced`, `dominance` and `folding` take turns until none applies. None of them may
serve listing, which gets only the rules of `pipeline`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reducta_encodings.presolve.dominance import without_dominated
from reducta_encodings.presolve.folding import Folds, find_folds
from reducta_encodings.presolve.outpriced import find_outpriced
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets.store import ClauseStore, SparseStore, flags_of

# Each round reads all the entries, and takes a fixed time besides, as of this many more. Clauses
# can be contrived that need a round for every few items, so the rounds end at some seconds' work.
_ENTRIES_PER_ROUND = 2_000
_MOST_ENTRIES = 30_000_000


@dataclass
class Shrunk:
    """What is left of some clauses, and the way back. The items keep their numbers.

    Attributes:
        clauses: The clauses that are left. None holds another.
        taken: The items that are in the answer for certain.
        folds: The folds of each round.
    """

    clauses: ClauseStore
    taken: list[int] = field(default_factory=list)
    folds: list[Folds] = field(default_factory=list)

    @property
    def paid(self) -> list[int]:
        """Items as many as `restored` adds, and of the same costs."""
        return [*self.taken, *(item for folds in self.folds for item in folds.items.tolist())]

    def restored(self, chosen: Sequence[int]) -> list[int]:
        """A set that meets the original clauses, from one that meets those that are left."""
        flags = flags_of([*self.taken, *chosen], self.clauses.items)
        for folds in reversed(self.folds):
            folds.undo(flags)
        items: list[int] = np.flatnonzero(flags).tolist()
        return items


def shrink(clauses: ClauseStore, costs: Array, size_limited: bool) -> Shrunk:
    """Apply the rules to a fixed point.

    Args:
        clauses: None may be empty.
        costs: A whole number from 0 up for each item.
        size_limited: Whether a size limit holds, so that no rule may put several items for one.
    """
    levels, ranks = np.unique(costs, return_inverse=True)
    may_outprice = len(levels) > 1 and costs.dtype != object and not size_limited
    shrunk, work = Shrunk(SparseStore(clauses.lists, clauses.items)), 0
    while len(shrunk.clauses):
        poll()
        work += shrunk.clauses.entries + _ENTRIES_PER_ROUND
        if may_outprice:
            shrunk.clauses = shrunk.clauses.without(find_outpriced(shrunk.clauses, costs))
        taken, shrunk.clauses = without_dominated(shrunk.clauses, ranks)
        shrunk.taken += taken.tolist()
        if not len(shrunk.clauses) or work > _MOST_ENTRIES:
            break
        if len((folds := find_folds(shrunk.clauses, ranks)).items):
            shrunk.folds.append(folds)
            shrunk.clauses = folds.applied(shrunk.clauses)
        elif not (may_outprice and len(find_outpriced(shrunk.clauses, costs))):
            break
    return shrunk
