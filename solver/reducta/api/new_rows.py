"""New rows for a table, from a frame or a file. They are only cells, so any column may be empty."""

import os
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reducta.api.read import options_of
from reducta.common.dialect import option
from reducta.common.names import Names, counted, listed
from reducta.common.reading_options import ABOUT, FOR_NEW_ROWS, ReadingOptions
from reducta.data.cells import Cells
from reducta.data.sheet import Sheet
from reducta.io.files import require_file_name
from reducta.io.readers import formats
from reducta.io.readers.naming import naming
from reducta.io.readers.separators import separator_named
from reducta.io.readers.source import Source
from reducta.io.readers.tables.delimited import rows_of
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import poll

# Enough rows to outvote any titles on how many cells a row has.
_SAMPLE_ROWS = 1000


class Layout(NamedTuple):
    """The columns of a table whose file had no header, by which those of new rows are named.

    Attributes:
        names: All the columns, in order; or none, if the file had a header.
        decision: The name of the decision, which new rows may lack.
    """

    names: Sequence[Hashable]
    decision: Hashable


@contextmanager
def new_rows(
    rows: pd.DataFrame | str | os.PathLike[str],
    keywords: dict[str, Any],
    layout: Layout,
    needed: Sequence[Hashable],
) -> Iterator[tuple[Sheet, ReadingOptions]]:
    """The cells and how to read them. Within the block, a complaint names any file.

    Args:
        rows: A frame, or the path of a file.
        keywords: Keywords of `read`.
        layout: What is known of the table that the rows belong to.
        needed: The columns that the rows should have.

    Raises:
        InputError: If the file cannot be read, or a keyword does not apply.
    """
    options = options_of(keywords)
    is_file = isinstance(rows, str | os.PathLike)
    for keyword in options.given():
        if keyword not in FOR_NEW_ROWS or (ABOUT[keyword].of_file and not is_file):
            raise InputError(f"{option(keyword.rstrip('_'))} does not apply to these rows")
    if not isinstance(rows, str | os.PathLike):
        yield Sheet.from_frame(rows), options
        return
    require_file_name(rows, "predict")
    with naming(rows):
        source = Source(rows, replace(options, as_="table"))
        sheet = _with_needed(source, layout, needed)
        if layout.names and sheet.source.get("header") is False:
            sheet = _laid_out(sheet, source, layout)
        sheet.notes += source.notes
        if options.index is None and sheet.labels:
            options = replace(options, index=sheet.labels[0])
        yield sheet, options


def _sheet(source: Source) -> Sheet:
    content = formats.content_of(source, formats.format_of(source))
    if not isinstance(content, Sheet):
        raise InputError("it holds no table")
    return content


def _has_all(names: Sequence[Hashable], needed: Sequence[Hashable]) -> bool:
    return all(map(Names(names, "column").matches, needed))


def _with_needed(source: Source, layout: Layout, needed: Sequence[Hashable]) -> Sheet:
    """The file's cells. A few rows cannot show whether the first is a header, but the table can."""
    if source.options.header is not None or source.options.transpose:
        return _sheet(source)
    if layout.names and "header" in formats.FORMATS[formats.format_of(source)].options:
        sheet = _sheet(source.with_options(header=False))
        first_row = [cells.take(np.array([0])).stripped()[0] for cells in sheet.columns]
        is_header = any(map(Names(layout.names, "column").matches, first_row)) and _has_all(
            first_row, needed
        )
        return _sheet(source.with_options(header=True)) if is_header else sheet
    # The first line is the header if it names the columns, however odd the rows below it look.
    plainly = source.with_options(header=True, skip=source.options.skip or 0)
    try:
        sheet = _sheet(source)
    except InputError:
        if headed := _sheet_having(plainly, needed):
            return headed
        raise
    if sheet.source.get("header") is False or not _has_all(sheet.names, needed):
        return _sheet_having(plainly, needed) or _with_header(sheet, source)
    return sheet


def _sheet_having(source: Source, needed: Sequence[Hashable]) -> Sheet | None:
    with suppress(InputError):
        sheet = _sheet(source)
        if needed and _has_all(sheet.names, needed):
            return sheet
    return None


def _with_header(sheet: Sheet, source: Source) -> Sheet:
    """The table had a header, so the rows' first line is one, even if it lacks some column."""
    if sheet.source.get("header") is False and sheet.rows > 1:
        return _sheet(source.with_options(header=True))
    return sheet


def _laid_out(sheet: Sheet, source: Source, layout: Layout) -> Sheet:
    """Name the columns of a file with no header by their places, with or without the decision.

    Raises:
        InputError: If their number does not show which is which.
    """
    undecided = [name for name in layout.names if name != layout.decision]
    columns = sheet.columns
    if len(columns) < len(layout.names):
        columns = _with_empty_columns(sheet, source)
    for names in (layout.names, undecided):
        if len(names) == len(columns):
            return replace(sheet, names=list(names), columns=columns, stored={})
    raise InputError(
        f"it has no header and {counted(len(sheet.names), 'filled column')}, but the table "
        f"had {len(layout.names):,} with its decision; add a header that names the columns, out of "
        f"{listed(layout.names)}"
    )


def _with_empty_columns(sheet: Sheet, source: Source) -> Sequence[Cells]:
    """The columns, with the empty ones that reading left out; none if their places are unknown."""
    if "separator" not in sheet.source:
        return []
    separator = separator_named(sheet.source["separator"])
    sample = islice(rows_of(source.text, separator), _SAMPLE_ROWS)
    widths = Counter(len(cells) for _, cells in sample if cells)
    width = max(widths, key=widths.__getitem__, default=0)
    if width == len(sheet.columns):
        return sheet.columns
    empty = set(range(width))
    for _, cells in rows_of(source.text, separator):
        poll()
        if len(cells) == width:
            empty = {place for place in empty if not cells[place].strip()}
    if width - len(empty) != len(sheet.columns):
        return []
    filled, gaps = iter(sheet.columns), Cells.from_texts([""] * sheet.rows)
    return [gaps if place in empty else next(filled) for place in range(width)]
