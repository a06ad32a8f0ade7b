"""Listing and counting within limits, where the whole matrix is not built unless it proves cheaper.

Without the matrix each reduct costs a check against the data. With it, a reduct costs next to
nothing, but building it may take hours. Nobody knows the number of reducts beforehand, so this
begins with `learned_clauses`, and turns to the matrix once the checks have cost about as much.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import cached_property
from math import inf

import numpy as np

from reducta.common.interrupts import STOPS
from reducta.common.status import Status
from reducta.engines.listing.enumeration import COUNTING, Counts, Enumeration
from reducta.engines.listing.leading import other_than
from reducta.engines.listing.learned_clauses import LearnedClauses
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Limits
from reducta.engines.protocol import Engine
from reducta_encodings.kinds.discernibility import Discernibility
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.presolve.pipeline import Presolved
from reducta_encodings.presolve.twins import find_twins
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

# Comparing this many pairs of rows, a word each, and sifting their clauses costs about one check.
_PAIR_WORDS_PER_CHECK = 100
# Demands that are in memory become a matrix in the time of about this many checks, or are refused.
_CHECKS_FOR_HELD_DEMANDS = 1000


def needs_no_matrix(whole: Encoding) -> bool:
    """Whether the matrix is neither built nor compact. Finding out may build it."""
    return whole.build_if_compact() is None and whole.built_matrix is None


def checks_for_a_matrix(whole: Encoding) -> float:
    """About how many checks cost as much as building the matrix; infinite if nobody can tell."""
    if isinstance(whole, Discernibility):
        pairs = whole.required.pairs.everything.pairs
        return pairs * bitsets.words_for(whole.items) / _PAIR_WORDS_PER_CHECK
    return inf if whole.held_demands() is None else _CHECKS_FOR_HELD_DEMANDS


def core_of(encoding: Encoding) -> list[int]:
    """The items that the others cannot do without, in rising order, found by halving.

    If the others can do without a whole run of items, none of it is in the core. So a small core
    takes few checks, however many items there are.
    """
    core, runs = [], [range(encoding.items)] if encoding.items else []
    while runs:
        poll()
        run = runs.pop()
        if encoding.sufficient([*range(run.start), *range(run.stop, encoding.items)]):
            continue
        if len(run) == 1:
            core.append(run.start)
        else:
            runs += [run[len(run) // 2 :], run[: len(run) // 2]]
    return core


class EnumerationWithoutMatrix(Enumeration):
    """An `Enumeration` that learns its clauses. It keeps no work folder.

    Args:
        encoding: What a reduct must do.
        presolve: Takes the matrix apart, if that is built after all.
        engine: What lists. It must have a lister.
        workers: Where tasks run.
        max_size: The most items in a reduct.
        patience: After how many reducts the matrix is built.
    """

    def __init__(
        self,
        encoding: Encoding,
        presolve: Callable[[ClauseStore], Presolved],
        engine: Engine,
        workers: Workers,
        max_size: int | None,
        patience: float,
    ) -> None:
        super().__init__(encoding.items, engine, workers, max_size)
        self._encoding, self._presolve, self._patience = encoding, presolve, patience
        self._has_matrix = False
        self._twins = [[item] for item in range(self.items)]

    @cached_property
    def presolved(self) -> Presolved:
        """The whole matrix in pieces. Asking for it builds it."""
        presolved = self._presolve(self._encoding.build_matrix().clauses)
        self._has_matrix = True
        return presolved

    @property
    def twins(self) -> list[list[int]]:
        """After a whole count, the items that stand for each other in the reducts counted.

        Before that nothing is known, so every item is a group of its own.
        """
        return self.presolved.twins if self._has_matrix else self._twins

    def batches(self) -> Iterator[Array]:
        """Every reduct within the size, in batches. Raises `Stopped` if the time runs out."""
        return self._listed_once(Limits(self.max_size), super().batches())

    def cheapest_batches(self, costs: Array, cost: int) -> Iterator[Array]:
        """The reducts of the lowest `cost`."""
        limits = Limits.for_cost(costs, cost, self.max_size)
        return self._listed_once(limits, super().cheapest_batches(costs, cost))

    def count(self) -> Counts:
        """Count the reducts within the size or, after a stop, those that were found."""
        learned = LearnedClauses(self._encoding, Limits(self.max_size), self.engine, self.workers)
        with suppress(*STOPS):
            for _ in self._while_cheaper(learned):
                poll(Progress(COUNTING, len(learned.reported), self.share_done))
            if not self._has_matrix:
                counts = self._counts(learned, Status.COMPLETE if learned.reported else Status.NO)
                twins = find_twins(learned.clauses())
                self._twins = [group for group in twins if counts.by_item[group[0]]]
                return counts
            counts = super().count()
            if counts.total >= len(learned.reported):
                return counts
        return self._counts(learned, Status.STOPPED)

    def _counts(self, learned: LearnedClauses, status: Status) -> Counts:
        found = bitsets.from_masks(learned.reported, self.items)
        sizes, numbers = np.unique(bitsets.sizes(found), return_counts=True)
        by_item = np.bincount(bitsets.to_sparse(found)[1], minlength=self.items)
        by_size = dict(zip(sizes.tolist(), numbers.tolist(), strict=True))
        return Counts(by_size, by_item.tolist(), status)

    def _while_cheaper(self, learned: LearnedClauses) -> Generator[Array, None, None]:
        """Yield reducts until there are no more, or until the matrix has been built."""
        with closing(learned.batches()) as batches:
            for batch in batches:
                self.share_done = learned.share_done
                yield batch
                if len(learned.reported) > self._patience and self._builds_matrix():
                    return

    def _builds_matrix(self) -> bool:
        """Build and presolve the matrix. Returns False if it would pass the limit of memory."""
        try:
            return self.presolved is not None
        except InputError:
            self._patience = inf
            return False

    def _listed_once(self, limits: Limits, from_matrix: Iterator[Array]) -> Iterator[Array]:
        """The reducts from learned clauses and then, if the matrix was built, its other ones."""
        learned = LearnedClauses(self._encoding, limits, self.engine, self.workers)
        yield from self._while_cheaper(learned)
        if self._has_matrix:
            yield from other_than(bitsets.from_masks(learned.reported, self.items), from_matrix)
