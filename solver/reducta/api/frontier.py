"""What is lost with fewer items: the best set of each size, with a proof or an honest bound."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from reducta.api.inputs import Costs, costs_from
from reducta.common.choices import Measure
from reducta.common.dialect import option
from reducta.common.interrupts import STOPS
from reducta.common.names import Selection, counted
from reducta.common.status import Status
from reducta.engines.parallel.workers import Workers, workers_for
from reducta.engines.tradeoff.frontier import Tradeoff
from reducta.problems.measures import Gauge, gauge_of, require_plain_meaning
from reducta.problems.problem import Problem
from reducta.questions.costs import exact_cost
from reducta.questions.on_loss import ground_of
from reducta.questions.question import Question, plain
from reducta.results.base import Result, aligned, joined, strings
from reducta_encodings.runtime.watch import Overtime, Watch


class FrontierPoint(NamedTuple):
    """The best set of one size.

    Attributes:
        size: How many items it has, with the given ones. Under a budget it may have fewer.
        items: Their names, in the items' order.
        cost: The cost of those that were not given. Without costs, each costs 1.
        loss: How many rows or clauses it loses, of them all.
        share_kept: The share of all the rows or clauses that it does not lose.
        bound: No set of this size that meets the options loses less, even after a stop.
        optimal: Whether the loss is proved least, which is when it equals the bound.

    Example:
        >>> import reducta
        >>> reducta.frontier(reducta.Clauses([["a"], ["a"], ["a"], ["b"]])).points[0]
        FrontierPoint(size=1, items=('a',), cost=1, loss=1, share_kept=0.75, bound=1, optimal=True)
    """

    size: int
    items: tuple[Hashable, ...]
    cost: int | float
    loss: int
    share_kept: float
    bound: int
    optimal: bool


@dataclass(frozen=True, eq=False, repr=False)
class Frontier(Result):
    """What `frontier` returns. Iterating over it gives its points.

    Attributes:
        question: The problem and the choices that this answers.
        gauge: What the loss counts, and how it is put in words.
        status: COMPLETE if every point is proved; NO, if no set meets the options; or STOPPED.
        points: One for each size, rising. The sets need not be nested.
        budget: The most that a set might cost, or None.
        least_loss: What all the items that may be used lose together; None after an early stop.
        bound: No set within all the limits loses less; None after an early stop.
        reason: Why there is no point, if no set meets the options.
        fell_back: Whether uncertain rows are counted because errors do not apply to the table.

    Example:
        >>> import reducta
        >>> found = reducta.frontier(reducta.Clauses([["a"], ["a", "b"], ["c"]]))
        >>> found.measure, [point.loss for point in found], found.best.items
        ('uncovered', [1, 0], ('a', 'c'))
    """

    question: Question
    gauge: Gauge
    status: Status = Status.STOPPED
    points: list[FrontierPoint] = field(default_factory=list)
    budget: int | float | None = None
    least_loss: int | None = None
    bound: int | None = None
    reason: str | None = None
    fell_back: bool = False

    def __iter__(self) -> Iterator[FrontierPoint]:
        return iter(self.points)

    @property
    def measure(self) -> str:
        """What the loss counts: `uncertain`, `errors`, `not-unique` or `uncovered`."""
        return self.gauge.name

    @property
    def best(self) -> FrontierPoint | None:
        """The smallest set of the least loss within the size and the budget, if there is any."""
        return min(self.points, key=lambda point: point.loss, default=None)

    def _entries(self) -> list[dict[str, Any]]:
        return [point._asdict() | {"items": strings(point.items)} for point in self.points]

    def to_dict(self) -> dict[str, Any]:
        """As `--format json` writes it: names are strings."""
        facts: dict[str, Any] = {
            "measure": self.measure,
            "total": self.gauge.total,
            "least_loss": self.least_loss,
            "frontier": self._entries(),
            "complete": not self.stopped,
        }
        if self.budget is not None:
            facts |= {"budget": self.budget, "bound": self.bound}
        return facts | ({"reason": self.reason} if self.reason else {})

    def json_lines(self) -> Iterator[list[Any]]:
        """A line for each point."""
        yield [{"measure": self.measure} | entry for entry in self._entries()]

    def to_frame(self) -> pd.DataFrame:
        """A row for each point."""
        return pd.DataFrame(self.points, columns=list(FrontierPoint._fields))

    def in_plain_words(self) -> str:
        """What the sets are best at, and what their loss counts."""
        if self.best is None:
            return ""
        things, kept = self.gauge.things, self.gauge.kept
        best = "best found" if self.stopped else "best"
        return f"each set is the {best} of its size; its loss is the {things} not {kept}"

    def summary(self) -> str:
        """The measure, what the best set keeps, and how much is proved."""
        if self.reason:
            return f"no set meets the options: {self.reason}"
        if (best := self.best) is None or self.least_loss is None:
            return "stopped before any set was found"
        gauge, noun = self.gauge, self.question.problem.noun
        facts = [f"{counted(len(self.points), 'size')}, by the measure {self.measure}"]
        if self.fell_back:
            facts[0] += ", since errors needs granules that do not overlap"
        within = "" if self.budget is None else f" at cost {best.cost} of {self.budget}"
        facts.append(
            f"with {counted(len(best.items), noun)}{within}, {gauge.terms(best.loss).words}"
        )
        if best.loss > self.least_loss:
            others = " that may be used" if self.question.without else ""
            facts.append(f"{gauge.percent_kept(self.least_loss)} with all the {noun}s{others}")
        return "; ".join([*facts, self._proof(best)])

    def _proof(self, best: FrontierPoint) -> str:
        if not self.stopped:
            return "proved best"
        text = f"partial, {sum(point.optimal for point in self.points):,} proved best"
        if self.budget is not None and self.bound != best.loss:
            text += f", and no set within the budget loses under {self.bound:,}"
        return text

    def __str__(self) -> str:
        if not self.points:
            return ""
        gauge = self.gauge
        columns: dict[str, list[object]] = {"size": [point.size for point in self]}
        if self.question.priced:
            columns["cost"] = [point.cost for point in self]
        columns[f"{gauge.things} {gauge.kept}"] = [gauge.percent_kept(each.loss) for each in self]
        columns["loss"] = [point.loss for point in self]
        if self.stopped:
            columns["bound"] = ["proved" if point.optimal else point.bound for point in self]
        columns[f"{self.question.problem.noun}s"] = [joined(point.items) for point in self]
        return aligned([list(columns), *zip(*columns.values(), strict=True)])


def frontier_of(
    question: Question, measure: Measure | None, budget: object, workers: Workers
) -> Frontier:
    """The answer of `frontier` to a question, under the active watch."""
    gauge = gauge_of(question.problem, measure, "a frontier", default="errors")
    require_plain_meaning(question.problem, "a frontier")
    known: dict[str, Any] = {"fell_back": measure is None and gauge.name == "uncertain"}
    units = None
    if budget is not None:
        exact = exact_cost(budget, option("budget"))
        units, known["budget"] = exact // question.unit, plain(exact)
    if question.room is not None and question.room < 0:
        reason = question.why_too_many_given()
        return Frontier(question, gauge, Status.NO, reason=reason, **known)
    tradeoff = None
    with suppress(*STOPS):
        # A greedy set of each size is the least that is worth giving, so it gets the overtime.
        with Overtime.granted():
            ground = ground_of(question, gauge.loss)
            tradeoff = Tradeoff(ground, units)
            tradeoff.start()
        tradeoff.prove(workers)
    if tradeoff is None:
        return Frontier(question, gauge, **known)
    points = []
    for size, chosen, loss, bound in tradeoff.points():
        names, cost = question.problem.named(chosen), plain(question.cost_of(ground.added(chosen)))
        kept = gauge.share_kept(loss)
        points.append(FrontierPoint(size, names, cost, loss, kept, bound, bound == loss))
    status = Status.COMPLETE if tradeoff.proved else Status.STOPPED
    known |= {"least_loss": tradeoff.floor, "bound": tradeoff.least_bound}
    return Frontier(question, gauge, status, points, **known)


def frontier(
    problem: Problem,
    costs: Costs | None = None,
    *,
    measure: Measure | None = None,
    max_size: int | None = None,
    budget: float | str | None = None,
    given: Selection = (),
    without: Selection = (),
    threads: int | None = None,
    time_limit: float | None = None,
) -> Frontier:
    """Find the set of each size that loses the fewest rows or clauses, and prove that it does.

    The sizes run from 1, or from that of the given items, until more items would save nothing.

    Args:
        problem: A table, a set cover or clauses.
        costs: From item to cost, as a mapping, a Series or the path of a file. By default, those
            that the problem carries. They decide nothing unless there is a budget.
        measure: What is lost in a table with a decision: `errors`, the rows outside the majority
            of their granule, or `uncertain`, the rows outside the positive region. The default is
            `errors` if only equal values match, and else `uncertain`. Other tables lose the rows
            that are not unique, and a set cover or clauses lose what is not covered.
        max_size: The largest size, counting the given items.
        budget: The most that a set may cost. Given items are free. Without costs, each costs 1.
        given: Items that are in every set.
        without: Items that are in no set.
        threads: How many to use; by default, one for each core.
        time_limit: Seconds after which the best set so far of each size is returned, with a bound.

    Returns:
        The `points`, each with its `items`, `loss` and `share_kept`, and the `best` of them.

    Raises:
        InputError: If a name is unknown, the options are unusable or contradict each other, or
            the problem has no loss.

    Example:
        >>> import reducta
        >>> suite = reducta.SetCover({"a": {1, 2, 3, 4}, "b": {1, 2, 5}, "c": {3, 4, 6}})
        >>> [(point.items, point.loss) for point in reducta.frontier(suite)]
        [(('a',), 2), (('b', 'c'), 0)]
    """
    question = Question(problem, given, without, max_size, costs_from(costs))
    with Watch.within(time_limit).active(), workers_for(threads) as workers:
        return frontier_of(question, measure, budget, workers)
