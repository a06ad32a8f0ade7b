"""Simplify clauses for a redundancy, under which a short clause must not absorb a longer one."""

from collections.abc import Callable

import numpy as np

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.matrix import Matrix
from reducta_encodings.sets.store import StoredMatrix


class SparingSets(MinimalSets):
    """As `MinimalSets`, but a short clause absorbs nothing, and is kept aside.

    A set that has R items of a clause has R of any superset. A clause with fewer items than R
    promises less than that, so its supersets still say something.

    Args:
        items: How many items the clauses range over.
        redundancy: Clauses with fewer items than this are short.
        limits: The `most_kept` and `most_work` of `MinimalSets`.
        sizes: Counts the items of some clauses, for a kind that counts them in its own way.
    """

    def __init__(
        self,
        items: int,
        redundancy: int,
        *limits: float,
        sizes: Callable[[Array], Array] = bitsets.sizes,
    ) -> None:
        super().__init__(items, *limits)
        self._redundancy, self._sizes = redundancy, sizes
        # Different clauses of one size never absorb each other, so these only drop repeats.
        self._short: dict[int, MinimalSets] = {}

    def add(self, clauses: Array, origins: Array | None = None, names: Array | None = None) -> None:
        """Keep one copy of each short clause, and those others that hold no known one."""
        if origins is None:
            origins = np.full((len(clauses), 2), -1)
        short = self._sizes(clauses) < self._redundancy
        if short.any():
            self.charge(int(short.sum()))
            aside = Matrix(clauses, origins).rows(short)
            lengths = bitsets.sizes(aside.clauses)
            for length in np.unique(lengths[lengths > 0]).tolist():
                if length not in self._short:
                    self._short[length] = MinimalSets(self.items)
                self._short[length].add(*aside.rows(lengths == length), names)
            clauses, origins = clauses[~short], origins[~short]
        super().add(clauses, origins, names)

    def all_kept(self) -> StoredMatrix:
        """The short clauses, and the minimal ones among the others."""
        pieces = [Matrix(*each.simplified()) for each in (*self._short.values(), self)]
        return StoredMatrix.of(Matrix.joined(pieces, self.items).shortest(None), self.items)
