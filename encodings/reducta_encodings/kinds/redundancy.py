"""Reducts with redundancy R: they still do their work after the loss of any R - 1 items.

That is to hold min(R, |c|) items of every clause c, before simplification. Engines that take such
demands get them as they are. The others get plain clauses: one for each demand that an answer
fails or, to list and count, all of them.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.demands import StoredDemands, TooManyPlainClauses
from reducta_encodings.sets.matrix import Demands, Matrix
from reducta_encodings.sets.store import StoredMatrix

# A seed has this many entries at most, in its shortest clauses, so that a solver starts quickly.
_SEED_ENTRIES = 100_000
# Nor may its bitsets take more than this many words (32 MB), however sparse they are.
_SEED_WORDS = 4_000_000


class WithDemands(Encoding):
    """A kind whose clauses demand `redundancy` items each, or all that they have.

    Attributes:
        redundancy: How many items a clause demands.
        advice: Gives the end of the message that refuses to make too many plain clauses. Whoever
            knows the names of the user's options may replace it.
    """

    has_demands = True

    def __init__(self, items: int, redundancy: int) -> None:
        self.items = items
        self.redundancy = redundancy
        self.advice: Callable[[], str] = lambda: "minimum and heuristic work without them"

    @abstractmethod
    def every_demand(self) -> StoredDemands:
        """All that a sufficient set must meet, however long that takes to make."""

    def unmet(self, chosen: Sequence[int], limit: int) -> StoredDemands:
        """Up to `limit` demands that `chosen` falls short of, and none only if it is sufficient."""
        return self.every_demand().unmet(chosen, limit)

    def unmet_demands(self, chosen: Sequence[int], limit: int) -> Demands:
        """Whole clauses with their whole demands, of which `chosen` may have a part."""
        return self.unmet(chosen, limit).as_batch()

    def missed(self, chosen: Sequence[int], limit: int) -> Matrix:
        """A plain clause for each of some demands that `chosen` falls short of."""
        return self.unmet(chosen, limit).missed_by(chosen)

    def seed_demands(self) -> Demands:
        """The demands of the shortest clauses."""
        demands = self.every_demand()
        order = np.argsort(demands.clauses.sizes, kind="stable")
        order = order[np.cumsum(demands.clauses.sizes[order]) <= _SEED_ENTRIES]
        return demands.rows(order[: _SEED_WORDS // bitsets.words_for(self.items)]).as_batch()

    def seed(self) -> Array:
        """The clauses of `seed_demands`, each of which needs one item at least."""
        return self.seed_demands().clauses

    def build_if_compact(self) -> StoredMatrix | None:
        """None, since a minimum is found sooner from the demands than from their plain clauses."""
        return None

    def collect(self, minimal: MinimalSets) -> None:
        """Add all the plain clauses."""
        minimal.add(*self.build_matrix().as_batch())

    def _simplified(self) -> StoredMatrix:
        return self.plain_matrix((), ())

    def plain_matrix(self, given: Sequence[int], without: Sequence[int]) -> StoredMatrix:
        """The simplified matrix of what is left once some items are given and some are barred.

        Raises:
            InputError: If its clauses would pass the limit of memory.
        """
        try:
            return self.every_demand().after(given, without).as_plain()
        except TooManyPlainClauses:
            raise InputError(
                f"listing or counting with redundancy {self.redundancy} needs more clauses than "
                f"fit in the limit of {bitsets.MAX_CLAUSE_BYTES / 2**30:g} GiB of clause memory; "
                f"{self.advice()}"
            ) from None


class RedundantClauses(WithDemands):
    """Redundancy for a kind that can give its clauses.

    Args:
        items: How many items there are.
        redundancy: How many items a clause demands.
        make: Gives the clauses, when they are first needed. It may leave one out only if that
            holds another with `redundancy` items or more.
    """

    def __init__(self, items: int, redundancy: int, make: Callable[[], StoredMatrix]) -> None:
        super().__init__(items, redundancy)
        self._make = make

    @cached_property
    def _demands(self) -> StoredDemands:
        matrix = self._make()
        is_short = matrix.clauses.sizes < self.redundancy
        long = np.flatnonzero(~is_short)
        rows = np.concatenate(
            [np.flatnonzero(is_short), long[matrix.clauses.rows(long).minimal_rows()]]
        )
        return StoredDemands.of(matrix.rows(rows), self.redundancy)

    def every_demand(self) -> StoredDemands:
        """The short clauses, and the minimal ones among the others."""
        return self._demands

    def held_demands(self) -> StoredDemands:
        """All the demands, whatever their size, since there is no other way to work."""
        return self._demands
