"""The four approximations at one moment, as a result."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reducta.common.names import counted
from reducta.mgrs.measures import OUTLOOKS, dependency
from reducta.mgrs.state import Members
from reducta.mgrs.universe import Universe
from reducta.problems.object_sets import (
    accuracy,
    as_cells,
    as_joined,
    as_strings,
    names_per_target,
)
from reducta.problems.table import Table
from reducta.results.base import LongField, LongResult, Section, aligned, joined, strings
from reducta.working.document import Explained, Working
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets

ABOUT_APPROXIMATIONS = (
    "each set of columns is one view of the rows (a granulation); a row is surely in the target if "
    "some view says so (optimistic lower) or if all do (pessimistic lower), and possibly in it if "
    "all views allow that (optimistic upper) or if some view does (pessimistic upper)"
)


def _in_words(measure: dict[str, float]) -> str:
    return ", ".join(f"{value:.4g} {outlook}" for outlook, value in measure.items())


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot(LongResult, Explained):
    """The four approximations of each target, from `MGRS.snapshot` or from a step of a job.

    It does not change when the model does. `to_frame` and `to_dict` give the sizes, the measures
    and the objects, with a row or an entry for each target. Two snapshots are equal if they differ
    at most in their `seconds`.

    Attributes:
        members: The places, among the table's items, of each granulation's columns.
        method: How it was computed: "static" or "incremental".
        step: The number of the latest step, where 0 is the start.
        seconds: How long that step took; None if it comes from a work folder that does not say.
            Outside a job, the written forms have no time for the start.
        job: The path of the job's file, or None outside a batch.
        sizes_only: Whether the lists of objects are left out.
        working: With `explain`, the granules, the sets and what the step did; and else None.

    Example:
        >>> import pandas as pd
        >>> import reducta
        >>> table = reducta.Table(pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 1]}))
        >>> snapshot = reducta.MGRS(table, [["a"], ["b"]], target=[0]).snapshot()
        >>> snapshot
        <Snapshot: 2 granulations, 1 target>
        >>> snapshot.to_frame().loc[0, "pessimistic_upper"]
        (0, 1)
        >>> snapshot.accuracy
        {'target': {'optimistic': 1.0, 'pessimistic': 0.0}}
    """

    _universe: Universe
    _bits: dict[str, Array]
    members: Members
    method: str
    step: int
    seconds: float | None
    sizes_only: bool = False
    working: Working | None = None
    job: str | None = None
    # The objects and the approximations of the step before. The text then shows the changes.
    _before: tuple[Universe, dict[str, Array]] | None = None

    @property
    def table(self) -> Table:
        """The table that the objects are rows of."""
        return self._universe.table

    @property
    def targets(self) -> list[Hashable]:
        """The name of each target."""
        return self._universe.target_names

    @property
    def granulations(self) -> list[list[Hashable]]:
        """The columns of each granulation."""
        return [list(self._universe.fitted.named(items)) for items in self.members]

    @cached_property
    def dependency(self) -> dict[str, float]:
        """The "optimistic" and the "pessimistic" dependency, as `MGRS.dependency` defines them."""
        return dependency(self._universe, self._bits.__getitem__)

    @property
    def accuracy(self) -> dict[Hashable, dict[str, float]]:
        """For each target, the "optimistic" and the "pessimistic" |lower| / |upper|."""
        return {name: _accuracy(self._sizes(place)) for place, name in enumerate(self.targets)}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Snapshot):
            return NotImplemented
        return LongResult.__eq__(replace(self, seconds=None), replace(other, seconds=None))

    __hash__ = LongResult.__hash__

    @property
    def names_per_entry(self) -> int:
        """An entry is a target, and repeats the granulations."""
        names = names_per_target(self._universe.slots, self.sizes_only)
        return names + sum(map(len, self.members))

    def _granulations_text(self) -> str:
        return "; ".join(joined(items) or "(empty)" for items in self.granulations)

    @property
    def _written_seconds(self) -> float | None:
        """A model that has taken no step is written the same in every run, as other results are."""
        return self.seconds if self.job or self.step else None

    def _sizes(self, place: int) -> dict[str, int]:
        return {name: bitsets.total(bits[place]) for name, bits in self._bits.items()}

    def _lists(self, spelling: Callable[[Any], Callable[[Array], Any]]) -> Iterator[dict[str, Any]]:
        """For each target, the objects of each approximation, unless those are left out."""
        # After rows have changed, even the names take a pass over all the objects.
        spell = None if self.sizes_only else spelling(self._universe.names)
        for place in range(len(self.targets)):
            yield {name: spell(bits[place]) for name, bits in self._bits.items()} if spell else {}

    def lines(self) -> Iterator[dict[str, Any]]:
        """One JSON object for each target."""
        granulations = self.granulations
        for place, lists in enumerate(self._lists(as_strings)):
            sizes = self._sizes(place)
            yield {
                "job": self.job,
                "step": self.step,
                "target": str(self.targets[place]),
                "granulations": list(map(strings, granulations)),
                "method": self.method,
                "seconds": self._written_seconds,
                "objects": self._universe.count,
                "dependency": dict(self.dependency),
                "accuracy": _accuracy(sizes),
                "sizes": sizes,
                **lists,
                # The working is of all the targets, so it stands once.
                **(self.working_fields() if place == 0 and self.job else {}),
            }

    def json_lines(self) -> Iterator[list[Any]]:
        """A line for each target and, outside a job, one for any working."""
        yield from self.pieces_of(self.lines())
        if self.working and not self.job:
            yield [self.working_fields()]

    def json_sections(self) -> Iterator[Section]:
        """The targets, and any working."""
        yield LongField.of("targets", self.pieces_of(self.lines()))
        if self.working and not self.job:
            yield self.working_fields()

    def headings(self) -> list[str]:
        """What a row is about, the measures, the four sizes and the four lists."""
        return [
            *("job", "step", "target", "granulations", "method", "seconds", "objects"),
            *(f"{outlook}_dependency" for outlook in OUTLOOKS),
            *(f"{outlook}_accuracy" for outlook in OUTLOOKS),
            *(f"{name}_size" for name in self._bits),
            *(() if self.sizes_only else self._bits),
        ]

    def rows(self, as_text: bool = False) -> Iterator[Sequence[Any]]:
        """A row for each target."""
        granulations = self._granulations_text()
        for place, lists in enumerate(self._lists(lambda names: as_cells(names, as_text))):
            sizes = self._sizes(place)
            yield [
                *(self.job, self.step, self.targets[place], granulations, self.method),
                *(self._written_seconds, self._universe.count),
                *self.dependency.values(),
                *_accuracy(sizes).values(),
                *sizes.values(),
                *lists.values(),
            ]

    def in_plain_words(self) -> str:
        """What the four approximations mean."""
        return ABOUT_APPROXIMATIONS

    def summary(self) -> str:
        """How many granulations and targets there are, and any precision."""
        counts = counted(len(self.members), "granulation"), counted(len(self.targets), "target")
        precision = self._universe.precision
        return ", ".join(counts) + (f"; precision {float(precision):g}" if precision < 1 else "")

    @cached_property
    def _earlier_places(self) -> dict[Hashable, int]:
        names = [] if self._before is None else self._before[0].target_names
        return {name: place for place, name in enumerate(names)}

    def _shown(self, name: str, place: int, names: Callable[[Array], str]) -> str:
        """The objects of an approximation or, after a step, those that came and went."""
        now = self._bits[name][place]
        if self._before is None:
            return names(now)
        universe, bits = self._before
        before = np.zeros_like(now)
        if (earlier := self._earlier_places.get(self.targets[place])) is not None:
            before = self._universe.carried(universe, bits[name][earlier])
        changes = {"+": now & ~before, "-": before & ~now}
        return "  ".join(
            f"{sign}{bitsets.total(bits)} {names(bits)}".strip()
            for sign, bits in changes.items()
            if bits.any()
        )

    def _title(self) -> str:
        title = f"{self._granulations_text()} ({self.method})"
        if self.job:
            return f"{self.job}, step {self.step}: {title}"
        return f"step {self.step}: {title}" if self.step else title

    def text_lines(self) -> Iterator[str]:
        """A title, the dependency, a table for each target, and any working."""
        names = (lambda _: "") if self.sizes_only else as_joined(self._universe.names)
        yield self._title()
        objects = counted(self._universe.count, "object")
        yield f"  {objects}; dependency {_in_words(self.dependency)}"
        for place, target in enumerate(self.targets):
            sizes = self._sizes(place)
            table = aligned(
                (f"    {name.replace('_', ' ')}", size, self._shown(name, place, names))
                for name, size in sizes.items()
            )
            yield f"  {target}: accuracy {_in_words(_accuracy(sizes))}\n{table}"
        yield from self.working_lines()
        if self.working and self.job:
            yield ""


def _accuracy(sizes: dict[str, int]) -> dict[str, float]:
    return {each: accuracy(sizes[f"{each}_lower"], sizes[f"{each}_upper"]) for each in OUTLOOKS}
