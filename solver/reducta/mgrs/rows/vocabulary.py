"""A fitted column, and the values that new rows have brought to it."""

import re
from collections.abc import Hashable, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reducta.data import numerals
from reducta.data.cells import Cells, text_of
from reducta.data.column import Column
from reducta.data.labels import exact_index
from reducta.data.schema import BOOLEANS, UNSEEN, ColumnSchema
from reducta_encodings.relations.attributes import Attribute, code_type, looked_up
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array

# For each new number or word: its code, and the value as the caller gave it.
_NewValues = Mapping[Decimal | str, tuple[int, Any]]
_DATE = re.compile(r"(\d{1,4})([-/.])\d{1,2}\2\d{1,4}(?!\d)")
# This many of a column's values show whether it holds dates, and how they are spelled.
_DATES_SAMPLED = 100


def _date_style(text: str) -> tuple[bool, str] | None:
    """Whether a date starts with its year, and the mark between its numbers; None if it is none."""
    match = _DATE.match(text)
    return (len(match[1]) == 4, match[2]) if match else None


class Vocabulary:
    """The codes of a column: those that it was fitted with, one for a gap, and then new ones.

    It only grows, and a code never changes its meaning. So the rows of every moment can share it,
    and an update that is refused leaves at most some codes that no row has.

    Args:
        column: The column as it was fitted. Its cuts and its tolerance stay as they are.
        new: The values that have come since.
    """

    def __init__(self, column: Column, new: _NewValues | None = None) -> None:
        self.column = column
        self.missing_code = column.distinct
        self._new = dict(new or {})

    @property
    def count(self) -> int:
        """How many codes there are."""
        return self.missing_code + 1 + len(self._new)

    def code(self, cells: Cells, schema: ColumnSchema | None = None) -> Array:
        """The code of each row. A value that the column never had gets a new one.

        Args:
            cells: The new cells.
            schema: How they are spelled, if that is not as the column's were.

        Raises:
            InputError: If there is a word in a column that has a tolerance and only numbers.
        """
        schema = schema or self.column.schema
        values, zone = cells.values, getattr(self.column.values, "tz", None)
        if zone and getattr(values, "tz", None):  # A moment is the same in any time zone.
            values = values.tz_convert(zone)
        distinct = Cells(np.arange(len(values)), values)
        codes = schema.code(distinct)
        if len(unseen := np.flatnonzero(codes == UNSEEN)):
            strangers = distinct.take(unseen)
            pairs = zip(schema.meanings(strangers), strangers.values.tolist(), strict=True)
            codes[unseen] = [self._code_of(meaning, given) for meaning, given in pairs]
        return codes.take(cells.codes)

    def _code_of(self, meaning: Decimal | str, given: Any) -> int:
        if meaning in self._new:
            return self._new[meaning][0]
        if isinstance(meaning, str):
            if self.column.matching.tolerance is not None and not self.column.has_words:
                name = self.column.name
                raise InputError(f"column '{name}' has a tolerance, but '{meaning}' is no number")
            if meaning in self._intervals:
                return self._intervals[meaning]
        if isinstance(given, str) or not isinstance(self.column.values, pd.Index):
            given = text_of(given).strip() if isinstance(meaning, str) else str(meaning)
        self._new[meaning] = self.count, given
        return self.count - 1

    def stray_since(self, count: int) -> str | None:
        """A value with a code from `count` on that is unlike its numbers, Booleans or dates."""
        if not self.column.distinct:
            return None
        latest = list(islice(reversed(self._new), self.count - count))
        words = (meaning for meaning in reversed(latest) if isinstance(meaning, str))
        return next(filter(self._is_stray, words), None)

    def _is_stray(self, word: str) -> bool:
        if self.column.kind != "text":
            return True
        if self.column.schema.holds_booleans:
            return word not in BOOLEANS
        return None not in self._date_styles and _date_style(word) not in self._date_styles

    @cached_property
    def _date_styles(self) -> set[tuple[bool, str] | None]:
        return set(map(_date_style, self.column.schema.values[:_DATES_SAMPLED]))

    @cached_property
    def _intervals(self) -> dict[str, int]:
        """The code of each interval by its name, which is what a changed table has in its cells."""
        names = self.column.labels[: self.column.schema.intervals]
        return {name: code for code, name in enumerate(names)}

    def without_unused(self, codes: Array) -> tuple["Vocabulary", Array]:
        """A vocabulary with only the new values that these rows have, and their codes in it."""
        if not self._new:
            return self, codes
        used = np.zeros(self.count, np.bool_)
        used[codes] = used[: self.missing_code + 1] = True
        if used.all():
            return self, codes
        renumbered = np.cumsum(used) - 1
        new = {
            meaning: (int(renumbered[code]), given)
            for meaning, (code, given) in self._new.items()
            if used[code]
        }
        kept = Vocabulary(self.column, new)
        return kept, looked_up(renumbered.astype(code_type(kept.count)), codes)

    @property
    def labels(self) -> list[Hashable]:
        """What each code stands for, with None for a gap."""
        fitted = self.column.labels[: self.missing_code]
        return [*fitted, None, *(given for _, given in self._new.values())]

    @property
    def new_values(self) -> list[Decimal | str]:
        """The numbers and words that have come since it was fitted."""
        return list(self._new)

    @property
    def holds_numbers(self) -> bool:
        """Whether every value that it has met is a number."""
        words = (isinstance(meaning, str) for meaning in self._new)
        return self.column.kind == "number" and not self.column.has_words and not any(words)

    def in_order(self, codes: list[int]) -> list[int]:
        """Some codes of values, by their numbers if the column has only numbers."""
        if not self._new or not self.holds_numbers:
            return codes
        labels = self.labels
        return sorted(codes, key=lambda code: numerals.exact(text_of(labels[code])))

    def cells(self, codes: Array) -> Cells:
        """The cells that these codes stand for, to be read again."""
        used = Cells(codes, np.arange(self.count)).without_unused()
        labels = self.labels
        values = [labels[code] for code in used.values.tolist()]
        if isinstance(self.column.values, pd.Index):
            return Cells(used.codes, exact_index(values))
        return Cells(used.codes, pa.array(list(map(text_of, values)), pa.large_string()))

    def attribute(self, codes: Array) -> Attribute:
        """The rows with these codes, under the column's match rule."""
        column, matching = self.column, self.column.matching
        has_gaps = bool((codes == self.missing_code).any())
        if not matching.tolerance:
            wildcard = self.missing_code if has_gaps and matching.missing_matches_any else None
            return Attribute(codes, self.count, wildcard)
        # A tolerance needs codes that rise with their numbers, so the new ones are sorted in.
        assert column.numbers is not None
        new = {
            code: str(meaning)
            for meaning, (code, _) in self._new.items()
            if isinstance(meaning, Decimal)
        }
        new_texts = list(new.values())
        texts = pa.concat_arrays([self._fitted_texts, pa.array(new_texts, pa.large_string())])
        numbers = np.append(column.numbers, np.array(new_texts, np.float64))
        ranks, first = numerals.ranks(texts, numbers)
        numeric = np.append(np.arange(len(column.numbers)), np.array(list(new), np.intp))
        # Any stray words follow the numbers, and the gap comes last.
        words = np.setdiff1d(np.arange(self.count), np.append(numeric, self.missing_code), True)
        values = len(first) + len(words)
        rising = np.full(self.count, values, code_type(values + 1))
        rising[numeric], rising[words] = ranks, np.arange(len(first), values)
        return matching.attribute(
            looked_up(rising, codes), values, True, numbers[first], texts.take(first)
        )

    @cached_property
    def _fitted_texts(self) -> Any:
        return pa.array(self.column.schema.number_texts, pa.large_string())
