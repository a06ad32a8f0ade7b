"""Items that are taken or left in bundles, as the coverings of a family are.

The matrix over the single items is built first, and each bundle's columns are merged into one.
"""

from collections.abc import Sequence

import numpy as np

from reducta_encodings.kinds.encoding import Encoding, FromClauses
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets


class Merged(FromClauses):
    """Items that each stand for a run of the `fine` encoding's items, beginning at `starts`."""

    def __init__(self, fine: Encoding, starts: Sequence[int]) -> None:
        self.items = len(starts)
        self._fine = fine
        self._starts = starts

    def collect(self, minimal: MinimalSets) -> None:
        """A bundle meets a clause when one of its items does."""
        clauses, pairs = self._fine.build_matrix().as_batch()
        for start, flags in bitsets.unpacked_chunks(clauses, self._fine.items):
            merged = bitsets.pack(np.logical_or.reduceat(flags, self._starts, axis=1))
            minimal.add(merged, pairs[start : start + len(flags)])
