"""The rule of interchangeable items.

Items that are in just the same clauses are *twins*. A reduct holds at most one of a set of twins,
and any of them will do in its place. So an engine need see only one of each set.
"""

from collections.abc import Sequence

import numpy as np

from reducta_encodings.sets.store import ClauseStore


def find_twins(clauses: ClauseStore) -> list[list[int]]:
    """The items that occur in some clause, as sets of twins. An item with no twin is a set alone.

    Sets that are in more clauses come first, then those with lower items. Items rise in a set.
    """
    counts = clauses.frequencies()
    items = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    twins: dict[bytes, list[int]] = {}
    for item, column in zip(items, clauses.columns(items), strict=True):
        twins.setdefault(column, []).append(item)
    return list(twins.values())


def cheapest(twins: Sequence[int], costs: Sequence[int]) -> list[int]:
    """Those of one set of twins that cost least. No cheapest reduct holds any of the others."""
    lowest = min(costs[item] for item in twins)
    return [item for item in twins if costs[item] == lowest]
