"""Batches of probes of one component, and the guide that they learn.

This gives the kernel of `probe` its memory, as `search` does for `mmcs`. A batch depends only on
its guide, its key and its size, so it comes out the same on any thread or machine.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reducta.engines.dense import stack as layout
from reducta.engines.dense.probe import (
    CANDIDATE_BANDS,
    LOOKED_AT,
    ROOM_BANDS,
    STEP_EFFORT,
    Strata,
    probe,
)
from reducta.engines.dense.search import Search, padded_words
from reducta.engines.dense.trail import FIELDS, NOTHING, Trail
from reducta.engines.parts import Limits
from reducta_encodings.runtime.kernels import Array, sized, width_of
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

# Turns words of clauses into seconds of effort: about what one core handles in a probe.
WORDS_PER_SECOND = 1_000_000_000
# The kernel comes back for a poll after this many.
_WORDS_PER_CALL = WORDS_PER_SECOND // 50
# A probe keeps this many of its reducts. More would sharpen the shares only a little, because the
# reducts of one probe have their first items in common.
DRAWS = 4
# A band of clauses or candidates spans a factor of e^(1/n), where n is this plus the number of
# items that a reduct may be expected to need. The longer the reducts, the more each one counts.
_LEAST_FINENESS = 3
# This keeps the tables of the strata within a few megabytes.
_MOST_FINENESS = 200
# A stratum gets probes by its share of the reducts, and some more so that none is starved because
# the first probes found nothing there. That extra begins at the first share, and falls with the
# root of the number of probes toward the least.
_FIRST_SHARE, _DOUBT, _LEAST_SHARE = 0.2, 0.5, 0.001
# A stratum whose steps are cheaper by some factor gets more of them, by this power of it. The root
# gives the least variance for the work.
_THRIFT = 0.5
# If n clauses have n^k reducts, a child with twice the clauses may have 2^k times as many. Only
# this part of that power is used, and no more than the second number, since the guess is crude.
_GROWTH, _MOST_POWER = 0.6, 5
# Memory for a path is made for this many levels at first, and doubled when it is full.
_FIRST_LEVELS = 32


def path_words(clauses: ClauseStore, limits: Limits) -> int:
    """About how many words of lists one path from the root to a reduct holds, and handles."""
    lists = min(1 + 1 / (2 * clauses.density), limits.max_size or clauses.items)
    return int(len(clauses) * padded_words(clauses.items) * lists)


class Guide(NamedTuple):
    """What some probes have learned. It lists only the strata that they reached.

    Attributes:
        probes: How many there were.
        strata: The numbers of those strata, rising.
        arrived: For each, the log of the weight of its nodes.
        yielded: For each, the log of the weight of the reducts under them.
    """

    probes: int = 0
    strata: Array = np.zeros(0, np.int64)
    arrived: Array = np.zeros(0)
    yielded: Array = np.zeros(0)

    def joined(self, other: "Guide") -> "Guide":
        """What the two have learned together."""
        strata = np.union1d(self.strata, other.strata)
        sums = np.full((2, len(strata)), NOTHING)
        for each in (self, other):
            places = np.searchsorted(strata, each.strata)
            sums[:, places] = np.logaddexp(sums[:, places], [each.arrived, each.yielded])
        return Guide(self.probes + other.probes, strata, sums[0], sums[1])


class Batch(NamedTuple):
    """What a batch of probes found.

    Attributes:
        hits: The places in the batch of the probes that found a reduct.
        weights: The log of the weight of each of those.
        drawn: `DRAWS` rows for each of those: its reducts, drawn in proportion to their weights.
        learned: What the batch adds to the guide.
        effort: The work that it took, in about seconds.
    """

    hits: Array
    weights: Array
    drawn: Array
    learned: Guide
    effort: float


class Prober:
    """Probes the search tree of some clauses. Threads can share one, and it can be pickled.

    Args:
        clauses: There must be one at least, and none may be empty.
        limits: The bound on the size of the reducts.
        copies: How many twins each item stands for.
    """

    def __init__(self, clauses: ClauseStore, limits: Limits, copies: Sequence[int]) -> None:
        self._search = Search(clauses, limits)
        self._copies = np.array(copies, np.float64)
        self._path_words = path_words(clauses, limits)
        fineness = min(_MOST_FINENESS, _LEAST_FINENESS + 1 / clauses.density)
        counts = np.arange(max(len(clauses), clauses.items) + 1)
        _, firsts, self._bands = np.unique(
            np.floor(fineness * np.log1p(counts)), return_index=True, return_inverse=True
        )
        self._rooms = ROOM_BANDS if self._search.rules.bounded else 1
        # A step costs less where fewer clauses are unmet, so more of them are worth taking there.
        costs = firsts[: self._bands[len(clauses)] + 1] * self._search.words * 2 + STEP_EFFORT
        self._cheapness = np.log(costs[-1] / costs) * _THRIFT
        self._log_clauses = np.log1p(len(clauses))

    def _strata(self, guide: Guide) -> Strata:
        """Tables that send probes where the reducts are, and where steps are cheap."""
        tries = np.repeat(self._cheapness, CANDIDATE_BANDS * self._rooms)
        extra = min(_FIRST_SHARE, _LEAST_SHARE + _DOUBT / np.sqrt(guide.probes + 1))
        shares = np.full(len(tries), extra)
        total = guide.yielded.max(initial=NOTHING)  # that of the root
        if total > NOTHING:
            shares[guide.strata] += np.exp(guide.yielded - total)
        else:  # With no reduct in sight, every stratum is as good as any other.
            shares[:] = _FIRST_SHARE
        before, arrived, yielded = np.full((3, len(tries)), NOTHING)
        before[guide.strata] = guide.arrived
        tries += np.log(shares)
        power = 0.0
        if total > NOTHING and not self._search.rules.bounded:
            power = _GROWTH * (total - np.log(guide.probes)) / self._log_clauses
        growth = np.arange(1.0, LOOKED_AT + 2) ** np.clip(power, 0, _MOST_POWER)
        return Strata(
            self._bands, self._rooms, growth, guide.probes, before, tries, arrived, yielded
        )

    def run(self, guide: Guide, key: Sequence[int], probes: int) -> Batch:
        """Make so many probes, with the random numbers that `key` stands for.

        Raises:
            Stopped: If the time runs out.
        """
        search, strata = self._search, self._strata(guide)
        stack = search.new_stack(1)
        stack.numbers[layout.ROOT * layout.NUMBERS + layout.FORCED] = 0
        trail = Trail(
            copies=self._copies,
            everything=bitsets.to_words((1 << search.items) - 1, search.words),
            random=np.random.SeedSequence(key).generate_state(1, np.uint64),
            levels=np.full((len(stack.numbers) // layout.NUMBERS, FIELDS), NOTHING),
            promise=np.empty((_FIRST_LEVELS, 64 * search.words)),
            weights=np.full(probes, NOTHING),
            drawn=np.empty((probes, DRAWS, search.words), np.uint64),
        )
        width, level, done = width_of(search.words), 0, 0
        spent = probes * STEP_EFFORT  # Even a probe that loses at the root costs something.
        while done < probes:
            poll()
            step = sized(probe, max(search.steps, probes * self._path_words))
            level, done, left = step(
                stack, trail, strata, search.rules, width, level, done, _WORDS_PER_CALL
            )
            spent += _WORDS_PER_CALL - left
            if level + 1 >= len(trail.promise):
                trail = trail._replace(promise=np.tile(trail.promise, (2, 1)))
            elif done < probes and left > 0:
                unmet, critical = np.tile(stack.unmet, 2), np.tile(stack.critical, 2)
                stack = stack._replace(unmet=unmet, critical=critical)
        hits = np.flatnonzero(trail.weights > NOTHING)
        reached = np.flatnonzero(strata.arrived > NOTHING)
        words = bitsets.words_for(search.items)
        return Batch(
            hits,
            trail.weights[hits],
            trail.drawn[hits, :, :words].reshape(-1, words),
            Guide(probes, reached, strata.arrived[reached], strata.yielded[reached]),
            spent / WORDS_PER_SECOND,
        )
