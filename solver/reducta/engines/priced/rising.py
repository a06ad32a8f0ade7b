"""Raise the bound step by step, where a whole proof is out of reach.

A depth-first proof shows little more than its root's bound until it ends. So this proves weaker
claims in turn: that nothing costs as little as a target just above the bound. Each takes several
times as long as the last, so all the earlier ones together add little.
"""

from collections.abc import Iterator

from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.priced.tree import PricedTree

# A step closes one part in this many of the gap, and one unit of cost at least.
_STEPS = 12


def raising(incumbent: Incumbent) -> Iterator[float]:
    """Work until only the last step is left, which is the proof's. Yields each turn's effort."""
    while incumbent.lower + 1 < incumbent.upper:
        weaker = incumbent.copy()
        step = max(1, (incumbent.upper - incumbent.lower) // _STEPS)
        weaker.best, weaker.upper = None, incumbent.lower + step
        for effort in PricedTree(weaker).proving():
            if weaker.best is not None:
                incumbent.record(weaker.best)
            incumbent.raise_bound(weaker.lower)
            yield effort
