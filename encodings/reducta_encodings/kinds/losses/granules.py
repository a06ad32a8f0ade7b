"""The rows that a table loses under equality, where the granules are a partition.

Equal rows are held once, with a weight. One set of kernels serves all three measures, since a row
that is not unique is an uncertain row in a table where each row has a decision of its own.
"""

from collections.abc import Sequence
from math import comb

import numpy as np

from reducta_encodings.kinds.losses import granule_walk
from reducta_encodings.kinds.losses.granule_walk import BRANCHES, ITEM, OPEN, TAKEN, Terms, Walk
from reducta_encodings.kinds.losses.lanes import lanes_for
from reducta_encodings.kinds.losses.loss import (
    STEPS_PER_SECOND,
    Aim,
    Goal,
    Loss,
    Node,
    Walked,
    as_items,
)
from reducta_encodings.kinds.losses.splitting import Granules, Rows, refine, score, undivided
from reducta_encodings.relations.attributes import Attribute, code_type
from reducta_encodings.relations.partitions import distinct_rows, partition_by
from reducta_encodings.runtime.kernels import Array, sized
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

# A step here is about this many of the simple steps that `sized` counts.
_SIMPLE_STEPS = 10
# Items are split by in batches of about a twentieth of a second, with a poll between them.
_BATCH_STEPS = STEPS_PER_SECOND // 20
# What a call of the search costs in Python.
_CALL_STEPS = 40_000
# A budget is cut to this many bits, so that the kernel's sums cannot overflow.
_BUDGET_BITS = 60


