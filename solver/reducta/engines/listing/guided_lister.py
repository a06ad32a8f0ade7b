"""List within a tight limit on wide, sparse clauses, with proofs to show where they lie.

The search bounds a subtree only by packing clauses. On such clauses that is far weaker than the
proofs of a minimum, so alone it can wander for hours before it meets a reduct that took a moment to
prove. So a part in which it finds nothing at once goes to a proof. That either closes the part or
gives a set within the budget, around which the part is split (Lawler, 1972).

Every reduct still comes from the search, so a proof need not care whether its set is minimal.
"""

from collections.abc import Iterator

import numpy as np

from reducta.engines import policy
from reducta.engines.minimum.of_clauses import set_within
from reducta.engines.parts import Lister, Part, whole
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

# The search has this many seconds of effort on each part, which is about what a short proof takes.
_TRIAL = 0.003


class GuidedLister:
    """A `Lister` that asks for a proof wherever another finds nothing.

    Args:
        search: The other lister, which has a limit on size or on cost.
        requested: The value of the `engine` option, which decides what makes the proofs.
        known: A reduct within the limits, which spares the first and hardest proof.
    """

    def __init__(self, search: Lister, requested: str, known: list[int]) -> None:
        self._search, self._known = search, bitsets.mask_of(known)
        self.items, self.limits = search.items, search.limits
        if self.limits.costs is None:
            self._costs, self._max_size = np.ones(self.items, np.int64), None
            self._budget = self.limits.max_size or 0
        else:
            self._costs, self._max_size = self.limits.costs, self.limits.max_size
            self._budget = self.limits.budget or 0
        self._prover = policy.prover_of_parts(requested, self._max_size is not None)

    @property
    def clauses(self) -> ClauseStore:
        """The clauses."""
        return self._search.clauses

    def run(self, parts: list[Part], effort: float) -> Iterator[Array]:
        """Yield reducts for about `effort` seconds, leaving in `parts` what is still to do."""
        has_found = False
        while parts and effort > 0:
            poll()
            parts += parts.pop().unfolded()
            rest = [parts[-1]]
            found = list(self._search.run(rest, _TRIAL))
            # A part with no item left to decide cannot be split, and the search is about to end it.
            if rest and not found and parts[-1].allowed:
                if has_found:  # A proof may take any time, and a stop would lose the task's finds.
                    return
                rest = self._pieces(parts[-1])
            parts[-1:] = rest
            yield from found
            has_found |= bool(found)
            effort -= _TRIAL

    def _pieces(self, part: Part) -> list[Part]:
        """Smaller parts that hold all of this one's reducts. The most promising comes last."""
        if part.binding:
            return part.halves()
        if part == whole(self.items):
            return part.around(self._known)
        chosen, allowed = bitsets.members_of(part.chosen), bitsets.members_of(part.allowed)
        unmet = self.clauses.rows(self.clauses.hits(chosen) == 0).select(allowed)
        left = self._budget - int(self._costs[chosen].sum())
        room = None if self._max_size is None else self._max_size - len(chosen)
        completion = set_within(unmet, self._costs[allowed], left, room, self._prover)
        if completion is None:
            return []
        return part.around(bitsets.mask_of(allowed[place] for place in completion))
