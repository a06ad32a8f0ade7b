"""A family made from a table, with a covering for each column."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, cast

import pandas as pd

from reducta.common.dialect import option
from reducta.common.limits import MAX_FAMILY_OBJECTS
from reducta.common.names import Selection
from reducta.data.column_blocks import Blocking
from reducta.problems.covering import Covering
from reducta.problems.family import CoveringFamily
from reducta.problems.problem import Problem
from reducta.problems.table import Table
from reducta.problems.table_covering import frame_of_blocks, origin_of
from reducta.problems.table_summary import summary_of_blocks
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.run_family import RunFamily
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.matrix import Matrix


class TableFamily(CoveringFamily):
    """The coverings of a table's columns, which have the columns' names.

    The blocks are never listed, since balls would take the square of the rows for each column.

    Args:
        table: The table, read with these `blocks`.
        blocking: How its numbers are put into blocks.

    Attributes:
        table: As given.

    Raises:
        InputError: If too many objects differ in their blocks.
    """

    def __init__(self, table: Table, blocking: Blocking) -> None:
        # The parent's constructor would list every block, so each method that needs the lists has
        # its own version below.
        Problem.__init__(self, table.items, table.objects)
        self.table, self._blocking = table, blocking
        self.decision_column, self.preserve = table.decision_column, table.preserve
        self.source, self.notes = table.source, list(table.notes)
        self._columns = [blocking.blocks_of(column) for column in table.columns]
        self._neighbourhoods = [each.runs.neighbourhoods() for each in self._columns]
        self._pairs = self._run_family(repeats=False)
        if len(self._pairs.rows) > MAX_FAMILY_OBJECTS:
            raise InputError(
                f"{len(self._pairs.rows):,} different objects pass the limit of "
                f"{MAX_FAMILY_OBJECTS:,} for a family made from a table; take a sample, or "
                f"read it as a table with {option('radius')}"
            )

    def _run_family(self, repeats: bool) -> RunFamily:
        decision = self.decision_column.attribute() if self.decision_column else None
        return RunFamily(self._neighbourhoods, decision, self.preserve, repeats)

    # What a reduct keeps.

    def build_encoding(self) -> Encoding:
        """Compare the objects by their neighbourhoods, and not block by block."""
        return self._pairs

    def full_matrix(self) -> Matrix:
        """The clause of every ordered pair that must be told apart, also of equal objects."""
        self._require_few_pairs()
        return self._run_family(repeats=True).every_pair()

    @cached_property
    def members(self) -> list[list[Attribute]]:
        """For each covering, its neighbourhoods, which stand in for all its blocks."""
        # The checker asks no more of an attribute than its codes, and which of them match.
        return [[cast(Attribute, each)] for each in self._neighbourhoods]

    def _attributes(self, items: Sequence[int]) -> list[Attribute]:
        return self._pairs.attributes(items)

    def conflicts_under(self, items: Sequence[int]) -> Array:
        """Which objects lie outside the positive region of these coverings, as Booleans."""
        return self._pairs.conflicts(items)

    def identity(self) -> Iterable[object]:
        """The table with its widths, and how its blocks are made."""
        yield "family", tuple(map(str, self._blocking))
        yield from self.table.identity()

    # The coverings.

    def block_names(self, item: int) -> list[str]:
        """The names of the blocks of the covering at this position."""
        return self._columns[item].names()

    def _covering(self, item: int) -> Covering:
        return Covering(frame_of_blocks([self._columns[item]], self.objects))

    # How it speaks of itself.

    def _meaning(self) -> list[str]:
        return [*summary_of_blocks(self.table, self._blocking), *super()._meaning()]

    def facts_of_origin(self) -> dict[str, Any]:
        """How the blocks were made, and from what."""
        return origin_of(self.table, self._blocking)

    # Names and data, which are the table's.

    def named_pair(self, pair: Iterable[int]) -> tuple[Hashable, ...]:
        """The objects' names, as the table gives them."""
        return self.table.named_pair(pair)

    def find_items(self, names: Selection, option: str) -> list[int]:
        """The positions of these columns' coverings."""
        return self.table.find_items(names, option)

    def passed_over(self, name: Hashable) -> bool:
        """Whether this names a column that was set aside as an identifier."""
        return self.table.passed_over(name)

    def with_items(self, names: Selection) -> Self:
        """This family, with a covering for any of these columns that are identifiers too."""
        table = self.table.with_items(names)
        if table is self.table:
            return self
        family = type(self)(table, self._blocking)
        family.source, family.notes = self.source, list(dict.fromkeys(table.notes + self.notes))
        return family

    def where(self, values: Mapping[Any, Any]) -> Array:
        """Which objects have all these values, by column, as Booleans."""
        return self.table.where(values)

    def aligned(self, values: "pd.Series[Any]") -> "pd.Series[Any] | None":
        """A Series in the objects' order, as the table aligns it."""
        return self.table.aligned(values)

    def to_frame(self, items: Selection = None, *, as_written: bool = False) -> pd.DataFrame:
        """The original values of these coverings' columns, or of all, and the decision."""
        return self.table.to_frame(items, as_written=as_written)