class GranuleLoss(Loss):
    """How many rows the granules of the chosen items lose.

    Args:
        attributes: The columns, which are the items. Only equal codes match.
        rows: How many rows there are.
        decision: Each row's decision, or None to count the rows that are not unique.
        by_majority: Whether a granule keeps the rows of its commonest decision. If not, a granule
            with several decisions loses all its rows.
    """

    def __init__(
        self,
        attributes: Sequence[Attribute],
        rows: int,
        decision: Attribute | None,
        by_majority: bool = False,
    ) -> None:
        self.items, self.total = len(attributes), rows
        columns = [*attributes, decision] if decision else attributes
        firsts, places = distinct_rows(partition_by(columns, rows))
        weights = np.bincount(places, minlength=len(firsts)).astype(np.int32)
        self._always = 0
        if decision is None:
            # A repeated row is lost whatever is chosen, but it can still cost others their place.
            self._always = int(weights[weights > 1].sum())
            weights[weights > 1] = 0
            labels = np.arange(len(firsts))
        else:
            order = np.lexsort((weights, decision.codes[firsts]))
            firsts, weights = firsts[order], weights[order]
            labels = decision.codes[firsts]
        counts = np.array([attribute.count for attribute in attributes], np.int64)
        codes = np.empty((self.items, len(firsts)), code_type(int(counts.max(initial=0))))
        for item, attribute in enumerate(attributes):
            codes[item] = attribute.codes.take(firsts)
        self._table = Rows(codes, counts, labels.astype(np.int32) + 1, weights, by_majority)
        self.effort = len(firsts) + 1
        by_label = np.bincount(labels, weights, minlength=1).astype(np.int64)
        kept = by_label.max() if by_majority or len(np.unique(labels)) < 2 else 0
        self._with_no_item = int(by_label.sum() - kept)

    def _batches(self, count: int) -> list[slice]:
        size = max(1, _BATCH_STEPS // self.effort)
        return [slice(start, start + size) for start in range(0, count, size)]

    def _refine(self, granules: Granules, items: Array, above: int = -1) -> tuple[Array, int]:
        """As `refine`, in batches. Returns the items that were taken, and the last loss."""
        taken, loss = np.zeros(len(items), np.bool_), -1
        run = sized(refine, _SIMPLE_STEPS * self.effort * len(items))
        for batch in self._batches(len(items)):
            poll()
            last = run(self._table, granules, items[batch].copy(), above, taken[batch])
            loss = loss if last < 0 else last
        return items[taken], int(loss)

    def _granules(self, chosen: Sequence[int], slots: int = 2) -> tuple[Granules, int]:
        """The chosen items' granules, in the first of so many slots, and what they lose."""
        granules = undivided(self._table, slots)
        items = np.asarray(chosen, np.int64)
        # Items with many values go first, since they soon leave few rows in mixed granules.
        _, loss = self._refine(granules, items[np.argsort(-self._table.counts[items])])
        return granules, self._always + (loss if len(items) else self._with_no_item)

    def of(self, chosen: Sequence[int]) -> int:
        """What these items lose."""
        return self._granules(chosen)[1]

    def extended(self, chosen: Sequence[int], candidates: Array) -> tuple[Array, Array]:
        """The loss with each candidate added, and the pairs that it leaves to be told apart."""
        granules, _ = self._granules(chosen)
        losses, pairs = np.empty((2, len(candidates)), np.int64)
        run = sized(score, _SIMPLE_STEPS * self.effort * len(candidates))
        for batch in self._batches(len(candidates)):
            poll()
            run(self._table, granules, candidates[batch].copy(), losses[batch], pairs[batch])
        return losses + self._always, pairs

    def grown(self, chosen: Sequence[int], candidates: Array, allowed: int) -> list[int]:
        """Take each candidate in turn with which the loss stays above `allowed`, and give those."""
        taken, _ = self._refine(self._granules(chosen)[0], candidates, allowed - self._always)
        return list(taken.tolist())

    def walk(self, node: Node, goal: Goal, steps: int) -> Walked:
        """Search below a node in the kernel, for about this many steps."""
        chosen = bitsets.members_of(node.chosen)
        if len(chosen) > goal.size or goal.money_left(chosen) < 0:
            return Walked([], [], _CALL_STEPS)
        granules, loss = self._granules(chosen, granule_walk.LEVELS + 2)
        found, spent = [], _CALL_STEPS + self.effort * len(chosen)
        # The kernel looks at a set as it takes the branch. This one may have been cut off before.
        if not node.branch and loss <= goal.allowed:
            if goal.aim is not Aim.BEST:
                return Walked([node.chosen] if goal.aim is Aim.MINIMAL else [], [], spent)
            found, goal = [node.chosen], goal._replace(allowed=loss - 1)
        candidates = goal.affordable(chosen, as_items(node.open))
        candidates = candidates[np.argsort(self.keys[candidates], kind="stable")]
        costs, money, shift = self._in_words(goal, chosen, candidates)
        walk = granule_walk.new_walk(
            self.items, candidates, costs, money, goal.allowed - self._always
        )
        walk.marked[as_items(node.branch)] = True
        room = goal.room(chosen, candidates)
        terms = Terms(
            room,
            steps,
            tightens=goal.aim is Aim.BEST and shift == 0,
            ends_at_found=goal.aim is not Aim.BEST,
            wants_failing=goal.aim is Aim.FAILING,
            resumed=node.branch != 0,
        )
        sets = comb(len(candidates) + 1, min(room, len(candidates) // 2, granule_walk.LEVELS))
        run = sized(granule_walk.walk_below, _SIMPLE_STEPS * min(steps, 2 * sets * self.effort))
        level = run(self._table, granules, lanes_for(self._table), walk, terms)
        found += [node.chosen | added for added in _found(walk, terms)]
        if shift:
            found = [each for each in found if goal.money_left(bitsets.members_of(each)) >= 0]
        spent += int(walk.counters[granule_walk.STEPS])
        return Walked(found, _rest(walk, node.chosen, level), spent)

    def _in_words(self, goal: Goal, chosen: list[int], candidates: Array) -> tuple[Array, int, int]:
        """The costs and the money left, in a unit of 2**shift, and that shift.

        They are rounded down, so the kernel rules out no set that is within the budget.
        """
        costs, money = np.zeros(self.items, np.int64), goal.money_left(chosen)
        shift = max(0, money.bit_length() - _BUDGET_BITS)
        if goal.costs is not None:
            costs[candidates] = goal.costs[candidates] >> shift
        return costs, money >> shift, shift


def _found(walk: Walk, terms: Terms) -> list[int]:
    """The items that each set adds to the first node, as masks."""
    count = walk.counters[granule_walk.FOUND]
    if terms.wants_failing:
        return list(map(bitsets.to_mask, walk.failing[:count]))
    return [bitsets.mask_of(row[: row.index(-1)]) for row in walk.found[:count].tolist()]


def _rest(walk: Walk, chosen: int, last: int) -> list[Node]:
    """What each level up to the `last` has left to do."""
    rest = []
    for state, items in zip(walk.levels[: last + 1].tolist(), walk.open, strict=False):
        if state[TAKEN] < state[BRANCHES]:
            left = items[state[TAKEN] : state[OPEN]].tolist()
            branch = bitsets.mask_of(left[: state[BRANCHES] - state[TAKEN]])
            rest.append(Node(chosen, bitsets.mask_of(left), branch))
        chosen |= 1 << state[ITEM]
    return rest
