"""Items that are taken or left in bundles, as the coverings of a family are.

The matrix over the single items is built first, and each bundle's columns are merged into one.
"""

from collections.abc import Sequence

import numpy as np

from reducta_encodings.kinds.discernibility import Discernibility
from reducta_encodings.kinds.encoding import Encoding, FromClauses
from reducta_encodings.kinds.redundancy import RedundantClauses
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.matrix import Matrix
from reducta_encodings.sets.sparing import SparingSets
from reducta_encodings.sets.store import StoredMatrix


class Merged(FromClauses):
    """Items that each stand for a run of the `fine` encoding's items, beginning at `starts`."""

    def __init__(self, fine: Discernibility, starts: Sequence[int]) -> None:
        self.items = len(starts)
        self._fine = fine
        self._starts = starts

    def collect(self, minimal: MinimalSets) -> None:
        """A bundle meets a clause when one of its items does."""
        clauses, pairs = self._fine.build_matrix().as_batch()
        minimal.add(self._merged(clauses), pairs)

    def every_pair(self) -> Matrix:
        """The full matrix: a clause for each required pair that differs at all."""
        clauses, pairs = self._fine.every_pair()
        return Matrix(self._merged(clauses), pairs)

    def with_redundancy(self, redundancy: int) -> Encoding:
        """Demand so many bundles of each pair's clause."""
        return RedundantClauses(self.items, redundancy, lambda: self._sparing(redundancy))

    def _sparing(self, redundancy: int) -> StoredMatrix:
        """The merged clauses. A fine clause absorbs others only if it reaches enough bundles."""
        fine = SparingSets(
            self._fine.items, redundancy, sizes=lambda each: bitsets.sizes(self._merged(each))
        )
        self._fine.collect(fine)
        clauses, pairs = fine.all_kept().as_batch()
        return StoredMatrix.of(Matrix(self._merged(clauses), pairs), self.items)

    def _merged(self, clauses: Array) -> Array:
        merged = bitsets.empty(self.items, len(clauses))
        for start, flags in bitsets.unpacked_chunks(clauses, self._fine.items):
            bundles = np.logical_or.reduceat(flags, self._starts, axis=1)
            merged[start : start + len(flags)] = bitsets.pack(bundles)
        return merged
