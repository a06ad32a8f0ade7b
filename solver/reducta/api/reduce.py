"""The data cut down to a reduct."""

import os
from pathlib import Path

import pandas as pd

from reducta.api.minimum_reduct import minimum_reduct
from reducta.common.names import Selection
from reducta.io.files import draft, require_file_name
from reducta.io.writers.data import writer_for
from reducta.problems.problem import Problem
from reducta.problems.set_cover import SetCover
from reducta.questions.question import require_problem
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import Overtime


def reduce(
    problem: Problem, items: Selection = None, path: str | os.PathLike[str] | None = None
) -> pd.DataFrame:
    """Cut a table, a covering or a family down to some items, keeping every row and the decision.

    Args:
        problem: What to cut down. A family that was made from a table gives that table's columns.
        items: The items to keep; by default, those of a minimum reduct.
        path: A file to write too: `.csv`, `.tsv`, `.xlsx`, `.parquet` or, for a covering, `.cxt`
            or `.json`, with `.gz` if wanted. It is written whole or not at all. If the data was
            read with `transpose`, this file has the items in its rows too.

    Returns:
        The original values, with the objects' names as the index. A column of a text file holds
        numbers if that loses no digit, and else its text. A set cover that was read from pairs
        gives the pairs of those items.

    Raises:
        InputError: If an item is unknown, or the data cannot be written to `path`.
        Stopped: If the time is up first.

    Example:
        >>> import reducta
        >>> frame = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "no", "yes"]})
        >>> reducta.reduce(reducta.Table(frame, "d"))
           a    d
        0  0   no
        1  0   no
        2  1  yes
    """
    require_problem(problem)
    if path is not None:
        require_file_name(path, "reduce")
    if items is not None:
        items = problem.item_names.each(items)
        problem = problem.with_items(items)
    write = writer_for(problem, path, for_a_reduct=items is None)
    if items is None and (items := minimum_reduct(problem).reduct) is None:
        raise Stopped
    with Overtime.granted():
        if isinstance(problem, SetCover) and problem.is_long:
            frame = problem.to_pairs(items)
        else:
            frame = problem.to_frame(items)
        if path is not None:
            with draft(Path(path)) as written:
                write(items, written.stream)
    return frame
