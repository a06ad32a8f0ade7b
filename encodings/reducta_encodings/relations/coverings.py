"""What the blocks of a covering say about its objects, in whichever form they are held.

A covering is a `ClauseStore` with a row for each block, whose "items" are the objects. So a dense
covering is bitsets, and a sparse one is lists, whose time and memory follow the entries.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from reducta_encodings.relations import blocks as dense
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.containment import equal_rows, supersets
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import ClauseStore, DenseStore, SparseStore, suits_lists

# NumPy goes through this many entries in a small part of a second, and in some tens of megabytes.
_ENTRIES_PER_SLICE = 1 << 20


def as_booleans(blocks: ClauseStore) -> Array:
    """The cross table, with a row for each block and a column for each object."""
    return bitsets.unpack(blocks.words, blocks.items)


def from_booleans(flags: Array) -> ClauseStore:
    """The rows of a cross table, in the form that suits them."""
    packed = DenseStore(bitsets.pack(flags), flags.shape[1])
    if suits_lists(packed.entries, packed.words.size):
        return SparseStore(packed.lists, packed.items)
    return packed


def turned(blocks: ClauseStore) -> ClauseStore:
    """For each object, the blocks that hold it."""
    if blocks.sparse:
        return SparseStore(blocks.occurrences, len(blocks))
    return DenseStore(bitsets.transpose(blocks.words, blocks.items), len(blocks))


def blocks_holding(blocks: ClauseStore, x: int) -> Array:
    """The blocks that hold one object, in rising order."""
    if blocks.sparse:
        return blocks.occurrences.row(x)
    return np.flatnonzero(bitsets.holding(blocks.words, x))


def distinct_objects(blocks: ClauseStore) -> tuple[Array, Array]:
    """Of objects in just the same blocks the first; and each object's place among those firsts."""
    if blocks.sparse:
        return equal_rows(blocks.occurrences)
    return dense.distinct_objects(as_booleans(blocks))


def inner_entries(blocks: ClauseStore) -> Iterator[tuple[Array, Array, Array]]:
    """Every x, J and K for which x is in block J and J lies inside block K, or is K.

    Yields:
        Batches of three arrays: the place of K's entry for x in the blocks' lists, J and K.
    """
    members = blocks.lists
    filled = np.flatnonzero(blocks.sizes)
    # An empty block lies inside every block, and gives nothing.
    kept = members.rows(filled)
    around = supersets(kept, kept.transposed(blocks.items))
    inner, outer = filled[around.row_of_entries()], filled[around.members]
    keys = members.row_of_entries().astype(np.int64) << 32 | members.members
    slices = np.cumsum(blocks.sizes[inner]) // _ENTRIES_PER_SLICE
    for start, end in pairwise([0, *np.flatnonzero(np.diff(slices)) + 1, len(inner)]):
        poll()
        objects = members.rows(inner[start:end])
        pairs = start + objects.row_of_entries()
        places = np.searchsorted(keys, outer[pairs] << 32 | objects.members)
        yield places, inner[pairs], outer[pairs]


def minimal_descriptions(blocks: ClauseStore) -> ClauseStore:
    """For each block K, the objects x that have K in Md(x): no smaller block inside K holds x."""
    if not blocks.sparse:
        described = dense.minimal_descriptions(as_booleans(blocks))
        return DenseStore(bitsets.pack(described), blocks.items)
    is_minimal = np.ones(blocks.entries, np.bool_)
    for places, inner, outer in inner_entries(blocks):
        is_minimal[places[blocks.sizes[inner] < blocks.sizes[outer]]] = False
    return SparseStore(blocks.lists.where(is_minimal), blocks.items)


def neighbourhoods_in(blocks: ClauseStore) -> "DenseNeighbourhoods | SparseNeighbourhoods":
    """The neighbourhoods of a covering. y is in N(x) just when y is in all the blocks of x."""
    return SparseNeighbourhoods(blocks) if blocks.sparse else DenseNeighbourhoods(blocks)


class DenseNeighbourhoods:
    """N(x) on bitsets, where the index of `absorption` spares comparing every pair of objects."""

    def __init__(self, blocks: ClauseStore) -> None:
        self._blocks = blocks

    @cached_property
    def _within(self) -> Array:
        return turned(self._blocks).words

    def of(self, x: int) -> Array:
        """The objects of N(x), in rising order."""
        common = np.bitwise_and.reduce(self._blocks.words[blocks_holding(self._blocks, x)], axis=0)
        return np.flatnonzero(bitsets.unpack(common, self._blocks.items))

    def union(self, objects: Array) -> Array:
        """Which objects are in the neighbourhood of one of those flagged."""
        return self._holding_one_of(self._within, objects)

    def meeting(self, objects: Array) -> Array:
        """Which objects have one of those flagged in their neighbourhood."""
        every_block = bitsets.pack(np.ones((1, len(self._blocks)), np.bool_))
        return self._holding_one_of(self._within ^ every_block, objects)

    def _holding_one_of(self, sets: Array, which: Array) -> Array:
        minimal = MinimalSets(len(self._blocks))
        minimal.add(sets[which])
        return ~minimal.fresh(sets)


class SparseNeighbourhoods:
    """N(x) as lists. Objects in just the same blocks form one class, to keep the lists short."""

    def __init__(self, blocks: ClauseStore) -> None:
        firsts, self._classes = distinct_objects(blocks)
        holders = blocks.occurrences.rows(firsts)
        self._near = supersets(holders, holders.transposed(len(blocks)))
        self._objects = Lists.of_entries(self._classes, np.arange(blocks.items), len(firsts))

    def of(self, x: int) -> Array:
        """The objects of N(x), in rising order."""
        near = self._near.row(self._classes[x])
        if len(near) == 1:
            return self._objects.row(near[0])
        return np.sort(self._objects.rows(near).members)

    def union(self, objects: Array) -> Array:
        """Which objects are in the neighbourhood of one of those flagged."""
        return np.isin(self._classes, self._near.rows(self._objects.sums(objects) > 0).members)

    def meeting(self, objects: Array) -> Array:
        """Which objects have one of those flagged in their neighbourhood."""
        flags: Array = self._near.sums(self._objects.sums(objects))[self._classes] > 0
        return flags
