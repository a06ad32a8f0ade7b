"""Just the names of a heuristic reduct, for callers who want no result around them."""

from collections.abc import Hashable

from reducta.api.heuristic import heuristic
from reducta.api.inputs import Costs
from reducta.common.choices import HeuristicMethod, Measure
from reducta.common.names import Selection
from reducta.problems.problem import Problem
from reducta.questions.question import NoReductError
from reducta_encodings.runtime.errors import Stopped


def heuristic_reduct(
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
) -> tuple[Hashable, ...]:
    """Find one reduct quickly, as `heuristic` does, and give just its names.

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

    Returns:
        The names, with the given ones, in the items' order.

    Raises:
        InputError: If a name is unknown, or the options are unusable or contradict each other.
        NoReductError: If no reduct meets the options.
        Stopped: If the time runs out first.

    Example:
        >>> import reducta
        >>> reducta.heuristic_reduct(reducta.Clauses([[1, 2], [1, 3], [2, 4], [3, 5]]))
        (2, 3)
    """
    found = heuristic(
        problem,
        costs,
        given=given,
        without=without,
        max_size=max_size,
        method=method,
        error=error,
        measure=measure,
        redundancy=redundancy,
        time_limit=time_limit,
    )
    if found.reason:
        raise NoReductError(found.reason)
    if found.reduct is None:
        raise Stopped
    return found.reduct
