"""A list of clauses, held as bitsets if they are dense and as lists if they are sparse.

Presolve, the drivers and the writers work through `ClauseStore`, and never ask which form they
have. A kernel is written for one form, and asks for `words` or for `lists`. The other form is made
on request, and kept.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.list_absorption import minimal_rows
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.matrix import Matrix

# Presolve and the engines hold some tens of bytes for each entry, so that this many take gigabytes.
MAX_ENTRIES = 200_000_000
# Clauses are held as lists if they have fewer entries than this for each word of their bitsets.
# Most words would then be zero, so a pass over the entries is the shorter.
_SPARSE_ENTRIES_PER_WORD = 1.0
# Below this density a reduct has so many items that a pass over the bitsets for each is slow.
_THIN = 0.05

Items = Sequence[int] | Array


class ClauseStore(ABC):
    """Clauses over the items 0, 1, 2 and so on. A store never changes.

    Attributes:
        items: How many items there are.
        sparse: Whether the clauses are held as lists.
    """

    items: int
    sparse: bool

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    @abstractmethod
    def sizes(self) -> Array:
        """How many items each clause has."""

    @property
    @abstractmethod
    def words(self) -> Array:
        """A bitset for each clause. Raises `InputError` if they would pass the limit of memory."""

    @property
    @abstractmethod
    def lists(self) -> Lists:
        """The items of each clause."""

    @cached_property
    def occurrences(self) -> Lists:
        """The clauses of each item."""
        return self.lists.transposed(self.items)

    @cached_property
    def entries(self) -> int:
        """The sizes of all the clauses together."""
        return int(self.sizes.sum())

    @property
    def density(self) -> float:
        """The share of the items that the average clause holds."""
        return self.entries / max(1, len(self) * self.items)

    @property
    def thin(self) -> bool:
        """Whether work for each item of a reduct is quicker on lists, however these are held."""
        return self.sparse or self.density < _THIN

    @abstractmethod
    def rows(self, which: Array | slice) -> "ClauseStore":
        """Some of the clauses, chosen as NumPy chooses rows."""

    @abstractmethod
    def hits(self, chosen: Items) -> Array:
        """How many of these items each clause holds."""

    @abstractmethod
    def sums(self, values: Array) -> Array:
        """For each clause, the sum of its items' values, which are floats and mostly zero."""

    @abstractmethod
    def frequencies(self) -> Array:
        """How many clauses hold each item."""

    @abstractmethod
    def columns(self, items: Items) -> Iterator[bytes]:
        """For each of these items, bytes that are equal only for items in the same clauses."""

    @abstractmethod
    def without(self, items: Items) -> "ClauseStore":
        """The clauses, less these items. The numbers of the others stay."""

    @abstractmethod
    def select(self, kept: Items) -> "ClauseStore":
        """The clauses over the `kept` items alone, renumbered in that order."""

    @abstractmethod
    def with_more(self, words: Array) -> "ClauseStore":
        """These clauses, and then some more that are given as bitsets."""

    @abstractmethod
    def minimal_rows(self) -> Array:
        """The first copy of each inclusion-minimal clause, by size and then by item."""

    def simplified(self) -> "ClauseStore":
        """The simplified matrix of these clauses."""
        return self.rows(self.minimal_rows())

    def shortest(self) -> "ClauseStore":
        """The same clauses, with the shortest first. Ties keep their order."""
        return self.rows(np.argsort(self.sizes, kind="stable"))

    def core(self) -> list[int]:
        """The items that are a clause on their own, in rising order."""
        items: list[int] = np.unique(self.rows(self.sizes == 1).lists.members).tolist()
        return items


class DenseStore(ClauseStore):
    """Clauses as rows of words."""

    sparse = False

    def __init__(self, words: Array, items: int) -> None:
        self._words, self.items = words, items

    def __len__(self) -> int:
        return len(self._words)

    @cached_property
    def sizes(self) -> Array:
        """How many items each clause has."""
        return bitsets.sizes(self._words)

    @property
    def words(self) -> Array:
        """The clauses as they are held."""
        return self._words

    @cached_property
    def lists(self) -> Lists:
        """The items of each clause."""
        return Lists(*bitsets.to_sparse(self._words))

    def rows(self, which: Array | slice) -> "DenseStore":
        """Some of the clauses."""
        return DenseStore(self._words[which], self.items)

    def hits(self, chosen: Items) -> Array:
        """Count in only those words that hold a chosen item."""
        mask = bitsets.pack(flags_of(chosen, self.items)[None])[0]
        used = np.flatnonzero(mask)
        return bitsets.sizes(self._words[:, used] & mask[used])

    def sums(self, values: Array) -> Array:
        """Add up one item at a time, and only those that have a value."""
        totals = np.zeros(len(self))
        for item in np.flatnonzero(values).tolist():
            totals += values[item] * bitsets.holding(self._words, item)
        return totals

    def frequencies(self) -> Array:
        """How many clauses hold each item."""
        return bitsets.frequencies(self._words, self.items)

    def columns(self, items: Items) -> Iterator[bytes]:
        """The bitset of each item's clauses."""
        columns = bitsets.transpose(self._words, self.items)
        return (columns[item].tobytes() for item in items)

    def without(self, items: Items) -> "DenseStore":
        """The clauses, less these items."""
        return DenseStore(bitsets.without(self._words, bitsets.mask_of(items)), self.items)

    def select(self, kept: Items) -> "DenseStore":
        """The clauses over the `kept` items alone."""
        return DenseStore(bitsets.select(self._words, self.items, kept), len(kept))

    def with_more(self, words: Array) -> "DenseStore":
        """These clauses, and then some more."""
        return DenseStore(np.concatenate([self._words, words]), self.items)

    def minimal_rows(self) -> Array:
        """By the tree of `MinimalSets`, with each row's index in the place of its pair."""
        minimal = MinimalSets(self.items)
        minimal.add(self._words, np.repeat(np.arange(len(self))[:, None], 2, axis=1))
        words, origins = minimal.simplified()
        rows: Array = origins[bitsets.reading_order(words), 0]
        return rows


