"""The whole picture: how many reducts there are, of what sizes, and with which items."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from reducta.api.long_integers import printable
from reducta.common.choices import Measure
from reducta.common.names import Selection, counted
from reducta.common.status import Status
from reducta.engines import registry
from reducta.engines.listing import Counts, Enumeration
from reducta.problems.problem import Problem
from reducta.questions.question import NoReductError, Question, none_because
from reducta.questions.running import Running, WorkDir
from reducta.questions.strictness import as_demanded
from reducta.results.base import LongField, LongResult, Section, joined, padded, strings
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import Watch

Items = tuple[Hashable, ...]

# A count can have thousands of digits. This many of its bits take as long to write as a name.
_BITS_PER_NAME = 16


@dataclass(frozen=True, eq=False, repr=False)
class Count(LongResult):
    """How many reducts there are, in exact integers. After a stop, how many were found.

    The reducts that a stopped search has found are no sample: its first items are in all of them.
    So their sizes and items are left out.

    Attributes:
        question: The problem and the choices that this answers.
        engine: The engine that counted, or the requested name if the work ended before a choice.
        by_item: For each item, the number of reducts that hold it.
        status: COMPLETE; NO, if no reduct meets the options; or STOPPED.
        count: The number of reducts.
        by_size: For each size that occurs, the number of reducts of that size.
        core: The items in every reduct of the problem, whatever the choices. None if the matrix
            was not built.
        unused: The items that are known to be in none of the reducts.
        interchangeable: Groups of items, any of which can stand for any other in a reduct.
        reason: Why no reduct meets the options, if none does.

    Example:
        >>> import reducta
        >>> found = reducta.count_reducts(reducta.Clauses([["a", "b"], ["b", "c"], ["d"]]))
        >>> found.count, found.by_size, found.core, found.shares["b"]
        (2, {2: 1, 3: 1}, ('d',), 0.5)
    """

    question: Question
    engine: str
    by_item: dict[Hashable, int]
    status: Status = Status.STOPPED
    count: int = 0
    by_size: dict[int, int] = field(default_factory=dict)
    core: Items | None = None
    unused: Items = ()
    interchangeable: tuple[Items, ...] = ()
    reason: str | None = None

    @property
    def complete(self) -> bool:
        """Whether every reduct was counted."""
        return not self.stopped

    @property
    def shares(self) -> dict[Hashable, float]:
        """The share of the reducts that hold each item."""
        return {item: self._share(count) for item, count in self.by_item.items()}

    def _share(self, count: int) -> float:
        return count / (self.count or 1)

    @property
    def names_per_entry(self) -> int:
        """An entry is an item or a size, with its count and its share."""
        return len(self.headings()) + self.count.bit_length() // _BITS_PER_NAME

    def json_sections(self) -> Iterator[Section]:
        """The count, its parts by size and by item, and the facts about the items."""
        yield {"count": self.count}
        for key, counts in (("by_size", self.by_size), ("by_item", self.by_item)):
            entries = ((str(name), count) for name, count in counts.items())
            yield LongField.of(key, self.pieces_of(entries), dict)
        yield {
            "core": None if self.core is None else strings(self.core),
            "unused": strings(self.unused),
            "interchangeable": list(map(strings, self.interchangeable)),
            "complete": self.complete,
            "engine": self.engine,
        } | ({"reason": self.reason} if self.reason else {})

    def headings(self) -> list[str]:
        """The item, the reducts that hold it, and their share."""
        return ["item", "reducts", "share"]

    def rows(self, as_text: bool = False) -> Iterator[Sequence[Any]]:
        """A row for each item."""
        return ((item, count, self._share(count)) for item, count in self.by_item.items())

    def to_frame(self) -> pd.DataFrame:
        """A row for each item. Counts that pass 64 bits stay exact."""
        fits = self.count < 2**63
        counts = pd.Series(list(self.by_item.values()), dtype=int if fits else object)
        return pd.DataFrame(
            {"item": list(self.by_item), "reducts": counts, "share": list(self.shares.values())}
        )

    def summary(self) -> str:
        """The count and the engine, or why there is no reduct."""
        if self.reason:
            return none_because(self.reason)
        text = counted(self.count, self.question.answer)
        if not self.complete:
            text = f"partial, stopped: at least {text}"
        elif list(self.by_size) == [len(self.question.given)]:
            text += f", with no item needed: {self.question.why_empty()}"
        return f"{text}; engine {self.engine}"

    def text_lines(self) -> Iterator[str]:
        """The count, a table by size, a table by item, and the facts about the items."""
        yield f"{self.count}" if self.complete else f"at least {self.count} (partial)"
        if not self.by_size:
            return
        yield ""
        widths = [_width("size", self.by_size)]
        yield padded(("size", "reducts"), widths)
        yield from (padded(row, widths) for row in self.by_size.items())
        yield ""
        used = [item for item, count in self.by_item.items() if count]
        used.sort(key=self.by_item.__getitem__, reverse=True)
        widths = [_width("item", used), _width("reducts", [max(self.by_item.values(), default=0)])]
        yield padded(self.headings(), widths)
        for item in used:
            count = self.by_item[item]
            yield padded((item, count, f"{self._share(count):.1%}"), widths)
        yield ""
        yield f"core: {joined(self.core or ()) or '(none)'}"
        yield f"in no reduct: {joined(self.unused) or '(none)'}"
        yield from (f"interchangeable: {joined(group)}" for group in self.interchangeable)


def _width(heading: str, values: Iterable[Hashable]) -> int:
    return max(map(len, [heading, *strings(values)]))


def _uncounted(question: Question, engine: str, status: Status, reason: str | None = None) -> Count:
    """The result where the counting never began."""
    problem = question.problem
    zeros = {} if status is Status.STOPPED else dict.fromkeys(problem.items, 0)
    return Count(question, engine, zeros, status, core=problem.known_core, reason=reason)


def _named(question: Question, enumeration: Enumeration, counts: Counts) -> Count:
    """The engine's counts of completions, with the given items added and every item named."""
    problem = question.problem
    total = sum(counts.by_size.values())
    by_item = list(counts.by_item)
    for item in question.given:
        by_item[item] = total
    twins = enumeration.presolved.twins
    unused = {item for item, count in enumerate(by_item) if not count}
    if counts.status is Status.STOPPED:
        # An item that presolve has kept may be in a reduct that was not reached.
        unused -= {*question.given, *(item for group in twins for item in group)}
        by_item, counts = [], counts._replace(by_size={})
    return Count(
        question,
        enumeration.engine.name,
        by_item=dict(zip(problem.items, map(printable, by_item), strict=False)),
        status=counts.status,
        count=printable(total),
        by_size={
            size + len(question.given): printable(count) for size, count in counts.by_size.items()
        },
        core=problem.known_core,
        unused=problem.named(unused),
        interchangeable=tuple(problem.named(group) for group in sorted(twins) if len(group) > 1),
        reason=question.why_too_large() if counts.status is Status.NO else None,
    )


