"""The pairs of objects that a kind of reduct must tell apart, and ways to draw clauses from them.

Building the matrix, finding what a set misses and finding confused pairs all start from here, so
none of them need know why a pair is required or excused.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

import numpy as np

from reducta_encodings.relations.decisions_met import GeneralizedDecision
from reducta_encodings.relations.pair_groups import BOTH, SECOND, PairGroups
from reducta_encodings.relations.pair_scan import Pairs
from reducta_encodings.relations.sieve import EVERY_PAIR
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.matrix import Matrix

# Clauses in a sample. This many put an item's share within a few hundredths, and cost little.
SAMPLE = 256
# The most dives in a row. Each costs some passes over the rows, and later ones find little new.
DIVES = 8
# Entries that are narrowed at a time: enough to hide Python's overhead, and few for the cache.
PIECE = 1 << 16
# With no more pairs than this for each entry, comparing them all costs about what a sample does.
PAIRS_PER_ENTRY = 8
# A dive by the sieve ends with this many clauses, so that on a tall table it sees a small part.
_DIVE_CLAUSES = 10_000


class RequiredPairs:
    """The `pairs`, less those that are excused. Pairs that come from here are pairs of rows.

    Attributes:
        pairs: The pairs of rows whose labels differ and whose sides allow it.
        objects: The object that each row stands for, or -1 for none.
        excuses: If given, row x need not be told from the rows whose decision is in ∂(x).
        items: How many attributes there are.
    """

    def __init__(
        self, pairs: Pairs, objects: Array, excuses: GeneralizedDecision | None = None
    ) -> None:
        self.pairs = pairs
        self.objects = objects
        self.excuses = excuses
        self.items = len(pairs.attributes)

    @property
    def ordered(self) -> bool:
        """Whether a pair may be excused one way round only, so that both ways must be scanned."""
        return self.excuses is not None

    def not_excused(self, pairs: Array) -> Array:
        """Which of these pairs of rows are not excused."""
        if self.excuses is None:
            return np.ones(len(pairs), np.bool_)
        return ~self.excuses.is_foreign(pairs[:, 0], self.pairs.labels[pairs[:, 1]])

    def clauses(
        self, groups: PairGroups, agree: int = 0, differ: int = 0, sample: int = 0
    ) -> Iterator[Matrix]:
        """Batches of the clauses of the required pairs in `groups`, as `Pairs.scan` finds them."""
        for found in self.pairs.scan(
            groups, agree=agree, differ=differ, sample=sample, ordered=self.ordered
        ):
            yield found if self.excuses is None else found.rows(self.not_excused(found.pairs))

    @cached_property
    def sifts(self) -> bool:
        """Whether the sieve is the way to the pairs that match on some items.

        It is under gaps or a tolerance. Under equality narrowing alone is linear, and the blocks
        of a covering each rule out too few pairs for a sieve to pay.
        """
        return any(not each.transitive and not each.directed for each in self.pairs.attributes)

    @cached_property
    def one_way(self) -> PairGroups:
        """Groups that give all the clauses of all the pairs, with fewer pairs where that can be.

        Mostly (x, y) has the clause of (y, x). Then a row with the commonest label need be first
        only to the rows that cannot be first to it. With two labels a quarter of the pairs is left.
        """
        pairs = self.pairs
        directed = any(each.directed for each in pairs.attributes)
        if directed or self.ordered or not (pairs.sides & SECOND).all():
            return pairs.everything
        labels, sizes = np.unique(pairs.labels, return_counts=True)
        common, firsts = pairs.labels == labels[sizes.argmax()], pairs.sides == BOTH
        partners = common if len(labels) <= 2 else np.ones_like(common)
        products = (firsts & ~common, partners), (firsts & common, ~firsts & ~common)
        groups = PairGroups.joined(
            [PairGroups.across(np.flatnonzero(xs), np.flatnonzero(ys)) for xs, ys in products]
        )
        # With many labels little is saved, and each row would be two entries.
        return groups if 2 * groups.pairs <= pairs.everything.pairs else pairs.everything

    def matching(
        self, groups: PairGroups, items: Collection[int], differ: int = 0, habit: int = EVERY_PAIR
    ) -> Iterator[Matrix]:
        """Batches, none empty, of the clauses of the required pairs that match on all the items.

        Args:
            groups: The pairs to look among.
            items: The items on which a pair must match.
            differ: A mask of the items on which it must not.
            habit: How many pairs each row gives, as for an `Appetite`.
        """
        if not groups.pairs or self._telling.issubset(items):
            return
        matches = self.pairs.matches
        appetite = matches.every_pair if self.excuses is None else self.excuses.foreign.not_met
        if habit != EVERY_PAIR:
            appetite = appetite._replace(sated=appetite.sated.copy(), habit=habit)
        for found in matches.among(groups, items, appetite, differ=differ, keep_empty=False):
            required = found.rows(self.not_excused(found.pairs))
            if len(required.clauses):
                yield required

    @cached_property
    def _telling(self) -> set[int]:
        """The items that may tell two rows apart. A pair that matches on them has no clause."""
        return {item for item, each in enumerate(self.pairs.attributes) if not each.matches_all}

    def first(self, batches: Iterable[Matrix], enough: int) -> Matrix:
        """The first batches that have `enough` clauses between them, or all if they have fewer."""
        found, count = [], 0
        for batch in batches:
            found.append(batch)
            count += len(batch.clauses)
            if count >= enough:
                break
        return Matrix.joined(found, self.items)

    def sample(self, groups: PairGroups, size: int, agree: int = 0) -> Matrix:
        """At most `size` clauses of pairs that match on `agree`, spread over the groups."""
        return Matrix.joined(list(self.clauses(groups, agree, sample=size)), self.items)

    def dive(self, groups: PairGroups, seed: int) -> Iterator[Matrix]:
        """Short clauses: narrow by items in random order until few pairs are left, and compare.

        The pairs that are left match on many items, so their clauses hold few.
        """
        order = np.random.default_rng(seed).permutation(self.items)
        if self.sifts:
            return iter([self._dive_by_sieve(groups, order)])
        for item in order:
            if _few_pairs(groups):
                break
            groups = groups.narrowed(self.pairs.attributes[item], self.pairs.labels)
            # Rules that are not transitive multiply the entries, and any of the groups will do.
            groups = next(groups.pieces(2 * len(self.objects)), groups)
        return self.clauses(groups, sample=0 if _few_pairs(groups) else len(groups.entries))

    def _dive_by_sieve(self, groups: PairGroups, order: Array) -> Matrix:
        """Clauses of pairs that match on as many items, in this order, as leave enough of them."""
        left = groups.pairs * np.cumprod(self.pairs.matches.shares[order])
        count = int(np.count_nonzero(left[:-1] >= max(SAMPLE, len(groups.entries) // 4)))
        return self.first(self.matching(groups, order[:count].tolist()), _DIVE_CLAUSES)

    def of_objects(self, matrix: Matrix) -> Matrix:
        """The same clauses, with pairs of objects in place of pairs of rows."""
        return Matrix(matrix.clauses, self.objects[matrix.pairs])


def _few_pairs(groups: PairGroups) -> bool:
    return groups.pairs <= PAIRS_PER_ENTRY * len(groups.entries)
