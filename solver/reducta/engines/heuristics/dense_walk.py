"""Improve a reduct by weighted local search on dense clauses, which may demand several items.

The scheme is that of RWLS and NuSC. The current set is kept cheaper than the best so far, so it
normally leaves some clauses unmet. Each step raises their weights, removes the item whose loss is
least, and adds the best item of a random unmet clause. `dense_steps` makes the steps, and this
module gives them their clauses and passes on what they find.

Effort is counted in work, and the random numbers have a fixed seed, so a run repeats.
"""

import numpy as np

from reducta.engines.heuristics import dense_steps as steps
from reducta.engines.heuristics.walking import inverses_of
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.weights import rounded_down
from reducta_encodings.runtime.kernels import Array, sized
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore, DenseStore, flags_of

# Turns seconds of effort into units of work: about what one core does.
_WORK_PER_SECOND = 6_000_000_000
# The kernel returns after this much work, a small part of a second, to allow a stop.
_WORK_PER_SLICE = _WORK_PER_SECOND // 20
# Offering a set reads all the incumbent's clauses, and prunes the set in Python.
_OFFER_WORK, _OFFER_WORK_PER_WORD, _OFFER_WORK_PER_ITEM = 1_000_000, 20, 50_000
# The walk starts on every clause if there are no more than this, which is all the pairs of 500
# objects. A step takes time for each, so of more it takes the shortest few, and then those that
# its finds fail.
_MOST_AT_FIRST, _FEW_AT_FIRST = 1 << 17, 1 << 12
# A find that fails adds at most this many clauses, since a few steer the walk as well as many.
_MOST_ADDED_CLAUSES = 256


class DenseWalk:
    """A local search that can be run in slices, and offers what it finds to an incumbent.

    If the incumbent's oracle holds all its clauses and they are not too many, the walk has them
    from the start. Otherwise it has the incumbent's, and takes in those that are learned later.

    Args:
        incumbent: The problem, and the best reduct so far, from which the walk starts. While the
            walk lives, its clauses and demands may only grow at their end.
    """

    def __init__(self, incumbent: Incumbent) -> None:
        self._incumbent = incumbent
        self._costs, self._shift = rounded_down(incumbent.costs, incumbent.upper)
        # A find must also beat the walk's last one. The incumbent may have turned that down, as
        # blocked, and the walk would then offer it for ever.
        self._below = incumbent.upper >> self._shift
        # No set of more items than this is cheap enough, so the counts need only so many bits.
        self._most = int(np.searchsorted(np.cumsum(np.sort(self._costs)), self._below))
        if incumbent.max_size is not None:
            self._most = min(self._most, incumbent.max_size)
        self._walk: steps.Walk | None = None
        self._clauses = 0  # how many the walk has taken in
        self._seen = 0  # how many of the incumbent's clauses have been looked at
        self._has_all = False
        self._hopeless = False

    def run(self, effort: float) -> None:
        """Go on for about `effort` seconds, or until there is nothing cheaper to look for."""
        incumbent = self._incumbent
        if incumbent.done:
            return
        if self._walk is None:
            self._walk = self._started()
        state, cheapest = self._walk.state, int(self._costs.min(initial=self._below))
        # What the last call did past its effort is still in `state`, and is made up for.
        work = int(effort * _WORK_PER_SECOND) + min(0, int(state[steps.WORK]))
        while work > 0 and not incumbent.done:
            poll()
            self._catch_up()
            below = min(self._below, incumbent.upper >> self._shift)
            if self._hopeless or below <= incumbent.lower >> self._shift:
                break
            state[steps.WORK] = granted = min(work, _WORK_PER_SLICE)
            if sized(steps.wander, work)(self._walk, below, self._most, cheapest):
                self._offer(self._walk)
            work -= granted - int(state[steps.WORK])
        state[steps.WORK] = work

    def _started(self) -> steps.Walk:
        """A walk from the best reduct, with its first clauses."""
        incumbent = self._incumbent
        self._walk = _new_walk(self._costs, (incumbent.best or [])[: self._most + 1], self._most)
        held = incumbent.oracle.held_demands() if incumbent.oracle else None
        clauses, needed = incumbent.clauses, incumbent.demands
        self._seen = len(clauses)
        if held is not None and len(held.needed) <= _MOST_AT_FIRST:
            clauses, needed, self._has_all = held.clauses, held.needed, True
        if len(needed) > _MOST_AT_FIRST:
            shortest = np.argsort(clauses.sizes, kind="stable")[:_FEW_AT_FIRST]
            clauses, needed = clauses.rows(shortest), needed[shortest]
        self._take_in(clauses, needed)
        return self._walk

    def _catch_up(self) -> None:
        """Take in the clauses that the incumbent has learned since it was last looked at."""
        incumbent, new = self._incumbent, slice(self._seen, None)
        if not self._has_all and len(incumbent.clauses) > self._seen:
            self._take_in(incumbent.clauses.rows(new), incumbent.demands[new])
            self._seen = len(incumbent.clauses)

    def _offer(self, walk: steps.Walk) -> None:
        """Offer the walk's set. If it fails clauses that the walk left out, take some in."""
        incumbent, known = self._incumbent, self._seen
        chosen = walk.chosen[: walk.state[steps.CHOSEN]].tolist()
        words = len(incumbent.clauses) * bitsets.words_for(incumbent.items)
        walk.state[steps.WORK] -= (
            _OFFER_WORK + _OFFER_WORK_PER_WORD * words + _OFFER_WORK_PER_ITEM * len(chosen)
        )
        if incumbent.offer(chosen):
            self._below = int(walk.state[steps.COST])
            return
        unmet = (incumbent.clauses.hits(chosen) < incumbent.demands)[:known]
        rows = np.flatnonzero(unmet)[:_MOST_ADDED_CLAUSES]
        self._take_in(incumbent.clauses.rows(rows), incumbent.demands[rows])

    def _take_in(self, clauses: ClauseStore, needed: Array) -> None:
        assert self._walk is not None
        if (needed > np.minimum(clauses.sizes, self._most)).any():
            self._hopeless = True  # No set within the limits has so many items of that clause.
        elif len(needed):
            self._walk = _with_room(self._walk, self._clauses + len(needed))
            _append(self._walk, self._clauses, clauses.words, needed)
            self._clauses += len(needed)


