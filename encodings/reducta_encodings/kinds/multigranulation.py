"""Reducts that keep multigranulation approximations.

An upper approximation of X is kept when the lower one of its complement is. So every demand is
of one form: an object that is inside a set by some granulation, or by all, must stay so.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reducta_encodings.approximations.granulation import Granulation
from reducta_encodings.kinds.discernibility import Discernibility
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.listed import Listed
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.relations.decisions_met import conflicting
from reducta_encodings.relations.pair_groups import BOTH, SECOND
from reducta_encodings.relations.pair_scan import Pairs
from reducta_encodings.relations.partitions import distinct_rows, partition_by
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets, simplify
from reducta_encodings.sets.matrix import Matrix
from reducta_encodings.sets.store import StoredMatrix

# Each object costs a scan of all the others, so past this many the matrix is not even tried.
_LARGE_OBJECTS = 300
# For the same reason, `missed` makes clauses for only this many of the objects of one demand.
_MISSED_AT_ONCE = 32
# Unions are made this many at a time, which bounds their memory and the time between polls.
_PRODUCT_ROWS = 1 << 14
# A union costs about this many comparisons of a pair, and one more for this many kept before it.
_PRODUCT_COST = 30


class _Demand(NamedTuple):
    """Objects whose granules must go on holding only their own label.

    Attributes:
        labels: The label of each object.
        inside: `inside[k, x]` says that x matters, and by granulation k has such a granule.
        optimistic: Whether one granulation is enough for an object, or all are needed.
    """

    labels: Attribute
    inside: Array
    optimistic: bool

    @property
    def members(self) -> Array:
        """The objects that are inside, and so must stay inside."""
        return np.asarray(self.inside.any(axis=0) if self.optimistic else self.inside.all(axis=0))


def _demands(granulations: Sequence[Granulation], keep: Sequence[str]) -> Iterator[_Demand]:
    targets = granulations[0].targets
    codes = targets.decision.codes
    for name in keep:
        optimistic = name.startswith("optimistic")
        if name.endswith("lower"):  # the classes are disjoint, so one demand serves them all
            inside = ~np.stack([each.boundary for each in granulations])
            yield _Demand(targets.decision, inside & np.isin(codes, targets.wanted), optimistic)
            continue
        for place, code in enumerate(targets.wanted):
            uppers = np.stack([each.upper[place] for each in granulations])
            inside = np.unpackbits(uppers, axis=1, count=len(codes)) == 0
            yield _Demand(Attribute((codes == code).view(np.uint8), 2), inside, optimistic)


def granulation_encoding(granulations: Sequence[Granulation], keep: Sequence[str]) -> Encoding:
    """Reducts whose items are the granulations, of which one at least must stay.

    An optimistic demand needs, for each object inside, a granulation that has it inside. A
    pessimistic one needs, for each object outside, a granulation that leaves it outside.

    Args:
        granulations: One or more, with the same targets.
        keep: The names, among `APPROXIMATIONS`, of those that must stay as they are.
    """
    count = len(granulations)
    matrices = [Matrix.unpaired(bitsets.pack(np.ones((1, count), np.bool_)))]
    for demand in _demands(granulations, keep):
        if demand.optimistic:
            objects, flags = np.flatnonzero(demand.members), demand.inside
        else:
            objects, flags = np.flatnonzero(~demand.members), ~demand.inside
        pairs = np.column_stack([objects, np.full(len(objects), -1)])
        matrices.append(Matrix(bitsets.pack(flags[:, objects].T), pairs))
    return Listed(StoredMatrix.of(Matrix.joined(matrices, count), count))


class AttributeEncoding(Encoding):
    """Items are attributes, which leave every granulation at once. Emptied granulations stay.

    Args:
        attributes: The items.
        members: The items of each granulation.
        granulations: Those granulations, with the same targets.
        keep: The names, among `APPROXIMATIONS`, of those that must stay as they are.
    """

    def __init__(
        self,
        attributes: Sequence[Attribute],
        members: Sequence[Sequence[int]],
        granulations: Sequence[Granulation],
        keep: Sequence[str],
    ) -> None:
        self.items = len(attributes)
        decision = granulations[0].targets.decision
        rows, _ = distinct_rows(partition_by([*attributes, decision], len(decision.codes)))
        self._objects = rows
        self._attributes = [each.take(rows) for each in attributes]
        self._members = members
        self._masks = bitsets.from_lists(members, self.items)
        self._demands = [
            _Demand(each.labels.take(rows), each.inside[:, rows], each.optimistic)
            for each in _demands(granulations, keep)
        ]

    def build_if_compact(self) -> StoredMatrix | None:
        """Even a few objects can have a huge matrix, as clauses multiply over the granulations."""
        return None if len(self._objects) > _LARGE_OBJECTS else super().build_if_compact()

    def collect(self, minimal: MinimalSets) -> None:
        """Add the pessimistic clauses first: they are cheap, and absorb many of the others."""
        for demand in self._demands:
            if not demand.optimistic:
                for members in self._members:
                    self._of_one(demand, members).collect(minimal)
        for demand in self._demands:
            if not demand.optimistic:
                continue
            asked = np.flatnonzero(demand.members).tolist()
            for done, x in enumerate(asked):
                poll(Progress("Comparing objects", share=done / len(asked)))
                self._collect_choices(demand, x, minimal)

    def _of_one(self, demand: _Demand, members: Sequence[int]) -> Discernibility:
        """Pessimistic clauses of one granulation: the other attributes tell nothing apart."""
        constant = Attribute(np.zeros(len(self._objects), np.uint8), 1)
        attributes = [
            each if item in members else constant for item, each in enumerate(self._attributes)
        ]
        sides = np.where(demand.members, BOTH, SECOND).astype(np.uint8)
        return Discernibility(Pairs(attributes, demand.labels.codes, sides), self._objects)

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs(self._attributes, np.arange(len(self._objects)))

    def _differences(self, demand: _Demand, x: int) -> Array:
        """D(x, y) for every y with another label."""
        return self._pairs.against(x, demand.labels.codes != demand.labels.codes[x])

    def _collect_choices(self, demand: _Demand, x: int, minimal: MinimalSets) -> None:
        """Some granulation must keep x: an OR of clause systems, so a clause from each, united."""
        differences = self._differences(demand, x)
        unions = bitsets.empty(self.items, 1)
        for mask in self._masks[demand.inside[:, x]]:
            options = simplify(differences & mask, self.items)
            grown = MinimalSets(self.items)
            step = max(1, _PRODUCT_ROWS // max(1, len(options)))
            for start in range(0, len(unions), step):
                poll()
                product = (unions[start : start + step, None] | options).reshape(-1, len(mask))
                minimal.charge(len(product) * (_PRODUCT_COST + len(grown.known) / _PRODUCT_COST))
                grown.add(product[minimal.fresh(product)])
            unions = grown.simplified()[0]
        minimal.add(unions, np.tile([self._objects[x], -1], (len(unions), 1)))

    def missed(self, chosen: Sequence[int], limit: int) -> Matrix:
        """A clause for each of some objects that `chosen` lets out of a demand."""
        kept = set(chosen)
        clauses, objects = [], []
        for demand in self._demands:
            leaking = np.stack(
                [
                    conflicting(
                        [self._attributes[item] for item in members if item in kept], demand.labels
                    )
                    for members in self._members
                ]
            )
            failed = leaking.all(axis=0) if demand.optimistic else leaking.any(axis=0)
            lost = np.flatnonzero(demand.members & failed)
            step = max(1, math.ceil(len(lost) / min(limit, _MISSED_AT_ONCE)))
            for x in lost[::step]:
                masks = self._masks[demand.inside[:, x] & leaking[:, x]]
                if not demand.optimistic:  # Each must keep x, so any one that fails gives a clause.
                    masks = masks[:1]
                clauses.append(
                    self._unmet(self._differences(demand, x), masks, bitsets.mask_of(kept))
                )
                objects.append((self._objects[x], -1))
            if len(clauses) >= limit:
                break
        pairs = np.array(objects, np.int64).reshape(-1, 2)
        return Matrix(bitsets.from_masks(clauses, self.items), pairs).shortest(limit)

    @staticmethod
    def _unmet(differences: Array, masks: Array, chosen: int) -> int:
        """The union, over the granulations, of the shortest clause of each that `chosen` misses."""
        clause = 0
        for mask in masks:
            options = differences & mask
            options = options[~bitsets.meeting(options, chosen)]
            clause |= bitsets.to_mask(options[bitsets.sizes(options).argmin()])
        return clause
