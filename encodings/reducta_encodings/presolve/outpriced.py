"""The rule of outpriced items: one that costs as much as meeting its clauses singly is not needed.

Meet each of the item's clauses by that clause's cheapest item, and the whole costs no more
(Beasley, 1987). On set covers with widely spread costs, this removes most of the items. The
stand-ins may be more in number, so the rule does not hold under a size limit.
"""

import numpy as np

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.store import ClauseStore


def find_outpriced(clauses: ClauseStore, costs: Array) -> Array:
    """The items that can all go together. `costs` are 64-bit integers, and no clause is empty."""
    starts, members = clauses.lists
    by_cost = np.argsort(costs, kind="stable")
    cheapest = by_cost[np.minimum.reduceat(np.argsort(by_cost)[members], starts[:-1])]
    # In floats, which cannot overflow. Sums below 2**53 are exact, and no others are trusted.
    singly = np.bincount(members, np.repeat(costs[cheapest], clauses.sizes), clauses.items)
    outpriced = (singly > 0) & (singly < 2**53) & (singly.clip(0, 2**53).astype(np.int64) <= costs)
    outpriced[cheapest] = False  # The stand-ins themselves must stay.
    return np.flatnonzero(outpriced)
