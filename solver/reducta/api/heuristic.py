"""One reduct, quickly; or a minimal set that loses only a little of the positive region."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from numbers import Real
from typing import Any, get_args

import numpy as np

from reducta.api.chosen import Chosen
from reducta.api.inputs import Costs, costs_from
from reducta.api.validating import answer_and_validate
from reducta.common.choices import HeuristicMethod, Measure
from reducta.common.dialect import option
from reducta.common.names import Selection, counted, one_of
from reducta.common.status import Status
from reducta.engines.minimum import find_minimum
from reducta.engines.parallel.workers import Workers
from reducta.engines.registry import AUTO
from reducta.problems.problem import Problem
from reducta.questions.question import NoReductError, Question, plain
from reducta.questions.strictness import as_demanded
from reducta_encodings.kinds.restriction import Restricted
from reducta_encodings.presolve import greedy
from reducta_encodings.relations.decisions_met import conflicting
from reducta_encodings.runtime.errors import InputError, Stopped
from reducta_encodings.runtime.watch import Watch
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import DenseStore


@dataclass(frozen=True, eq=False, repr=False)
class Heuristic(Chosen):
    """A reduct that is minimal, but perhaps not the smallest.

    Attributes:
        status: COMPLETE if there is a reduct; NO, if none meets the options; or STOPPED.
        reduct: The names, with the given ones, in the items' order. None if there is a `reason`,
            or if the work was stopped.
        cost: The cost of its items that were not given. Without costs, each costs 1.
        reason: Why no reduct meets the options, if none does.
        method: `matrix` or `partition`; or `minimum`, where the greedy reduct passed `max_size`
            and an exact engine found a smaller one.
        loss: With `error`, the share of the rows that left the positive region.
        validation: With `validate`, how this way of choosing does on new rows and by luck.

    Example:
        >>> import reducta
        >>> reducta.heuristic(reducta.Clauses([["a", "b"], ["b", "c"]]))
        <Heuristic: a reduct of 1 item; not proved smallest; method matrix>
    """

    method: str = "auto"
    loss: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """As `--format json` writes it: names are strings."""
        facts = super().to_dict() | {"method": self.method}
        return facts if self.loss is None else facts | {"loss": self.loss}

    def summary(self) -> str:
        """The size, the cost, any loss and the method, or why there is no reduct."""
        text = super().summary()
        if self.reduct is None:
            return text
        if self.loss:  # A set that loses rows is no reduct, and is not called one.
            text = self._with_cost(f"a minimal set of {counted(len(self.reduct), 'column')}")
        if self.loss is not None:
            text += f"; {self.loss:.2%} of the rows leave the positive region"
        return self._with_verdict(f"{text}; not proved smallest; method {self.method}")


def _without_loss(question: Question, method: HeuristicMethod) -> tuple[list[int], str]:
    """A completion, and the method that found it."""
    encoding = question.encoding()
    costs = question.costs if question.priced else None
    if method == "auto":
        method = "partition" if encoding.greedy_needs_no_matrix() else "matrix"
    if method == "matrix":
        chosen = greedy.by_matrix(encoding.build_matrix().clauses, costs)
    else:
        chosen, _ = greedy.by_partition(encoding, costs)
    if question.room is None or len(chosen) <= question.room:
        return chosen, method
    # A large greedy reduct does not show that there is no small one. Only an exact engine can.
    ones, room = np.ones(question.items, np.int64), question.room
    best = find_minimum(encoding, ones, room, AUTO, Workers(), good_enough=room)
    if best.status is Status.NO:
        raise NoReductError(question.why_too_large())
    if best.reduct is None:
        raise Stopped
    return best.reduct, "minimum"


def _within_error(question: Question, error: float) -> tuple[list[int], float]:
    """A minimal completion that loses at most this share of the rows, and the share it loses."""
    table = question.problem.as_table(option("error"))
    if table.preserve != "positive-region":
        raise InputError(
            f"{option('error')} is a share of a table's positive region, so that must be preserved"
        )
    if not isinstance(error, Real) or not 0 <= error <= 1:
        raise InputError(f"{option('error')} must be a share from 0 to 1, not {error!r}")
    if question.max_size is not None:
        raise InputError(
            f"{option('error')} and {option('max_size')} contradict each other: "
            "the error decides the size"
        )
    decision = table.require_decision(option("error")).attribute()
    rows = len(table.objects)
    allowance = int(Fraction(str(error)) * rows)
    always_outside = int(table.conflicts.sum())

    def lost(chosen: Sequence[int]) -> int:
        attributes = [table.attributes[item] for item in (*question.given, *chosen)]
        return int(conflicting(attributes, decision).sum()) - always_outside

    allowed = sorted(set(range(question.items)) - set(question.without))
    if (least := lost(allowed)) > allowance:
        raise NoReductError(f"the allowed columns lose {least / rows:.2%} of the rows")
    encoding = Restricted(table.encoding, question.given, question.without)
    choices = (item for item, _ in greedy.choices(encoding, question.costs))
    chosen: list[int] = []
    while lost(chosen) > allowance:
        item = next(choices, None)
        if item is None:
            # The choices may end early, on pairs that only the excluded columns tell apart.
            item = min(set(allowed) - {*question.given, *chosen})
        chosen.append(item)
    no_clauses = DenseStore(bitsets.empty(question.items), question.items)
    chosen = greedy.prune(chosen, no_clauses, lambda rest: lost(rest) <= allowance)
    return chosen, lost(chosen) / rows


def heuristic_of(
    question: Question, method: HeuristicMethod = "auto", error: float | None = None
) -> Heuristic:
    """The answer of `heuristic` to a question, under the active watch."""
    try:
        if error is None:
            chosen, used = _without_loss(question, method)
            loss = None
        else:
            chosen, loss = _within_error(question, error)
            used = "partition"
    except NoReductError as reason:
        return Heuristic(question, Status.NO, reason=str(reason), method=method)
    except Stopped:
        return Heuristic(question, Status.STOPPED, method=method)
    reduct, cost = question.whole(chosen), plain(question.cost_of(chosen))
    return Heuristic(question, Status.COMPLETE, reduct, cost, method=used, loss=loss)


def heuristic(
    problem: Problem,
    costs: Costs | None = None,
    *,
    given: Selection = (),
    without: Selection = (),
    max_size: int | None = None,
    method: HeuristicMethod = "auto",
    error: float | None = None,
    measure: Measure | None = None,
    redundancy: int = 1,
    time_limit: float | None = None,
    validate: bool = False,
    seed: int = 0,
) -> Heuristic:
    """Find one reduct quickly: choose items greedily, and then drop those that are not needed.

    Args:
        problem: A table, a covering, or any other problem.
        costs: From item to cost, as a mapping, a Series or the path of a file. By default, those
            that the problem carries, or else 1 each.
        given: Items that are in every answer.
        without: Items that are in no answer.
        max_size: The most items in an answer, counting the given ones.
        method: `matrix` is Algorithm 4.7 on the simplified matrix, `partition` works from the rows
            with no matrix, and `auto` takes the quicker.
        error: The share of the rows or clauses, from 0 to 1, that an answer may lose beyond those
            that all the items lose.
        measure: What `error` counts in a table with a decision: `uncertain` rows (the default), or
            `errors` of the majority in each granule.
        redundancy: An answer must still suffice after the loss of one item fewer than this.
        time_limit: Seconds after which the work is given up.
        validate: Whether to measure how this way of choosing does on held-out rows, and what size
            it gives for shuffled decisions. It needs a table with a decision.
        seed: Decides the folds and the shuffles of `validate`.

    Returns:
        The reduct with its `cost` and `method`. If `reduct` is None, `reason` says why, or else
        the time ran out.

    Raises:
        InputError: If a name is unknown, or the options are unusable or contradict each other.

    Example:
        >>> import reducta
        >>> clauses = reducta.Clauses([["a", "b"], ["b", "c"]])
        >>> found = reducta.heuristic(clauses, {"a": 1, "b": 5, "c": 1})
        >>> found.reduct, found.cost
        (('a', 'c'), 2)
    """
    one_of(method, get_args(HeuristicMethod), option("method"))
    if error is not None and method == "matrix":
        raise InputError(
            f"{option('error')} and {option('method', 'matrix')} contradict each other: "
            "clauses count no rows"
        )
    problem = as_demanded(problem, given, None, measure, redundancy)
    question = Question(problem, given, without, max_size, costs_from(costs))
    ask = partial(heuristic_of, method=method, error=error)
    with Watch.within(time_limit).active():
        return answer_and_validate(question, ask, None, seed) if validate else ask(question)
