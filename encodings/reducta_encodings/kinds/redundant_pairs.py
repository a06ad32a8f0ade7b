"""Redundancy for a discernibility matrix: each pair must differ on R chosen items, if it can.

The demands are held where that is cheap: as a compact matrix, or as the clause of every pair.
Otherwise what a set fails is found by the pigeonhole principle. Deal its items into R hands. A pair
that differs on fewer than R of them matches on a whole hand, and narrowing finds such pairs.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from reducta_encodings.kinds.counting_bound import counting_bound
from reducta_encodings.kinds.encoding import compact_limits
from reducta_encodings.kinds.every_pair import EveryPair
from reducta_encodings.kinds.missed_clauses import short_clauses
from reducta_encodings.kinds.narrowing import collect_by_narrowing
from reducta_encodings.kinds.redundancy import WithDemands
from reducta_encodings.kinds.required_pairs import PIECE
from reducta_encodings.relations.sieve import SPREAD
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import TooMany
from reducta_encodings.sets.demands import StoredDemands
from reducta_encodings.sets.matrix import Demands, Matrix
from reducta_encodings.sets.sparing import SparingSets
from reducta_encodings.sets.store import StoredMatrix

# Pairs are sampled this many times over what is wanted, since only some of them are unmet.
_OVERSAMPLING = 4


def differing_on_each(batch: Matrix, hands: Sequence[int]) -> Matrix:
    """The pairs that match on none of these hands, which are masks, and so are new after them."""
    for hand in hands:
        if len(batch.pairs):
            batch = batch.rows(bitsets.meeting(batch.clauses, hand))
    return batch


class RedundantPairs(WithDemands):
    """Tell each required pair apart by `redundancy` items, or by all that can.

    Args:
        every_pair: The pairs.
        redundancy: How many items a pair demands.
        many_pairs: Whether the pairs are so many that their matrix may not be compact.
    """

    def __init__(self, every_pair: EveryPair, redundancy: int, many_pairs: bool) -> None:
        super().__init__(every_pair.required.items, redundancy)
        self._every_pair = every_pair
        self._required = every_pair.required
        self._many_pairs = many_pairs

    def _collected_demands(self, *limits: float) -> StoredDemands:
        sparing = SparingSets(self.items, self.redundancy, *limits)
        collect_by_narrowing(self._required, sparing)
        return StoredDemands.of(sparing.all_kept(), self.redundancy)

    @cached_property
    def _held(self) -> StoredDemands | None:
        if not self._many_pairs:
            return self._collected_demands()
        if not self._every_pair.hardly_simplifies(self.redundancy):
            with suppress(TooMany):
                return self._collected_demands(*compact_limits())
        return self._every_pair.demands(self.redundancy)

    def held_demands(self) -> StoredDemands | None:
        """The compact matrix if there is one, or else every pair's clause if those fit."""
        return self._held

    def every_demand(self) -> StoredDemands:
        """The demands that are held, or else those of the pairs that no other pair rules out."""
        if self._held is None:
            self._held = self._collected_demands()
        return self._held

    def seed_demands(self) -> Demands:
        """The demands of pairs that differ on few items."""
        if self._held is not None:
            return super().seed_demands()
        return self._demands_of(Matrix.unpaired(short_clauses(self._required))).as_batch()

    def least_size(self) -> int:
        """The objects are the words of a code whose distance is the redundancy."""
        return counting_bound(self._required, self.redundancy)

    def unmet(self, chosen: Sequence[int], limit: int) -> StoredDemands:
        """The demands of up to `limit` pairs that differ on too few of `chosen`."""
        if self._held is not None:
            return super().unmet(chosen, limit)
        found: list[Matrix] = []
        for sample in (_OVERSAMPLING * limit, 0):
            for batch in self._matching_a_hand(chosen, sample):
                unmet = self._demands_of(batch).unmet(chosen, limit)
                found.append(Matrix(unmet.clauses.words, unmet.pairs))
                if sum(len(each.pairs) for each in found) >= limit:
                    break
            # A sample is spread over the rows, and so steers a search better than the first pairs.
            if any(len(each.pairs) for each in found):
                break
        matrix = self._required.of_objects(Matrix.joined(found, self.items))
        return self._demands_of(matrix).unmet(chosen, limit)

    def _demands_of(self, batch: Matrix) -> StoredDemands:
        return StoredDemands.of(StoredMatrix.of(batch, self.items), self.redundancy)

    def _matching_a_hand(self, chosen: Sequence[int], sample: int) -> Iterator[Matrix]:
        """The pairs that match on a whole hand, each once; or, with `sample`, a spread of them."""
        hands = [list(chosen[first :: self.redundancy]) for first in range(self.redundancy)]
        if len(chosen) < self.redundancy:  # Every pair matches on an empty hand.
            hands = [[]]
        masks = list(map(bitsets.mask_of, hands))
        for place, hand in enumerate(hands):
            for batch in self._matching(hand, sample):
                yield differing_on_each(batch, masks[:place])

    def _matching(self, hand: list[int], sample: int) -> Iterator[Matrix]:
        required, pairs = self._required, self._required.pairs
        if not required.sifts:
            for groups in pairs.narrowed(pairs.everything, hand, PIECE):
                yield from required.clauses(groups, bitsets.mask_of(hand), sample=sample)
        elif sample:
            yield from required.matching(pairs.drawn, hand, habit=SPREAD)
        else:
            yield from required.matching(pairs.everything, hand)
