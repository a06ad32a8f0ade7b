"""Cubes: the one way that a search is cut up, for threads, clusters and resuming alike.

A part is what cube-and-conquer SAT solving calls a cube: the reducts that hold some items, and
otherwise use only some others. It is two bitmasks and names no engine's state, so it is cheap to
send or save, and any engine can take it up.

Nobody can tell a part's size in advance, so the search is not cut up beforehand. A task works for
a fixed effort, and hands back what is left as smaller parts. Tasks therefore take about equally
long, and return bounded results.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.store import ClauseStore

# A child lacks the items of those before it, so `share_left` takes each to be smaller than the
# last, by a fraction _SHRINKAGE / (children + _SHRINKAGE_DAMPING). That is a third with two
# children, and with many the last is about a twentieth of the first. It affects only the progress
# that is shown and which part is split first.
_SHRINKAGE = 3
_SHRINKAGE_DAMPING = 7


class Part(NamedTuple):
    """The reducts that hold all of `chosen`, and otherwise only items of `allowed`.

    Sets of items are bitmasks, with bit i for item i.

    Attributes:
        chosen: The items that every reduct of the part holds.
        allowed: The other items that it may hold. None of them is chosen.
        share: An estimate of the part's fraction of the whole search. No answer depends on it.
        known: Reducts of the part that were reported already, and must not be again.
        branch: Allowed items of which every reduct of the part holds one, or 0 if none are known.
    """

    chosen: int
    allowed: int
    share: float = 1.0
    known: tuple[int, ...] = ()
    branch: int = 0

    def halves(self) -> list["Part"]:
        """Split the part on the lowest item of its branch, which must not be empty.

        Returns:
            The part without that item, and then the part with it. The first is left out if the
            branch has no other item, as it then holds no reduct.
        """
        item = self.branch & -self.branch  # the lowest set bit
        later = self.share * share_left(self.branch.bit_count(), 1)
        holding = tuple(reduct for reduct in self.known if reduct & item)
        lacking = tuple(reduct for reduct in self.known if not reduct & item)
        allowed = self.allowed & ~item
        without_item = Part(self.chosen, allowed, later, lacking, self.branch & ~item)
        with_item = Part(self.chosen | item, allowed, self.share - later, holding)
        return [without_item, with_item] if without_item.branch else [with_item]


def share_left(children: int, tried: int) -> float:
    """An estimate of the fraction of a node that remains after `tried` of its `children`."""
    decay = 1 - _SHRINKAGE / (children + _SHRINKAGE_DAMPING)
    return (decay**tried - decay**children) / (1 - decay**children)


@dataclass(frozen=True)
class Limits:
    """Bounds on the reducts that are wanted. None stands for no bound.

    Attributes:
        max_size: The most items in a reduct.
        costs: Each item's cost, a whole number from 0 up. It is given together with `budget`.
        budget: The most that a reduct may cost.
    """

    max_size: int | None = None
    costs: Array | None = None
    budget: int | None = None


class Lister(Protocol):
    """An engine that lists the reducts of one set of clauses.

    It must be picklable, to reach a cluster, and several threads may call `run` at once.

    Attributes:
        items: The number of items.
        limits: The bounds on the reducts that it lists.
    """

    items: int
    limits: Limits

    @property
    def clauses(self) -> ClauseStore:
        """The clauses."""
        ...

    def run(self, parts: list[Part], effort: float) -> Iterator[Array]:
        """Yield reducts for about `effort` seconds, leaving in `parts` what is still to do.

        Effort is counted in work, not by the clock, so that results are repeatable. Each call
        must make some progress. Once the iterator is exhausted, every reduct of the given parts
        has either been yielded once or lies in exactly one of those that are left.
        """
        ...


def whole(items: int) -> Part:
    """The part that holds every reduct over this many items."""
    return Part(0, (1 << items) - 1)
