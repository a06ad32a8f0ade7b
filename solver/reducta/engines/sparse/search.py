"""The `search` engine on sparse clauses: a `Lister` that runs the kernel of `branching` on parts.

The kernel allocates nothing and knows nothing of parts. This module gives it memory, and turns a
paused path back into parts. Time and memory follow the entries of the clauses.
"""

from collections.abc import Iterator

import numpy as np

from reducta.engines.parts import Limits, Part, most_steps, whole
from reducta.engines.sparse import path as layout
from reducta.engines.sparse.branching import BASE, enter, explore
from reducta.engines.sparse.path import Instance, Path
from reducta.engines.weights import rounded_down
from reducta_encodings.runtime.kernels import Array, sized
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore, SparseStore, flags_of

# Turns seconds of effort into entries read: about what one core handles. Counting work in place of
# reading a clock makes a run repeatable.
_WORK_PER_SECOND = 800_000_000
# What starting a part costs in Python, as work.
_PART_WORK = 40_000
# Entering a part can take a pass over all the clauses. The search then goes on for this many times
# that work at least, so that a task on a huge input does not spend all its time getting there.
_WORK_PER_ENTERING = 4
# Results are yielded in batches of about 256 KiB, which stay in the cache. But whoever reads a
# batch also pays for each item, so even wide sets come this many at a time.
_BATCH_WORDS = 1 << 15
_LEAST_BATCH = 256
# A node seeks its tightest clause among as many as a step reads on average, or else this many.
_LEAST_WINDOW = 32


class SparseSearch:
    """Lists the minimal hitting sets of some clauses. Threads can share one.

    Args:
        clauses: There must be one at least, and none may be empty.
        limits: The bounds on the sets that are wanted.

    Attributes:
        clauses: The clauses, shortest first.
    """

    def __init__(self, clauses: ClauseStore, limits: Limits) -> None:
        self.items, self.limits = clauses.items, limits
        # Presolve gives frequent items low numbers, and branching on those makes the smallest tree.
        rarity = clauses.lists.sums(np.arange(self.items))
        self.clauses = SparseStore(
            clauses.lists.rows(np.lexsort([rarity, clauses.sizes])), self.items
        )
        costs, shift = np.zeros(self.items, np.int64), 0
        if limits.costs is not None:
            costs, shift = rounded_down(limits.costs, limits.budget or 0)
        self._rounded = shift > 0
        self._budget = (limits.budget or 0) >> shift
        self._room = self.items if limits.max_size is None else min(self.items, limits.max_size)
        window = max(_LEAST_WINDOW, clauses.entries // self.items)
        lists, occurrences = self.clauses.lists, self.clauses.occurrences
        self._instance = Instance(lists, occurrences, costs, limits.bounded, window)
        self._core = bitsets.mask_of(clauses.core()) if self.clauses.sizes[0] == 1 else 0
        self._steps = most_steps(clauses)

    def run(self, parts: list[Part], effort: float) -> Iterator[Array]:
        """Yield batches of sets for about `effort` seconds, working from the end of `parts`.

        Once the iterator is exhausted, `parts` holds exactly what is still to do.
        """
        path, until = self._new_path(), max(1, int(effort * _WORK_PER_SECOND))
        words = len(path.chosen)
        found, count = np.empty((max(_LEAST_BATCH, _BATCH_WORDS // words), words), np.uint64), 0
        first = True
        while parts and path.now[layout.WORK] < until:
            part = parts.pop()
            if self._core & ~(part.chosen | part.allowed):
                continue
            alive = self._enter(path, part)
            if first:
                until, first = max(until, _WORK_PER_ENTERING * int(path.now[layout.WORK])), False
            while True:
                step = sized(explore, self._steps)
                alive, count = step(self._instance, path, alive, until, found, count)
                if count == len(found):
                    yield from self._tested(found)
                    count = 0
                if not alive or path.now[layout.WORK] >= until:
                    break
            if alive:
                parts += self._unexplored(path, part.share)
            path.now[layout.WORK] += _PART_WORK
        yield from self._tested(found[:count])

    def _tested(self, found: Array) -> Iterator[Array]:
        """A copy of the sets, if any, without those that pass only by the rounding of costs."""
        found = found[self.limits.admit(found)] if self._rounded else found.copy()
        if len(found):
            yield found

    def _new_path(self) -> Path:
        """The node at which every clause is unmet, and every item is a candidate."""
        items, clauses = self.items, len(self.clauses)
        now = np.zeros(layout.NUMBERS, np.int64)
        now[layout.UNMET], now[layout.DOUBTFUL] = clauses, layout.NO_ITEM
        now[layout.ROOM], now[layout.BUDGET] = self._room, self._budget
        return Path(
            now=now,
            levels=np.empty((BASE + items, layout.SAVED), np.int64),
            states=self.clauses.sizes.astype(np.int32),
            # A clause changes at most once for each of its items, and once when one is settled.
            log=np.empty(2 * (self.clauses.entries + clauses), np.int32),
            unmet=np.arange(clauses, dtype=np.int32),
            places=np.arange(clauses, dtype=np.int32),
            roles=np.full(items, layout.CANDIDATE, np.int8),
            trail=np.empty(items, np.int32),
            chosen=bitsets.empty(items, 1)[0],
            critical=np.zeros(items, np.int32),
            earlier=np.empty(items, np.int32),
            marks=np.zeros(items, np.int64),
        )

    def _enter(self, path: Path, part: Part) -> bool:
        """Move the path to the part's first node. Returns False if that is a dead end."""
        barred = whole(self.items).allowed & ~(part.chosen | part.allowed)
        masks = [barred, part.chosen | self._core, part.branch if part.binding else 0]
        members = map(
            np.flatnonzero, bitsets.unpack(bitsets.from_masks(masks, self.items), self.items)
        )
        return sized(enter, self._steps)(self._instance, path, *members)

    def _unexplored(self, path: Path, share: float) -> list[Part]:
        """What a paused search has left of a part with this `share`. The smallest comes last.

        A path can have a level for each item, and a part for each would take memory in the square
        of the items. But where the path takes only first children, the second ones together are
        just the reducts that hold one of the barred items. So each such stretch is one part.
        """
        levels = path.levels[BASE : path.now[layout.LEVELS]]
        ends = np.flatnonzero(np.diff(levels[:, layout.TURNS])) + 1
        parts = []
        for stretch in np.split(levels, ends) if len(levels) else []:
            branch = self._mask(path.trail[stretch[:, layout.DECIDED]])
            part = self._part_at(path, stretch[0], share)
            later = part.share * (1 - 0.5 ** len(stretch))
            parts.append(part._replace(share=later, branch=branch, binding=True))
        return [*parts, self._part_at(path, path.now, share)]

    def _part_at(self, path: Path, numbers: Array, share: float) -> Part:
        """All that lies below a node of the path. Each branching is taken to halve the share."""
        decided = self._mask(path.trail[: numbers[layout.DECIDED]])
        chosen = decided & bitsets.to_mask(path.chosen)
        allowed = whole(self.items).allowed & ~decided
        return Part(chosen, allowed, share * 0.5 ** int(numbers[layout.DEPTH]))

    def _mask(self, members: Array) -> int:
        return bitsets.to_mask(bitsets.pack(flags_of(members, self.items)[None])[0])
