"""A quick lower bound: the clauses share out the items' costs, shortest first.

Each clause in turn takes the least that is left of any of its items' costs from all of them. An
item then pays no more to its clauses than it costs, so a reduct costs at least what they took,
each as often as it demands. With equal costs, the clauses that take anything are disjoint.
"""

import numpy as np

from reducta_encodings.runtime.kernels import Array, at, kernel, sized
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import ClauseStore


@kernel
def _share_out(clauses: Lists, order: Array, left: Array, taken: Array) -> None:
    for clause in order:
        start, end = clauses.starts[clause], clauses.starts[clause + 1]
        least = left[clauses.members[start]]
        for item in clauses.members[start:end]:
            least = min(least, left[at(item)])
        if least:
            taken[clause] = least
            for item in clauses.members[start:end]:
                left[at(item)] -= least


def packing_bound(clauses: ClauseStore, demands: Array, costs: Array) -> int:
    """A cost that no sufficient set is below. `costs` are 64-bit integers; no clause is empty."""
    order = np.argsort(clauses.sizes, kind="stable")
    left, taken = costs.copy(), np.zeros(len(clauses), np.int64)
    if clauses.thin:
        sized(_share_out, 2 * clauses.entries)(clauses.lists, order, left, taken)
    else:
        # Few dense clauses take anything, since each uses up an item that is in many others.
        order = order[clauses.hits(np.flatnonzero(left == 0))[order] == 0]
        while len(order):
            members = np.flatnonzero(bitsets.unpack(clauses.words[order[0]], clauses.items))
            taken[order[0]] = left[members].min()
            left[members] -= taken[order[0]]
            order = order[clauses.rows(order).hits(members[left[members] == 0]) == 0]
    return sum((taken * demands)[taken > 0].tolist())
