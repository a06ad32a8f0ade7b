"""What a search has finished, in memory or in a work folder that survives a kill.

The record of a search is its remaining parts, its counts and the reducts found so far. Every
engine's work is cut into the same parts, so every engine resumes through this one journal.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Protocol

import numpy as np

from reducta.engines.parallel.schedule import Job, Schedule
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Part, whole
from reducta.engines.tally import Tally, add_to
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets

# Recorded reducts are read back in batches of about the size that a search gives.
_REPLAY_ROWS = 1 << 15


class Store(Protocol):
    """Named pieces of work, each with a JSON state and bytes that only grow: a work store."""

    def state(self, name: str) -> Any:
        """The state that was last recorded, or None."""

    def length(self, name: str) -> int:
        """How many bytes have been recorded."""

    def record(self, name: str, state: Callable[[], Any], data: bytes) -> None:
        """Append bytes, and replace the state. `state` is called only if that one is saved."""

    def read(self, name: str, length: int, step: int) -> Iterator[bytes]:
        """The first `length` bytes, in pieces of `step`."""

    def read_all(self, name: str) -> bytes:
        """All the bytes."""

    def unchecked(self, name: str) -> bool:
        """Whether the bytes have no checksum, and must be checked by what they mean."""

    def vouch_for(self, name: str) -> None:
        """Accept unchecked bytes that have proved right."""

    def damaged(self, name: str) -> Exception:
        """The error to raise for bytes that have proved wrong."""

    def save(self) -> None:
        """Make all that has been recorded survive a kill."""


class Journal:
    """Runs one component's search, from where the store says that it stopped.

    Attributes:
        counted: What a counting job has counted so far, in this run and in earlier ones.
    """

    def __init__(self, job: Job, workers: Workers, store: Store | None, name: str) -> None:
        self._job, self._workers, self._store, self._name = job, workers, store, name
        self._schedule: Schedule | None = None
        self.counted: Tally = {}

    def _resume(self) -> Schedule:
        saved = self._store.state(self._name) if self._store else None
        parts = [whole(self._job.lister.items)]
        if saved is not None:
            parts = [Part.from_saved(each) for each in saved["parts"]]
            self.counted = {
                int(size): np.array(row, object) for size, row in saved["counts"].items()
            }
        if self._store and self._store.unchecked(self._name):
            self._check(self._store, parts)
        self._schedule = Schedule(self._job, parts, self._workers)
        return self._schedule

    def _check(self, store: Store, remaining: list[Part]) -> None:
        from reducta.engines.parallel.migration import are_the_finished_reducts

        lister = self._job.lister
        found = self._as_reducts(store.read_all(self._name))
        if not are_the_finished_reducts(
            found, lister.clauses.words, lister.items, remaining, lister.limits.max_size
        ):
            raise store.damaged(self._name)
        store.vouch_for(self._name)

    def _as_reducts(self, data: bytes) -> Array:
        words = bitsets.words_for(self._job.lister.items)
        return np.frombuffer(data, np.uint64).reshape(-1, words).copy()

    def share_done(self) -> float:
        """An estimate of the share of the search that is finished."""
        return self._schedule.share_done() if self._schedule else 0.0

    def _record(self, schedule: Schedule, found: Array) -> None:
        if self._store is None:
            return
        parts, counted = schedule.remaining(), dict(self.counted)

        def state() -> Any:
            return {
                "parts": [part.saved() for part in parts],
                "counts": {size: row.tolist() for size, row in counted.items()},
            }

        self._store.record(self._name, state, found.tobytes())

    def batches(self) -> Iterator[Array]:
        """The reducts; or, when counting, an empty batch after each addition to `counted`."""
        schedule = self._resume()
        earlier = self._store.length(self._name) if self._store else 0
        with closing(schedule.outcomes()) as outcomes:
            for outcome in outcomes:
                add_to(self.counted, outcome.counted)
                self._record(schedule, outcome.found)
                yield outcome.found
        # Earlier finds come last, so that a run that is killed again and again still advances.
        if self._store:
            words = bitsets.words_for(self._job.lister.items)
            for data in self._store.read(
                self._name, earlier, np.uint64().nbytes * words * _REPLAY_ROWS
            ):
                yield self._as_reducts(data)