def _new_walk(costs: Array, chosen: list[int], most: int) -> steps.Walk:
    """A walk from `chosen` with no clauses, which can hold one item more than `most`."""
    items, halves = len(costs), 2 * bitsets.words_for(len(costs))
    state = np.zeros(steps.STATE_SIZE, np.int64)
    state[steps.CHOSEN], state[steps.COST] = len(chosen), costs[chosen].sum()
    state[steps.RANDOM] = 1
    return steps.Walk(
        rows=np.zeros((0, halves), np.uint32),
        columns=np.zeros((items, 0), np.uint64),
        planes=np.zeros(((most + 1).bit_length() + 1, 0), np.uint64),
        weights=np.zeros(0, np.int64),
        costs=costs,
        inverse_costs=inverses_of(costs),
        losses=np.zeros(items, np.int64),
        free_from=np.zeros(items, np.int64),
        chosen=np.array(chosen + [0] * (most + 1 - len(chosen)), np.int64),
        is_chosen=flags_of(chosen, items),
        state=state,
        carries=np.zeros(0, np.uint64),
        unmet=np.zeros(0, np.int64),
        gains=np.zeros((steps.HALF, halves), np.float32),
    )


def _with_room(walk: steps.Walk, clauses: int) -> steps.Walk:
    """The same walk, with room for this many clauses. Room doubles, so growing costs little."""
    old = len(walk.carries)
    if clauses <= 64 * old:
        return walk
    more = max(old, bitsets.words_for(clauses) - old)
    return walk._replace(
        rows=np.pad(walk.rows, ((0, 64 * more), (0, 0))),
        columns=np.pad(walk.columns, ((0, 0), (0, more))),
        planes=np.pad(walk.planes, ((0, 0), (0, more))),
        weights=np.pad(walk.weights, (0, 64 * more), constant_values=1),
        carries=np.zeros(old + more, np.uint64),
        unmet=np.zeros(64 * (old + more), np.int64),
    )


def _append(walk: steps.Walk, first: int, clauses: Array, needed: Array) -> None:
    """Write clauses from place `first` on, and bring the counts and the losses up to date."""
    items, end = len(walk.costs), first + len(clauses)
    chosen = walk.chosen[: walk.state[steps.CHOSEN]]
    rows = walk.rows.view(np.uint64)
    rows[first:end] = clauses
    # The first word may hold older clauses too, which are simply written again.
    words, start = slice(first // 64, bitsets.words_for(end)), first // 64 * 64
    walk.columns[:, words] = bitsets.transpose(rows[start:end], items)
    counts = np.pad(DenseStore(clauses, items).hits(chosen) - needed - 1, (first - start, 0))
    bits = bitsets.pack(counts >> np.arange(len(walk.planes))[:, None] & 1 != 0)
    walk.planes[:, words] |= bits
    walk.losses[chosen] += bitsets.sizes(walk.columns[chosen, words] & bits[-1])
    walk.state[steps.WORDS] = words.stop
