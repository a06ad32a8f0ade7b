"""Find clauses of a discernibility matrix that is never built.

A set of items misses the clause of just those pairs that match on all of it. Narrowing by its
items finds them in time about linear in the rows, however large the matrix would be. Under gaps or
a tolerance narrowing multiplies the entries, so there the work goes to the sieve.
"""

from collections.abc import Sequence

import numpy as np

from reducta_encodings.kinds.required_pairs import DIVES, PIECE, SAMPLE, RequiredPairs
from reducta_encodings.relations.pair_groups import PairGroups
from reducta_encodings.relations.sieve import SPREAD
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.matrix import Matrix

# Scanning all pairs gives the very shortest clauses, and is soon done up to this many words.
_SEED_SCAN_WORDS = 50_000_000
# A seed has this many clauses, divided by the square of their words: wide clauses cost a solver
# more, and each says less. But it has a few in any case.
_SEED_WORDS, _FEWEST_SEEDS = 100_000, 64
# A spread of pairs is a fair sample if it gives this share of the clauses asked for.
_FAIR_SHARE = 0.25


def short_clauses(required: RequiredPairs) -> Array:
    """Some of the shortest clauses: from all the pairs if they are few, and else from dives."""
    everything, words = required.pairs.everything, bitsets.words_for(required.items)
    if everything.pairs * words <= _SEED_SCAN_WORDS:
        batches = required.clauses(everything)
    else:
        batches = (found for seed in range(DIVES) for found in required.dive(everything, seed))
    wanted = max(_FEWEST_SEEDS, _SEED_WORDS // words**2)
    kept, longest = [bitsets.empty(required.items)], required.items
    for found in batches:
        kept.append(found.clauses[bitsets.sizes(found.clauses) <= longest])
        if sum(map(len, kept)) > 2 * wanted:
            shortest = Matrix.unpaired(np.concatenate(kept)).shortest(wanted).clauses
            # From here on, only a clause that is shorter than the last of these can get in.
            kept, longest = [shortest], int(bitsets.sizes(shortest[-1:])[0]) - 1
    return Matrix.unpaired(np.concatenate(kept)).shortest(wanted).clauses


class MissedClauses:
    """Tells what sets of items miss.

    A greedy search asks about one item more each time, so the groups that each prefix of the
    latest set left are remembered. The sieve leaves no groups, so there it is the latest set that
    missed only a few clauses, with all of those.
    """

    def __init__(self, required: RequiredPairs) -> None:
        self._required = required
        self._chain: list[tuple[int, PairGroups]] = []
        self._all_missed: tuple[int, Matrix] | None = None

    def by(self, chosen: Sequence[int], limit: int) -> Matrix:
        """Up to `limit` clauses that `chosen` misses, shortest first; none only if it has none."""
        required = self._required
        if required.sifts:
            return required.of_objects(self._sifted(chosen, limit).shortest(limit))
        # A caller who wants one clause is only testing a set, and will not build on it.
        groups, rest = self._narrowed_by_prefix(chosen, extend=limit > 1)
        agree = bitsets.mask_of(chosen)
        found: list[Matrix] = []
        if not rest and len(groups.entries) > limit:
            found = [required.sample(groups, limit, agree)]
        if not any(len(each.clauses) for each in found):
            for run in required.pairs.narrowed(groups, rest, PIECE):
                found.append(self._some(run, chosen))
                if sum(len(each.clauses) for each in found) >= limit:
                    break
        return required.of_objects(Matrix.joined(found, required.items).shortest(limit))

    def _sifted(self, chosen: Sequence[int], limit: int) -> Matrix:
        """About `limit` clauses that `chosen` misses, or all of them if they are fewer."""
        required, agree = self._required, bitsets.mask_of(chosen)
        if self._all_missed is not None:
            earlier, missed = self._all_missed
            if not earlier & ~agree:
                return missed.rows(~bitsets.meeting(missed.clauses, agree))
        pairs = required.pairs
        if pairs.drawn.pairs < pairs.everything.pairs:
            spread = required.first(required.matching(pairs.drawn, chosen, habit=SPREAD), limit)
            if len(spread.clauses) >= _FAIR_SHARE * limit:
                return spread
        missed = required.first(required.matching(required.one_way, chosen), limit)
        if len(missed.clauses) < limit:
            self._all_missed = agree, missed
        return missed

    def _some(self, groups: PairGroups, chosen: Sequence[int]) -> Matrix:
        """Clauses of pairs that match on `chosen`; none only if there are none."""
        required, agree = self._required, bitsets.mask_of(chosen)
        # An entry may pass many of its own label before its partner, so a few are tried first.
        found = required.sample(groups, SAMPLE, agree)
        if not len(found.clauses) and len(groups.entries) > SAMPLE:
            found = required.sample(groups, len(groups.entries), agree)
        if len(found.clauses) or required.excuses is None:
            return found
        # Each entry gave one pair, and all were excused. That leaves its other pairs to be tried.
        return next(required.matching(groups, chosen), found)

    def _narrowed_by_prefix(
        self, chosen: Sequence[int], extend: bool
    ) -> tuple[PairGroups, Sequence[int]]:
        """The groups narrowed by a prefix of `chosen`, and the items after that prefix.

        The prefix is the longest that is remembered. With `extend` it is made longer, and
        remembered in turn, for as long as the entries stay linear in the rows.
        """
        pairs, chain = self._required.pairs, self._chain
        shared = 0
        while shared < min(len(chain), len(chosen)) and chain[shared][0] == chosen[shared]:
            shared += 1
        chain = chain[:shared]
        groups = chain[-1][1] if chain else pairs.everything
        if extend:
            for item in chosen[shared:]:
                if len(groups.entries) > 2 * len(self._required.objects):
                    break
                groups = groups.narrowed(pairs.attributes[item], pairs.labels)
                chain.append((item, groups))
            self._chain = chain
        return groups, chosen[len(chain) :]
