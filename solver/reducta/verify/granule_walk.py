"""Go through the granules of some objects, among a block of others.

Here a value is an interval, and two values match just when their intervals overlap. The granule of
x is the intersection, over the columns, of the objects whose interval starts no later than that of
x ends, and ends no earlier than it starts. Both are kept as bitsets for a few steps of each column.
Steps are coarse, so each object that is left is then held against the intervals themselves.
"""

from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.kernels import (
    FULL,
    ONE,
    ZERO,
    Array,
    at,
    bit,
    kernel,
    lowest_bit,
    prefetch,
)

# A missing value that matches any is the interval between these two.
BELOW_ALL, ABOVE_ALL = -1, 2**31 - 1
START, END = 0, 1
# The values of a column in a block are cut into at most this many steps, to stay in the cache.
STEPS = 32
# What a walk does with an object y in the granule of x. It notes that x meets the decision of y,
# or that x conflicts; or it ends, unless y is allowed there.
NOTE_DECISION, NOTE_CONFLICT, FIND_INTRUDER = range(3)
# A member's intervals are fetched this many members early, about as long as memory takes to answer,
_LOOK_AHEAD = 4
# for this many columns, of which a cache line holds eight.
_COLUMNS_FETCHED, _COLUMNS_PER_LINE = 32, 8
# A walk returns after about this many operations, a small part of a second, to allow a stop.
_WORK_PER_SLICE = 1 << 24


class Objects(NamedTuple):
    """What is known of every object.

    Attributes:
        intervals: By object and column, the `START` and the `END` of its value.
        decisions: Its decision. Without one, each object has its own.
        bits: The bit that stands for its decision in `allowed`, or -1 if the decision has none.
        allowed: A word of the decisions that its granule may meet; all ones, if it may meet any.
        class_starts: If not empty, a decision with no bit is allowed where the granule under all
            the columns meets it. The objects of decision d are then in `by_class`, from
            `class_starts[d]` up to `class_starts[d + 1]`.
        by_class: The objects, in the order of their decisions.
    """

    intervals: Array
    decisions: Array
    bits: Array
    allowed: Array
    class_starts: Array
    by_class: Array


