"""A short local search on the cheapest items, before presolve has read all the others.

Where items far outnumber the clauses and costs differ, nearly all are too dear to matter. Presolve
proves that of many, but needs several passes over every entry. A walk needs no proof, so it can
take the few that are cheap for what they meet, and often has a cheapest reduct before that.
"""

from collections.abc import Iterator

import numpy as np

from reducta.engines.heuristics.list_walk import ListWalk
from reducta.engines.minimum.incumbent import Incumbent
from reducta_encodings.sets.store import ClauseStore

# The walk gets this many items for each one of the greedy reduct. With fewer it often lacks one
# that a cheapest reduct needs, and more only slow it.
_ITEMS_PER_CHOSEN = 7
# Efforts are in seconds. A turn is this long.
_TURN = 0.0005
# Presolve takes about this much, and this much more for each entry. The walk ends once it has gone
# that long without a find, and never has over a few times as much, since later walks go on from it.
_PRESOLVE, _PRESOLVE_PER_ENTRY, _MOST_PRESOLVES = 0.001, 1e-7, 4


def walking(whole: Incumbent, clauses: ClauseStore) -> Iterator[float]:
    """Improve the best reduct of these clauses, which must exist. Yields each turn's effort."""
    best, costs = whole.best or [], whole.costs
    with np.errstate(divide="ignore", invalid="ignore"):  # An item in no clause sorts last.
        cheapest = np.argsort(costs / clauses.frequencies(), kind="stable")
    items = np.union1d(best, cheapest[: _ITEMS_PER_CHOSEN * len(best)])
    narrow = Incumbent(clauses.select(items), costs[items])
    narrow.record(items.searchsorted(best).tolist())
    walk, patience = ListWalk(narrow), _PRESOLVE + _PRESOLVE_PER_ENTRY * clauses.entries
    spent = last_find = 0.0
    while not whole.done and spent < min(last_find + patience, _MOST_PRESOLVES * patience):
        walk.run(_TURN)
        spent += _TURN
        if narrow.upper < whole.upper:
            # No other item is chosen, so a reduct of the cut clauses is one of the whole.
            whole.record(items[narrow.best].tolist())
            last_find = spent
        yield _TURN
