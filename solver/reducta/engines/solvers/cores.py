"""Ask a SAT solver for cores: sets of assumptions that cannot all hold.

A core-guided proof is only as easy as its cores are small, since each becomes a constraint that
all later calls must reason about. So a core is shrunk by trying to drop each member, and is the
smallest of several that come from shuffled assumptions, as in Avellaneda's EvalMaxSAT.

Every call has a budget of conflicts, so few last long. The methods are generators, which yield
the effort of each call and return their answer.
"""

from collections.abc import Generator, Iterable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from pysat.solvers import Solver

from reducta_encodings.runtime.watch import in_background

T = TypeVar("T")
Asking = Generator[float, None, T]

# Glucose keeps the few learned clauses that matter in the last, hard calls.
_SOLVER = "glucose42"
# The conflicts of one slice of a call that must be answered, and of a call for another core.
_CONFLICTS_PER_SLICE = 2000
# The conflicts allowed for dropping one member: from each core that is found, and from the best.
_CONFLICTS_TO_TRIM, _CONFLICTS_TO_SHRINK = 10, 1000
# Glucose looks at its budget only when it restarts, which on a hard formula can be seconds apart.
# So after this many conflicts each call gets a thread, and a stop need not wait for it.
_CONFLICTS_BEFORE_THREADS = 100_000
# A core of this size is as good as any.
_SMALL_CORE = 3
# A model of the time taken, in seconds. Unlike the clock, it makes a run repeat exactly.
_CALL_SECONDS, _ASSUMPTION_SECONDS, _PROPAGATION_SECONDS, _CONFLICT_SECONDS = 8e-6, 3e-8, 4e-8, 8e-6


class _Core(NamedTuple):
    """A core, and whether it is known that no member can be dropped."""

    members: list[int]
    is_minimal: bool


class CoreFinder:
    """A SAT solver. It is freed when the last thread lets go of it.

    Args:
        seed: Decides the shuffles.

    Attributes:
        conflicts: How many there have been in all.
    """

    def __init__(self, seed: int) -> None:
        self._solver = Solver(name=_SOLVER)
        self._chance = np.random.default_rng(seed)
        self._propagations = self.conflicts = 0

    def add(self, clauses: Iterable[list[int]]) -> None:
        """Add hard clauses."""
        self._solver.append_formula(clauses)

    def variables(self) -> int:
        """The highest variable that the solver has seen."""
        return int(self._solver.nof_vars())

    def model(self) -> list[int]:
        """The literals that are true, after a call that was satisfiable."""
        return list(self._solver.get_model())

    def _solve(self, assumptions: list[int], conflicts: int) -> Asking[bool | None]:
        """Whether the assumptions can all hold, or None if the conflicts run out."""
        solver = self._solver
        solver.conf_budget(conflicts)
        # Expecting an interrupt, PySAT leaves Ctrl-C alone and releases the GIL.
        solve = partial(solver.solve_limited, assumptions, expect_interrupt=True)
        is_hard = self.conflicts > _CONFLICTS_BEFORE_THREADS
        answer: bool | None = in_background(solve, solver.interrupt) if is_hard else solve()
        counts = solver.accum_stats()
        effort = _CALL_SECONDS + _ASSUMPTION_SECONDS * len(assumptions)
        effort += _PROPAGATION_SECONDS * (counts["propagations"] - self._propagations)
        effort += _CONFLICT_SECONDS * (counts["conflicts"] - self.conflicts)
        self._propagations, self.conflicts = counts["propagations"], counts["conflicts"]
        yield effort
        return answer

    def can_hold(self, assumptions: list[int]) -> Asking[bool]:
        """Whether the assumptions can all hold, however long it takes to tell."""
        while True:
            answer = yield from self._solve(assumptions, _CONFLICTS_PER_SLICE)
            if answer is not None:
                return answer

    def last_core(self) -> list[int]:
        """The core of the last call, which failed. It is empty if the hard clauses alone do."""
        return list(self._solver.get_core() or ())

    def small_core(self, assumptions: list[int], tries: int) -> Asking[list[int]]:
        """A small core of assumptions that have just failed: the best of 1 + `tries`."""
        best = yield from self._shrunk(self.last_core(), _CONFLICTS_TO_TRIM)
        for _ in range(tries):
            if len(best.members) <= _SMALL_CORE:
                break
            shuffled = self._chance.permutation(assumptions).tolist()
            if (yield from self._solve(shuffled, _CONFLICTS_PER_SLICE)) is False:
                other = yield from self._shrunk(self.last_core(), _CONFLICTS_TO_TRIM)
                best = min(best, other, key=lambda core: len(core.members))
        if not best.is_minimal:
            best = yield from self._shrunk(best.members, _CONFLICTS_TO_SHRINK)
        return best.members

    def _shrunk(self, core: list[int], conflicts: int) -> Asking[_Core]:
        """Drop what can soon be shown to be spare. The newest go first, as they are the deepest."""
        untried, kept, is_minimal = sorted(core, key=abs), list[int](), True
        while untried:
            member = untried.pop()
            others = kept + untried
            can_hold = (yield from self._solve(others, conflicts)) if others else True
            is_minimal &= can_hold is not None
            if can_hold is False:
                smaller = set(self.last_core())
                untried = [each for each in untried if each in smaller]
            else:
                kept.append(member)
        return _Core(kept, is_minimal)