class Block(NamedTuple):
    """Some objects, as the members of bitsets.

    Attributes:
        members: The object behind each bit.
        columns: The columns that have sets, an even number of them.
        scales: For each of those, its lowest value, the shift from values to steps, and its last
            step.
        started: By column and step, the members whose interval starts in that step or before it.
        unended: Those whose interval ends in that step or after it.
        deciding: By bit of a decision, the members that have it.
        left: Scratch space for one set.
    """

    members: Array
    columns: Array
    scales: Array
    started: Array
    unended: Array
    deciding: Array
    left: Array

    @classmethod
    def blank(cls, members: Array, columns: Array) -> "Block":
        """A block whose sets `fill` has yet to make."""
        words = -(-len(members) // 64)
        columns = np.concatenate([columns, columns[: len(columns) % 2]])
        started, unended = np.zeros((2, len(columns), STEPS, words), np.uint64)
        scales, deciding = np.zeros((len(columns), 3), np.int64), np.zeros((64, words), np.uint64)
        return cls(members, columns, scales, started, unended, deciding, np.empty(words, np.uint64))


@kernel
def _step(scales: Array, place: int, value: int) -> int:
    """The step of a value. It never falls as the value rises, which is all that the sets need."""
    return at(min(max(value - scales[place, 0], 0) >> scales[place, 1], scales[place, 2]))


@kernel
def fill(objects: Objects, block: Block) -> None:
    """Make the sets of a blank block."""
    _fit_scales(objects.intervals, block)
    for member in range(len(block.members)):
        y, word = at(block.members[member]), at(member >> 6)
        ahead = objects.intervals[
            at(block.members[min(member + _LOOK_AHEAD, len(block.members) - 1)])
        ]
        for column in range(0, min(len(ahead), _COLUMNS_FETCHED), _COLUMNS_PER_LINE):
            prefetch(ahead[column], 0)
        if objects.bits[y] >= 0:
            block.deciding[at(objects.bits[y]), word] |= bit(member)
        for place in range(len(block.columns)):
            interval = objects.intervals[y, at(block.columns[place])]
            block.started[place, _step(block.scales, place, interval[START]), word] |= bit(member)
            block.unended[place, _step(block.scales, place, interval[END]), word] |= bit(member)
    for place in range(len(block.columns)):
        started, unended, last = block.started[place], block.unended[place], block.scales[place, 2]
        for step in range(last):
            for word in range(len(block.left)):
                started[at(step + 1), word] |= started[step, word]
                unended[at(last - step - 1), word] |= unended[at(last - step), word]


@kernel
def _fit_scales(intervals: Array, block: Block) -> None:
    """Spread each column's steps over the values of the first members. Others go to the ends."""
    for place in range(len(block.columns)):
        lowest, highest = ABOVE_ALL, 0
        for y in block.members[: 4 * STEPS]:
            interval = intervals[at(y), at(block.columns[place])]
            if interval[START] != BELOW_ALL:
                lowest, highest = min(lowest, interval[START]), max(highest, interval[END])
        # One step more at each end tells the values outside that range from those inside.
        lowest = min(lowest, highest) - 1
        span, shift = highest + 1 - lowest, 0
        while span >> shift >= STEPS:
            shift += 1
        block.scales[place, 0], block.scales[place, 1] = lowest, shift
        block.scales[place, 2] = span >> shift


@kernel
def _match(intervals: Array, x: int, y: int, columns: Array) -> bool:
    """Whether two objects match on all these columns."""
    for column in columns:
        own, other = intervals[at(x), at(column)], intervals[at(y), at(column)]
        if (own[START] > other[END]) | (other[START] > own[END]):
            return False
    return True


@kernel
def _near(intervals: Array, x: int, block: Block) -> bool:
    """Put in `left` the members that the steps allow in the granule of x; False if none."""
    left, scales = block.left, block.scales
    for word in range(len(left)):
        left[word] = FULL
    left[len(left) - 1] = FULL >> np.uint64(64 * len(left) - len(block.members))
    for place in range(0, len(block.columns), 2):
        one = intervals[x, at(block.columns[at(place)])]
        two = intervals[x, at(block.columns[at(place + 1)])]
        a = block.started[at(place), _step(scales, at(place), one[END])]
        b = block.unended[at(place), _step(scales, at(place), one[START])]
        c = block.started[at(place + 1), _step(scales, at(place + 1), two[END])]
        d = block.unended[at(place + 1), _step(scales, at(place + 1), two[START])]
        anything = ZERO
        for word in range(len(left)):
            left[word] &= a[word] & b[word] & c[word] & d[word]
            anything |= left[word]
        if anything == ZERO:
            return False
    return True


@kernel
def _is_allowed(objects: Objects, x: int, y: int, chosen: Array, others: Array) -> tuple[bool, int]:
    """Whether y, which matches x on the `chosen` columns, may; and how many objects were tried."""
    if _match(objects.intervals, x, y, others):
        return True, 1
    if objects.bits[y] >= 0 or not len(objects.class_starts):
        return False, 1
    decision = objects.decisions[y]
    alike = objects.by_class[objects.class_starts[decision] : objects.class_starts[decision + 1]]
    for z in alike:
        if _match(objects.intervals, x, z, chosen) and _match(objects.intervals, x, z, others):
            return True, len(alike)
    return False, len(alike)


@kernel
def walk(
    objects: Objects, xs: Array, block: Block, chosen: Array, others: Array, purpose: int
) -> tuple[int, int]:
    """Look at the block's members in the granule of each x under the `chosen` columns.

    `others` are all the other columns. A member is passed over if its decision is that of x, or
    is already allowed to x.

    Returns:
        How many of the `xs` were finished, and an intruder in the granule of the next one, or -1.
    """
    work = 0
    for done in range(len(xs)):
        if work > _WORK_PER_SLICE:
            return done, -1
        x = at(xs[done])
        work += len(block.left) * (1 + len(block.columns) // 4)
        if objects.allowed[x] != FULL and _near(objects.intervals, x, block):
            intruder, tried = _visit(objects, x, block, chosen, others, purpose)
            if intruder >= 0:
                return done, intruder
            work += tried * (1 + len(chosen) + len(others))
    return len(xs), -1


@kernel
def _visit(
    objects: Objects, x: int, block: Block, chosen: Array, others: Array, purpose: int
) -> tuple[int, int]:
    """Go through the members in `left`. Returns an intruder or -1, and how many were tried."""
    left, tried = block.left, 0
    for word in range(len(left)):
        while left[word]:
            y = block.members[at(64 * word + lowest_bit(left[word]))]
            left[word] &= left[word] - ONE
            tried += 1
            own_bit = objects.bits[y]
            if own_bit >= 0 and objects.allowed[x] & bit(own_bit):
                for later in range(word, len(left)):
                    left[at(later)] &= ~block.deciding[at(own_bit), at(later)]
            elif objects.decisions[x] != objects.decisions[y] and _match(
                objects.intervals, x, y, chosen
            ):
                if purpose == NOTE_CONFLICT:
                    objects.allowed[x] = FULL
                    return -1, tried
                if purpose == NOTE_DECISION:
                    objects.allowed[x] |= bit(own_bit)
                else:
                    allowed, compared = _is_allowed(objects, x, y, chosen, others)
                    tried += compared
                    if not allowed:
                        return y, tried
    return -1, tried
