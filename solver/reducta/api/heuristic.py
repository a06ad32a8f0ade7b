"""One reduct, quickly; or a minimal set that loses only a little."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np

from reducta.api.asking import question_of
from reducta.api.chosen import Chosen
from reducta.api.heuristic_working import (
    RecordingGround,
    last_step,
    steps_by_clauses,
    steps_by_loss,
)
from reducta.api.inputs import Costs
from reducta.api.validating import answer_and_validate
from reducta.common.choices import HeuristicMethod, Measure
from reducta.common.dialect import option
from reducta.common.names import Selection, one_of
from reducta.common.status import Status
from reducta.engines.minimum.of_encoding import Optimum, find_minimum
from reducta.engines.parallel.workers import Workers
from reducta.engines.registry import AUTO
from reducta.engines.tradeoff.cheapest import cheapest_within
from reducta.engines.tradeoff.ground import Ground
from reducta.problems.problem import Problem
from reducta.questions.on_loss import on_loss
from reducta.questions.question import NoReductError, Question, plain
from reducta.working.document import Explained, Working, require_small
from reducta.working.parts import Step
from reducta_encodings.presolve import greedy
from reducta_encodings.presolve.greedy_record import Record
from reducta_encodings.runtime.errors import InputError, Stopped
from reducta_encodings.runtime.watch import Watch


@dataclass(frozen=True, eq=False, repr=False)
class Heuristic(Chosen, Explained):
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
        working: With `explain`, each choice and what pruning dropped; and else None.

    Example:
        >>> import reducta
        >>> reducta.heuristic(reducta.Clauses([["a", "b"], ["b", "c"]]))
        <Heuristic: a reduct of 1 item; not proved smallest; method matrix>
    """

    method: str = "auto"
    working: Working | None = None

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
        return facts | self.working_fields()

    def text_pieces(self) -> Iterator[str]:
        """The reduct's line, with any validation and any working under it."""
        if self.reduct is not None or self.working is not None:
            yield f"{self}\n"

    def __str__(self) -> str:
        if self.reduct is None and self.working is not None:
            return str(self.working)  # An empty line would stand for the empty reduct.
        return "\n".join([super().__str__(), *self.working_lines()])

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


def _by_clauses(
    question: Question, asked: HeuristicMethod, steps: list[Step] | None
) -> tuple[list[int], str]:
    """A completion, and the method that found it. The working is added to any `steps`."""
    encoding = question.encoding()
    costs = question.costs if question.priced else None
    method, record = greedy.method_for(encoding, asked), None if steps is None else Record()
    chosen = greedy.reduct(encoding, costs, method, record)
    if steps is not None and record is not None:
        steps += steps_by_clauses(question, record, method, chosen)
    if question.room is None or len(chosen) <= question.room:
        return chosen, method
    # A large greedy reduct does not show that there is no small one. Only an exact engine can.
    ones, room = np.ones(question.items, np.int64), question.room
    best = find_minimum(encoding, ones, room, AUTO, Workers(), good_enough=room)
    return _small_enough(question, best)


def _by_loss(
    question: Question, ground: Ground, allowed: int, steps: list[Step] | None
) -> tuple[list[int], str]:
    """As `_by_clauses`, for a minimal completion that loses at most `allowed`."""
    if steps is None:
        chosen = ground.quick(allowed)
    else:
        recording = RecordingGround.of(ground)
        chosen = recording.quick(allowed)
        steps += steps_by_loss(question, recording, allowed)
    if chosen is not None and len(chosen) <= ground.size:
        return ground.added(chosen), "partition"
    ones = np.ones(question.items, np.int64)
    ones[ground.given] = 0
    best = cheapest_within(replace(ground, costs=ones), allowed, Workers(), ground.size)
    return _small_enough(question, best)


def _answer(question: Question, method: HeuristicMethod, steps: list[Step] | None) -> Heuristic:
    try:
        if direct := on_loss(question):
            chosen, used = _by_loss(question, *direct, steps)
        else:
            chosen, used = _by_clauses(question, method, steps)
    except NoReductError as reason:
        return Heuristic(question, Status.NO, reason=str(reason), method=method)
    except Stopped:
        return Heuristic(question, Status.STOPPED, method=method)
    reduct, cost = question.whole(chosen), plain(question.cost_of(chosen))
    return Heuristic(question, Status.COMPLETE, reduct, cost, method=used)


def heuristic_of(
    question: Question, method: HeuristicMethod = "auto", explain: bool = False
) -> Heuristic:
    """The answer of `heuristic` to a question, under the active watch."""
    if not explain:
        return _answer(question, method, None)
    steps: list[Step] = []
    found = _answer(question, method, steps)
    return replace(found, working=Working([*steps, last_step(found, found.method == "minimum")]))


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
    explain: bool = False,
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
        explain: Whether to keep the `working`: the core, each choice with the counts of its rivals,
            and what pruning dropped. The problem may have at most 40 items.

    Returns:
        The reduct with its `cost` and `method`. If `reduct` is None, `reason` says why, or else
        the time ran out.

    Raises:
        InputError: If a name is unknown, or the options are unusable or contradict each other,
            or there are too many items to explain.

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
    question = question_of(problem, given, without, max_size, error, measure, redundancy, costs)
    if explain:
        require_small(question.items, question.problem.noun)
    ask = partial(heuristic_of, method=method, explain=explain)
    with Watch.within(time_limit).active():
        return answer_and_validate(question, ask, None, seed) if validate else ask(question)
