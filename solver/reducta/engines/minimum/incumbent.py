"""The best reduct so far and a proved lower bound: what all the minimizers work on.

Every set and every bound passes through here. So several methods can take turns on one question,
and a stop at any moment leaves a true answer.
"""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from reducta.engines.parts import Limits
from reducta.engines.weights import are_weighted, rounded_down
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.presolve import demand_greedy, greedy
from reducta_encodings.presolve.packing import packing_bound
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.matrix import Demands
from reducta_encodings.sets.store import ClauseStore, DenseStore

# The value of `good_enough` that asks for a proof, since no reduct costs less than 0.
NOTHING_IS_ENOUGH = -1
# Asking the oracle costs a pass over the data, so one answer should rule out many sets. But every
# clause that is learned slows each later step of the search.
_LEARNED_AT_ONCE = 64


class Incumbent:
    """One question of a minimum, with the best answer to it so far.

    Attributes:
        clauses: The clauses: all of them, unless there is an oracle.
        demands: How many of its items each clause needs. It is one unless `takes_demands`.
        costs: A whole number from 0 up for each item.
        items: How many items there are.
        weighted: Whether any cost is other than 1.
        max_size: The most items in a reduct.
        oracle: What to ask for the clauses that a set fails, where not all are known.
        takes_demands: Whether to learn the oracle's demands, or only its plain clauses.
        blocked: Reducts, as masks, that do not count as answers.
        best: The cheapest reduct so far, if any.
        lower: No reduct within the limits costs less.
        upper: The cost of `best`. With none yet, more than any reduct within the limits can cost.
        good_enough: A reduct of at most this cost ends the work, proved or not.
    """

    def __init__(
        self,
        clauses: ClauseStore,
        costs: Array,
        max_size: int | None = None,
        oracle: Encoding | None = None,
        blocked: Sequence[int] = (),
    ) -> None:
        self.clauses = clauses
        self.demands = np.ones(len(clauses), np.int64)
        self.costs = costs
        self.items = len(costs)
        self.weighted = are_weighted(costs)
        self.max_size = max_size
        self.oracle = oracle
        self.takes_demands = False
        self.blocked = blocked
        self.best: list[int] | None = None
        self.lower = 0
        dearest_first = np.sort(costs)[::-1]
        self.upper = int(dearest_first[:max_size].sum()) + 1
        self.good_enough = NOTHING_IS_ENOUGH

    @classmethod
    def unstarted(
        cls,
        oracle: Encoding,
        costs: Array,
        max_size: int | None = None,
        good_enough: int = NOTHING_IS_ENOUGH,
    ) -> Self:
        """An incumbent that knows no clause yet."""
        no_clauses = DenseStore(bitsets.empty(oracle.items), oracle.items)
        incumbent = cls(no_clauses, costs, max_size, oracle)
        incumbent.good_enough = good_enough
        return incumbent

    @classmethod
    def started(
        cls, clauses: ClauseStore, costs: Array, max_size: int | None, hint: Sequence[int] = ()
    ) -> Self:
        """An incumbent with a greedy reduct and a packing bound, which often settle it.

        A `hint` is what a good reduct from before presolve has of these items. If it suffices, it
        takes the greedy reduct's place. If not, it is completed, and the better of the two is kept.
        """
        incumbent = cls(clauses, costs, max_size)
        if not (hint and incumbent.offer(hint)):
            incumbent.record_greedy()
            if hint:
                unmet = clauses.rows(clauses.hits(hint) == 0)
                incumbent.offer([*hint, *greedy.choose_items(unmet, costs)])
        incumbent.bound_by_packing()
        return incumbent

    def copy(self) -> Self:
        """Another incumbent of the same question, which goes its own way from here."""
        return copy(self)

    def absorb(self, other: "Incumbent") -> None:
        """Take over the reduct and the bound of a copy, where they are better."""
        if other.upper < self.upper:
            self.best, self.upper = other.best, other.upper
        self.raise_bound(other.lower)

    @property
    def settled(self) -> bool:
        """Whether `best` is proved optimal or, if there is none, that there can be none."""
        return self.lower >= self.upper

    @property
    def done(self) -> bool:
        """Whether there is nothing more to look for."""
        return self.settled or (self.best is not None and self.upper <= self.good_enough)

    @property
    def wants_first_fit(self) -> bool:
        """Whether some reduct could be good enough, so that finding matters more than proving."""
        return self.good_enough >= 0

    @property
    def density(self) -> float:
        """The share of the items that the average clause holds."""
        return self.clauses.density

    def cost_of(self, chosen: Sequence[int]) -> int:
        """The exact cost of these items."""
        return int(self.costs[list(chosen)].sum())

    def limits_for(self, cost: int) -> Limits:
        """The limits under which a lister finds the reducts of at most `cost`, below `upper`."""
        return Limits.for_cost(self.costs, cost, self.max_size)

    def raise_bound(self, bound: int) -> None:
        """Take note of a proof that no reduct which beats `best` costs less than `bound`."""
        self.lower = max(self.lower, min(bound, self.upper))

    def learn(self, more: Demands) -> None:
        """Add, after those that are known, clauses that every reduct must meet."""
        self.clauses = self.clauses.with_more(more.clauses)
        self.demands = np.concatenate([self.demands, more.needed])

    def learn_seed(self) -> None:
        """Learn the clauses that the oracle offers to start from, if there is an oracle.

        If it holds sparse demands and they are wanted, they are all taken over, and it is let go.
        """
        oracle = self.oracle
        if oracle is None:
            return
        if not self.takes_demands:
            self.learn(Demands.plain(oracle.seed()))
        elif (held := oracle.held_demands()) is not None and held.clauses.sparse:
            self.clauses, self.demands, self.oracle = held.clauses, held.needed, None
        else:
            self.learn(oracle.seed_demands())

    def simplify(self) -> None:
        """Drop the clauses that hold another. Every demand must be one."""
        self.clauses = self.clauses.simplified()
        self.demands = self.demands[: len(self.clauses)]

    def offer(self, chosen: Sequence[int]) -> bool:
        """Prune a set to a reduct, and keep that if it is the best so far.

        Returns:
            Whether the set is sufficient. If only the oracle knew that it is not, clauses that it
            fails have been learned.
        """
        if (self.clauses.hits(chosen) < self.demands).any():
            return False
        # Pruning goes from last to first, so this drops the dearest items by preference.
        items = np.array(chosen, np.int64)
        chosen = items[np.argsort(self.costs[items], kind="stable")].tolist()
        oracle = self.oracle
        if oracle is None:
            if self.takes_demands:
                self.record(demand_greedy.prune(chosen, self.clauses, self.demands))
            else:
                self.record(greedy.prune(chosen, self.clauses))
            return True
        if self.takes_demands:
            missed = oracle.unmet_demands(chosen, _LEARNED_AT_ONCE)
        else:
            missed = Demands.plain(oracle.missed(chosen, _LEARNED_AT_ONCE).clauses)
        if len(missed.clauses):
            self.learn(missed)
            return False
        if (held := oracle.held_demands()) is not None:
            self.record(demand_greedy.prune(chosen, held.clauses, held.needed))
        else:
            self.record(greedy.prune(chosen, self.clauses, oracle.sufficient))
        return True

    def record(self, reduct: list[int]) -> None:
        """Keep what is known to be a reduct, if it is within the limits and the best so far."""
        if self.max_size is not None and len(reduct) > self.max_size:
            return
        cost = self.cost_of(reduct)
        if cost < self.upper and not (self.blocked and bitsets.mask_of(reduct) in self.blocked):
            self.best, self.upper = reduct, cost

    def record_greedy(self, start: Sequence[int] = ()) -> None:
        """Record a greedy reduct. With an oracle, grow it from `start` and learn on the way."""
        if self.oracle is None:
            self.record(greedy.by_matrix(self.clauses, self.costs))
            return
        reduct, seen = greedy.by_partition(self.oracle, self.costs, start)
        self.record(reduct)
        if start:
            self.learn(Demands.plain(seen))

    def bound_by_packing(self) -> None:
        """Raise the bound by clauses that share out the items' costs among themselves."""
        costs, shift = rounded_down(self.costs, self.upper)
        self.raise_bound(packing_bound(self.clauses, self.demands, costs) << shift)