def count_reducts(
    problem: Problem,
    *,
    given: Selection = (),
    without: Selection = (),
    max_size: int | None = None,
    error: float | None = None,
    measure: Measure | None = None,
    redundancy: int = 1,
    engine: str = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    executor: Any = None,
    work_dir: WorkDir = None,
) -> Count:
    """Count the reducts, by size and by item, without keeping them.

    Args:
        problem: A table, a covering, or any other problem.
        given: Items that are in every answer.
        without: Items that are in no answer.
        max_size: The most items in an answer, counting the given ones.
        error: The share of the rows or clauses, from 0 to 1, that an answer may lose beyond those
            that all the items lose.
        measure: What `error` counts in a table with a decision: `uncertain` rows (the default), or
            `errors` of the majority in each granule.
        redundancy: An answer must still suffice after the loss of one item fewer than this.
        engine: `sat`, `search`, a registered engine, or `auto` to choose by the problem.
        threads: How many to use; by default, one for each core.
        time_limit: Seconds after which the count so far is returned, marked as `stopped`.
        executor: A Dask client or a `concurrent.futures` executor to run the search on.
        work_dir: A folder in which to record progress, and from which to resume.

    Returns:
        The exact `count`, its parts `by_size` and `by_item`, and whether it is `complete`.

    Raises:
        InputError: If a name is unknown, or the options are unusable or contradict each other.

    Example:
        >>> import reducta
        >>> pairs = reducta.Clauses([[2 * i, 2 * i + 1] for i in range(200)])
        >>> reducta.count_reducts(pairs).count == 2**200
        True
    """
    registry.require_listing(engine)
    problem = as_demanded(problem, given, error, measure, redundancy)
    question = Question(problem, given, without, max_size)
    running = Running(engine, threads, executor, work_dir)
    try:
        with (
            Watch.within(time_limit).active(),
            running.enumeration(question, "count") as enumeration,
        ):
            counts = enumeration.count()
    except NoReductError as error:
        return _uncounted(question, engine, Status.NO, str(error))
    except Stopped:
        return _uncounted(question, engine, Status.STOPPED)
    return _named(question, enumeration, counts)
