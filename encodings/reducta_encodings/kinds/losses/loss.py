"""A loss: how many rows or clauses a set of items fails. It never rises as items are added.

The search is the same for every loss. At a node, some items are chosen and others are open. Add
the open items to the chosen ones, the worst first, skipping each with which the set would lose
little enough. No subset of the result will do, so a good set must hold one of the skipped items,
and only those are branched on. This extends Narendra and Fukunaga's branch and bound for feature
selection, which is the case in which none is skipped.

A kind of loss writes `of`. The other methods have defaults, which it replaces for speed.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

# Work is counted in steps, each about that of putting one row in its granule.
STEPS_PER_SECOND = 200_000_000
# What a node costs in calls to NumPy, however small the data.
_NODE_STEPS = 30_000


class Aim(IntEnum):
    """What a walk is for.

    Attributes:
        BEST: Ever better sets, among which is one of the least loss.
        MINIMAL: Sets that lose little enough, among which is each minimal one, just once.
        FAILING: Sets that lose too much, among which is each maximal one. No limit may be set.
    """

    BEST = 0
    MINIMAL = 1
    FAILING = 2


class Goal(NamedTuple):
    """The sets that a walk looks for.

    Attributes:
        aim: Which of them are wanted.
        allowed: The most that a set may lose.
        size: The most items in it.
        costs: Each item's cost, a whole number from 0 up, or None if there is no budget.
        budget: The most that it may cost.
    """

    aim: Aim
    allowed: int
    size: int
    costs: Array | None = None
    budget: int = 0

    def money_left(self, chosen: Sequence[int]) -> int:
        """What remains of the budget beside these items. It is negative if they pass it."""
        return 0 if self.costs is None else self.budget - int(self.costs[list(chosen)].sum())

    def affordable(self, chosen: Sequence[int], candidates: Array) -> Array:
        """Those of the candidates that could each be added to the chosen items."""
        if len(chosen) >= self.size:
            return candidates[:0]
        if self.costs is None:
            return candidates
        within: Array = candidates[self.costs[candidates] <= self.money_left(chosen)]
        return within

    def room(self, chosen: Sequence[int], candidates: Array) -> int:
        """The most of the candidates that could be added together."""
        most = len(candidates)
        if self.costs is not None:
            most = int((np.sort(self.costs[candidates]).cumsum() <= self.money_left(chosen)).sum())
        return min(most, self.size - len(chosen))


class Node(NamedTuple):
    """The sets that hold all the `chosen` items, and otherwise only `open` ones. These are masks.

    A set with one item of a branch is looked at either when the branch is made or when it is
    taken. Each kind of walk keeps to one way, so a node must go back to the kind that made it.

    Attributes:
        chosen: The items that every set holds.
        open: The other items that it may hold.
        branch: Open items of which it holds one, or 0 at a node that has not been visited.
    """

    chosen: int
    open: int
    branch: int = 0


class Walked(NamedTuple):
    """What a stretch of the search gives.

    Attributes:
        found: The sets that it was for, as masks.
        rest: The nodes that are still to do, the next one last.
        steps: The work that it took.
    """

    found: list[int]
    rest: list[Node]
    steps: int


def as_items(mask: int) -> Array:
    """The members of a mask, as an array."""
    return np.array(bitsets.members_of(mask), np.int64)


class Loss(ABC):
    """What sets of the items 0, 1, 2 and so on lose. Several threads may ask at once.

    Attributes:
        items: How many items there are.
        total: How many rows or clauses there are to lose.
        effort: About the steps that it takes to find the loss of one set.
    """

    items: int
    total: int
    effort: int

    @abstractmethod
    def of(self, chosen: Sequence[int]) -> int:
        """What these items lose."""

    @cached_property
    def least(self) -> int:
        """What all the items together lose."""
        return self.of(range(self.items))

    @cached_property
    def keys(self) -> Array:
        """For each item on its own, a number that is lower if it is more promising."""
        return self.extended([], np.arange(self.items))[1]

    def extended(self, chosen: Sequence[int], candidates: Array) -> tuple[Array, Array]:
        """The loss with each candidate added, and a key that is lower for a more promising one."""
        losses = np.array([self.of([*chosen, item]) for item in candidates.tolist()], np.int64)
        return losses, losses

    def reduced(self, chosen: Sequence[int], kept: Sequence[int] = ()) -> Array:
        """The loss with each of the chosen items dropped. The `kept` ones are there throughout."""
        rests = ([*kept, *chosen[:place], *chosen[place + 1 :]] for place in range(len(chosen)))
        return np.array([self.of(rest) for rest in rests], np.int64)

    def grown(self, chosen: Sequence[int], candidates: Array, allowed: int) -> list[int]:
        """Take each candidate in turn with which the loss stays above `allowed`, and give those."""
        taken: list[int] = []
        runs = [candidates.tolist()]
        while runs:  # Whole runs are tried first, since most candidates are usually taken.
            run = runs.pop()
            if self.of([*chosen, *taken, *run]) > allowed:
                taken += run
            elif len(run) > 1:
                runs += [run[len(run) // 2 :], run[: len(run) // 2]]
        return taken

    def pruned(self, chosen: Sequence[int], allowed: int, kept: Sequence[int] = ()) -> list[int]:
        """Drop each chosen item, from last to first, without which the loss is still `allowed`."""
        rest = list(chosen)
        for item in reversed(chosen):
            fewer = [other for other in rest if other != item]
            if self.of([*kept, *fewer]) <= allowed:
                rest = fewer
        return rest

    def greedy(
        self, chosen: Sequence[int], candidates: Array, prices: Array
    ) -> Iterator[tuple[int, int]]:
        """Add the candidate that saves most for its price, again and again.

        Args:
            chosen: The items to start from.
            candidates: The items that may be added.
            prices: A float above 0 for every item.

        Yields:
            Each item, and the loss once it is added.
        """
        chosen, loss = list(chosen), self.of(chosen)
        while len(candidates):
            losses, keys = self.extended(chosen, candidates)
            paid = prices[candidates]
            # Often no one item saves a row, and then the key tells which comes nearest.
            best = np.lexsort((paid, (keys - keys.max()) / paid, (losses - loss) / paid))[0]
            chosen.append(int(candidates[best]))
            candidates, loss = np.delete(candidates, best), int(losses[best])
            yield chosen[-1], loss

    def bounds(self, chosen: Sequence[int], candidates: Array, most: int) -> Array:
        """For 0 to `most` added candidates, a loss that no such set is below.

        Of the k + 1 candidates that are missed the most, a set of k lacks one.
        """
        bounds = np.full(most + 1, self.of([*chosen, *candidates.tolist()]))
        if len(candidates) * self.effort < STEPS_PER_SECOND:
            missed = np.sort(self.reduced(candidates.tolist(), chosen))[::-1][: most + 1]
            bounds[: len(missed)] = missed
        return bounds

    def branches(
        self, chosen: Sequence[int], ranked: Array, losses: Array, goal: Goal
    ) -> list[int]:
        """Candidates of which every set that meets the goal holds one.

        Args:
            chosen: The items that the sets hold.
            ranked: The candidates, the most promising first.
            losses: The loss with each of them added.
            goal: What the sets must meet.
        """
        useless = set(self.grown(chosen, ranked[::-1], goal.allowed))
        return [item for item in ranked.tolist() if item not in useless]

    def walk(self, node: Node, goal: Goal, steps: int) -> Walked:
        """Search below a node for about this many steps or fewer, but always make some progress."""
        poll()
        chosen = bitsets.members_of(node.chosen)
        candidates = goal.affordable(chosen, as_items(node.open))
        losses, keys = self.extended(chosen, candidates)
        order = np.argsort(keys, kind="stable")
        ranked, losses = candidates[order], losses[order]
        spent = _NODE_STEPS + self.effort * len(ranked)
        passing = losses <= goal.allowed
        found = []
        if goal.aim is not Aim.BEST:
            if goal.aim is Aim.MINIMAL and not node.branch:
                found = [node.chosen | 1 << item for item in ranked[passing].tolist()]
            ranked, losses = ranked[~passing], losses[~passing]
        elif passing.any():
            found = [node.chosen | 1 << int(ranked[losses.argmin()])]
            goal = goal._replace(allowed=int(losses.min()) - 1)
        still_open = bitsets.mask_of(ranked.tolist())
        if goal.aim is not Aim.FAILING and goal.room(chosen, ranked) < 2:
            return Walked(found, [], spent)
        if node.branch:
            branches = [item for item in ranked.tolist() if node.branch >> item & 1]
        else:
            branches = self.branches(chosen, ranked, losses, goal)
            if goal.aim is Aim.FAILING:
                found = [node.chosen | still_open & ~bitsets.mask_of(branches)]
        rest = []
        if branches:
            first = 1 << branches[0]
            if len(branches) > 1:
                rest.append(Node(node.chosen, still_open & ~first, bitsets.mask_of(branches[1:])))
            rest.append(Node(node.chosen | first, still_open & ~first))
        return Walked(found, rest, spent)
