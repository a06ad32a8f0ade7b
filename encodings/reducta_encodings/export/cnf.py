"""Clauses as CNF and weighted CNF, for SAT and MaxSAT solvers. Item i is variable i + 1.

Any further variables come after the items', so a model's first variables are the chosen set.
"""

from collections.abc import Sequence

import numpy as np
from pysat.card import CardEnc, EncType
from pysat.formula import WCNF, IDPool

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore


def hitting_cnf(
    clauses: ClauseStore,
    max_size: int | None = None,
    blocked: Sequence[int] = (),
    spared: Sequence[Array] = (),
) -> list[list[int]]:
    """A formula whose models are the sets of items that meet every clause.

    Args:
        clauses: The clauses.
        max_size: The most items that a model may take of those in the clauses. It is stated with a
            sequential counter, which lets unit propagation enforce it.
        blocked: Masks. A model holds none of these sets whole.
        spared: Arrays of sets. A model takes no item from at least one set of each array.

    Returns:
        The clauses, as lists of DIMACS literals.
    """
    items = clauses.items
    pool = IDPool(start_from=items + 1)
    cnf = clauses.lists.as_python(first=1)
    cnf += bitsets.to_lists(bitsets.from_masks(blocked, items), first=-1, step=-1)
    for sets in spared:
        missing = [pool.id() for _ in sets]
        cnf.append(missing)
        for helper, members in zip(missing, bitsets.to_lists(sets, first=-1, step=-1), strict=True):
            cnf += [[-helper, absent] for absent in members]
    used = (np.unique(clauses.lists.members) + 1).tolist()
    if max_size is not None and max_size < len(used):
        cnf += CardEnc.atmost(used, max_size, vpool=pool, encoding=EncType.seqcounter).clauses
    return cnf


def cheapest_wcnf(hard: list[list[int]], costs: Sequence[int]) -> WCNF:
    """A MaxSAT formula: the `hard` clauses, and a soft one against each item that has a cost."""
    formula = WCNF()
    formula.extend(hard)
    for item, cost in enumerate(costs):
        if cost:
            formula.append([-item - 1], weight=cost)
    return formula
