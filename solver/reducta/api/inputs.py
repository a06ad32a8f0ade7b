"""Turn a path that a caller gives into values, so that nothing further in reads a file.

The readers are imported only when a path is given, because most calls give none.
"""

import os
from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from reducta.io.files import require_file_name
from reducta.problems.problem import Problem
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import in_background

Costs = Mapping[Any, Any] | pd.Series | str | os.PathLike[str]
ReductList = Iterable[Iterable[Hashable]] | str | os.PathLike[str]


def costs_from(costs: Costs | None) -> Mapping[Any, Any] | None:
    """Costs as a `Question` takes them: a file is read, and anything else is passed on.

    Raises:
        InputError: If the file cannot be read.
    """
    if isinstance(costs, str | os.PathLike):
        from reducta.io.readers.lists.list_files import read_costs

        require_file_name(costs, "costs")
        return read_costs(costs)
    # A Series has the `items` of a mapping. Making it a dict would hide a name that is given twice.
    return costs  # type: ignore[return-value]


def reducts_from(reducts: ReductList, problem: Problem) -> Iterable[Iterable[Hashable]]:
    """A list of reducts as collections of names: a file is read, and anything else is passed on.

    Raises:
        InputError: If the file cannot be read, or this is neither a file nor a list.
        Stopped: If the time runs out while it is read.
    """
    if isinstance(reducts, str | os.PathLike):
        from reducta.io.readers.lists.list_files import read_reducts

        require_file_name(reducts, "reducts")
        return in_background(partial(read_reducts, reducts, problem.item_names))
    if not isinstance(reducts, Iterable):
        raise InputError(f"expected a list of reducts, or the name of their file, not {reducts!r}")
    return reducts
