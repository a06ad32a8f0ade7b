"""A set cover in long form: a row for each object and an item that covers it.

Databases and coverage tools write this, since nearly all cells of the cross table would be blank.
That table is never made: the columns' codes go straight into lists.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reducta.common.dialect import option
from reducta.common.limits import require_sets
from reducta.common.names import Names, counted, listed
from reducta.common.reading_options import ReadingOptions
from reducta.data.cells import Cells, text_of
from reducta.data.cross_table import BLANKS, MARKS, holds_names
from reducta.data.incidence import Incidence, usual_order
from reducta.data.labels import exact_index
from reducta.data.numerals import normalized
from reducta.data.sheet import Sheet
from reducta.data.values import MISSING, NUMERIC_GAPS, among
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import require_entries

_NO_NAME = -1
_GAPS = {spelling.casefold() for spelling in (*NUMERIC_GAPS, r"\N")}


def of_pairs(sheet: Sheet, options: ReadingOptions) -> tuple[Incidence, list[str]]:
    """The pairs in two columns of a sheet.

    A row with no item names an object, which perhaps nothing covers. One with no object names an
    item. So the outer join of two tables reads as it should.

    Args:
        sheet: The rows.
        options: `long` names the column of the objects, that of the items and, if only some rows
            are pairs, the one whose mark or count says which. `drop`, `na` and `text` apply too.

    Returns:
        The pairs, and notes on what was assumed.

    Raises:
        InputError: If the columns are not found, or it is in doubt which rows are pairs.
    """
    names, columns = _with_row_names(sheet)
    finder = Names(names, "column")
    places = [finder.find(name, option("long")) for name in finder.each(options.long)]
    if len(set(places)) != len(places) or len(places) not in (2, 3):
        raise InputError(
            f"{option('long')} takes two different columns: that of the objects to cover, and "
            "then that of the items that cover them"
        )
    unused = sorted(set(range(len(names))) - {*places, *finder.find_all(options.drop, "drop")})
    notes = []
    if unused:
        notes.append(f"only the pairs are read, and not {listed([names[at] for at in unused])}")
    gaps = [*MISSING, *sheet.na, *(text_of(each).strip() for each in finder.each(options.na))]
    rows, objects = _coded(columns[places[0]], gaps)
    members, items = _coded(columns[places[1]], gaps)
    is_pair = (rows != _NO_NAME) & (members != _NO_NAME)
    if len(places) == 3:
        is_pair &= _marked(columns[places[2]], names[places[2]], gaps)
    else:
        for place in unused:
            _refuse_marks(columns[place], [names[at] for at in (*places, place)], is_pair)
    if unnamed := int(((rows == _NO_NAME) & (members != _NO_NAME)).sum()):
        notes.append(f"{counted(unnamed, 'row')} with an item but no object, covering nothing")
    # A frame has missing values of its own, so its texts are names.
    if sheet.frame is None:
        as_text = finder.find_all(options.text, "text")
        for place, found in zip(places, (objects, items), strict=False):
            if place not in as_text:
                _refuse_gaps(found, names[place])
    require_sets(len(objects), len(items))
    require_entries(int(is_pair.sum()))
    lists = Lists.of_entries(rows[is_pair], members[is_pair], len(objects))
    index = exact_index(objects).set_names([names[places[0]]])
    return Incidence(lists, items, index, names[places[1]]), notes


def _with_row_names(sheet: Sheet) -> tuple[list[Hashable], Sequence[Cells]]:
    """The columns, with those that a frame or a file has made its index."""
    if sheet.objects is None:
        return sheet.names, sheet.columns
    levels = {
        name: Cells.from_series(pd.Series(sheet.objects.get_level_values(level)))
        for level, name in enumerate(sheet.objects.names)
        if name is not None and name not in sheet.names
    }
    return [*levels, *sheet.names], [*levels.values(), *sheet.columns]


def tidied(names: Any) -> Any:
    """Arrow's texts without the spaces around them, and with no-break spaces as plain ones.

    An accent is joined to its letter, as in a table's cells, so both spellings are one name.
    """
    plain = pc.replace_substring(normalized(names, "NFC"), "\N{NO-BREAK SPACE}", " ")
    return pc.utf8_trim_whitespace(plain)


def _coded(cells: Cells, gaps: list[str]) -> tuple[Array, list[Hashable]]:
    """Each row's place among the names, and the names. A frame's numbers stay numbers."""
    texts = tidied(cells.texts())
    labels = texts.tolist()
    if not isinstance(cells.values, pa.Array):
        values = zip(cells.values.tolist(), labels, strict=True)
        labels = [text if isinstance(value, str) else value for value, text in values]
    is_name = ~among(texts, gaps)
    seen = pd.unique(cells.codes)
    names = usual_order(list(dict.fromkeys(labels[code] for code in seen[is_name[seen]].tolist())))
    places = {name: place for place, name in enumerate(names)}
    by_code = np.fromiter((places.get(label, _NO_NAME) for label in labels), np.int32, len(labels))
    return by_code[cells.codes], names


def _marked(cells: Cells, column: Hashable, gaps: list[str]) -> Array:
    """Whether each row has a mark, or a count above 0."""
    flags = [text not in gaps and _is_mark(text, column) for text in cells.stripped()]
    marked: Array = np.array(flags)[cells.codes]
    return marked


def _is_mark(text: str, column: Hashable) -> bool:
    if text.casefold() in MARKS or text.casefold() in BLANKS:
        return text.casefold() in MARKS
    with suppress(ValueError):
        if (count := float(text)) >= 0:
            return count > 0
    raise InputError(
        f"column '{column}': '{text}' is neither a mark (*, x, 1, yes, true), a count nor a blank"
    )


def _refuse_marks(cells: Cells, columns: list[Any], is_pair: Array) -> None:
    """A melted cross table has a row for each cell, and its blanks must not be taken for pairs."""
    texts = [text.casefold() for text in cells.stripped()]
    is_blank = np.array([text in BLANKS for text in texts])
    are_counts = "0" in texts and all(text.isdecimal() or not text for text in texts)
    are_marks = not holds_names(cells) and not is_blank.all()
    if (are_marks or are_counts) and is_blank[cells.codes[is_pair]].any():
        raise InputError(
            f"column '{columns[2]}' may say which rows are pairs. If it does, name it third in "
            f"{option('long')}, after {listed(columns[:2])}; if every row is a pair, give "
            f"{option('drop', columns[2])}"
        )


def _refuse_gaps(names: list[Hashable], column: Hashable) -> None:
    """R and SQL write NA or NULL where a join found nothing. That must not pass for a name."""
    for name in names:
        if str(name).casefold() in _GAPS:
            raise InputError(
                f"in column '{column}', '{name}' may be a name or the lack of one; give "
                f"{option('na', name)} for the lack, or {option('text', column)} for a name"
            )
