"""A set cover in long form: a row for each object and an item that covers it.

Databases and coverage tools write this, since nearly all cells of the cross table would be blank.
That table is never made: the columns' codes go straight into lists.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from operator import getitem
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
# The columns "file+line" name an object together, as "main.py:12".
_PLUS, _COLON = "+", ":"
_GAPS = {spelling.casefold() for spelling in (*NUMERIC_GAPS, r"\N")}

# Each row's place among some names, and the names.
_Coded = tuple[Array, list[Hashable]]


def of_pairs(sheet: Sheet, options: ReadingOptions) -> tuple[Incidence, list[str]]:
    """The pairs in two columns of a sheet.

    A row with no item names an object, which perhaps nothing covers. One with no object names an
    item. So the outer join of two tables reads as it should.

    Args:
        sheet: The rows.
        options: `long` names the column of the objects, that of the items and, if only some rows
            are pairs, the one whose mark or count says which. Several columns with plus signs
            between them may stand for the first. `drop`, `na` and `text` apply too.

    Returns:
        The pairs, and notes on what was assumed.

    Raises:
        InputError: If the columns are not found, or it is in doubt which rows are pairs.
    """
    names, columns = _with_row_names(sheet)
    finder = Names(names, "column")
    roles = finder.each(options.long)
    parts = _parts_of(roles[0], finder) if roles else []
    others = [finder.find(name, option("long")) for name in roles[1:]]
    places = [*parts, *others]
    if len(set(places)) != len(places) or len(roles) not in (2, 3):
        raise InputError(
            f"{option('long')} takes two different columns: that of the objects to cover, and "
            "then that of the items that cover them"
        )
    unused = sorted(set(range(len(names))) - {*places, *finder.find_all(options.drop, "drop")})
    notes = []
    if unused:
        notes.append(f"only the pairs are read, and not {listed([names[at] for at in unused])}")
    gaps = [*MISSING, *sheet.na, *(text_of(each).strip() for each in finder.each(options.na))]
    coded = {place: _coded(columns[place], gaps) for place in (*parts, others[0])}
    heading = names[parts[0]] if len(parts) == 1 else _PLUS.join(str(names[at]) for at in parts)
    rows, objects = _joined([coded[place] for place in parts], heading)
    members, items = coded[others[0]]
    is_pair = (rows != _NO_NAME) & (members != _NO_NAME)
    if len(others) == 2:
        is_pair &= _marked(columns[others[1]], names[others[1]], gaps)
    else:
        for place in unused:
            _refuse_marks(columns[place], [heading, names[others[0]], names[place]], is_pair)
    if unnamed := int(((rows == _NO_NAME) & (members != _NO_NAME)).sum()):
        notes.append(f"{counted(unnamed, 'row')} with an item but no object, covering nothing")
    # A frame has missing values of its own, so its texts are names.
    if sheet.frame is None:
        as_text = finder.find_all(options.text, "text")
        for place, (_, found) in coded.items():
            if place not in as_text:
                _refuse_gaps(found, names[place])
    require_sets(len(objects), len(items))
    require_entries(int(is_pair.sum()))
    lists = Lists.of_entries(rows[is_pair], members[is_pair], len(objects))
    index = exact_index(objects).set_names([heading])
    return Incidence(lists, items, index, names[others[0]]), notes


def _parts_of(name: Hashable, finder: Names) -> list[int]:
    """The places of the columns that name the objects. A column's own name may have a plus sign."""
    parts = name.split(_PLUS) if isinstance(name, str) and not finder.matches(name) else [name]
    return [finder.find(part, option("long")) for part in parts]


def _joined(parts: list[_Coded], heading: Hashable) -> _Coded:
    """One name for each combination of the columns' names. A row with none of them has none."""
    if len(parts) == 1:
        return parts[0]
    codes = np.column_stack([rows for rows, _ in parts])
    is_named = (codes != _NO_NAME).any(axis=1)
    places, combinations = pd.MultiIndex.from_arrays(list(codes[is_named].T)).factorize()
    texts = [[*map(str, names), ""] for _, names in parts]  # `_NO_NAME` picks the last.
    names: list[Hashable] = [_COLON.join(map(getitem, texts, each)) for each in combinations]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"two different objects of '{heading}' would both be named '{twice[0]}'; "
            "name the objects in one column"
        )
    rows = np.full(len(codes), _NO_NAME, np.int32)
    rows[is_named] = places
    return rows, names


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


def _coded(cells: Cells, gaps: list[str]) -> _Coded:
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
