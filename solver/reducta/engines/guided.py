"""List the cheapest reducts of wide, sparse clauses, with proofs to show where they lie.

The search bounds a subtree only by packing clauses. On such clauses that is far weaker than the
proofs of a minimum, so alone it can wander for hours before it meets a reduct that took a moment to
prove. So a part in which it finds nothing at once goes to a proof. That either closes the part or
gives a set within the budget, around which the part is split (Lawler, 1972).

Every reduct still comes from the search, so a proof need not care whether its set is minimal.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reducta.engines import policy
from reducta.engines.minimum import set_within
from reducta.engines.parts import Limits, Lister, Part
from reducta.engines.registry import SEARCH
from reducta.engines.running import lister_of
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

# The search has this many seconds of effort on each part, which is about what a short proof takes.
_TRIAL = 0.003
# A split makes a part for each item of a reduct, which takes memory in the square of the items.
_MOST_ITEMS = 20_000


class Guided:
    """A `Lister` that asks for a proof wherever another finds nothing.

    Args:
        search: The other lister.
        costs: Each item's cost.
        budget: The search lists no reduct that costs more.
    """

    def __init__(self, search: Lister, costs: Array, budget: int) -> None:
        self._search, self._costs, self._budget = search, costs, budget
        self.items, self.limits = search.items, search.limits

    @property
    def clauses(self) -> ClauseStore:
        """The clauses."""
        return self._search.clauses

    def run(self, parts: list[Part], effort: float) -> Iterator[Array]:
        """Yield reducts for about `effort` seconds, leaving in `parts` what is still to do."""
        while parts:
            poll()
            rest = [parts[-1]]
            found = list(self._search.run(rest, _TRIAL))
            # A part with no item left to decide cannot be split, and the search is about to end it.
            if rest and not found and parts[-1].allowed:
                rest = self._pieces(parts[-1])
            parts[-1:] = rest
            yield from found
            effort -= _TRIAL
            if effort <= 0:
                return

    def _pieces(self, part: Part) -> list[Part]:
        """Smaller parts that hold all of this one's reducts. The most promising comes last."""
        if part.binding:
            return part.halves()
        chosen, allowed = bitsets.members_of(part.chosen), bitsets.members_of(part.allowed)
        unmet = self.clauses.rows(self.clauses.hits(chosen) == 0).select(allowed)
        left = self._budget - int(self._costs[chosen].sum())
        completion = set_within(unmet, self._costs[allowed], left)
        if completion is None:
            return []
        pieces, share = [], part.share / (len(completion) + 1)
        taken, undecided = part.chosen, part.allowed
        for place in completion:
            item = 1 << allowed[place]
            undecided &= ~item
            pieces.append(Part(taken, undecided, share))
            taken |= item
        # The last meets every clause, so no further item can be in a reduct with it.
        return [*pieces, Part(taken, 0, share)]


def _guided_lister(clauses: ClauseStore, limits: Limits) -> Lister:
    search = lister_of(SEARCH, clauses, limits)
    costs, budget = np.ones(clauses.items, np.int64), limits.max_size
    if limits.costs is not None:
        costs, budget = limits.costs, limits.budget
    if budget is None or not suits_guidance(clauses, costs):
        return search
    return Guided(search, costs, budget)


def suits_guidance(clauses: ClauseStore, costs: Array) -> bool:
    """Whether the cheapest reducts of a component are best listed with the help of proofs."""
    return clauses.items <= _MOST_ITEMS and not policy.suits_bitsets(clauses, costs)


GUIDED_SEARCH = replace(SEARCH, lister=_guided_lister)
