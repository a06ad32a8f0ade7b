"""`info`: how the data was understood."""

from reducta.problems.descriptions import Info
from reducta.problems.problem import Problem
from reducta.questions.question import require_problem


def info(problem: Problem) -> Info:
    """Say how the data was read, before any reduct of it is trusted.

    Args:
        problem: Any problem.

    Returns:
        The facts. A table adds γ, the conflicting rows, and each column's kind and its part in γ.
        With no decision, it adds the rows that nothing tells apart and the share that are unique.
        A covering adds each object's neighbourhood and minimal description.

    Raises:
        InputError: If this is not a problem.

    Example:
        >>> import pandas as pd, reducta
        >>> frame = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "no", "yes"]})
        >>> reducta.info(reducta.Table(frame, "d")).to_frame()[["name", "role", "distinct"]]
          name      role  distinct
        0    a      item         2
        1    b      item         2
        2    d  decision         2
    """
    require_problem(problem)
    return problem.describe()
