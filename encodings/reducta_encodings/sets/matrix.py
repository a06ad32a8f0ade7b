"""Clauses, each with the pair of objects that it tells apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets


class Matrix(NamedTuple):
    """A discernibility matrix, as a list of its entries.

    Attributes:
        clauses: A row of words for each clause, with a bit for each item.
        pairs: The two objects behind each clause, with -1 where there is none.
    """

    clauses: Array
    pairs: Array

    @classmethod
    def unpaired(cls, clauses: Array) -> "Matrix":
        """Clauses that belong to no objects."""
        return cls(clauses, np.full((len(clauses), 2), -1))

    @classmethod
    def joined(cls, matrices: Sequence["Matrix"], items: int) -> "Matrix":
        """The clauses of all these matrices over `items` items, one after another."""
        pieces = [cls.unpaired(bitsets.empty(items)), *matrices]
        return cls(*(np.concatenate(arrays) for arrays in zip(*pieces, strict=True)))

    def rows(self, which: Array | slice) -> "Matrix":
        """Some of the clauses, chosen as NumPy chooses rows."""
        return Matrix(self.clauses[which], self.pairs[which])

    def shortest(self, count: int | None) -> "Matrix":
        """The `count` shortest clauses, or all of them, by size. Ties keep their order."""
        return self.rows(np.argsort(bitsets.sizes(self.clauses), kind="stable")[:count])


class Demands(NamedTuple):
    """Clauses of which a sufficient set must hold not just one item, but so many.

    Attributes:
        clauses: A row of words for each clause.
        needed: How many of its items each clause demands, from 1 up.
    """

    clauses: Array
    needed: Array

    @classmethod
    def plain(cls, clauses: Array) -> "Demands":
        """Clauses that each demand one item."""
        return cls(clauses, np.ones(len(clauses), np.int64))
