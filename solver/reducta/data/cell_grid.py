"""The cells of many columns as one array, with one list of distinct values for them all.

A call to pandas or Arrow costs as much as handling a few hundred cells. So a table with thousands
of short columns is handled whole, and a single column is taken out only when it is asked for.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from reducta_encodings.relations.attributes import code_type, looked_up
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll

# With fewer columns than this, the calls for each take less time than loading the kernels does.
_MANY_COLUMNS = 1000
# With more rows than this, a column's cells cost more than the calls that handle them.
_FEW_ROWS = 20_000
# Integers that lie closer together than this are their own codes, in one byte.
_BYTE_VALUES = 256


def offsets_in_a_byte(numbers: Array) -> "tuple[Array, pd.Index[Any]] | None":
    """Codes and values for integers that lie close together, which need no hashing; else None."""
    low, high = int(numbers.min()), int(numbers.max())
    if high - low >= _BYTE_VALUES:
        return None
    offsets = numbers.astype(np.uint8) - np.uint8(low % _BYTE_VALUES)
    return offsets, pd.Index(list(range(low, high + 1)))


def is_wide(rows: int, columns: int) -> bool:
    """Whether a table is quicker to handle whole than column by column."""
    return columns >= _MANY_COLUMNS and rows <= _FEW_ROWS


class CellGrid(NamedTuple):
    """Columns of one length, coded together.

    Attributes:
        codes: For each column and then each row, the place of the cell's value in `values`.
        values: An Arrow array of text from a file, or a pandas Index from a frame.
    """

    codes: Array
    values: Any

    @classmethod
    def of_texts(cls, columns: Sequence[tuple[Array, Any]]) -> "CellGrid":
        """From each column's own codes, and the Arrow texts that they stand for."""
        every = pa.concat_arrays([texts.cast(pa.large_string()) for _, texts in columns])
        coded = every.dictionary_encode()
        shared = coded.indices.to_numpy().astype(code_type(len(coded.dictionary)))
        codes = np.empty((len(columns), len(columns[0][0])), shared.dtype)
        start = 0
        for place, (own, texts) in enumerate(columns):
            poll()
            codes[place] = looked_up(shared[start : start + len(texts)], own)
            start += len(texts)
        return cls(codes, coded.dictionary)

    @classmethod
    def of_array(cls, cells: Array) -> "CellGrid":
        """From a frame's values, with a row of the array for each of its columns."""
        if cells.dtype.kind in "iu" and (small := offsets_in_a_byte(cells)):
            return cls(*small)
        codes, values = pd.factorize(cells.ravel(), use_na_sentinel=False)
        return cls(codes.astype(code_type(len(values))).reshape(cells.shape), pd.Index(values))

    def in_rows(self, rows: Array) -> "CellGrid":
        """The cells of these rows. The values stay, even those that none of them has."""
        return CellGrid(self.codes.take(rows, axis=1), self.values)

    def column(self, place: int) -> tuple[Array, Any]:
        """One column's own codes and values, in the order in which the values first appear."""
        codes, used = pd.factorize(self.codes[place])
        return codes, self.values.take(used)
