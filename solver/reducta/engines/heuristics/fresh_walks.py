"""Short walks that each start afresh, for when one long walk has stalled.

Where a walk ends up is largely settled in its first moments, so many short ones often beat a long
one. And among tens of thousands of items a walk seldom meets the few that fit together. Those of
least reduced cost hold most of a cheapest reduct, so there each walk gets only a shortlist of them:
the "core problem" of Caprara, Fischetti and Toth (1999). A shortlist may lack an item that is
needed, so each is drawn from other prices.
"""

from collections import deque
from collections.abc import Iterator
from itertools import count

import numpy as np

from reducta.engines.heuristics.list_walk import ListWalk
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.priced.tree import PricedTree
from reducta_encodings.runtime.kernels import Array

# A shortlist has this many items for each clause, and the items of this many walks' last finds,
# which the next walk can combine.
_ITEMS_PER_CLAUSE, _KEPT_REDUCTS = 2, 3
# Each clause also has this many of its own best items on it, so that all can be met.
_BEST_OF_EACH_CLAUSE = 2
# The first walk has this many turns. Where all are on the same items, each has one more.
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


def from_the_start(incumbent: Incumbent, start: Incumbent, turn: float) -> Iterator[float]:
    """Walk for ever from the reduct of `start`, a copy, in turns of this many seconds.

    Yields the effort of each turn.
    """
    for seed in count(1):
        fresh = start.copy()
        walk = ListWalk(fresh, seed)
        for _ in range(_TURNS + seed):
            walk.run(turn)
            incumbent.absorb(fresh)
            yield turn


def on_shortlists(incumbent: Incumbent, turn: float) -> Iterator[float]:
    """Walk for ever on shortlists, in turns of this many seconds, where `policy.can_price`.

    Yields the effort of each turn.
    """
    # The steps of the prices shrink with the gap. On a copy they stay long, and the prices varied.
    tree, chance = PricedTree(incumbent.copy()), np.random.default_rng(0)
    latest: deque[Array] = deque(maxlen=_KEPT_REDUCTS)
    while True:
        tree.shake(chance)
        yield from tree.bounding()
        items = _shortlist(
            incumbent, tree.reduced_costs(), _ITEMS_PER_CLAUSE * len(incumbent.clauses)
        )
        items = np.unique(np.concatenate([items, *latest]))
        # Starting afresh, and not from the best reduct, sends each walk to another region.
        narrow = Incumbent(incumbent.clauses.select(items), incumbent.costs[items])
        narrow.record_greedy()
        walk = ListWalk(narrow)
        for _ in range(_TURNS):
            walk.run(turn)
            if narrow.best is not None and narrow.upper < incumbent.upper:
                incumbent.offer(items[narrow.best].tolist())
            yield turn
        latest.append(items[narrow.best or []])
