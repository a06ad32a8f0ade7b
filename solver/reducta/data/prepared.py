"""A table's coded columns, with the cells that they came from. `preparation` makes them."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reducta.common.choices import Discretize, Preserve
from reducta.common.names import Names, counted, suggestion
from reducta.common.reading_options import ReadingOptions
from reducta.data import notes
from reducta.data.cell_grid import CellGrid, is_wide
from reducta.data.cells import Cells, WideColumns, at_places, for_each_column, text_of
from reducta.data.column import Column
from reducta.data.discretize import discretized
from reducta.data.failed_calls import about_failed_calls
from reducta.data.labels import numbered
from reducta.data.originals import original_values
from reducta.data.pooling import read_together
from reducta.data.schema import Schema, holds_numbers
from reducta.data.sheet import Sheet
from reducta.data.values import Reading
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array


class SheetReader:
    """Reads a sheet's columns, by their places, as the options say.

    Attributes:
        sheet: The cells.
        names: The names of all its columns.
    """

    def __init__(self, sheet: Sheet, options: ReadingOptions) -> None:
        self.sheet = sheet
        self.names = names = Names(sheet.names, "column")
        names.require_distinct()
        gaps = tuple(text_of(each).strip() for each in names.each(options.na))
        self._reading = Reading(
            (*sheet.na, *gaps), decimal=options.decimal, lenient=not options.as_is
        )
        self._as_text = {*names.find_all(options.text, "text"), *names.find_all(sheet.text, "text")}

    def cells(self, place: int, rows: Array | None = None) -> Cells:
        """A column's cells in these rows, or in all."""
        cells = self.sheet.columns[place]
        return cells if rows is None else cells.take(rows)

    def reading(self, place: int) -> Reading:
        """How a column's spellings are read."""
        return self._reading._replace(as_text=place in self._as_text)

    def column(self, place: int, rows: Array | None = None) -> Column:
        """A column, coded in these rows or in all."""
        name, cells, reading = self.sheet.names[place], self.cells(place, rows), self.reading(place)
        # A number that is stored as one has a decimal point, whatever mark the text beside it has.
        stored = self.sheet.stored.get(name, ())
        if reading.decimal == "," and (holds_numbers(cells) or float in map(type, stored)):
            reading = reading._replace(decimal=None)
        return Column.read(name, cells, reading)

    def pooled(self, places: Sequence[int], rows: Array | None) -> dict[int, Column]:
        """Those of these columns that are plain enough to be coded together, in a wide table."""
        columns, names = self.sheet.columns, self.sheet.names
        if not isinstance(columns, WideColumns) or not is_wide(self.sheet.rows, len(places)):
            return {}
        if self._reading.decimal == "," and (self.sheet.stored or self.sheet.frame is not None):
            return {}  # The mark is not that of all the columns.
        chosen = np.array(places)
        chosen = chosen[~np.isin(chosen, list(self._as_text))]
        found: dict[int, Column] = {}
        for number, part in enumerate(columns.parts):
            if not isinstance(part, CellGrid):
                continue
            own = chosen[columns.part_of[chosen] == number]
            if len(own):
                in_grid = columns.place_in_part[own]
                found.update(read_together(part, own, in_grid, names, self._reading, rows))
        return found

    def row_names(self, place: int | None) -> "pd.Index[Any]":
        """The name of every row: from the column at `place`, or else the sheet's own."""
        sheet = self.sheet
        if place is not None:
            return sheet.columns[place].to_index(sheet.names[place])
        return numbered(sheet.rows) if sheet.objects is None else sheet.objects


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table's columns, ready to be compared. Columns are keyed by their places in the sheet.

    Attributes:
        reader: Where they came from.
        options: How they were read.
        rows: The rows that have a decision, or None for all.
        uncut: The items with their match rules, before any cutting. A measurement holds numbers.
        identifiers: The columns that were set aside because they only name the rows.
        decision: The decision, or None.
        decision_place: Its place.
        index_place: The place of the column that names the objects, or None.
        method: How numeric columns are cut, or None.
        bins: Only those with more values than this are.
        to_cut: Their places.
        own_tolerances: The names of the columns that the user gave a tolerance by name.
    """

    reader: SheetReader
    options: ReadingOptions
    rows: Array | None
    uncut: dict[int, Column]
    identifiers: dict[int, Column]
    decision: Column | None
    decision_place: int | None
    index_place: int | None
    method: Discretize | None
    bins: int
    to_cut: list[int]
    own_tolerances: Collection[Hashable]

    @cached_property
    def items(self) -> dict[int, Column]:
        """The items as they are compared. They are cut on first use, which learners never make."""
        if self.method is None or not self.to_cut:
            return self.uncut
        preserve: Preserve = self.options.preserve or "positive-region"
        cut = discretized(self.uncut, self.to_cut, self.method, self.bins, self.decision, preserve)
        return self.uncut | cut

    def notes(self) -> list[str]:
        """What the user should know about the values."""
        said = []
        if self.options.discretize and not self.to_cut:
            said.append(f"no numeric column has more than {self.bins} values to discretize")
        if self.rows is not None:
            left_out = self.reader.sheet.rows - len(self.rows)
            said.append(f"{counted(left_out, 'row')} with no decision left out")
        if self.index_place is not None:
            names = self.reader.cells(self.index_place, self.rows)
            said += notes.about_unnamed_rows(names, self.index_name)
        decisions = [self.decision] if self.decision else []
        said += notes.about_spellings([*self.uncut.values(), *decisions])
        cells = at_places(self.reader.sheet.columns, list(self.uncut))
        said += about_failed_calls(list(self.uncut.values()), cells)
        cut = set(self.to_cut)
        exact = [column for place, column in self.uncut.items() if place not in cut]
        said += notes.about_trivial_reducts(exact)
        return said + (notes.about_decision(self.decision) if self.decision else [])

    def in_use(self, labels: "pd.Index[Any]") -> "pd.Index[Any]":
        """Of a label for every row of the sheet, those of the rows that are objects."""
        return labels if self.rows is None else labels[self.rows]

    @cached_property
    def objects(self) -> "pd.Index[Any]":
        """The name of each object."""
        return self.in_use(self.reader.row_names(self.index_place))

    @property
    def columns(self) -> dict[int, Column]:
        """The items, and then the decision."""
        if self.decision is None or self.decision_place is None:
            return self.items
        return {**self.items, self.decision_place: self.decision}

    @property
    def index_name(self) -> Hashable:
        """The name of the column that names the objects, or None."""
        return None if self.index_place is None else self.reader.sheet.names[self.index_place]

    @property
    def cut_by_default(self) -> bool:
        """Whether some column is cut without the user's asking for it."""
        return bool(self.to_cut) and not self.options.discretize

    def schema(self) -> Schema:
        """All that it takes to code new rows as these were."""
        return Schema(
            tuple(column.schema for column in self.items.values()),
            self.decision.schema if self.decision else None,
            self.index_name,
        )

    def having(self, name: Hashable, value: Any) -> Array:
        """Which objects have a value in a column. Raises `InputError` as `find_value` does."""
        column, code = self.find_value(name, value)
        return np.asarray(column.codes == code)

    def find_value(self, name: Hashable, value: Any) -> tuple[Column, int]:
        """A column, and the code of a value in it. A cut column takes an interval or a number.

        Raises:
            InputError: If there is no such column, or no such value in it.
        """
        columns = self.columns | self.identifiers
        names = Names([column.name for column in columns.values()], "column")
        place = list(columns)[names.find(name, "where")]
        for column in (columns[place], self.uncut.get(place)):
            if column and (code := column.code_of(value)) is not None:
                return column, code
        hint = suggestion(value, columns[place].labels)
        raise InputError(f"where: column '{name}' has no value '{value}'; {hint}")

    def part(self, objects: Array, decided_as: Array) -> tuple[Sheet, ReadingOptions]:
        """The items' cells for some objects, and the decision's for as many, to be read anew.

        These rows may lack the one cell that showed what a column's commas mean, or have too few
        numbers to outweigh its stray words. So numbers are spelled plainly, and declared as such.
        """
        sheet = self.reader.sheet
        rows = np.arange(sheet.rows) if self.rows is None else self.rows

        def cells(place: int) -> Cells:
            column = self.uncut.get(place)
            if column is None:
                return sheet.columns[place].take(rows[decided_as])
            if column.numbers is None or isinstance(column.vocabulary, pd.Index):
                return sheet.columns[place].take(rows[objects])
            return column.plainly_spelled(self.options.decimal or ".").take(objects)

        places = [*self.uncut, *self._decision_places]
        part = Sheet(
            [sheet.names[place] for place in places],
            for_each_column(cells, places, len(objects)),
            text=[sheet.names[place] for place in places if self.reader.reading(place).as_text],
            numeric=[column.name for column in self.uncut.values() if column.has_words],
            na=sheet.na,
        )
        decision = self.decision.name if self.decision else None
        options = replace(self.options, decision=decision, index=None, drop=None, text=None)
        return part, self._with_widths_for(objects, options)

    def _with_widths_for(self, objects: Array, options: ReadingOptions) -> ReadingOptions:
        """The options with these objects' tolerances. A radius is a share of their own ranges."""
        # A column may have no number in these rows, and then it can have no tolerance.
        fitted = {
            column.name: column.matching.tolerance
            for column in self.uncut.values()
            if column.matching.tolerance is not None and column.has_finite_number(objects)
        }
        if options.radius is None:
            return replace(options, tolerance=fitted)
        given = {name: width for name, width in fitted.items() if name in self.own_tolerances}
        # These rows may have no number left for the radius to apply to.
        radius = options.radius if len(given) < len(fitted) else None
        return replace(options, tolerance=given, radius=radius)

    @property
    def _decision_places(self) -> list[int]:
        return [] if self.decision_place is None else [self.decision_place]

    def missing_cells(self) -> list[int]:
        """For each of `columns`, how many of all the sheet's rows have no value."""
        if self.rows is None:
            return [column.missing_cells for column in self.columns.values()]
        return [self.reader.column(place).missing_cells for place in self.columns]

    def originals(self, places: Collection[int], as_written: bool) -> pd.DataFrame:
        """Every row's original values in these columns and in the decision."""
        kept = sorted({*places, *self._decision_places})
        # A column that is both an item and the objects' names is written once, as an item.
        names = self.reader.row_names(None if self.index_place in kept else self.index_place)
        read = None if as_written else self.reader.column
        return original_values(self.reader.sheet, kept, names, read)
