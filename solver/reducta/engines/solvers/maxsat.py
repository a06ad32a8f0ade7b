"""The minimum by core-guided MaxSAT: the OLL algorithm, on PySAT's solvers and totalizers.

The clauses are hard, and leaving each item out is a soft wish with the item's cost as its weight.
A core is some wishes that cannot all be granted. It raises the bound by its least weight, and gives
way to the weaker wish that at most one of them fails. When that is in a core, it gives way to "at
most two", and so on (Morgado, Dodaro and Marques-Silva, 2014). Once all the wishes can be granted,
the bound is the cost of a reduct.

This differs from PySAT's RC2 in the three ways that make EvalMaxSAT strong on hitting sets. Large
cliques are counted first. New wishes wait until the old ones have no more cores, which keeps the
sums shallow. And a core may be the best of many; see `cores`. That is dear, so a proof first goes
without, and starts again with more care each time that it has grown too hard.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pysat.card import ITotalizer

from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.solvers.at_most_one import disjoint_cliques
from reducta.engines.solvers.cores import Asking, CoreFinder
from reducta_encodings.export.cnf import hitting_cnf

# For each attempt: how many further cores it looks at for each that it takes, and after how many
# conflicts over one core it gives up.
_ATTEMPTS = [(0, 4_000), (8, 400_000), (24, math.inf)]
# Clauses are handed over in batches, at about this many seconds each. So is a step of the cliques.
_CLAUSES_AT_ONCE, _CLAUSE_SECONDS, _CLIQUE_SECONDS = 20_000, 1e-6, 2e-5
# Wishes of less than this share of the heaviest one's weight wait until the others are granted.
_STRATUM = 2


class _Attempt:
    """One run of OLL. A wish is a literal, and item i is variable i + 1."""

    def __init__(self, incumbent: Incumbent, finder: CoreFinder, tries: int) -> None:
        self._incumbent, self._finder, self._tries = incumbent, finder, tries
        costs = incumbent.costs.tolist()
        self._wishes = Counter({-item - 1: cost for item, cost in enumerate(costs) if cost})
        self._variables, self._bound = incumbent.items, 0
        self._conflicts_at_last_core: int | None = None
        # What a wish that at most so many of a sum's terms hold is about.
        self._sums: dict[int, tuple[ITotalizer, int]] = {}
        # The weaker wishes that wait, with their weights: on old sums, and on new cores.
        self._weaker: list[tuple[ITotalizer, int, int]] = []
        self._cores: list[tuple[list[int], int]] = []

    def run(self) -> Iterator[float]:
        """Work until the incumbent is done. Yields the effort of each step."""
        incumbent, finder = self._incumbent, self._finder
        yield from self._load()
        least = max(self._wishes.values(), default=0) // _STRATUM
        while not incumbent.done:
            core = yield from self._next_core(
                [wish for wish, weight in self._wishes.items() if weight > least]
            )
            if core:
                self._relax(core)
                self._conflicts_at_last_core = finder.conflicts
            elif core is not None:  # No set at all is within the limits.
                incumbent.raise_bound(incumbent.upper)
            elif not self._admit_waiting():
                incumbent.offer(
                    [each - 1 for each in finder.model() if 0 < each <= incumbent.items]
                )
                lighter = (weight for weight in self._wishes.values() if weight <= least)
                least = max(lighter, default=0) // _STRATUM

    def conflicts_over_core(self) -> int:
        """The conflicts since the last core. Before the first, a new start could gain nothing."""
        if self._conflicts_at_last_core is None:
            return 0
        return self._finder.conflicts - self._conflicts_at_last_core

    def _next_core(self, wishes: list[int]) -> Asking[list[int] | None]:
        """A core of these wishes, or None if they can all be granted."""
        if (yield from self._finder.can_hold(wishes)):
            return None
        core = self._finder.last_core()
        if not core or self._bound + self._least_weight(core) >= self._incumbent.upper:
            return core  # It ends the proof, so its size does not matter.
        return (yield from self._finder.small_core(wishes, self._tries))

    def _load(self) -> Asking[None]:
        """Give the solver the hard clauses, and count the cliques."""
        incumbent, finder = self._incumbent, self._finder
        max_size = incumbent.max_size if incumbent.weighted else None  # Else `upper` keeps it.
        hard = hitting_cnf(incumbent.clauses, max_size, incumbent.blocked)
        while batch := list(islice(hard, _CLAUSES_AT_ONCE)):
            finder.add(batch)
            yield _CLAUSE_SECONDS * len(batch)
        self._variables = max(self._variables, finder.variables())
        for clique in disjoint_cliques(incumbent.clauses):
            wishes = [-item - 1 for item in clique if -item - 1 in self._wishes]
            if len(wishes) > 1:
                weight = self._spend(wishes, failing=len(wishes) - 1)
                self._variables += 1
                finder.add([[-self._variables, *wishes]])
                self._wishes[self._variables] = weight
            yield _CLIQUE_SECONDS

    def _least_weight(self, wishes: list[int]) -> int:
        return min(self._wishes[wish] for wish in wishes)

    def _spend(self, wishes: list[int], failing: int) -> int:
        """Count that so many of these wishes must fail. Returns the weight taken from each."""
        weight = self._least_weight(wishes)
        self._bound += failing * weight
        self._incumbent.raise_bound(self._bound)
        for wish in wishes:
            self._wishes[wish] -= weight
            if not self._wishes[wish]:
                del self._wishes[wish]
        return weight

    def _relax(self, core: list[int]) -> None:
        weight = self._spend(core, failing=1)
        for terms, most in (self._sums[wish] for wish in core if wish in self._sums):
            if most + 1 < len(terms.lits):
                self._weaker.append((terms, most + 1, weight))
        if len(core) > 1:
            self._cores.append((core, weight))
        else:
            self._finder.add([[-core[0]]])

    def _admit_waiting(self) -> bool:
        """Make the wishes on old sums or, if none wait, on new cores. Returns whether any did."""
        if not self._weaker:
            for core, weight in self._cores:
                terms = ITotalizer([-wish for wish in core], ubound=1, top_id=self._variables)
                self._variables = terms.top_id
                self._finder.add(terms.cnf.clauses)
                self._weaker.append((terms, 1, weight))
            self._cores = []
        waiting, self._weaker = self._weaker, []
        for terms, most, weight in waiting:
            known = len(terms.cnf.clauses)
            terms.increase(ubound=most, top_id=self._variables)
            self._variables = max(self._variables, terms.top_id)
            self._finder.add(terms.cnf.clauses[known:])
            self._sums[-terms.rhs[most]] = terms, most
            self._wishes[-terms.rhs[most]] += weight
        return bool(waiting)


def proving(incumbent: Incumbent) -> Iterator[float]:
    """Work until the incumbent is done. Yields the effort of each step."""
    for seed, (tries, most_conflicts) in enumerate(_ATTEMPTS):
        attempt = _Attempt(incumbent, CoreFinder(seed), tries)
        for effort in attempt.run():
            yield effort
            if attempt.conflicts_over_core() > most_conflicts:
                break
        if incumbent.done:
            return
