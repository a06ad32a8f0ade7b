"""What was learned from a table's rows, so that new rows can be coded in the same way.

A schema holds no rows, only plain values: each column's values or cuts, its spellings of a missing
value, and how its numbers are written.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reducta.common.names import Names, listed
from reducta.data import numerals
from reducta.data.cells import Cells, for_each_column, text_of
from reducta.data.labels import exact_index
from reducta.data.matching import Matching
from reducta.data.numerals import Notation
from reducta.data.sheet import Sheet
from reducta.data.spelling import EXACT_INTEGERS, FLOAT_DIGITS
from reducta.data.values import among
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array

ColumnKind = Literal["text", "number", "intervals"]
UNSEEN = -1
BOOLEANS = ("false", "true")


@dataclass(frozen=True)
class ColumnSchema:
    """How one column's cells become codes.

    The codes are the intervals, if it has any, then the `values`, and last `missing_code`.
    Anything else is -1.

    Attributes:
        name: The column's name.
        kind: "text", "number", or "intervals" for numbers that were cut.
        values: The words, or the numbers in rising order. With intervals, the stray words.
        edges: The upper end of each interval but the last. An interval holds its upper end.
        gaps: The spellings of a missing value.
        notation: Whether a "point", a "comma" or "either" marks the decimals.
        unit: What may stand before and after a number, such as a currency or a per cent sign.
        lenient: Whether a number may have spaces between its thousands, or full-width digits.
        matching: When two values match.
        strays: How many of an uncut measurement's `values`, at their end, are stray words.

    Example:
        >>> import reducta
        >>> frame = pd.DataFrame({"dose": range(0, 60, 2), "ill": [False] * 15 + [True] * 15})
        >>> reducta.Table(frame, "ill").schema["dose"].edges
        ('29',)
    """

    name: Hashable
    kind: ColumnKind
    values: tuple[str, ...]
    edges: tuple[str, ...]
    gaps: tuple[str, ...]
    notation: Notation
    unit: tuple[str, str]
    lenient: bool
    matching: Matching
    strays: int = 0

    @property
    def intervals(self) -> int:
        """How many of the codes stand for intervals."""
        return len(self.edges) + 1 if self.kind == "intervals" else 0

    @property
    def missing_code(self) -> int:
        """The code of a missing value."""
        return self.intervals + len(self.values)

    @cached_property
    def holds_booleans(self) -> bool:
        """Whether its values are true and false, or one of those, each in a single spelling."""
        words = sorted(word.lower() for word in self.values[:3])
        return self.kind == "text" and words in (["false"], ["true"], ["false", "true"])

    def code(self, cells: Cells) -> Array:
        """The code of each row of new cells."""
        codes = np.full(len(cells.values), UNSEEN, np.int32)
        if self.kind != "text":
            floats, spelled = self._parsed(cells)
            below, equal = _placed(floats, spelled, *self._known_numbers)
            numeric = ~np.isnan(floats) if self.kind == "intervals" else equal
            np.copyto(codes, below, "unsafe", numeric)
            if self._needs_no_text(cells):
                codes[cells.values.isna()] = self.missing_code
                return codes.take(cells.codes)
            if not self.values and numeric.all():
                return codes.take(cells.codes)
        texts = pc.utf8_trim_whitespace(cells.texts())
        if self.kind != "number" or self.strays:
            places = self._places_of_words(texts)
            codes[places >= 0] = self.intervals + places[places >= 0]
        codes[among(texts, self.gaps)] = self.missing_code
        return codes.take(cells.codes)

    def _places_of_words(self, texts: Any) -> Array:
        """The place among the `values` of each text that is one of the words, or -1."""
        places = self._words
        return np.array([places.get(word, -1) for word in self._compared(texts)], np.int64)

    @cached_property
    def _words(self) -> dict[str, int]:
        first = len(self.number_texts)
        words = self._compared(pa.array(self.values[first:], pa.large_string()))
        return {word: place for place, word in enumerate(words, first)}

    @property
    def number_texts(self) -> tuple[str, ...]:
        """Those of the `values` that are numbers. They come first."""
        return self.values[: len(self.values) - self.strays] if self.kind == "number" else ()

    def _compared(self, texts: Any) -> list[str]:
        """Trimmed texts in the one spelling by which words are compared."""
        if self.holds_booleans:
            # Python, R, JSON and spreadsheets each write a Boolean in their own letter case.
            lower = pc.ascii_lower(texts)
            texts = pc.if_else(among(lower, BOOLEANS), lower, texts)
        words: list[str] = numerals.normalized(texts, "NFC").tolist()
        return words

    def meanings(self, cells: Cells) -> list[Decimal | str]:
        """What each distinct cell stands for, if it is no gap: a number, or else a word."""
        words = self._compared(pc.utf8_trim_whitespace(cells.texts()))
        if self.kind == "text":
            return list(words)
        floats, spelled = self._parsed(cells)
        return [
            word if is_word else numerals.exact(text_of(number))
            for word, is_word, number in zip(words, np.isnan(floats), spelled.tolist(), strict=True)
        ]

    def numbers(self, cells: Cells) -> Array:
        """The number in each row of new cells, and NaN where there is none."""
        return self._parsed(cells)[0].take(cells.codes)

    def ranks(self, cells: Cells) -> Array:
        """Where each row's number lies among a numeric column's `values`, with all its digits.

        Returns:
            2i + 1 for a number or a stray word that equals value i, and 2i for a number just below
            it. A gap is NaN, and anything else is -1.
        """
        floats, spelled = self._parsed(cells)
        below, equal = _placed(floats, spelled, *self._known_numbers)
        ranks: Array = np.where(np.isnan(floats), np.nan, 2 * below + equal)
        if not self._needs_no_text(cells):
            texts = pc.utf8_trim_whitespace(cells.texts())
            ranks[np.isnan(floats) & ~among(texts, self.gaps)] = UNSEEN
            if self.strays:
                places = self._places_of_words(texts)
                ranks[places >= 0] = 2 * places[places >= 0] + 1
        return ranks.take(cells.codes)

    def bare(self, texts: Any) -> Any:
        """Trimmed texts without the unit, and without any spaces between their thousands."""
        if not self.lenient:
            return numerals.without_unit(texts, self.unit)
        if any(self.unit):
            texts = numerals.without_unit(numerals.plainly_typed(texts), self.unit)
        return numerals.plainly_typed(texts)

    def _needs_no_text(self, cells: Cells) -> bool:
        """Whether these are a frame's numbers, none of which could be a spelling of missing."""
        return cells.plainly_numeric and not self._has_numeric_gap

    @cached_property
    def _has_numeric_gap(self) -> bool:
        return any(map(numerals.is_plain, self.gaps))

    def _parsed(self, cells: Cells) -> tuple[Array, Any]:
        """For each distinct cell, its number or NaN, and something that spells it in full."""
        if self._needs_no_text(cells):
            return cells.values.to_numpy(np.float64), cells.values
        texts = cells.texts()
        notation = "point" if holds_numbers(cells) else self.notation
        quick = notation != "comma" and not self._has_numeric_gap
        if quick and (floats := numerals.all_as_floats(texts)) is not None:
            return floats, texts
        texts = pc.utf8_trim_whitespace(texts)
        gaps = among(texts, self.gaps)
        plain = pc.if_else(gaps, pa.scalar("0", texts.type), texts)
        if notation == "comma" or (floats := numerals.all_as_floats(plain)) is None:
            plain = self.bare(plain)
            plain = numerals.with_point(plain, numerals.notation_of(plain, notation))
            floats = numerals.each_as_float(plain)
        return np.where(gaps, np.nan, floats), plain

    @cached_property
    def _known_numbers(self) -> tuple[Array, Sequence[str], Array]:
        """The numbers, their texts, and which of those are long. Both arrays have a spare end."""
        texts = self.edges if self.kind == "intervals" else self.number_texts
        long = np.array([len(text) > FLOAT_DIGITS for text in [*texts, ""]])
        return np.array([*texts, "nan"], np.float64), texts, long