class SparseStore(ClauseStore):
    """Clauses as lists, whose time and memory follow the entries."""

    sparse = True

    def __init__(self, lists: Lists, items: int) -> None:
        self._lists, self.items = lists, items

    @cached_property
    def sizes(self) -> Array:
        """How many items each clause has."""
        return self._lists.sizes()

    @cached_property
    def words(self) -> Array:
        """A bitset for each clause."""
        return _as_words(self._lists, self.items)

    @property
    def lists(self) -> Lists:
        """The clauses as they are held."""
        return self._lists

    def rows(self, which: Array | slice) -> "SparseStore":
        """Some of the clauses."""
        return SparseStore(self._lists.rows(which), self.items)

    def hits(self, chosen: Items) -> Array:
        """How many of these items each clause holds."""
        return self._lists.sums(flags_of(chosen, self.items))

    def sums(self, values: Array) -> Array:
        """For each clause, the sum of its items' values."""
        return np.bincount(self._lists.row_of_entries(), values[self._lists.members], len(self))

    def frequencies(self) -> Array:
        """How many clauses hold each item."""
        return np.bincount(self._lists.members, minlength=self.items)

    def columns(self, items: Items) -> Iterator[bytes]:
        """The list of each item's clauses."""
        starts, clauses = self.occurrences
        octets, spans = clauses.tobytes(), list(pairwise((starts * clauses.itemsize).tolist()))
        return (octets[slice(*spans[item])] for item in items)

    def without(self, items: Items) -> "SparseStore":
        """The clauses, less these items."""
        struck = flags_of(items, self.items)[self._lists.members]
        return SparseStore(self._lists.where(~struck), self.items)

    def select(self, kept: Items) -> ClauseStore:
        """The clauses over the `kept` items alone, which may make them dense."""
        numbers = np.full(self.items, -1, np.int32)
        numbers[np.asarray(kept, np.int64)] = np.arange(len(kept))
        members = numbers[self._lists.members]
        rows = self._lists.row_of_entries()[members >= 0]
        return stored(Lists.of_entries(rows, members[members >= 0], len(self)), len(kept))

    def with_more(self, words: Array) -> "SparseStore":
        """These clauses, and then some more."""
        more = Lists(*bitsets.to_sparse(words))
        return SparseStore(Lists.joined([self._lists, more]), self.items)

    def minimal_rows(self) -> Array:
        """By the lists of the rarest items."""
        return minimal_rows(self._lists, self.items)


class StoredMatrix(NamedTuple):
    """A whole discernibility matrix. A `Matrix` is the same for a batch of clauses.

    Attributes:
        clauses: The clauses.
        pairs: The two objects behind each clause, with -1 where there is none.
    """

    clauses: ClauseStore
    pairs: Array

    @classmethod
    def of(cls, matrix: Matrix, items: int) -> "StoredMatrix":
        """The same clauses and pairs, over `items` items."""
        return cls(DenseStore(matrix.clauses, items), matrix.pairs)

    def rows(self, which: Array | slice) -> "StoredMatrix":
        """Some of the clauses, chosen as NumPy chooses rows."""
        return StoredMatrix(self.clauses.rows(which), self.pairs[which])

    def simplified(self) -> "StoredMatrix":
        """The first copy of each inclusion-minimal clause, by size and then by item."""
        return self.rows(self.clauses.minimal_rows())

    def as_batch(self) -> Matrix:
        """The clauses as bitsets, with their pairs."""
        return Matrix(self.clauses.words, self.pairs)


def flags_of(chosen: Items, items: int) -> Array:
    """A Boolean for each of so many items, which says whether it is chosen."""
    flags = np.zeros(items, np.bool_)
    flags[np.asarray(chosen, np.int64)] = True
    return flags


def require_entries(entries: int) -> None:
    """Raise `InputError` if clauses of this many entries in all are more than may be held."""
    if entries > MAX_ENTRIES:
        raise InputError(f"the clauses' {entries:,} entries pass the limit of {MAX_ENTRIES:,}")


def suits_lists(entries: int, words: int) -> bool:
    """Whether clauses with so many entries are better held as lists than in so many words."""
    return entries < _SPARSE_ENTRIES_PER_WORD * words


def stored(lists: Lists, items: int) -> ClauseStore:
    """These clauses over `items` items, in the form that suits them.

    Raises:
        InputError: If they pass the limit of memory.

    Example:
        >>> stored(Lists.of([[0, 1]]), 64).sparse, stored(Lists.of([[0, 1]]), 1000).sparse
        (False, True)
    """
    require_entries(len(lists.members))
    if suits_lists(len(lists.members), (len(lists.starts) - 1) * bitsets.words_for(items)):
        return SparseStore(lists, items)
    return DenseStore(_as_words(lists, items), items)


def _as_words(lists: Lists, items: int) -> Array:
    return bitsets.from_entries(lists.row_of_entries(), lists.members, len(lists.starts) - 1, items)
