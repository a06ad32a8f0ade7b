"""List within a cost by proofs alone, where there is no matrix for a lister to work on.

That happens in two cases. With redundancy a clause *demands* several of its items, which no lister
understands. The plain clauses that say the same can be far too many to make, and bound a search far
less tightly. And on a tall table, an engine that only minimizes cannot list from learned clauses.

So each part goes to a proof. As in `guided_lister`, that either shows that the part has no set
within the limits, or gives one around which the part is split.
"""

from collections.abc import Iterator

import numpy as np

from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.minimum.of_encoding import reduct_within
from reducta.engines.parts import Part, whole
from reducta.engines.protocol import Engine
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.restriction import Restricted
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets


class ListByProofs:
    """The reducts within a size, to be listed once, on this thread.

    Args:
        encoding: What a reduct must do.
        engine: What makes the proofs.
        max_size: The most items in a reduct.
        known: One of the reducts that will be asked for.

    Attributes:
        engine: As given.
        share_done: Always None, since nobody can tell how long the remaining proofs will take.
    """

    def __init__(
        self, encoding: Encoding, engine: Engine, max_size: int | None, known: list[int]
    ) -> None:
        self.engine = engine
        self.share_done: float | None = None
        self._encoding, self._max_size, self._known = encoding, max_size, known

    def batches(self) -> Iterator[Array]:
        """Every reduct within the size, one at a time. Raises `Stopped` if the time runs out."""
        items = self._encoding.items
        size = items if self._max_size is None else self._max_size
        return self.cheapest_batches(np.ones(items, np.int64), size)

    def cheapest_batches(self, costs: Array, cost: int) -> Iterator[Array]:
        """The reducts of at most this `cost`, with the known one first."""
        items, first = self._encoding.items, bitsets.mask_of(self._known)
        yield bitsets.from_masks([first], items)
        # The last piece of a split holds only the set that it was split around, so it is dropped.
        parts, reported = whole(items).around(first)[:-1], {first}
        while parts:
            poll()
            parts += parts.pop().unfolded()
            part = parts.pop()
            completion = self._completion(part, costs, cost)
            if completion is None:
                continue
            parts += part.around(bitsets.mask_of(completion))[:-1]
            # A set that is not minimal holds a reduct of another part, which need not wait.
            pruned = Incumbent.unstarted(self._encoding, costs)
            pruned.offer([*bitsets.members_of(part.chosen), *completion])
            reduct = bitsets.mask_of(pruned.best or [])
            if reduct not in reported:
                reported.add(reduct)
                yield bitsets.from_masks([reduct], items)

    def _completion(self, part: Part, costs: Array, cost: int) -> list[int] | None:
        """Allowed items that suffice with the chosen ones, within the limits, if there are any."""
        usable = part.chosen | part.allowed
        if not self._encoding.sufficient(bitsets.members_of(usable)):
            return None
        chosen = bitsets.members_of(part.chosen)
        barred = bitsets.members_of(whole(self._encoding.items).allowed & ~usable)
        rest, budget = Restricted(self._encoding, chosen, barred), cost - int(costs[chosen].sum())
        room = None if self._max_size is None else self._max_size - len(chosen)
        return reduct_within(rest, costs, budget, room, self.engine.name)
