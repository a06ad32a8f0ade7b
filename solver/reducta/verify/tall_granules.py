"""The granules of a tall table under gaps or a tolerance, without a pass over it for each object.

Objects with like values in a column have their granules among those that overlap these values. So
the objects are divided by value, again and again, each part with its own shrinking list of others,
until walking the granules is the cheaper way. Nothing here is shared with the encodings' search.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from reducta.verify import granule_walk
from reducta.verify.granule_walk import ABOVE_ALL, BELOW_ALL, END, START, Block, Objects
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.runtime.kernels import FULL, ONE, ZERO, Array, sized
from reducta_encodings.runtime.watch import Progress, poll

# A block has this many members: enough for vector instructions, and few enough for the cache.
_BLOCK = 4096
# Dividing costs as much for each object as walking does for this many pairs.
_PAIRS_PER_OBJECT = 3000
# A column is chosen on this many random pairs, which tell a good one from a poor one.
_SAMPLE = 256
# A column is divided into this many parts, or into its values if they are at most twice as many.
_PARTS = 4
# A block has sets for at most this many columns. Few objects outlast them.
_MOST_COLUMNS = 32
# Decisions with a bit each. One bit is spare, so that all ones can mean "any decision at all".
_DECISION_BITS = 63


class TallGranules:
    """Finds an object that enters a granule where it is not allowed.

    Args:
        attributes: The columns. No wildcard may be directed.
        decisions: The decision of each object, or None.
        preserve: What must be kept of the decision.
    """

    def __init__(
        self, attributes: Sequence[Attribute], decisions: Array | None, preserve: str
    ) -> None:
        self._everyone = np.arange(len(attributes[0].codes), dtype=np.int32)
        self._columns = np.arange(len(attributes))
        self._chance = np.random.default_rng(0)
        self._codes = [attribute.codes for attribute in attributes]
        self._intervals_of_codes = [_intervals_of_codes(each) for each in attributes]
        self._objects = self._described(self._everyone if decisions is None else decisions)
        if decisions is not None and preserve == "positive-region":
            self._walk(self._everyone, self._columns, granule_walk.NOTE_CONFLICT)
        elif decisions is not None and preserve == "generalized-decision":
            self._allow_decisions_met()

    def _described(self, decisions: Array) -> Objects:
        """The objects, each with only its own decision allowed."""
        intervals = np.empty((len(decisions), len(self._codes), 2), np.int32)
        for column, codes in enumerate(self._codes):
            poll()
            for end in (START, END):
                intervals[:, column, end] = self._intervals_of_codes[column][end].take(codes)
        sizes = np.bincount(decisions)
        commonest = np.argsort(-sizes, kind="stable")[:_DECISION_BITS]
        bit_of = np.full(len(sizes), -1, np.int8)
        bit_of[commonest] = np.arange(len(commonest))
        bits = bit_of.take(decisions)
        allowed = np.where(bits < 0, ZERO, ONE << np.maximum(bits, 0).astype(np.uint64))
        nothing = np.zeros(0, np.int64)
        return Objects(intervals, decisions.astype(np.int32), bits, allowed, nothing, nothing)

    def _allow_decisions_met(self) -> None:
        """Allow each object the decisions that its granule meets under all the columns."""
        objects = self._objects
        # With the unused bits set, an object that has met every decision is looked at no further.
        unused = FULL << np.uint64(objects.bits.max() + 1)
        objects.allowed[:] |= unused
        self._walk(self._everyone[objects.bits >= 0], self._columns, granule_walk.NOTE_DECISION)
        if objects.bits.min() < 0:
            objects.allowed[:] &= ~unused
            starts = np.concatenate([[0], np.cumsum(np.bincount(objects.decisions))])
            by_class = np.argsort(objects.decisions, kind="stable")
            self._objects = objects._replace(class_starts=starts, by_class=by_class)

    @property
    def conflicting(self) -> Array:
        """Where the positive region is preserved, which objects lie outside it."""
        return np.asarray(self._objects.allowed == FULL)

    def intruder(self, chosen: Sequence[int]) -> tuple[int, int] | None:
        """Some x, and a y that is in its granule under the chosen columns and may not be."""
        if not any(self._tells_apart(column) for column in np.setdiff1d(self._columns, chosen)):
            return None
        return self._walk(self._everyone, np.array(chosen, np.int64), granule_walk.FIND_INTRUDER)

    def _tells_apart(self, column: int) -> bool:
        """Whether some two objects fail to match on a column. If not, granules never need it."""
        starts, ends = self._intervals_in(column, self._everyone)
        return bool(starts.max() > ends.min())

    def _intervals_in(self, column: int, objects: Array) -> tuple[Array, Array]:
        codes, table = self._codes[column].take(objects), self._intervals_of_codes[column]
        return table[START].take(codes), table[END].take(codes)

    def _walk(self, ys: Array, chosen: Array, purpose: int) -> tuple[int, int] | None:
        """Walk every object's granule among the `ys`, up to the first intruder."""
        others = np.setdiff1d(self._columns, chosen)
        for xs, members, columns in self._pieces(ys, chosen):
            steps = 10 * (len(xs) + len(members)) * (len(columns) + len(members) // 8)
            block = Block.blank(members, columns)
            sized(granule_walk.fill, steps)(self._objects, block)
            walk = sized(granule_walk.walk, steps)
            while len(xs):
                poll(Progress("Checking objects"))
                done, y = walk(self._objects, xs, block, chosen, others, purpose)
                if y >= 0:
                    return int(xs[done]), int(y)
                xs = xs[done:]
        return None

    def _pieces(self, ys: Array, chosen: Array) -> Iterator[tuple[Array, Array, Array]]:
        """(xs, a block of ys, the columns that best part them), with every matching pair in one."""
        # A set that is far from sufficient shows it among the first few objects.
        yield self._everyone[:_BLOCK], ys[:_BLOCK], chosen[:_MOST_COLUMNS]
        waiting = [iter([(self._everyone, ys)])]
        while waiting:
            poll()
            part = next(waiting[-1], None)
            if part is None:
                waiting.pop()
                continue
            xs, ys = part
            xs = xs[self._objects.allowed.take(xs) != FULL]
            if not len(xs) or not len(ys) or self._one_decision(xs, ys):
                continue
            apart = self._shares_apart(xs, ys)[chosen]
            order = np.argsort(-apart, kind="stable")[: np.count_nonzero(apart)]
            saved = apart.max(initial=0) * len(xs) * len(ys)
            if saved > _PAIRS_PER_OBJECT * (len(xs) + len(ys)):
                waiting.append(self._divided(xs, ys, chosen[order[0]]))
            else:
                for start in range(0, len(ys), _BLOCK):
                    yield xs, ys[start : start + _BLOCK], chosen[order[:_MOST_COLUMNS]]

    def _one_decision(self, xs: Array, ys: Array) -> bool:
        decisions = self._objects.decisions
        return all((decisions.take(side) == decisions[xs[0]]).all() for side in (xs, ys))

    def _shares_apart(self, xs: Array, ys: Array) -> Array:
        """For each column, about what share of the pairs with two decisions it tells apart."""
        xs, ys = (side[self._chance.integers(0, len(side), _SAMPLE)] for side in (xs, ys))
        differing = self._objects.decisions[xs] != self._objects.decisions[ys]
        if differing.any():
            xs, ys = xs[differing], ys[differing]
        own, other = self._objects.intervals[xs], self._objects.intervals[ys]
        apart = (own[..., START] > other[..., END]) | (other[..., START] > own[..., END])
        shares: Array = apart.mean(axis=0)
        return shares

    def _divided(self, xs: Array, ys: Array, column: int) -> Iterator[tuple[Array, Array]]:
        """Parts of the xs by their value in a column, each with the ys that overlap its values.

        The column must tell some x from some y. Then every part has fewer xs, or else fewer ys.
        """
        starts, ends = self._intervals_in(column, xs)
        other_starts, other_ends = self._intervals_in(column, ys)
        values = np.unique(starts[:: 1 + len(xs) // _SAMPLE])
        if len(values) > 2 * _PARTS:
            values = values[np.arange(1, _PARTS) * len(values) // _PARTS]
        if len(values) == 1:  # The sample saw one value, and there may be a few others.
            values = np.append(values, starts.max())
        cuts = np.union1d(values, [BELOW_ALL, 0])  # The wildcards are a part of their own.
        for low, high in zip(cuts, [*cuts[1:], ABOVE_ALL], strict=True):
            inside = np.flatnonzero((low <= starts) & (starts < high))
            if len(inside):
                first, last = starts.take(inside).min(), ends.take(inside).max()
                yield xs.take(inside), ys.compress((other_starts <= last) & (other_ends >= first))


def _intervals_of_codes(attribute: Attribute) -> Array:
    """The `START` and the `END` of each code, such that codes match just when these overlap."""
    codes = np.arange(attribute.count)
    intervals = np.array([codes, attribute.highest_match(codes)], np.int32)
    if attribute.has_wildcard:
        intervals[:, attribute.wildcard] = BELOW_ALL, ABOVE_ALL
    return intervals
