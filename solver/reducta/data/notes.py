"""What a user should know about a table's values before trusting its reducts."""

from collections.abc import Hashable, Sequence
from itertools import takewhile
from typing import get_args

import numpy as np

from reducta.common.dialect import option
from reducta.common.names import counted, listed
from reducta.data.cells import Cells
from reducta.data.column import Column
from reducta.data.doubts import Doubt, explained
from reducta_encodings.runtime.kernels import Array

# A column with fewer values than this tells too few rows apart to be worth a warning.
_FEWEST_VALUES = 10
# Shares of the rows. With the first, any column is nearly an identifier. With the second, a value
# is shared by at most two rows on average, as with a measurement or with names that repeat.
_IDENTIFYING, _SELDOM_SHARED = 0.9, 0.5
# With this many values, fractions are a measurement and a decision is no set of classes.
_MANY_VALUES = 20
# Rows that describe the columns are fewer than this.
_ROWS_AT_THE_TOP = 10


def _named(columns: Sequence[Column]) -> str:
    noun = "column" if len(columns) == 1 else "columns"
    return f"{noun} " + listed([f"'{column.name}'" for column in columns])


def _has_fraction(numbers: Array) -> bool:
    """One look at a number in the middle settles most columns, without a call to NumPy."""
    return numbers.item(len(numbers) // 2) % 1 > 0 or bool((numbers != numbers.round()).any())


def about_spellings(columns: Sequence[Column]) -> list[str]:
    """A note for each kind of doubt, naming the columns that raise it."""
    notes = []
    columns = [column for column in columns if column.doubts]
    for doubt in get_args(Doubt):
        if doubtful := [column for column in columns if doubt in column.doubts]:
            notes.append(f"{_named(doubtful)}: {explained(doubt, doubtful[0].doubts[doubt])}")
    return notes


def about_decision(decision: Column) -> list[str]:
    """A decision with about a value for each row asks for nearly all rows to be told apart."""
    if decision.distinct < max(_MANY_VALUES, _SELDOM_SHARED * len(decision.codes)):
        return []
    return [
        f"the decision '{decision.name}' has {decision.distinct:,} different values, each a class "
        f"of its own; if it is not the column to predict, name that with {option('decision')}"
    ]


def about_unnamed_rows(names: Cells, column: Hashable) -> list[str]:
    """A note on first rows that have no names, since such rows often describe the columns."""
    top = names.take(np.arange(min(len(names.codes), _ROWS_AT_THE_TOP)))
    texts = top.stripped()
    unnamed = len(list(takewhile(lambda code: not texts[code], top.codes)))
    if unnamed in (0, _ROWS_AT_THE_TOP):
        return []
    return [
        f"{counted(unnamed, 'row')} at the top with no name in column '{column}' read as data; "
        "delete any that only describe the columns"
    ]


def about_trivial_reducts(columns: Sequence[Column]) -> list[str]:
    """Notes on those of these uncut columns that tell nearly all objects apart alone."""
    identifiers, continuous = [], []
    for column in columns:
        if column.distinct < _FEWEST_VALUES or column.matching.tolerance is not None:
            continue
        numbers, share = column.numbers, column.distinct / len(column.codes)
        fractional = numbers is not None and _has_fraction(numbers)
        has_many, seldom_shared = column.distinct >= _MANY_VALUES, share >= _SELDOM_SHARED
        if not fractional and share >= _IDENTIFYING:
            identifiers.append(column)
        elif numbers is None:
            if has_many and seldom_shared:
                identifiers.append(column)
        elif seldom_shared or (fractional and has_many):
            continuous.append(column)
    notes = []
    if identifiers:
        remedies = f"{option('index')} or {option('drop')}"
        if any(column.numbers is not None for column in identifiers):
            remedies += f", or {option('discretize')} for a measurement"
        notes.append(
            f"{_named(identifiers)}: almost an identifier, since few rows share a value, "
            f"so a small answer may mean nothing; see {remedies}"
        )
    if continuous:
        notes.append(
            f"{_named(continuous)}: continuous but compared exactly, so the least difference tells "
            f"rows apart and a small answer may be luck; {option('discretize')} cuts numbers into "
            f"intervals, and {option('radius')} or {option('tolerance')} lets close ones match"
        )
    return notes
