"""The reducts of a family of coverings whose blocks are runs, with a covering for each column.

Its clauses are D(x, y) = {i : y is outside Nᵢ(x)}. `Merged` would find them by way of single
blocks, of which balls have one for each row and column. Here a pair takes two comparisons for each
covering, whatever its blocks, and NumPy makes them for a tile of pairs at a time.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.redundancy import RedundantClauses
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.relations.partitions import distinct_rows, partition_by
from reducta_encodings.relations.runs import Neighbourhoods, in_layers
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.matrix import Matrix
from reducta_encodings.sets.sparing import SparingSets
from reducta_encodings.sets.store import StoredMatrix

# A few arrays with a byte for each of so many pairs stay in the processor's cache.
_TILE_PAIRS = 200_000
# The clauses of a tile take at most this many words (32 MB), however many coverings there are.
_TILE_WORDS = 4_000_000
# Up to this many coverings, a flag for every possible clause takes at most 16 MB.
_FLAGGED_ITEMS = 24


class RunFamily(Encoding):
    """Keep the meet of the neighbourhoods, or what `preserve` asks of it and a decision.

    Args:
        coverings: The items.
        decision: The decision of each object, or None.
        preserve: As for `table.decision_encoding`.
        repeats: Whether to keep repeated objects. They add nothing, except to a full matrix.

    Attributes:
        rows: The object that each row stands for: the first with its blocks and its decision.
    """

    def __init__(
        self,
        coverings: Sequence[Neighbourhoods],
        decision: Attribute | None,
        preserve: str,
        repeats: bool = False,
    ) -> None:
        self.items, objects = len(coverings), len(coverings[0].codes)
        if repeats:
            self.rows = self._places = np.arange(objects)
        else:
            columns = [each.under_equality() for each in coverings]
            if decision is not None:
                columns.append(decision)
            self.rows, self._places = distinct_rows(partition_by(columns, objects))
        self._coverings = [each.take(self.rows) for each in coverings]
        self._decision = None if decision is None else decision.take(self.rows)
        self._preserve = preserve

    # Granules.

    def _tiles(self) -> Iterator[Array]:
        """The rows, some at a time. Each tile is spread over them all, as a sample should be."""
        rows = len(self.rows)
        pairs = min(_TILE_PAIRS, _TILE_WORDS // bitsets.words_for(self.items))
        tiles = min(rows, -(-(rows**2) // pairs))
        return (np.arange(tile, rows, tiles) for tile in range(tiles))

    def _granules(self, xs: Array, items: Sequence[int]) -> Array:
        """For each of these rows, which rows are in its neighbourhood under all of the items."""
        inside = np.ones((len(xs), len(self.rows)), np.bool_)
        for item in items:
            poll()
            covering = self._coverings[item]
            inside &= covering.matches(covering.codes[xs, None], covering.codes)
        return inside

    def _differing(self, xs: Array) -> Array:
        """For each of these rows, which rows have another decision."""
        assert self._decision is not None
        return np.asarray(self._decision.codes[xs, None] != self._decision.codes)

    def conflicts(self, items: Sequence[int]) -> Array:
        """Which objects have another decision in their granule under these items."""
        conflicts = np.zeros(len(self.rows), np.bool_)
        for xs in self._tiles():
            conflicts[xs] = (self._granules(xs, items) & self._differing(xs)).any(axis=1)
        return conflicts.take(self._places)

    def attributes(self, items: Sequence[int]) -> list[Attribute]:
        """A few attributes that give each object the granule that these items give it.

        Whatever is in a granule has its own granule inside that one. So the granules, taken as the
        blocks of a covering, are their own neighbourhoods.
        """
        columns = [self._coverings[item].under_equality() for item in items]
        is_first = np.zeros(len(self.rows), np.bool_)
        is_first[distinct_rows(partition_by(columns, len(self.rows)))[0]] = True
        granules = (row for xs in self._tiles() for row in self._granules(xs[is_first[xs]], items))
        return [each.take(self._places) for each in in_layers(granules, len(self.rows))]

    # Clauses.

    @cached_property
    def _required(self) -> Array:
        """For each row, a bitset of the rows that must stay out of its granule."""
        required = bitsets.empty(len(self.rows), len(self.rows))
        for xs in self._tiles():
            required[xs] = bitsets.pack(self._kept_out(xs, self._granules(xs, range(self.items))))
        return required

    def _kept_out(self, xs: Array, granules: Array) -> Array:
        if self._decision is None:
            return ~granules
        differing = self._differing(xs)
        if self._preserve == "pairs":
            return np.asarray(differing & ~granules)
        if self._preserve == "positive-region":
            return np.asarray(differing & ~(differing & granules).any(axis=1, keepdims=True))
        met = np.zeros((len(xs), self._decision.count), np.bool_)
        places, members = np.nonzero(granules)
        met[places, self._decision.codes[members]] = True
        return ~met.take(self._decision.codes, axis=1)

    def _asked(self, xs: Array) -> Array:
        return bitsets.unpack(self._required[xs], len(self.rows))

    def _clauses(self, firsts: Array, seconds: Array) -> Array:
        """D(x, y) for these rows, which are broadcast together, with the words on a last axis."""
        shape = np.broadcast_shapes(firsts.shape, seconds.shape)
        clauses = np.zeros((*shape, 8 * bitsets.words_for(self.items)), np.uint8)
        for start in range(0, self.items, 8):
            poll()
            octet = np.zeros(shape, np.uint8)
            for bit, covering in enumerate(self._coverings[start : start + 8]):
                apart = ~covering.matches(covering.codes[firsts], covering.codes[seconds])
                octet |= apart.view(np.uint8) * np.uint8(1 << bit)
            clauses[..., start // 8] = octet
        return clauses.view(np.uint64)

    def _matrices(self, is_new: Array | None = None) -> Iterator[Matrix]:
        """The clause of every required pair, a tile at a time.

        Args:
            is_new: A flag for every possible clause. With it, those of earlier tiles are left out.
        """
        ys = np.arange(len(self.rows))
        for xs in self._tiles():
            clauses = self._clauses(xs[:, None], ys).reshape(len(xs) * len(ys), -1)
            if is_new is None:
                asked = np.flatnonzero(self._asked(xs))
            else:
                keys = clauses.ravel().view(np.int64)
                asked = np.flatnonzero(self._asked(xs).ravel() & is_new.take(keys))
                is_new[keys[asked]] = False
            places, seconds = np.divmod(asked, len(ys))
            pairs = np.column_stack([self.rows[xs][places], self.rows[seconds]])
            yield Matrix(clauses.take(asked, axis=0), pairs)

    def collect(self, minimal: MinimalSets) -> None:
        """Add the clause of every required pair. Among few coverings, nearly all are repeats."""
        is_new = np.ones(1 << self.items, np.bool_) if self.items <= _FLAGGED_ITEMS else None
        for matrix in self._matrices(is_new):
            minimal.add(*matrix)

    def every_pair(self) -> Matrix:
        """The full matrix, in the order of its pairs."""
        matrix = Matrix.joined(list(self._matrices()), self.items)
        return matrix.rows(np.lexsort(matrix.pairs.T[::-1]))

    def missed(self, chosen: Sequence[int], limit: int) -> Matrix:
        """The clauses of up to `limit` required pairs that `chosen` leaves in one granule."""
        found = []
        for xs in self._tiles():
            unmet = np.flatnonzero(self._granules(xs, chosen) & self._asked(xs))
            unmet = unmet[:: max(1, len(unmet) // limit)][:limit]
            places, seconds = np.divmod(unmet, len(self.rows))
            found.append(np.column_stack([xs[places], seconds]))
            if not (limit := limit - len(unmet)):
                break
        pairs = np.concatenate(found)
        return Matrix(self._clauses(pairs[:, 0], pairs[:, 1]), self.rows[pairs])

    def with_redundancy(self, redundancy: int) -> Encoding:
        """Demand so many coverings of each pair's clause."""

        def sparing() -> StoredMatrix:
            kept = SparingSets(self.items, redundancy)
            self.collect(kept)
            return kept.all_kept()

        return RedundantClauses(self.items, redundancy, sparing)