def holds_numbers(cells: Cells) -> bool:
    """Whether these are a frame's numbers, which have a decimal point whatever a file once had."""
    values = cells.values
    if isinstance(values, pd.CategoricalIndex):
        values = values.categories
    numeric = ("integer", "floating", "mixed-integer-float", "integer-na", "decimal")
    return isinstance(values, pd.Index) and pd.api.types.infer_dtype(values) in numeric


def _placed(
    floats: Array, spelled: Any, known: Array, known_texts: Sequence[str], long_known: Array
) -> tuple[Array, Array]:
    """For each number, how many known ones are below it, and whether the next is equal to it."""
    below = np.searchsorted(known, floats)
    equal = known.take(below) == floats
    tied = np.flatnonzero(equal)
    first, end = below[tied], np.searchsorted(known, floats[tied], "right")
    # Numbers that are equal as floats can differ only if one has more digits than a float holds.
    long = (np.abs(floats[tied]) >= EXACT_INTEGERS) | long_known[first] | (end - first > 1)
    if isinstance(spelled, pa.Array):
        long |= np.asarray(pc.binary_length(spelled.take(tied))) > FLOAT_DIGITS
    doubtful = tied[long]
    texts = spelled.take(doubtful).tolist()
    for place, text, stop in zip(doubtful.tolist(), texts, end[long].tolist(), strict=True):
        number = numerals.exact(text_of(text))
        at = bisect_left(known_texts, number, below[place], stop, key=numerals.exact)
        below[place] = at
        equal[place] = at < stop and numerals.exact(known_texts[at]) == number
    return below, equal


