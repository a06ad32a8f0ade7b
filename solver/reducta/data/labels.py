"""The pandas index that holds the names of objects or items."""

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from reducta.data.spelling import refusing_broken_text


def numbered(count: int) -> "pd.Index[Any]":
    """The names of rows that have none: their numbers, from 1."""
    return pd.RangeIndex(1, count + 1)


@refusing_broken_text()
def exact_index(names: Iterable[Hashable]) -> "pd.Index[Any]":
    """An index that changes no name.

    Left to itself, pandas makes floats of integers that stand beside a float or None, so that two
    large ones can become one name. And it makes levels of tuples.
    """
    names = list(names)
    is_mixed = len(set(map(type, names))) > 1
    return pd.Index(names, dtype=object if is_mixed else None, tupleize_cols=False)
