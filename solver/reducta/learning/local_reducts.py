"""Local reducts: minimal sets of an object's values that confine its decision to ∂(x).

Each is a decision rule. A few that cover the table are grown greedily, one object at a time. To
find them all, each object's row of the discernibility matrix goes to the engines that list reducts.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reducta.engines import policy
from reducta.engines.listing.enumeration import EnumerationOfMatrix
from reducta.engines.parallel.workers import Workers
from reducta.engines.registry import AUTO
from reducta.learning.growing import grow_and_prune
from reducta_encodings.presolve.pipeline import presolve
from reducta_encodings.relations.attributes import Attribute, all_transitive
from reducta_encodings.relations.decisions_met import GeneralizedDecision
from reducta_encodings.relations.match_sets import MatchSets, as_set, members
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import simplify
from reducta_encodings.sets.store import DenseStore

# Match sets are gathered this many words at a time, which stays in the cache.
_WORDS_AT_ONCE = 1 << 18
# Each takes two bits for every object, so with thousands of classes they cannot all be kept.
_OUTCOMES_REMEMBERED = 256


class LocalReduct(NamedTuple):
    """The values of object `x` on `items`. They allow `decisions`, and match `support` objects."""

    x: int
    items: Sequence[int]
    decisions: tuple[int, ...]
    support: int


class Run(NamedTuple):
    """Local reducts of one object with the same size and support. `items` has a row for each."""

    x: int
    items: Array
    decisions: tuple[int, ...]
    support: int


class LocalReducts:
    """The local reducts of the objects of a decision table.

    Args:
        attributes: The columns, which are the items.
        decision: The decision of each object.
        certain_only: Whether to leave out the objects outside the positive region.

    Attributes:
        asked: Which objects are not left out.
    """

    def __init__(
        self, attributes: Sequence[Attribute], decision: Attribute, certain_only: bool
    ) -> None:
        self._attributes, self._decision = attributes, decision
        self._items = range(len(attributes))
        self._sets = MatchSets(attributes, len(decision.codes))
        self._equal_sets = self._sets
        if not all_transitive(attributes):
            plain = [each.under_equality() for each in attributes]
            self._equal_sets = MatchSets(plain, len(decision.codes))
        generalized = GeneralizedDecision(attributes, decision)
        self._pairs, self._rows = generalized.pairs, generalized.rows
        self._places = generalized.places
        # An outcome is a ∂. `_outcome` has that of each distinct row, as a place in `_outcomes`.
        self._outcome, self._outcomes = generalized.numbered()
        self.asked = np.ones(len(decision.codes), np.bool_)
        if certain_only:
            self.asked = self._outcome[self._places] < decision.count
        self._sides = lru_cache(_OUTCOMES_REMEMBERED)(self._sides_of)

    def _sides_of(self, outcome: int) -> tuple[Array, Array]:
        """The objects with this ∂, and those whose decision lies outside it."""
        outside = ~np.isin(self._decision.codes, self._outcomes[outcome])
        return as_set(self._outcome[self._places] == outcome), as_set(outside)

    def covering(self) -> Iterator[tuple[LocalReduct, Array]]:
        """For each object not yet covered, a local reduct and the objects that it covers."""
        uncovered = as_set(self.asked)
        for x in np.flatnonzero(self.asked).tolist():
            if int(uncovered[x >> 6]) >> (x & 63) & 1:
                poll(Progress("Covering the rows", share=x / len(self.asked)))
                outcome = int(self._outcome[self._places[x]])
                alike, forbidden = self._sides(outcome)
                matches = self._sets.of(x, self._items)
                items = grow_and_prune(matches, alike & uncovered, forbidden)
                matched = self._sets.meet(matches[items])
                uncovered &= ~(matched & alike)
                found = LocalReduct(
                    x, sorted(items), self._outcomes[outcome], bitsets.total(matched)
                )
                yield found, members(matched & alike)

    def every(self, max_size: int | None, most: int | None = None) -> Iterator[Run]:
        """Each local reduct of each object, once for each distinct set of conditions.

        Args:
            max_size: The most items in one.
            most: How many to find before giving up the rest.
        """
        found = 0
        asked = np.flatnonzero(self.asked[self._rows])
        for done, row in enumerate(asked.tolist()):
            poll()
            x, decisions = int(self._rows[row]), self._outcomes[self._outcome[row]]
            for items, supports in self._new(row, self._of_row(row, len(asked), max_size)):
                poll(Progress("Listing rules", found, done / len(asked)))
                wanted = slice(None if most is None else most - found)
                yield from _runs(x, decisions, items[wanted], supports[wanted])
                found += len(items[wanted])
                if found == most:
                    return

    def _of_row(self, row: int, rows: int, max_size: int | None) -> Iterator[Array]:
        """The local reducts of one of so many distinct `rows`, in batches of bitsets."""
        items = len(self._attributes)
        forbidden = ~np.isin(self._pairs.labels, self._outcomes[self._outcome[row]])
        clauses = simplify(self._pairs.against(row, forbidden), items)
        presolved = presolve(DenseStore(clauses, items))
        engine = policy.choose(AUTO, policy.Listing(presolved.components, lists=rows))
        return EnumerationOfMatrix(presolved, items, engine, Workers(), max_size).batches()

    def _new(self, row: int, batches: Iterator[Array]) -> Iterator[tuple[Array, Array]]:
        """Those that no earlier row has, as rows of items padded with -1, and their supports.

        An earlier object with the same ∂ and the same values on the items has the same local
        reduct. So repeats are found without remembering anything.
        """
        x, everything = int(self._rows[row]), self._sets.everything
        earlier = self._sides(int(self._outcome[row]))[0][: x // 64 + 1].copy()
        earlier[-1] &= np.uint64((1 << x % 64) - 1)
        # The padding selects the last row, which narrows nothing.
        matching = np.vstack([self._sets.of(x, self._items), everything])
        equal = matching
        if self._equal_sets is not self._sets:
            equal = np.vstack([self._equal_sets.of(x, self._items), everything])
        equal = equal[:, : len(earlier)] & earlier
        for batch in batches:
            padded = _padded(batch)
            step = max(1, _WORDS_AT_ONCE // (padded.shape[1] * len(everything)))
            for start in range(0, len(padded), step):
                items = padded[start : start + step]
                items = items[~np.bitwise_and.reduce(equal[items.T]).any(axis=1)]
                yield items, bitsets.sizes(np.bitwise_and.reduce(matching[items.T]))


def _padded(sets: Array) -> Array:
    """The members of each set, as a row that is filled up with -1 and has one place at least."""
    starts, members = bitsets.to_sparse(sets)
    sizes = np.diff(starts)
    # Millions of these rows may be kept.
    narrowest = np.min_scalar_type(-64 * sets.shape[1])
    padded = np.full((len(sets), sizes.max(initial=1)), -1, narrowest)
    padded[np.arange(padded.shape[1]) < sizes[:, None]] = members
    return padded


def _runs(x: int, decisions: tuple[int, ...], items: Array, supports: Array) -> Iterator[Run]:
    """Group padded rows of items by their support and size."""
    sizes = np.count_nonzero(items >= 0, axis=1)
    keys = supports * (items.shape[1] + 1) + sizes
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1)).tolist()
    for start, end in pairwise([*starts, len(order)]):
        first = order[start]
        yield Run(x, items[order[start:end], : sizes[first]], decisions, int(supports[first]))


def without_spares(found: Sequence[tuple[LocalReduct, Array]], objects: int) -> list[LocalReduct]:
    """Drop, weakest first, each rule whose objects the others cover.

    Args:
        found: Rules with the objects that they cover, as `LocalReducts.covering` gives them.
        objects: How many objects the table has.
    """
    times = np.zeros(objects, np.int32)
    for _, covered in found:
        poll()
        times[covered] += 1
    kept = []
    for reduct, covered in sorted(found, key=lambda entry: len(entry[1])):
        poll()
        if times[covered].min() > 1:
            times[covered] -= 1
        else:
            kept.append(reduct)
    return kept
