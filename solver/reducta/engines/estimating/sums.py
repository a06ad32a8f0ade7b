"""Add up the probes of one component, by size and by item, so that their errors can be told.

The probes are dealt out in turn to a few groups. Each group is an estimate of its own, and so the
spread between them gives the error of any share. All sums are held over a common power of two.
"""

import math

import numpy as np

from reducta.engines.dense.prober import DRAWS, Batch
from reducta.engines.tally import Tally
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets

# Enough groups to tell an error to about an eighth of itself, and few enough to keep in memory.
GROUPS = 32
# A tally has this many bits after the point. A size that is a tiny share of its component can
# still be the only one that fits under a limit on the whole.
_FRACTION_BITS = 256
# If no probe in n has shown some event, its chance may still be about 3/n. So the error of the
# mean is never taken for less than this many probes' worth, even if all the weights are equal.
_UNSEEN_PROBES = 1.5

_as_integers = np.frompyfunc(int, 1, 1)


class ProbeSums:
    """The sums over the probes of a component with so many items.

    Attributes:
        probes: How many there were, with those that found nothing.
        by_size: For each size, a row for each group: the weight of the reducts that hold each
            item and, last, of them all.
    """

    def __init__(self, items: int) -> None:
        self.probes = 0
        self.by_size: dict[int, Array] = {}
        self._items = items
        self._exponent = 0
        self._sum = self._squares = 0.0

    def add(self, batch: Batch) -> None:
        """Take in the next batch."""
        if len(batch.hits):
            starts, members = bitsets.to_sparse(batch.drawn)
            self._raise_exponent(math.ceil(batch.weights.max() / math.log(2)))
            weights = np.exp(batch.weights - self._exponent * math.log(2))
            self._sum += float(weights.sum())
            self._squares += float(np.square(weights).sum())
            groups = np.repeat((self.probes + batch.hits) % GROUPS, DRAWS)
            self._add_reducts(starts, members, groups, np.repeat(weights / DRAWS, DRAWS))
        self.probes += batch.learned.probes

    def _raise_exponent(self, exponent: int) -> None:
        if exponent > self._exponent:
            factor = math.ldexp(1.0, self._exponent - exponent)
            self._exponent = exponent
            self._sum *= factor
            self._squares *= factor * factor
            for table in self.by_size.values():
                table *= factor

    def _add_reducts(self, starts: Array, members: Array, groups: Array, weights: Array) -> None:
        sizes, width = np.diff(starts), self._items + 1
        for size in np.unique(sizes).tolist():
            if size not in self.by_size:
                self.by_size[size] = np.zeros((GROUPS, width))
            table, rows = self.by_size[size], np.flatnonzero(sizes == size)
            cells = members[starts[rows, None] + np.arange(size)] + width * groups[rows, None]
            np.add.at(table.ravel(), cells.ravel(), np.repeat(weights[rows], size))
            table[:, -1] += np.bincount(groups[rows], weights[rows], GROUPS)

    @property
    def worth(self) -> float:
        """The effective sample size: how many probes of equal weight these are as good as."""
        return self._sum**2 / self._squares if self._squares else 0.0

    @property
    def shift(self) -> int:
        """The numbers of `tally` are counts once they are multiplied by two to this power."""
        return self._exponent - _FRACTION_BITS

    def tally(self, with_items: bool) -> Tally:
        """The mean of the probes, in integers. Without items, a row has only its last number."""
        columns = slice(None) if with_items else slice(-1, None)
        unit = 2.0**_FRACTION_BITS / max(1, self.probes)
        rows = {size: table[:, columns].sum(axis=0) * unit for size, table in self.by_size.items()}
        return {size: _as_integers(row) for size, row in sorted(rows.items()) if row[-1] >= 1}

    def variance(self, factors: dict[int, float] | None) -> float:
        """The variance of the mean over its square; infinite if no reduct counts.

        Args:
            factors: What the reducts of each size count for, or None if all count alike.
        """
        if not self.worth:
            return math.inf
        plain = max(1 / self.worth - 1 / self.probes, (_UNSEEN_PROBES / self.probes) ** 2)
        if factors is None:
            return plain
        totals = self._weighted(factors, slice(-1, None))
        if not totals.any():
            return math.inf
        return max(plain, float((totals / totals.mean()).var(ddof=1)) / GROUPS)

    def share_variances(self, factors: dict[int, float] | None) -> Array:
        """The variance of each item's share, as for any ratio of two sums."""
        table = self._weighted(factors, slice(None))
        table /= table[:, -1].sum()
        residuals = table[:, :-1] - table[:, -1:] * table[:, :-1].sum(axis=0)
        variances: Array = np.square(residuals).sum(axis=0) * GROUPS / (GROUPS - 1)
        return variances + (_UNSEEN_PROBES / self.worth) ** 2

    def _weighted(self, factors: dict[int, float] | None, columns: slice) -> Array:
        first, *more = (
            table[:, columns] * (1.0 if factors is None else factors.get(size, 0.0))
            for size, table in self.by_size.items()
        )
        return sum(more, first)
