"""List the reducts within some limits from a few clauses, and learn more where they fall short.

A tall table has more clauses than can be built, but can soon tell what a set fails. A minimal
hitting set of some true clauses is a reduct if it is sufficient, since each of its items has a
critical clause. If it is not, it gives clauses that it fails. This is the implicit hitting set
method, for listing.

A *pass* searches some parts under clauses that stay fixed. Every reduct holds a minimal hitting set
of those clauses. So one that the pass does not find holds a find that failed, and the next pass
searches only the supersets of such finds, as in Berge's algorithm. Where the failures cost more
than the search has, the pass starts again at once under all that has been learned.
"""

from collections.abc import Generator, Iterator
from contextlib import closing

import numpy as np

from reducta.engines.parallel.schedule import Job, Schedule
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Limits, Part, whole
from reducta.engines.protocol import Engine
from reducta.engines.running import lister_of, workers_of
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.matrix import Matrix
from reducta_encodings.sets.store import DenseStore

# The search starts from this many clauses. Longer ones seldom cut off a node, and slow them all.
_SEED_CLAUSES = 10_000
# A check costs a pass over the data, so one failure should rule out many sets. But every clause
# that is learned slows each later step of the search.
_LEARNED_AT_ONCE = 32
# Finds are checked in runs of this many. Neighbours share most of their items, and a run is tried
# against the new clauses again after each failure, so it should not be long.
_CHECKED_TOGETHER = 128
# What things cost, with a check as the unit: a task of the search, preparing one clause for a pass,
# a find that a learned clause refutes, and searching the supersets of a find.
_TASK_COST = 20.0
_CLAUSE_COST = 0.005
_REFUTED_COST = 0.005
_SUPERSETS_COST = 0.3


class LearnedClauses:
    """The clauses that are known of an encoding, and the reducts that they have led to.

    Args:
        encoding: What a reduct must do. Only its `seed` and `missed` are used.
        limits: The bounds on the reducts that are wanted.
        engine: What searches the known clauses. It must be able to list.
        workers: Where its tasks run. The checks are made in this thread.

    Attributes:
        reported: The reducts that have been yielded, as masks.
        share_done: An estimate of the share of the search that is finished.
    """

    def __init__(
        self, encoding: Encoding, limits: Limits, engine: Engine, workers: Workers
    ) -> None:
        self._encoding, self._limits, self._engine = encoding, limits, engine
        self._workers = workers_of(engine, workers)
        self._everything = whole(encoding.items)
        self._known = MinimalSets(encoding.items)
        self._new = MinimalSets(encoding.items)  # those learned in the current pass
        self._failed: list[Array] = []  # its failed finds that have room to grow
        self._credit = 0.0  # what its search has cost, less what its failures have
        self.reported: set[int] = set()
        self.share_done = 0.0

    def clauses(self) -> DenseStore:
        """The known clauses, simplified. Within the limits they end with just the true reducts."""
        return DenseStore(self._known.simplified()[0], self._encoding.items)

    def batches(self) -> Generator[Array, None, None]:
        """Yield each reduct once, soon after it is checked. No batch is empty.

        Raises:
            Stopped: If the time runs out.
        """
        poll()
        self._known.add(Matrix.unpaired(self._encoding.seed()).shortest(_SEED_CLAUSES).clauses)
        if not len(self._known.known) and self._passes_check([]):
            self.reported.add(0)
            yield bitsets.empty(self._encoding.items, 1)
            return
        parts = [self._everything]
        while parts:
            parts = yield from self._pass(parts)

    def _pass(self, parts: list[Part]) -> Generator[Array, None, list[Part]]:
        """Yield the new reducts that one pass finds, and return the parts for the next.

        Each part is all the supersets of a set. Parts may overlap, so a find may repeat.
        """
        clauses = self.clauses()
        self._new, self._failed = MinimalSets(clauses.items), []
        self._credit = _CLAUSE_COST * len(clauses)
        lister = lister_of(self._engine, clauses, self._limits)
        schedule = Schedule(Job(lister), parts, self._workers)
        with closing(schedule.outcomes()) as outcomes:
            for outcome in outcomes:
                self._credit += _TASK_COST
                for first in range(0, len(outcome.found), _CHECKED_TOGETHER):
                    yield from self._checked(outcome.found[first : first + _CHECKED_TOGETHER])
                    if self._credit < 0:
                        return parts
                if parts == [self._everything]:
                    self.share_done = max(self.share_done, schedule.share_done())
        failed = sorted({bitsets.to_mask(row) for rows in self._failed for row in rows})
        return [Part(mask, self._everything.allowed & ~mask, 1 / len(failed)) for mask in failed]

    def _checked(self, found: Array) -> Iterator[Array]:
        """Yield those of the finds that are new reducts, and note those that fail."""
        sufficient = np.zeros(len(found), np.bool_)
        possible = self._meet_new_clauses(found)
        for row, members in _in_checking_order(found, possible, self._encoding.items):
            mask = bitsets.to_mask(found[row])
            if mask in self.reported:
                sufficient[row] = True
            elif possible[row] and self._passes_check(members):
                sufficient[row] = True
                self.reported.add(mask)
                yield found[row : row + 1]
            elif possible[row]:
                self._credit -= 1
                possible = self._meet_new_clauses(found)
        failed = found[~sufficient]
        growing = failed[self._have_room(failed)]
        self._credit -= _REFUTED_COST * len(failed) + _SUPERSETS_COST * len(growing)
        if len(growing):
            self._failed.append(growing)

    def _passes_check(self, members: list[int]) -> bool:
        """Whether the set is sufficient. If not, some clauses that it fails are learned."""
        poll()
        missed = self._encoding.missed(members, _LEARNED_AT_ONCE).clauses
        if len(missed):
            self._known.add(missed)
            self._new.add(missed)
        return not len(missed)

    def _meet_new_clauses(self, found: Array) -> Array:
        """Which sets meet all the clauses of this pass: those whose complement holds none."""
        return self._new.fresh(found ^ bitsets.to_words(self._everything.allowed, found.shape[1]))

    def _have_room(self, sets: Array) -> Array:
        """Which sets may be within the limits with one more item."""
        max_size, costs, budget = self._limits.max_size, self._limits.costs, self._limits.budget
        if max_size is not None:
            max_size -= 1
        if costs is not None and budget is not None:
            budget -= int(costs.min())
        return Limits(max_size, costs, budget).admit(sets)


def _in_checking_order(found: Array, wanted: Array, items: int) -> list[tuple[int, list[int]]]:
    """The `wanted` rows with their members, so that one set begins as the last did where it can.

    A table remembers how the first items of the last set group its rows. With the shared items
    first, their pass over the data is made once for many sets.
    """
    rows = np.flatnonzero(wanted)
    by_frequency = np.argsort(-bitsets.frequencies(found[rows], items), kind="stable")
    ranks = bitsets.to_lists(bitsets.select(found[rows], items, by_frequency))
    in_order = sorted(zip(ranks, rows.tolist(), strict=True))
    return [(row, by_frequency[each].tolist()) for each, row in in_order]
