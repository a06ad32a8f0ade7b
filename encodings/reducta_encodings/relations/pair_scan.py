"""D(x, y), the attributes on which two objects do not match, for pairs with different labels.

This is the innermost loop of building a matrix: it compares every pair of some groups, or a sample
of them, in slices that allow a stop.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from reducta_encodings.relations.attributes import Attribute, all_transitive
from reducta_encodings.relations.matching_pairs import MatchingPairs
from reducta_encodings.relations.packed_rows import Filter, PackedRows, compare, fetch, packed_rows
from reducta_encodings.relations.pair_groups import BOTH, FIRST, SECOND, PairGroups, list_seconds
from reducta_encodings.runtime.kernels import Array, at, kernel, sized
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.matrix import Matrix

# Narrowing a group has a fixed cost of about this many comparisons of one pair,
FEW_PAIRS_PER_GROUP = 64
# a call to narrow has one of about this many, spent in Python,
FEW_PAIRS = 20_000
# and each entry costs this many more. With fewer pairs than that, it is cheaper to compare them.
ENTRY_COST = 3
# A run with no more pairs than this for each entry is compared, as narrowing it would cost as much.
_FEW_PAIRS_PER_ENTRY = 4

# A batch of clauses has about this many words, so that it is still in the cache when it is used.
_CHUNK_WORDS = 1 << 15
# A kernel returns after comparing this many words, a small part of a second, to allow a stop.
_WORDS_PER_SLICE = 1 << 24
# A small group's rows lie far apart in memory, so each is fetched this many entries before its use.
_LOOK_AHEAD = 24
# The sieve goes through the pairs of this many firsts and seconds in a few milliseconds.
DRAWN_FIRSTS, _DRAWN_SECONDS = 2048, 1 << 16

# A scan's cursor: its group, its entry, and how many seconds that group has (-1 until listed).
_GROUP, _ENTRY, _SECONDS = range(3)


@kernel
def _scan(
    rows: PackedRows, groups: PairGroups, wanted: Filter, cursor: Array, seconds: Array, out: Matrix
) -> int:
    """Write wanted pairs and their clauses to `out`, from the cursor on, and return how many.

    It stops when `out` might overflow or the slice is over, and leaves the cursor where to go on.
    A row's pairs are never split between two calls, so `out` must have room for those of any row.
    `seconds` needs room for the largest group, and must be left as it is between calls.
    """
    found = work = 0
    while cursor[_GROUP] < len(groups.pair_counts):
        start, end = groups.starts[cursor[_GROUP]], groups.starts[cursor[_GROUP] + 1]
        if cursor[_SECONDS] < 0 and cursor[_ENTRY] < end:
            cursor[_SECONDS] = list_seconds(groups.entries[start:end], seconds)
        partners = seconds[: cursor[_SECONDS]]
        while cursor[_ENTRY] < end:
            most = 1 if wanted.stride else len(partners)
            if found + most > len(out.pairs) or work > _WORDS_PER_SLICE:
                return found
            entry = groups.entries[cursor[_ENTRY]]
            ahead = min(cursor[_ENTRY] + _LOOK_AHEAD, len(groups.entries) - 1)
            fetch(rows, groups.entries[at(ahead)] >> 2)
            cursor[_ENTRY] += max(1, wanted.stride)
            if entry & FIRST:
                found, compared = _scan_row(rows, entry >> 2, partners, wanted, out, found)
                work += compared * (out.clauses.shape[1] + len(rows.single_bits))
        cursor[_GROUP] += 1
        cursor[_SECONDS] = -1
    return found


@kernel
def _first_above(partners: Array, x: int) -> int:
    """The place of the first of the rising `partners` that is above x, by bisection."""
    low, high = 0, len(partners)
    while low < high:
        middle = (low + high) >> 1
        if partners[middle] <= x:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _scan_row(
    rows: PackedRows, x: int, partners: Array, wanted: Filter, out: Matrix, found: int
) -> tuple[int, int]:
    """Compare x with its rising `partners`, and write the wanted pairs from row `found` of `out`.

    Every pair is written, and an unwanted one is then overwritten, which saves a branch. A sample
    starts just after x and wraps round, so that the rows do not all get the same partner.

    Returns:
        How many rows of `out` are then filled, and about how many partners were tried.
    """
    place = _first_above(partners, x) if wanted.symmetric or wanted.stride else 0
    count = len(partners) - place if wanted.symmetric else len(partners)
    before = found
    for step in range(count):
        y = partners[at(place + step if place + step < len(partners) else place + step - count)]
        if rows.labels[at(x)] != rows.labels[at(y)]:
            out.pairs[at(found), 0] = x
            out.pairs[at(found), 1] = y
            found += compare(rows, at(x), at(y), wanted, out.clauses[at(found)])
            if wanted.stride and found > before:
                return found, step
    return found, count


class Pairs:
    """The ordered pairs of rows whose labels differ and whose sides allow it.

    Attributes:
        attributes: The columns, with a code for each row. They are the items of the clauses.
        labels: A label for each row, such as its decision.
        sides: `FIRST`, `SECOND` or `BOTH` for each row; by default `BOTH`.
        everything: All the pairs, as one group.
        symmetric: Whether (y, x) is a pair whenever (x, y) is, and has the same clause.
    """

    def __init__(
        self, attributes: Sequence[Attribute], labels: Array, sides: Array | None = None
    ) -> None:
        self.attributes = attributes
        self.labels = labels.astype(np.int32, copy=False)
        self.sides = np.full(len(labels), BOTH, np.uint8) if sides is None else sides
        self.everything = PairGroups.whole(self.sides)
        directed = any(attribute.directed for attribute in attributes)
        self.symmetric = not directed and bool((self.sides == BOTH).all())

    @classmethod
    def of_rows(
        cls, attributes: Sequence[Attribute], rows: Array, labels: Array, sides: Array | None = None
    ) -> "Pairs":
        """The pairs among some objects, given in rising order, with a label and sides for each."""
        whole = all(len(each.codes) == len(rows) for each in attributes)
        return cls(attributes if whole else [each.take(rows) for each in attributes], labels, sides)

    def with_sides(self, sides: Array) -> "Pairs":
        """The pairs of the same rows under other sides. What has been packed is shared."""
        pairs = Pairs(self.attributes, self.labels, sides)
        if not all_transitive(self.attributes):
            pairs._rows, pairs.matches = self._rows, self.matches
        return pairs

    @cached_property
    def _rows(self) -> PackedRows:
        """The packed rows. They are made at the first scan, since narrowing needs none."""
        return packed_rows(self.attributes, self.labels)

    @cached_property
    def matches(self) -> MatchingPairs:
        """The way to those pairs that match on some items, where they are few among very many."""
        return MatchingPairs(self.attributes, self._rows)

    @cached_property
    def drawn(self) -> PairGroups:
        """Some random firsts with random seconds, in random order: a fair sample for the sieve."""
        chance = np.random.default_rng(0)
        firsts = chance.permutation(np.flatnonzero(self.sides & FIRST))[:DRAWN_FIRSTS]
        seconds = chance.permutation(np.flatnonzero(self.sides & SECOND))[:_DRAWN_SECONDS]
        return PairGroups.across(firsts, seconds)

    def scan(
        self,
        groups: PairGroups,
        *,
        agree: int = 0,
        differ: int = 0,
        keep_empty: bool = False,
        sample: int = 0,
        ordered: bool = False,
    ) -> Iterator[Matrix]:
        """Compare the pairs of the groups, in order, and yield batches of clauses with their rows.

        Args:
            groups: The pairs to compare.
            agree: A mask of the items on which a pair must match.
            differ: A mask of the items on which it must not.
            keep_empty: Whether pairs that match on everything are wanted.
            sample: If not 0, at most this many entries give one pair each. If that is all the
                entries, some pair comes whenever there is one.
            ordered: Whether a symmetric pair is wanted both ways round.
        """
        if not len(groups.pair_counts):
            return
        words = bitsets.words_for(len(self.attributes))
        stride = -(-len(groups.entries) // sample) if sample else 0
        masks = bitsets.to_words(agree, words), bitsets.to_words(differ, words)
        wanted = Filter(*masks, self.symmetric and not ordered, keep_empty, stride)
        longest = int(np.diff(groups.starts).max())
        # A row's pairs are never split between batches, so there must be room for one row more.
        room = min(groups.pairs, _CHUNK_WORDS // words) + (1 if sample else longest)
        cursor = np.array([0, 0, -1])
        seconds = np.empty(longest + 1, np.int32)
        steps = (5 * len(groups.entries) if sample else groups.pairs) * 8 * words
        while cursor[_GROUP] < len(groups.pair_counts):
            poll()
            out = Matrix(np.empty((room, words), np.uint64), np.empty((room, 2), np.int64))
            found = sized(_scan, steps)(self._rows, groups, wanted, cursor, seconds, out)
            if found:
                yield out.rows(slice(found))

    def against(self, x: int, others: Array) -> Array:
        """D(x, y) for the flagged rows y whose label differs, the empty ones too."""
        sides = np.where(others, SECOND, 0).astype(np.uint8)
        sides[x] = FIRST
        found = self.scan(PairGroups.whole(sides), keep_empty=True, ordered=True)
        return Matrix.joined(list(found), len(self.attributes)).clauses

    def narrowed(
        self, groups: PairGroups, items: Sequence[int], piece: int
    ) -> Iterator[PairGroups]:
        """Groups that hold every pair matching on the items, and few others.

        Depth first, in runs of about `piece` entries, so that memory stays linear in the rows
        and a caller who needs one pair gets it early. Where nearly all pairs match on each item,
        narrowing gains nothing. So it stops once its `waste`, the work done as a share of
        comparing the pairs that are left, passes 1.
        """
        words = bitsets.words_for(len(self.attributes))
        waiting = [(iter([groups]), 0, 0.0)]
        while waiting:
            runs, done, waste = waiting[-1]
            run = next(runs, None)
            if run is None:
                waiting.pop()
            elif (
                done == len(items)
                or waste > 1
                or run.pairs <= max(FEW_PAIRS // 8, _FEW_PAIRS_PER_ENTRY * len(run.entries))
            ):
                yield run
            else:
                attribute = self.attributes[items[done]]
                if not attribute.transitive:  # Narrowing may multiply entries, so spare the small.
                    small = run.pair_counts <= FEW_PAIRS_PER_GROUP
                    yield run.where(small)
                    run = run.where(~small)
                narrower = run.narrowed(attribute, self.labels)
                if not attribute.transitive and run.pairs:
                    waste += ENTRY_COST * len(run.entries) / (run.pairs * words)
                    waste *= narrower.pairs / run.pairs
                waiting.append((narrower.pieces(piece), done + 1, waste))

    def matching(self) -> Iterator[Array]:
        """Batches of the pairs (x, y) that match on every attribute. (y, x) is another pair."""
        every_item = range(len(self.attributes))
        for found in self.matches.among(self.everything, every_item, symmetric=self.symmetric):
            yield found.pairs
            if self.symmetric:
                yield found.pairs[:, ::-1]
