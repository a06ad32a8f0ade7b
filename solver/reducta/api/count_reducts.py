"""The whole picture: count the reducts by size and by item, or estimate those numbers."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, overload

from reducta.api.asking import question_of
from reducta.api.count import Count, count_of, uncounted
from reducta.api.estimate import Estimate, estimate_of
from reducta.common.choices import Measure
from reducta.common.dialect import option
from reducta.common.interrupts import STOPS
from reducta.common.names import Selection
from reducta.common.status import Status
from reducta.engines import registry
from reducta.engines.estimating.few import listed_if_few
from reducta.engines.estimating.figures import Figures, exact_figures
from reducta.engines.listing.enumeration import Enumeration
from reducta.problems.problem import Problem
from reducta.questions.question import NoReductError, Question, require_count, require_seed
from reducta.questions.running import Running, WorkDir
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import Watch
from reducta_encodings.sets import bitsets

# Close enough for any use of so large a number, and a matter of seconds on most tables.
DEFAULT_MARGIN = 0.02
# An estimate is given to five digits, so a narrower interval could not be shown.
_LEAST_MARGIN = 0.0001


@overload
def count_reducts(
    problem: Problem, *, estimate: Literal[False] = False, **options: Any
) -> Count: ...
@overload
def count_reducts(problem: Problem, *, estimate: Literal[True], **options: Any) -> Estimate: ...
@overload
def count_reducts(problem: Problem, *, estimate: bool, **options: Any) -> Count | Estimate: ...
def count_reducts(  # type: ignore[misc]  # The overloads leave the other options open.
    problem: Problem,
    *,
    given: Selection = (),
    without: Selection = (),
    max_size: int | None = None,
    error: float | None = None,
    measure: Measure | None = None,
    redundancy: int = 1,
    estimate: bool = False,
    margin: float | None = None,
    probes: int | None = None,
    seed: int = 0,
    engine: str = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    executor: Any = None,
    work_dir: WorkDir = None,
) -> Count | Estimate:
    """Count the reducts, by size and by item, without keeping them; or estimate all that.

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
        estimate: Estimate from random probes, unless counting is as quick.
        margin: The estimate stops once its 95% interval is within this part of it; by default 0.02.
        probes: It stops after this many probes of each large component, in place of a margin.
        seed: Fixes the probes. With no time limit, it gives the same estimate on any threads.
        engine: `sat`, `search`, a registered engine, or `auto` to choose by the problem.
        threads: How many to use; by default, one for each core.
        time_limit: Seconds after which the count so far is returned, marked as `stopped`. An
            estimate is returned with the interval that it has reached.
        executor: A Dask client or a `concurrent.futures` executor to run the search on.
        work_dir: A folder in which to record progress, and from which to resume.

    Returns:
        The exact `count`, its parts `by_size` and `by_item`, and whether it is `complete`. With
        `estimate`, an `Estimate`, which has an `interval`, `by_size` and `shares`.

    Raises:
        InputError: If a name is unknown, the options are unusable or contradict each other, or
            the clauses are too large to estimate.

    Example:
        >>> import reducta
        >>> pairs = reducta.Clauses([[2 * i, 2 * i + 1] for i in range(200)])
        >>> reducta.count_reducts(pairs).count == 2**200
        True
    """
    registry.require_listing(engine)
    require_seed(seed)
    _check_stopping(estimate, margin, probes, work_dir)
    question = question_of(problem, given, without, max_size, error, measure, redundancy)
    running = Running(engine, threads, executor, work_dir)
    with Watch.within(time_limit).active():
        if estimate:
            return _estimated(question, running, seed, float(margin or DEFAULT_MARGIN), probes)
        return _counted(question, running, seed)


def _check_stopping(estimate: bool, margin: object, probes: int | None, work_dir: WorkDir) -> None:
    require_count(probes, "probes", least=1)
    if margin is not None and not (isinstance(margin, Real) and _LEAST_MARGIN <= float(margin) < 1):
        raise InputError(
            f"{option('margin')} must be a share from {_LEAST_MARGIN} up to 1, such as 0.05 for "
            f"±5%, not {margin!r}"
        )
    for keyword, value in (("margin", margin), ("probes", probes)):
        if value is not None and not estimate:
            raise InputError(f"{option(keyword)} goes with {option('estimate', True)}")
    if margin is not None and probes is not None:
        raise InputError(f"{option('margin')} and {option('probes')} contradict each other")
    if estimate and work_dir is not None:
        raise InputError(
            f"{option('estimate', True)} and {option('work_dir')} contradict each other: "
            "only an exact count resumes"
        )


def _counted(question: Question, running: Running, seed: int) -> Count:
    try:
        with running.enumeration(question, "count") as enumeration:
            enumeration.seed = seed
            counts = enumeration.count()
    except NoReductError as error:
        return uncounted(question, running.engine, Status.NO, str(error))
    except STOPS:
        return uncounted(question, running.engine, Status.STOPPED)
    return count_of(question, enumeration, counts)


def _estimated(
    question: Question, running: Running, seed: int, margin: float, probes: int | None
) -> Estimate:
    problem = question.problem
    try:
        with running.enumeration(question, "count") as enumeration:
            figures, stopped = _figures(enumeration, seed, margin, probes)
    except NoReductError as error:
        zeros = dict.fromkeys(problem.items, 0.0)
        none = Estimate(question, running.engine, Status.NO, 0, (0, 0), 0.0, {}, zeros, zeros)
        return replace(none, exact=True, core=problem.known_core, reason=str(error))
    except STOPS:
        return Estimate(question, running.engine, core=problem.known_core)
    engine, twins = enumeration.engine.name, enumeration.twins
    return estimate_of(question, engine, twins, figures, stopped)


def _figures(
    enumeration: Enumeration, seed: int, margin: float, probes: int | None
) -> tuple[Figures, bool]:
    """The estimate, and whether a stop ended the work on it."""
    every = listed_if_few(enumeration)
    if every is not None:
        by_size = Counter(sorted(bitsets.sizes(every).tolist()))
        return exact_figures(by_size, bitsets.frequencies(every, enumeration.items).tolist()), False
    estimator, stopped = enumeration.estimator(seed), True
    with suppress(*STOPS):
        steps = estimator.with_probes(probes) if probes else estimator.to_margin(margin)
        estimator.run(steps, "Estimating the count")
        stopped = False
    return estimator.figures(), stopped
