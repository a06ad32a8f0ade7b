"""A smallest or cheapest reduct, with a proof or an honest bound."""

import math
import warnings
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from reducta.api.asking import question_of
from reducta.api.chosen import Chosen
from reducta.api.heuristic import heuristic_of
from reducta.api.inputs import Costs
from reducta.api.validating import answer_and_validate
from reducta.common.choices import Measure
from reducta.common.names import Selection, counted
from reducta.common.status import Status
from reducta.engines import registry
from reducta.engines.minimum.of_encoding import find_minimum
from reducta.engines.parallel.workers import Workers, workers_for
from reducta.engines.tradeoff.cheapest import cheapest_within
from reducta.problems.close_pairs import close_pairs
from reducta.problems.problem import InputWarning, Problem
from reducta.problems.table import Table
from reducta.questions.on_loss import on_loss
from reducta.questions.question import NoReductError, Question, plain
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import Watch


@dataclass(frozen=True, eq=False, repr=False)
class Minimum(Chosen):
    """A cheapest reduct or, after a stop, the best so far.

    Attributes:
        status: COMPLETE if the reduct is proved cheapest; NO, if none meets the options; or
            STOPPED.
        reduct: The names, with the given ones, in the items' order. None if there is a `reason`,
            or if the work was stopped before any was found.
        cost: The cost of its items that were not given. Without costs, each costs 1.
        reason: Why no reduct meets the options, if none does.
        lower_bound: No reduct that meets the options costs less, even after a stop.
        engine: The engine chosen last, or the requested name if the work ended before a choice.
        engine_ran: False if presolve and the first bounds were enough, or a stop came first.
        optimal: Whether there is a reduct, and it is proved that none costs less.
        validation: With `validate`, how this way of choosing does on new rows and by luck.

    Example:
        >>> import reducta
        >>> best = reducta.minimum_reduct(reducta.Clauses([["a", "b"], ["b", "c"]]))
        >>> best.reduct, best.cost, best.lower_bound, best.optimal
        (('b',), 1, 1, True)
    """

    lower_bound: int | float = 0
    engine: str = registry.AUTO
    optimal: bool = False
    engine_ran: bool = False

    def to_dict(self) -> dict[str, Any]:
        """As `--format json` writes it: names are strings."""
        return super().to_dict() | {
            "lower_bound": self.lower_bound,
            "optimal": self.optimal,
            "engine": self.engine,
        }

    def in_plain_words(self) -> str:
        """What these items are enough for and, after a stop, what the lower bound means."""
        question, text = self.question, super().in_plain_words()
        if self.optimal or not text:
            return text
        better, least = "cheaper", f"that costs under {self.lower_bound}"
        if not question.priced:
            fewest = math.ceil(self.lower_bound) + len(question.given)
            better, least = "smaller", f"with fewer than {counted(fewest, question.problem.noun)}"
        text += f"; a {better} answer may exist"
        return f"{text}, but none {least}" if self.lower_bound else text

    def summary(self) -> str:
        """The size, the cost and the proof or the bound, or why there is no reduct."""
        if self.reason:
            return super().summary()
        proof = "proved minimum"
        if not self.optimal:
            proof = f"partial, not proved; lower bound {self.lower_bound}"
        means = "no engine needed" if self.optimal else "no engine ran"
        if self.engine_ran:
            means = f"engine {self.engine}"
        return self._with_verdict(f"{super().summary()}; {proof}; {means}")


def _at_most(bound: Fraction) -> int | float:
    """A bound as a plain number whose digits are not above it, so that it stays true."""
    number = plain(bound)
    return number if Fraction(str(number)) <= bound else math.nextafter(number, 0)


def _note_near_duplicates(problem: Problem) -> None:
    """Say which objects make a panel large. The summary names those that nothing tells apart."""
    if isinstance(problem, Table) and problem.decision_column is None:
        for note in close_pairs(problem).near_duplicates():
            warnings.warn(note, InputWarning, stacklevel=4)


def minimum_of(question: Question, engine: str, workers: Workers) -> Minimum:
    """The answer of `minimum_reduct` to a question, under the active watch."""
    try:
        encoding, direct = question.encoding(), on_loss(question, engine)
        _note_near_duplicates(question.problem)
    except NoReductError as error:
        return Minimum(question, Status.NO, reason=str(error), engine=engine)
    except Stopped:
        return Minimum(question, Status.STOPPED, engine=engine)

    def priced(total: int) -> int | float:
        return plain(total * question.unit)

    if direct:
        best = cheapest_within(*direct, workers, priced=priced)
    else:
        best = find_minimum(encoding, question.costs, question.room, engine, workers, priced=priced)
    if best.status is Status.NO:
        return Minimum(question, Status.NO, reason=question.why_too_large(), engine=best.engine)
    bound = best.lower * question.unit
    if best.reduct is None:
        return Minimum(
            question,
            best.status,
            lower_bound=_at_most(bound),
            engine=best.engine,
            engine_ran=best.engine_ran,
        )
    cost = question.cost_of(best.reduct)
    return Minimum(
        question,
        best.status,
        question.whole(best.reduct),
        plain(cost),
        lower_bound=plain(cost) if best.status is Status.COMPLETE else _at_most(min(bound, cost)),
        engine=best.engine,
        optimal=best.status is Status.COMPLETE,
        engine_ran=best.engine_ran,
    )


def minimum_reduct(
    problem: Problem,
    costs: Costs | None = None,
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
    validate: bool = False,
    seed: int = 0,
) -> Minimum:
    """Find a smallest reduct or, with costs, a cheapest, and prove that it is.

    Args:
        problem: A table, a covering, or any other problem.
        costs: From item to cost, as a mapping, a Series or the path of a file. By default, those
            that the problem carries, or else 1 each.
        given: Items that are in every answer.
        without: Items that are in no answer.
        max_size: The most items in an answer, counting the given ones.
        error: The share of the rows or clauses, from 0 to 1, that an answer may lose beyond those
            that all the items lose.
        measure: What `error` counts in a table with a decision: `uncertain` rows (the default), or
            `errors` of the majority in each granule.
        redundancy: An answer must still suffice after the loss of one item fewer than this.
        engine: `sat`, `ilp`, `search`, a registered engine, or `auto` to choose by the problem.
        threads: How many to use; by default, one for each core.
        time_limit: Seconds after which the best reduct so far is returned, with a lower bound.
        executor: A Dask client or a `concurrent.futures` executor to run the search on.
        validate: Whether to measure how this way of choosing does on held-out rows, and what size
            it gives for shuffled decisions. It needs a table with a decision. Under a time limit,
            the first search gets a third of the time.
        seed: Decides the folds and the shuffles of `validate`.

    Returns:
        The reduct with its `cost`, and whether it is proved `optimal`. If `reduct` is None,
        `reason` says why, or else the time ran out.

    Raises:
        InputError: If a name is unknown, or the options are unusable or contradict each other.

    Example:
        >>> import reducta
        >>> clauses = reducta.Clauses([["a", "b"], ["b", "c"]])
        >>> reducta.minimum_reduct(clauses, {"a": 1, "b": 2.5, "c": 1}).reduct
        ('a', 'c')
    """
    registry.find(engine)  # An unknown name is refused before any work.
    question = question_of(problem, given, without, max_size, error, measure, redundancy, costs)
    with Watch.within(time_limit).active(), workers_for(threads, executor) as workers:
        ask = partial(minimum_of, engine=engine, workers=workers)
        return answer_and_validate(question, ask, heuristic_of, seed) if validate else ask(question)
