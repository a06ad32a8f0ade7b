"""Clauses as a set-covering integer program. PuLP holds it, and so can write it as LP or MPS."""

from collections.abc import Sequence
from typing import Any

import pulp

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore


def covering_program(
    clauses: ClauseStore,
    costs: Sequence[float],
    max_size: int | None = None,
    blocked: Sequence[int] = (),
    demands: Array | None = None,
) -> tuple[Any, list[Any]]:
    """The program that finds a cheapest set of items to meet every clause.

    Args:
        clauses: The clauses.
        costs: The cost of each item.
        max_size: The most items that a solution may take.
        blocked: Masks. A solution holds none of these sets whole.
        demands: How many of its items each clause needs; by default one.

    Returns:
        The PuLP problem, and the variable of each item. These are named x1, x2 and so on, since
        users' names may not be legal in a solver's file.
    """
    program = pulp.LpProblem("reduct", pulp.LpMinimize)
    taken = [program.add_variable(f"x{item + 1}", 0, 1, "Integer") for item in range(len(costs))]
    program += pulp.lpDot(costs, taken)
    needs = [1] * len(clauses) if demands is None else demands.tolist()
    for clause, needed in zip(clauses.lists.as_python(), needs, strict=True):
        poll()
        program += pulp.lpSum([taken[item] for item in clause]) >= needed
    for members in map(bitsets.members_of, blocked):
        program += pulp.lpSum([taken[item] for item in members]) <= len(members) - 1
    if max_size is not None:
        program += pulp.lpSum(taken) <= max_size
    return program, taken
