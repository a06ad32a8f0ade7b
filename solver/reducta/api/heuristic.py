"""One reduct, quickly; or a minimal set that loses only a little."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np

from reducta.api.chosen import Chosen
from reducta.api.inputs import Costs, costs_from
from reducta.api.validating import answer_and_validate
from reducta.common.choices import HeuristicMethod, Measure
from reducta.common.dialect import option
from reducta.common.names import Selection, one_of
from reducta.common.status import Status
from reducta.engines.minimum import Optimum, find_minimum
from reducta.engines.parallel.workers import Workers
from reducta.engines.registry import AUTO
from reducta.engines.tradeoff.cheapest import cheapest_within
from reducta.engines.tradeoff.ground import Ground
from reducta.problems.problem import Problem
from reducta.questions.on_loss import on_loss
from reducta.questions.question import NoReductError, Question, plain
from reducta.questions.strictness import as_demanded
from reducta_encodings.presolve import greedy
from reducta_encodings.runtime.errors import InputError, Stopped
from reducta_encodings.runtime.watch import Watch


@dataclass(frozen=True, eq=False, repr=False)
class Heuristic(Chosen):
    """A reduct that is minimal, but perhaps not the smallest.

    Attributes:
        status: COMPLETE if there is a reduct; NO, if none meets the options; or STOPPED.
        reduct: The names, with the given ones, in the items' order. None if there is a `reason`,
            or if the work was stopped.
        cost: The cost of its items that were not given. Without costs, each costs 1.
        reason: Why no reduct meets the options, if none does.
        method: `matrix` or `partition`, which is any greedy choice without the simplified matrix;
            or `minimum`, where the greedy reduct passed `max_size` and an exact engine found a
            smaller one.
        validation: With `validate`, how this way of choosing does on new rows and by luck.

    Example:
        >>> import reducta
        >>> reducta.heuristic(reducta.Clauses([["a", "b"], ["b", "c"]]))
        <Heuristic: a reduct of 1 item; not proved smallest; method matrix>
    """

    method: str = "auto"

    @property
    def loss(self) -> float | None:
        """With `error`, the share of the rows or clauses lost beyond those that all items lose."""
        facts = self._terms.facts
        if "loss" not in facts:
            return None
        return float(facts["loss"] - facts["least_loss"]) / max(1, int(facts["total"]))

    def to_dict(self) -> dict[str, Any]:
        """As `--format json` writes it: names are strings."""
        facts = super().to_dict() | {"method": self.method}
        if self.loss is not None:
            facts |= {"loss": self.loss, "loss_count": facts["loss"]}
        return facts

    def summary(self) -> str:
        """The size, the cost, what is kept and the method, or why there is no reduct."""
        text = super().summary()
        if self.reduct is None:
            return text
        return self._with_verdict(f"{text}; not proved smallest; method {self.method}")


def _small_enough(question: Question, best: Optimum) -> tuple[list[int], str]:
    """What an exact engine found after the greedy reduct passed the size, and the method."""
    if best.status is Status.NO:
        raise NoReductError(question.why_too_large())
    if best.reduct is None:
        raise Stopped
    return best.reduct, "minimum"


def _by_clauses(question: Question, method: HeuristicMethod) -> tuple[list[int], str]:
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
    return _small_enough(question, best)


def _by_loss(question: Question, ground: Ground, allowed: int) -> tuple[list[int], str]:
    """A minimal completion that loses at most `allowed`, and the method that found it."""
    chosen = ground.quick(allowed)
    if chosen is not None and len(chosen) <= ground.size:
        return ground.added(chosen), "partition"
    ones = np.ones(question.items, np.int64)
    ones[ground.given] = 0
    best = cheapest_within(replace(ground, costs=ones), allowed, Workers(), ground.size)
    return _small_enough(question, best)


def heuristic_of(question: Question, method: HeuristicMethod = "auto") -> Heuristic:
    """The answer of `heuristic` to a question, under the active watch."""
    try:
        direct = on_loss(question)
        chosen, used = _by_loss(question, *direct) if direct else _by_clauses(question, method)
    except NoReductError as reason:
        return Heuristic(question, Status.NO, reason=str(reason), method=method)
    except Stopped:
        return Heuristic(question, Status.STOPPED, method=method)
    reduct, cost = question.whole(chosen), plain(question.cost_of(chosen))
    return Heuristic(question, Status.COMPLETE, reduct, cost, method=used)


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
            "the simplified matrix counts nothing"
        )
    problem = as_demanded(problem, given, error, measure, redundancy)
    question = Question(problem, given, without, max_size, costs_from(costs))
    ask = partial(heuristic_of, method=method)
    with Watch.within(time_limit).active():
        return answer_and_validate(question, ask, None, seed) if validate else ask(question)
