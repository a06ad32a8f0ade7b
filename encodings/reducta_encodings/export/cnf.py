"""Clauses as CNF, for SAT solvers. Item i is variable i + 1.

Any further variables come after the items', so a model's first variables are the chosen set.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from pysat.card import CardEnc, EncType
from pysat.formula import IDPool

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

# As Python's lists, clauses take many times their memory, so they are made some at a time.
_CLAUSES_AT_ONCE = 20_000
# A sequential counter has a variable for each item that may be taken with each that must be left.
# It cannot be stopped while it is built, and this many take about a quarter of a second.
_MOST_COUNTER_VARIABLES = 250_000


def hitting_cnf(
    clauses: ClauseStore,
    max_size: int | None = None,
    blocked: Sequence[int] = (),
    spared: Sequence[Array] = (),
) -> Iterator[list[int]]:
    """A formula whose models are the sets of items that meet every clause.

    Args:
        clauses: The clauses.
        max_size: The most items that a model may take of those in the clauses.
        blocked: Masks. A model holds none of these sets whole.
        spared: Arrays of sets. A model takes no item from at least one set of each array.

    Yields:
        The clauses, as lists of DIMACS literals.
    """
    items = clauses.items
    for first in range(0, len(clauses), _CLAUSES_AT_ONCE):
        yield from clauses.rows(slice(first, first + _CLAUSES_AT_ONCE)).lists.as_python(first=1)
    yield from _negated(bitsets.from_masks(blocked, items))
    pool = IDPool(start_from=items + 1)
    for sets in spared:
        missing = [pool.id() for _ in sets]
        yield missing
        for helper, members in zip(missing, _negated(sets), strict=True):
            yield from ([-helper, absent] for absent in members)
    if max_size is not None:
        used = (np.flatnonzero(clauses.frequencies()) + 1).tolist()
        if max_size < len(used):
            yield from _at_most(max_size, used, pool)


def _at_most(size: int, literals: list[int], pool: IDPool) -> Iterator[list[int]]:
    """A sequential counter, which unit propagation enforces, unless that would be too large."""
    is_small = size * (len(literals) - size) <= _MOST_COUNTER_VARIABLES
    encoding = EncType.seqcounter if is_small else EncType.kmtotalizer
    yield from CardEnc.atmost(literals, size, vpool=pool, encoding=encoding).clauses


def _negated(sets: Array) -> list[list[int]]:
    """For each set, the literals that say that its items are not taken."""
    starts, members = bitsets.to_sparse(sets)
    literals = (-1 - members).tolist()
    return [literals[start:end] for start, end in pairwise(starts.tolist())]
