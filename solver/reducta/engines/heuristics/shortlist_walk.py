"""Local search on a shortlist of the items, where they far outnumber the clauses.

Among tens of thousands of items a walk seldom meets the few that fit together. The items of least
reduced cost hold most of a cheapest reduct, so the walk does far better on those alone: the "core
problem" of Caprara, Fischetti and Toth (1999). A shortlist may lack an item that is needed, so it
is drawn anew from other prices, and in another length, each time that a walk has had its stint.
"""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from reducta.engines.heuristics.list_walk import ListWalk
from reducta.engines.incumbent import Incumbent
from reducta.engines.priced.tree import PricedTree
from reducta_encodings.runtime.kernels import Array

# The shortlists have in turn this many items for each clause.
_ITEMS_PER_CLAUSE = (2.0, 2.3)
# Each clause also has this many of its own best items on it, so that all can be met.
_BEST_OF_EACH_CLAUSE = 2
# A walk's stint is this many turns.
_TURNS = 5


def _shortlist(incumbent: Incumbent, reduced: Array, length: int) -> Array:
    """The items of least reduced cost, overall and in each clause."""
    lists, order = incumbent.clauses.lists, np.argsort(reduced, kind="stable")
    ranks = np.argsort(order)[lists.members]
    wanted = [order[:length]]
    for _ in range(_BEST_OF_EACH_CLAUSE):
        least = np.minimum.reduceat(ranks, lists.starts[:-1])
        wanted.append(order[least[least < len(order)]])
        ranks[ranks == np.repeat(least, lists.sizes())] = len(order)
    return np.unique(np.concatenate(wanted))


def walking(incumbent: Incumbent, turn: float) -> Iterator[float]:
    """Walk for ever, in turns of this many seconds, on a question that `policy.can_price`.

    Yields the effort of each turn.
    """
    tree, chance = PricedTree(incumbent), np.random.default_rng(0)
    for per_clause in cycle(_ITEMS_PER_CLAUSE):
        tree.shake(chance)
        yield from tree.bounding()
        items = _shortlist(
            incumbent, tree.reduced_costs(), int(per_clause * len(incumbent.clauses))
        )
        # Starting afresh, and not from the best reduct, sends each walk to another region.
        narrow = Incumbent(incumbent.clauses.select(items), incumbent.costs[items])
        narrow.record_greedy()
        walk = ListWalk(narrow)
        for _ in range(_TURNS):
            walk.run(turn)
            if narrow.best is not None and narrow.upper < incumbent.upper:
                incumbent.offer(items[narrow.best].tolist())
            yield turn
