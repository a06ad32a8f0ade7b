"""A table's columns as the learners take them, and new rows' cells in the same form."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reducta.data.cells import Cells, for_each_column
from reducta.data.column import Column
from reducta.data.radius import as_share
from reducta.data.schema import ColumnSchema
from reducta.learning.features import Feature, Width
from reducta.problems.table import Table

# A column of fewer numbers than this is most likely a code, such as 0, 1 and 2 for three genotypes
# or answers. Each of its values is a category.
_FEWEST_ORDERED = 4


class Seen(NamedTuple):
    """A column as a learner sees it.

    Attributes:
        column: Its codes and values.
        ordered: Whether a learner may compare its values by size, and not only for equality.
    """

    column: Column
    ordered: bool

    def ranks(self) -> Feature:
        """The codes, which keep the order of numbers that floats could not tell apart."""
        return self._with_values(np.arange(self.column.distinct))

    def feature(self) -> Feature:
        """The numbers if it has them in order, with any stray word as a gap; or else the codes."""
        numbers = self.column.numbers
        return self._with_values(numbers) if self.ordered and numbers is not None else self.ranks()

    def _with_values(self, values: np.ndarray) -> Feature:
        by_code = np.full(self.column.distinct + 1, np.nan)
        by_code[: len(values)] = values
        return Feature(by_code.take(self.column.codes), self.ordered)

    def coder(self) -> "Coder":
        """What makes the same `feature` of new rows."""
        return Coder(self.column.schema, self.ordered)


class Coder(NamedTuple):
    """Makes new cells into what `Seen.feature` made of the table's."""

    schema: ColumnSchema
    ordered: bool

    def feature(self, cells: Cells) -> Feature:
        """A category that the table never had is -1, and a word among numbers is a gap."""
        if self.ordered and self.schema.kind == "number":
            return Feature(self.schema.numbers(cells), self.ordered)
        codes = self.schema.code(cells)
        unknown = codes == self.schema.missing_code
        if self.ordered:
            unknown |= codes < 0
        return Feature(np.where(unknown, np.nan, codes), self.ordered)


def own_columns(table: Table, items: Iterable[int]) -> list[Seen]:
    """These items before any cutting, since cuts were chosen with all the rows in view."""
    columns = list(table.prepared.uncut.values())
    return [Seen(columns[item], columns[item].numbers is not None) for item in items]


def columns_for_rules(table: Table, items: Sequence[int]) -> list[Seen]:
    """These items as the learner of rules sees them.

    The default cuts keep every distinction, so on noisy data they fit the noise. The learner
    therefore gets a measurement's own numbers, unless the user has said how to cut it. Under
    `as_is`, every value that was not cut is a category.
    """
    prepared = table.prepared
    places = list(prepared.uncut)
    columns = prepared.items if prepared.options.discretize else prepared.uncut

    def is_ordered(column: Column) -> bool:
        if column.discretized:
            return not column.values.words
        if column.numbers is None or prepared.options.as_is:
            return False
        return len(column.numbers) >= _FEWEST_ORDERED

    return [
        Seen(column, is_ordered(column)) for column in (columns[places[item]] for item in items)
    ]


def features_of(columns: Sequence[Seen]) -> list[Feature]:
    """The `feature` of each."""
    return for_each_column(Seen.feature, columns, len(columns[0].column.codes) if columns else 0)


def features_with_widths(table: Table) -> list[Feature]:
    """The features of all its own columns, each with its tolerance or radius.

    A radius stays a share, so that each fold takes the range from its own training rows.
    """
    columns = own_columns(table, range(len(table.items)))
    features, radius = features_of(columns), table.prepared.options.radius
    for item, (column, _) in enumerate(columns):
        if not (tolerance := column.matching.tolerance):
            continue
        if radius is None or column.name in table.prepared.own_tolerances:
            width = Width(float(tolerance), is_share=False)
        else:
            width = Width(float(as_share(radius, "radius")), is_share=True)
        features[item] = replace(features[item], width=width)
    return features
