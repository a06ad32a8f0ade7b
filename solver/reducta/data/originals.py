"""A table's cells as they came, for handing back to the user.

Reading decides which cells count as equal, and may drop much to do so. Nothing may be dropped
here: a column gets a type of its own only if that type holds every one of its cells.
"""

import datetime
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reducta.data.cells import Cells, text_of
from reducta.data.column import Column
from reducta.data.labels import exact_index
from reducta.data.numerals import exact
from reducta.data.sheet import Sheet
from reducta.data.spelling import EXACT_INTEGERS, FLOAT_DIGITS
from reducta.data.values import MISSING, NUMERIC_GAPS, among
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll

# Compared in lower case. Among numbers these say only that there is no number.
_NUMERIC_GAPS = [gap.lower() for gap in (*MISSING, *NUMERIC_GAPS)]
# A leading zero or plus belongs to a code or a telephone number, and a number would lose it.
_NUMBER = r"(?i)^[-\x{2212}]?((0|[1-9]\d*|[.,]\d+)([.,]\d*)*(e[+-]?\d+)?|inf(inity)?)$"


def original_values(
    sheet: Sheet,
    places: Sequence[int],
    objects: "pd.Index[Any]",
    read: Callable[[int], Column] | None,
) -> pd.DataFrame:
    """Some columns of a sheet, with every row.

    Args:
        sheet: Where the cells are.
        places: Which of its columns.
        objects: The name of each row.
        read: How the table reads the column at a place. If None, a file's cells stay text.
    """
    if sheet.frame is not None:
        return sheet.frame.iloc[:, list(places)].set_axis(objects)
    data = {}
    for place in places:
        poll()
        name, cells = sheet.names[place], sheet.columns[place]
        if name in sheet.stored:
            values = sheet.stored[name]
            data[place] = _typed(values) if read else pd.Index(list(map(text_of, values))).array
        elif read:
            data[place] = _from_text(cells, read(place), sheet.na)
        else:
            data[place] = cells.to_index(None).array
    frame = pd.DataFrame(data, index=pd.RangeIndex(sheet.rows), copy=False)
    frame.columns = exact_index(sheet.names[place] for place in places)
    return frame.set_axis(_typed_names(sheet, objects) if read else objects)


def _typed_names(sheet: Sheet, objects: "pd.Index[Any]") -> "pd.Index[Any]":
    """Dates and numbers that name a workbook's rows are its values too."""
    name: Hashable = objects.name
    if name not in sheet.stored or isinstance(objects, pd.RangeIndex):
        return objects
    index: pd.Index[Any] = pd.Index(_typed(sheet.stored[name]), name=name)
    return index


def _typed(values: list[Any]) -> Any:
    """A workbook's cells in the one type that they share, or else each in its own."""
    words = {value for value in values if isinstance(value, str)}
    kinds = set(map(type, values)) - {str}
    if kinds and all(word.lower() in _NUMERIC_GAPS for word in words):
        gaps = words
    else:
        gaps = words.intersection(MISSING)
        kinds.add(str)
    cells = [None if value in gaps else _whole_if_exact(value) for value in values]
    if kinds == {bool}:
        return pd.array(cells, "boolean" if gaps else "bool")
    if kinds <= {int, float}:
        if any(isinstance(cell, float) for cell in cells):
            return np.array(cells, np.float64)
        return pd.array(cells, "Int64" if gaps else "int64")
    if kinds <= {datetime.date, datetime.datetime}:
        return pd.array(cells, "datetime64[us]")
    return pd.Index(cells, tupleize_cols=False).array


def _whole_if_exact(value: Any) -> Any:
    """A spreadsheet stores every number as a float."""
    if isinstance(value, float) and value.is_integer() and abs(value) < EXACT_INTEGERS:
        return int(value)
    return value


def _from_text(cells: Cells, column: Column, declared_gaps: Sequence[str]) -> Any:
    """Numbers if the cells are only numbers and gaps, and no digit is lost; else their text."""
    texts = pc.utf8_trim_whitespace(cells.values)
    gaps = among(texts, [*MISSING, *declared_gaps])
    if column.numbers is not None:
        numeric_gaps = gaps | among(pc.utf8_lower(texts), _NUMERIC_GAPS)
        codes = np.zeros(len(texts), np.int64)
        codes[cells.codes] = column.codes
        known = np.flatnonzero(~numeric_gaps)
        if (numbers := _numbers(texts.take(known), codes[known], column)) is not None:
            places = np.full(len(texts), -1)
            places[known] = np.arange(len(known))
            if numeric_gaps.any() and numbers.dtype.kind != "f":
                return pd.array(numbers).take(places[cells.codes], allow_fill=True)
            return pd.api.extensions.take(numbers, places[cells.codes], allow_fill=True)
    return pc.if_else(gaps, None, texts).take(cells.codes).to_pandas().array


def _all_match(texts: Any, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())


def _numbers(texts: Any, codes: Array, column: Column) -> Array | None:
    """The number that each text spells, or None if one is a word or would lose a character."""
    if not _all_match(texts, _NUMBER) or (codes >= column.distinct).any():
        return None
    # Only the column knows whether a comma is a decimal mark, and it spells numbers with a point.
    numbers = _without_loss(column.values.take(codes))
    if numbers is None or len(pd.unique(numbers)) < len(pd.unique(codes)):
        return None
    return numbers


def _without_loss(texts: Any) -> Array | None:
    """Plainly spelled numbers as integers or else floats, or None if digits would be lost."""
    if _all_match(texts, r"^-?\d+$"):
        for kind in (pa.int64(), pa.uint64()):
            with suppress(pa.ArrowInvalid):
                return np.asarray(texts.cast(kind))
        return None
    floats = texts.cast(pa.float64())
    numbers = np.asarray(floats)
    long = pc.or_(
        pc.greater(pc.binary_length(texts), FLOAT_DIGITS),
        pc.match_substring(texts, "e", ignore_case=True),
    )
    doubtful = pc.and_(long, pc.not_equal(texts, floats.cast(texts.type)))
    for text in texts.filter(doubtful).to_pylist():
        poll()
        if not _is_a_float(text):
            return None
    if (np.abs(numbers) < EXACT_INTEGERS).all() and (numbers == numbers.round()).all():
        return numbers.astype(np.int64)
    return numbers


def _is_a_float(text: str) -> bool:
    """Whether the nearest float, printed to as many digits, is the same number."""
    number = exact(text)
    digits = len(number.as_tuple().digits)
    printed = repr(float(text)), f"{float(text):.{max(0, digits - 1)}e}"
    return number in map(Decimal, printed)
