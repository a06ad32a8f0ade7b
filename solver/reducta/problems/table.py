"""A table of objects and attributes, with or without a decision."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from reducta.common.choices import DecimalMark, Discretize, Missing, Preserve
from reducta.common.dialect import option
from reducta.common.names import Selection
from reducta.common.reading_options import ReadingOptions
from reducta.data.column import Column
from reducta.data.preparation import prepare
from reducta.data.schema import Schema
from reducta.data.sheet import Sheet
from reducta.problems import table_summary
from reducta.problems.close_pairs import close_pairs
from reducta.problems.decisions import purpose_of
from reducta.problems.indistinct import Indistinct
from reducta.problems.problem import Bounds, Problem, Purpose, Shortfalls
from reducta.problems.table_info import TableInfo
from reducta.problems.table_rows import distinct_names, in_order_of_rows
from reducta.problems.too_few import told_apart_by_few
from reducta.verify.definitions import Witnesses
from reducta.verify.tables import table_witnesses
from reducta_encodings.approximations.granulation import Targets, lower_and_upper
from reducta_encodings.kinds.discernibility import Discernibility
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.table import decision_encoding, encoding_from, information_encoding
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.relations.decisions_met import GeneralizedDecision
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.matrix import Matrix

# A work folder's fingerprint has this many labels of each column. The codes stand for the rest.
_LABELS_IN_IDENTITY = 1000


class Table(Problem):
    """A table whose rows are the objects and whose columns are the items.

    With a decision, measurements are cut into intervals and identifiers are set aside, unless
    `as_is`. The frame is never changed.

    Args:
        frame: The data.
        decision: The column to decide. With None, a reduct tells all the rows apart.
        preserve: What a reduct keeps of the decision: "positive-region" (the default),
            "generalized-decision" or "pairs".
        missing: "value" if a missing value is a value of its own, or "any" if it matches any.
        tolerance: How close numbers must be to match: one width for all, or one for each column
            in a mapping.
        radius: The same for all numeric columns, as a share of each one's range: 0.05, or "5%".
            A column that `tolerance` names keeps that width.
        discretize: How to cut numeric columns: "auto", "quantile", "width", "mdl" or "cuts".
        bins: Only columns with more values than this are cut, and "quantile" and "width" make
            this many intervals. The default is 3, or 20 for "auto".
        index: The column that names the objects. By default the frame's index does.
        drop: Columns to leave out.
        na: Further spellings of a missing value.
        text: Columns to compare as text, not as numbers.
        decimal: The decimal mark, "." or ",", where it is in doubt.
        as_is: Whether to cut no measurement, and set no identifier aside.

    Attributes:
        preserve: What a reduct keeps of the decision.
        missing: What a missing value matches.

    Raises:
        InputError: If the options contradict each other or the data.

    Example:
        >>> frame = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "no", "yes"]})
        >>> table = Table(frame, decision="d")
        >>> table.items, table.dependency
        (('a', 'b'), 1.0)
    """

    noun = "column"

    def __init__(
        self,
        frame: pd.DataFrame,
        decision: Hashable = None,
        *,
        preserve: Preserve | None = None,
        missing: Missing = "value",
        tolerance: Mapping[Any, Any] | float | None = None,
        radius: float | str | None = None,
        discretize: Discretize | None = None,
        bins: int | None = None,
        index: Hashable = None,
        drop: Selection = None,
        na: str | Iterable[Any] | None = None,
        text: Selection = None,
        decimal: DecimalMark | None = None,
        as_is: bool = False,
    ) -> None:
        options = ReadingOptions(
            decision=decision,
            preserve=preserve,
            missing=missing,
            tolerance=tolerance,
            radius=radius,
            discretize=discretize,
            bins=bins,
            index=index,
            drop=drop,
            na=na,
            text=text,
            decimal=decimal,
            as_is=as_is,
        )
        self.note(self._load(Sheet.from_frame(frame), options))

    @classmethod
    def from_sheet(
        cls, sheet: Sheet, options: ReadingOptions, wanted: Collection[int] = ()
    ) -> Self:
        """The table of some cells. It has no decision unless the options name one.

        The columns at the `wanted` places are items, even if they look like identifiers.
        """
        table = cls.__new__(cls)
        table.note(table._load(sheet, options, wanted))
        return table

    def _load(
        self, sheet: Sheet, options: ReadingOptions, wanted: Collection[int] = ()
    ) -> list[str]:
        """Code the cells and set the table up. Returns the notes, which are not yet given."""
        self.prepared = prepared = prepare(sheet, options, wanted)
        super().__init__([column.name for column in prepared.uncut.values()], prepared.objects)
        self.decision_column = prepared.decision
        self.preserve: Preserve = options.preserve or "positive-region"
        self.missing: Missing = options.missing or "value"
        self.source = sheet.source
        return [*sheet.notes, *prepared.notes()]

    # What was read.

    @cached_property
    def columns(self) -> list[Column]:
        """The coded column of each item. Measurements are cut when this is first asked for."""
        return list(self.prepared.items.values())

    @property
    def decision(self) -> Hashable:
        """The name of the decision, or None."""
        return self.decision_column.name if self.decision_column else None

    @property
    def identifiers(self) -> tuple[Hashable, ...]:
        """The columns that were set aside because they only name the rows."""
        return tuple(column.name for column in self.prepared.identifiers.values())

    @cached_property
    def schema(self) -> Schema:
        """The values, cuts and missing marks of each column, to code new rows in the same way."""
        return self.prepared.schema()

    @property
    def rows_read(self) -> int:
        """The number of objects, and of the rows that were left out for having no decision."""
        return self.prepared.reader.sheet.rows

    def missing_cells(self) -> list[int]:
        """How many of all the rows read have no value: for each item, then for the decision."""
        return self.prepared.missing_cells()

    def require_decision(self, purpose: str) -> Column:
        """The decision. Raises `InputError`, naming the `purpose`, if there is none."""
        if self.decision_column is None:
            raise InputError(f"{purpose} needs a table with a decision")
        return self.decision_column

    def as_table(self, purpose: str = "this") -> "Table":
        """This table."""
        return self

    # What a reduct keeps.

    @cached_property
    def attributes(self) -> list[Attribute]:
        """The items' codes with their match rules."""
        return [column.attribute() for column in self.columns]

    def build_encoding(self) -> Encoding:
        """Tell apart the pairs of objects that `preserve` asks for, or all pairs."""
        return self._discernibility(repeats=False)

    def full_matrix(self) -> Matrix:
        """The clause of every pair of rows that must be told apart, also of equal rows."""
        self._require_few_pairs()
        return self._discernibility(repeats=True).every_pair()

    def _discernibility(self, repeats: bool) -> Discernibility:
        if self.decision_column is None:
            return information_encoding(self.attributes, len(self.objects), repeats)
        if repeats:
            decision = self.decision_column.attribute()
            return decision_encoding(self.attributes, decision, self.preserve, repeats)
        return encoding_from(self.generalized_decision, self.preserve)

    @cached_property
    def generalized_decision(self) -> GeneralizedDecision:
        """The decisions that each row meets. It is kept, so that conflicts are sought only once."""
        decision = self.require_decision("a positive region")
        return GeneralizedDecision(self.attributes, decision.attribute())

    def witnesses(self, chosen: Sequence[int]) -> Witnesses:
        """From the classes of equal rows or, under another match rule, from each row's granule."""
        return self.witnesses_after_loss(chosen, 1)

    def witnesses_after_loss(self, chosen: Sequence[int], redundancy: int) -> Witnesses:
        """As `witnesses`, where the columns must suffice after the loss of `redundancy` - 1."""
        decisions = self.decision_column.codes if self.decision_column else None
        return table_witnesses(self.attributes, decisions, self.preserve, chosen, redundancy)

    def shortfalls(self, redundancy: int) -> Shortfalls:
        """The pairs of rows that differ on few columns, or on none."""
        found = close_pairs(self, redundancy)
        return Shortfalls(found.notes(), found.facts())

    def approximations(self, items: Sequence[int], targets: Targets) -> Bounds:
        """Pawlak's lower and upper approximations, under each column's match rule."""
        return Bounds(*lower_and_upper([self.attributes[item] for item in items], targets))

    @cached_property
    def conflicts(self) -> Array:
        """Which objects lie outside the positive region, as Booleans."""
        generalized = self.generalized_decision
        return generalized.conflicts().take(generalized.places)

    @property
    def dependency(self) -> float | None:
        """γ, the share of the rows that lie in the positive region; None without a decision."""
        return float(1 - self.conflicts.mean()) if self.decision_column else None

    @cached_property
    def not_told_apart(self) -> Indistinct:
        """The objects that match another in every column: how many, and in which groups."""
        return Indistinct(self.attributes, len(self.objects))

    def indistinct(self, most: int | None = None) -> list[list[Hashable]]:
        """The groups of objects that no column tells apart, or the `most` earliest groups.

        Every two objects of a group match in all the columns. Where a missing value matches any,
        or there is a tolerance, an object may be in several groups.
        """
        starts, rows = self.not_told_apart.groups
        if most is not None:
            if not isinstance(most, Integral) or most < 0:
                raise InputError(f"most must be a whole number from 0 up, not {most!r}")
            starts = starts[: most + 1]
        names = self.objects[rows[: starts[-1]]].tolist()
        return [names[start:end] for start, end in pairwise(starts.tolist())]

    def identity(self) -> Iterable[object]:
        """The names, the meaning, and each column's codes."""
        yield "table", self.items, self.decision, self.preserve, self.missing
        for column in self.prepared.columns.values():
            yield column.codes.tobytes()
            yield column.labels[:_LABELS_IN_IDENTITY], str(column.matching.tolerance)

    # How it speaks of itself.

    def __repr__(self) -> str:
        return f"<{table_summary.shape_of(self)}>"

    def summary(self) -> str:
        """The shape, the decision, what was cut or set aside, and γ or any equal rows."""
        return "; ".join(table_summary.lines_of(self))

    def summary_of_values(self) -> str:
        """The summary without what only a reduct depends on: the cuts, what is preserved, and γ."""
        return "; ".join(table_summary.lines_of_values(self))

    def summary_lines(self, of_values: bool = False) -> list[str]:
        """A line for the shape, and one for each thing that was assumed or found."""
        return table_summary.lines_of_values(self) if of_values else table_summary.lines_of(self)

    def lines_for_approximations(self) -> list[str]:
        """With the cuts, the match rules and γ."""
        return table_summary.lines_of_granules(self)

    def purpose(self) -> Purpose:
        """To keep what `preserve` says of the decision or, without one, to tell the rows apart."""
        if self.decision_column is None:
            return Purpose("tell the rows apart as well as all the columns do")
        return purpose_of(self.decision, self.preserve, self.noun, "row")

    def describe(self) -> TableInfo:
        """With what each column is and does, and which rows conflict."""
        return TableInfo(self)

    def why_empty(self) -> str:
        """Why no column is needed, given that none is."""
        return table_summary.why_no_column(self)

    def failure_after_loss(self, witness: Sequence[Hashable], redundancy: int) -> str:
        """Say which two objects differ on too few columns."""
        return told_apart_by_few(witness, redundancy, self.noun)

    def resume_hint(self) -> str:
        """Suggest `as_is` if it would give another table."""
        return table_summary.hint_of_as_is(self)

    # Names and positions.

    def named_pair(self, pair: Iterable[int]) -> tuple[Hashable, ...]:
        """The objects' names. One that several rows have is given its place, as in `Cox #4`."""
        return tuple(self._distinct_names[x] for x in pair if x >= 0)

    @cached_property
    def _distinct_names(self) -> Sequence[Hashable]:
        return distinct_names(self.objects)

    def find_items(self, names: Selection, option: str) -> list[int]:
        """The positions of these columns. Naming the decision gets a message of its own."""
        try:
            return super().find_items(names, option)
        except InputError:
            if self.prepared.decision_place in self.prepared.reader.names.find_all(names, option):
                raise _is_the_decision(self.decision, option) from None
            raise

    def passed_over(self, name: Hashable) -> bool:
        """Whether this names a column that was set aside as an identifier."""
        places = self.prepared.reader.names.matches(name)
        return len(places) == 1 and places[0] in self.prepared.identifiers

    def with_items(self, names: Selection) -> Self:
        """This table, with any of these columns that are identifiers taken back as items."""
        prepared = self.prepared
        if not prepared.identifiers:
            return self
        columns = prepared.reader.names
        taken_back = columns.find_all(filter(self.passed_over, columns.each(names)), "items")
        if not taken_back:
            return self
        table = type(self).__new__(type(self))
        notes = table._load(prepared.reader.sheet, prepared.options, {*prepared.uncut, *taken_back})
        table.source, table.notes = self.source, list(dict.fromkeys([*notes, *self.notes]))
        return table

    # The data behind it.

    def refitted(self, objects: Array, decided_as: Array) -> "Table":
        """The table of some objects alone: it has the same items, but its own cuts and ranges.

        Args:
            objects: Their positions.
            decided_as: For each of them, the position of the object whose decision it gets.
        """
        sheet, options = self.prepared.part(objects, decided_as)
        table = Table.__new__(Table)
        table._load(sheet, options, wanted=range(len(self.items)))
        return table

    def where(self, values: Mapping[Any, Any]) -> Array:
        """Which objects have all these values, by column, as Booleans."""
        chosen = np.ones(len(self.objects), np.bool_)
        for name, value in values.items():
            chosen &= self.prepared.having(name, value)
        return chosen

    def aligned(self, values: "pd.Series[Any]") -> "pd.Series[Any] | None":
        """A Series in the objects' order. Its index has their names, or is that of their frame."""
        return in_order_of_rows(values, self.prepared)

    def to_frame(self, items: Selection = None, *, as_written: bool = False) -> pd.DataFrame:
        """Every row's original values.

        Args:
            items: The columns to keep beside the decision; by default, all the items.
            as_written: Whether a file's cells stay text. Otherwise they become numbers wherever
                nothing is lost by it.
        """
        places = list(self.prepared.uncut)
        if items is not None:
            places = [places[item] for item in self.find_items(items, "items")]
        return self.prepared.originals(places, as_written)


def _is_the_decision(name: Hashable, given_as: str) -> InputError:
    return InputError(
        f"{given_as}: '{name}' is the decision (the column to predict), so it cannot be chosen; "
        f"name another with {option('decision')}, or give {option('no_decision', True)}"
    )
