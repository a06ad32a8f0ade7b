"""The clause of every required pair, unsimplified, for when they all fit easily in memory.

A wide table of a few hundred rows, such as a panel of markers, has clauses so long that one hardly
ever holds another. Simplifying them takes seconds and gains nothing, and making them all is quick.
"""

from functools import cached_property

import numpy as np

from reducta_encodings.kinds.encoding import compact_limits
from reducta_encodings.kinds.required_pairs import RequiredPairs
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.demands import StoredDemands
from reducta_encodings.sets.matrix import Matrix
from reducta_encodings.sets.store import StoredMatrix

# The clauses are held if they take no more than this, which any machine can spare.
_EASY_BYTES = 100 * 2**20
# Over no more items than this, it is quicker to try to simplify than to ask whether that would pay.
_NARROW_ITEMS = 256
# A clause of this many items is all but never inside another.
_LONG = 64
# The absorbing is tried with this many of the shortest clauses, which a moment is enough for.
_ABSORBERS = 256


class EveryPair:
    """The clauses of the `required` pairs, made when they are first needed."""

    def __init__(self, required: RequiredPairs) -> None:
        self.required = required
        pairs = required.pairs.everything.pairs
        if required.pairs.symmetric and not required.ordered:
            pairs //= 2
        # Each clause has its words, and its two objects.
        self._fits = pairs * 8 * (bitsets.words_for(required.items) + 2) <= _EASY_BYTES

    @cached_property
    def matrix(self) -> StoredMatrix:
        """The clause of each pair that differs at all, however many they are."""
        required = self.required
        matrix = Matrix.joined(list(required.clauses(required.pairs.everything)), required.items)
        return StoredMatrix.of(required.of_objects(matrix), required.items)

    def demands(self, redundancy: int) -> StoredDemands | None:
        """All the clauses with their demands, or None if they would not fit easily."""
        return StoredDemands.of(self.matrix, redundancy) if self._fits else None

    def hardly_simplifies(self, redundancy: int) -> bool:
        """Whether the clauses fit, and it is plain that they give no compact matrix."""
        if not self._fits or self.required.items <= _NARROW_ITEMS:
            return False
        clauses, (most_kept, _) = self.matrix.clauses, compact_limits()
        able = np.flatnonzero(clauses.sizes >= redundancy)
        shortest = clauses.rows(able[np.argsort(clauses.sizes[able], kind="stable")[:_ABSORBERS]])
        if len(clauses) <= most_kept or shortest.sizes.max(initial=_LONG) <= _LONG:
            return False
        absorbers = MinimalSets(clauses.items)
        absorbers.add(shortest.words)
        return bool(np.count_nonzero(absorbers.fresh(clauses.words)) > most_kept)
