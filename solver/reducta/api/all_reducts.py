"""Every reduct, as a lazy iterator."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from reducta.api.asking import question_of
from reducta.api.led_list import led_list
from reducta.api.reducts import Reducts
from reducta.api.reducts_stream import ListState, Opened
from reducta.common.choices import Measure
from reducta.common.dialect import option
from reducta.common.names import Selection
from reducta.engines import registry
from reducta.engines.parallel.workers import workers_for
from reducta.problems.problem import Problem
from reducta.questions.lease import Lease
from reducta.questions.question import Question
from reducta.questions.running import Running, WorkDir
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import Deferred


@contextmanager
def _opened(
    question: Question, running: Running, lease: Lease | None, state: ListState
) -> Iterator[Opened]:
    # A work folder resumes the lister's own parts, so its list cannot be led.
    if lease is None and question.max_size is not None:
        with workers_for(running.threads, running.executor) as workers:
            if (first := running.first_within_size(question, workers)) is not None:

                def open_whole() -> Opened:
                    source = running.enumeration_from(first, question, workers)
                    return source, source.batches()

                yield led_list(first, question.items, running.engine, open_whole, state)
                return
    opening = running.enumeration(question, "all")
    if lease is not None:
        opening = lease.over(opening)
    with opening as enumeration:
        yield enumeration, enumeration.batches()


def all_reducts(
    problem: Problem,
    *,
    given: Selection = (),
    without: Selection = (),
    max_size: int | None = None,
    error: float | None = None,
    measure: Measure | None = None,
    redundancy: int = 1,
    limit: int | None = None,
    engine: str = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    executor: Any = None,
    work_dir: WorkDir = None,
    sort_up_to: int = 1000,
) -> Reducts:
    """List every reduct, lazily: they are found as they are asked for.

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
        limit: The most reducts to list.
        engine: `sat`, `search`, a registered engine, or `auto` to choose by the problem.
        threads: How many to use; by default, one for each core.
        time_limit: Seconds from this call after which the list ends, marked as `stopped`.
        executor: A Dask client or a `concurrent.futures` executor to run the search on.
        work_dir: A folder in which to record progress, and from which to resume.
        sort_up_to: A list of at most this many comes by size, and then in the items' order.

    Returns:
        An iterator of tuples of names. Once it is used up, `complete` says whether that was all.

    Raises:
        InputError: If a name is unknown, or the options are unusable or contradict each other.

    Example:
        >>> import reducta
        >>> list(reducta.all_reducts(reducta.Clauses([["a", "b"], ["b", "c"]])))
        [('b',), ('a', 'c')]
    """
    registry.require_listing(engine)
    if limit is not None and work_dir is not None:
        raise InputError(
            f"{option('limit')} and {option('work_dir')} contradict each other: "
            "only a whole list resumes"
        )
    question = question_of(problem, given, without, max_size, error, measure, redundancy)
    running = Running(engine, threads, executor, work_dir).for_lazy_list()
    lease = None if work_dir is None else Lease(work_dir)
    opener = partial(_opened, question, running, lease)
    return Reducts(question, opener, limit, sort_up_to, Deferred(time_limit), lease)