@dataclass(frozen=True)
class Schema:
    """How a table's cells became codes, fitted on its rows. `table.schema` gives it.

    Attributes:
        columns: The `ColumnSchema` of each item, in order. `schema[name]` gives one by its name.
        decision: That of the decision, or None.
        index: The name of the column that names the objects, or None.

    Example:
        >>> import reducta
        >>> frame = pd.DataFrame({"dose": range(0, 60, 2), "ill": [False] * 15 + [True] * 15})
        >>> schema = reducta.Table(frame, "ill").schema
        >>> schema.code(pd.DataFrame({"dose": [7, 29.5, None, "high"]}))["dose"].tolist()
        [0, 1, 2, -1]
    """

    columns: tuple[ColumnSchema, ...]
    decision: ColumnSchema | None = None
    index: Hashable = None

    def __getitem__(self, name: Hashable) -> ColumnSchema:
        columns = [*self.columns, *filter(None, [self.decision])]
        return columns[Names([each.name for each in columns], "column").find(name, "schema")]

    @cached_property
    def _names(self) -> set[str]:
        return {str(each.name) for each in (*self.columns, self.decision) if each}

    def places_of(self, name: Hashable, names: Names) -> list[int]:
        """The places among new rows' columns that could hold this one.

        Letter case does not count, unless it is all that tells two of the table's columns apart.
        """
        spelled = {place: str(names.labels[place]) for place in names.matches(name)}
        return [
            place for place, text in spelled.items() if text == str(name) or text not in self._names
        ]

    def cells_in(self, sheet: Sheet, columns: Sequence[ColumnSchema]) -> list[Cells]:
        """The cells of these columns among a sheet's. Raises `InputError` as `places_in` does."""
        return [sheet.columns[place] for place in self.places_in(sheet.names, columns)]

    def places_in(self, headings: Sequence[Hashable], columns: Sequence[ColumnSchema]) -> list[int]:
        """The places of these columns among those of new rows, matched by name.

        Raises:
            InputError: If one of them is not there.
        """
        names = Names(headings, "column")
        if absent := [each.name for each in columns if not self.places_of(each.name, names)]:
            raise InputError(
                f"the new rows have no column {listed([repr(name) for name in absent])}; "
                f"they have {listed(headings, 12)}"
            )
        places = [names.find(each.name, "the new rows") for each in columns]
        if len(set(places)) < len(places):
            shared = headings[Counter(places).most_common(1)[0][0]]
            raise InputError(f"the column '{shared}' could be more than one of the table's")
        return places

    def code(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Code new rows as the table's were.

        Args:
            frame: The rows. Columns are matched by name, in any order, and others are ignored.

        Returns:
            A column of codes for each item, and for the decision if the frame has it. A value that
            the table never had is -1, but any number falls in one of a cut column's intervals.

        Raises:
            InputError: If an item's column is not there.
        """
        sheet, columns = Sheet.from_frame(frame), list(self.columns)
        if self.decision and self.places_of(self.decision.name, Names(sheet.names, "column")):
            columns.append(self.decision)
        pairs = zip(columns, self.cells_in(sheet, columns), strict=True)
        codes = for_each_column(lambda pair: pair[0].code(pair[1]), pairs, sheet.rows)
        names = exact_index(each.name for each in columns)
        return pd.DataFrame(dict(enumerate(codes)), frame.index).set_axis(names, axis=1)
