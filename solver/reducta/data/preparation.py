"""From cells to coded columns: leave some out, set identifiers aside, and find what to cut."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reducta.common.dialect import option
from reducta.common.names import Names, listed
from reducta.common.reading_options import ReadingOptions
from reducta.data import roles
from reducta.data.cells import for_each_column
from reducta.data.column import Column
from reducta.data.matching import Matching
from reducta.data.prepared import Prepared, SheetReader
from reducta.data.radius import as_share, width_of
from reducta.data.sheet import Sheet
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array

DEFAULT_BINS = 3


def prepare(sheet: Sheet, options: ReadingOptions, wanted: Collection[int] = ()) -> Prepared:
    """Code a sheet as a table.

    Args:
        sheet: The cells.
        options: The user's choices. Those about files are not looked at.
        wanted: The places of columns that must be items, even if they look like identifiers.

    Raises:
        InputError: If the options contradict each other or the data.
    """
    _check(options)
    options = _settled(options, sheet)
    reader = SheetReader(sheet, options)
    names = reader.names
    decision_place = None if options.decision is None else names.find(options.decision, "decision")
    index_place = None if options.index is None else names.find(options.index, "index")
    left_out = {*names.find_all(options.drop, "drop"), index_place}
    if decision_place is not None and decision_place in left_out:
        raise InputError(f"column '{options.decision}' is the decision, so it cannot be left out")
    left_out.add(decision_place)
    places = [place for place in range(len(sheet.names)) if place not in left_out]
    if not places:
        raise InputError(f"no column is left to reduce; there are: {listed(sheet.names)}")

    decision, rows = (None, None) if decision_place is None else _decided(reader, decision_place)
    pooled = reader.pooled(places, rows)
    others = [place for place in places if place not in pooled]
    read = for_each_column(partial(reader.column, rows=rows), others, sheet.rows)
    alone = dict(zip(others, read, strict=True))
    plain = {place: pooled.get(place) or alone[place] for place in places}
    widths = _tolerances(options.tolerance, names)
    by_default = (decision is not None or options.blocks is not None) and not options.as_is
    looked_at = {place: column for place, column in alone.items() if by_default or place in widths}
    numeric = _numbers_in_disguise(reader, looked_at, rows, widths)
    identifiers: dict[int, Column] = {}
    if by_default:
        kept = {*numeric, *widths, *names.find_all(options.text, "text")}
        found = _identifiers(reader, plain, rows, kept)
        # A column that is wanted goes on naming the objects, so their names never change.
        if index_place is None and found and _only_numbered(sheet):
            index_place = min(found)
        identifiers = {place: column for place, column in found.items() if place not in wanted}
    items = {place: column for place, column in plain.items() if place not in identifiers}
    if not items:
        remedy = f"{option('as_is', True)} keeps it"
        if "header" in sheet.source and len(places) > 1:
            remedy += f", and {option('transpose', True)} is for a file whose rows are the items"
        raise InputError(
            f"no column is left to reduce, since {listed([sheet.names[at] for at in places])} "
            f"only names the rows; {remedy}"
        )

    method = options.discretize or ("auto" if by_default else None)
    bins = options.bins or (roles.MEASUREMENT_VALUES if method == "auto" else DEFAULT_BINS)
    items |= _used_as_numbers(numeric, options, widths, bins)
    items = _with_rules(items, options, widths, names)
    to_cut = [place for place, column in items.items() if method and _can_cut(column, bins)]
    return Prepared(
        reader=reader,
        options=options,
        rows=rows,
        uncut=items,
        identifiers=identifiers,
        decision=decision,
        decision_place=decision_place,
        index_place=index_place,
        method=method,
        bins=bins,
        to_cut=to_cut,
        own_tolerances={sheet.names[place] for place in widths},
    )


def _check(options: ReadingOptions) -> None:
    options.check()
    if options.radius is not None:
        _check_radius(options)
    if options.decision is None:
        if options.preserve is not None:
            raise InputError(
                f"{option('preserve')} says what to keep of a decision, but there is no decision"
            )
        if options.discretize in ("auto", "mdl"):
            raise InputError(f"{option('discretize', options.discretize)} needs a decision")
    if options.bins is not None and (options.discretize is None or options.bins < 2):
        raise InputError(
            f"{option('bins')} must be 2 or more, and goes with {option('discretize')}"
        )


def _check_radius(options: ReadingOptions) -> None:
    as_share(options.radius, "radius")
    if _is_for_all(options.tolerance):
        raise InputError(
            f"{option('radius')} and a {option('tolerance')} for all columns contradict each "
            "other; give one of them, or name the columns that have the tolerance"
        )
    if options.discretize is not None:
        raise InputError(
            f"{option('radius')} and {option('discretize')} contradict each other: numbers "
            "either match within a radius or are cut into intervals"
        )


def _settled(options: ReadingOptions, sheet: Sheet) -> ReadingOptions:
    """The options with lists for any iterators, so that they can be gone through again."""
    each = Names(sheet.names, "column").each
    return replace(options, drop=each(options.drop), na=each(options.na), text=each(options.text))


def _decided(reader: SheetReader, place: int) -> tuple[Column, Array | None]:
    """The decision in the rows that have one, and those rows, or None if all have."""
    column = reader.column(place)
    if not column.distinct:
        raise InputError(
            f"the decision '{column.name}' has no value in any row; see {option('decision')}"
        )
    if not column.has_missing:
        return column, None
    rows = np.flatnonzero(column.codes < column.distinct)
    return reader.column(place, rows), rows


def _numbers_in_disguise(
    reader: SheetReader, plain: Mapping[int, Column], rows: Array | None, named: Collection[int]
) -> dict[int, Column]:
    """The columns of text that are numbers but for a unit or a few words, as numbers.

    Those at the `named` places have a tolerance. They are sure to be measurements, as are those
    that the sheet declares as numbers.
    """
    declared = set(reader.sheet.numeric)
    found = {}
    for place, column in plain.items():
        if column.numbers is None:
            is_sure = place in named or column.name in declared
            cells, reading = reader.cells(place, rows), reader.reading(place)
            found[place] = roles.as_numbers(column, cells, reading, is_sure)
    return {place: column for place, column in found.items() if column}


def _used_as_numbers(
    numeric: Mapping[int, Column], options: ReadingOptions, named: Collection[int], bins: int
) -> dict[int, Column]:
    """Those of the numbers in disguise that are cut or get a width. The others stay text.

    Raises:
        InputError: If one gets a tolerance, but its commas leave the size of its numbers open.
    """
    used = {}
    for place, column in numeric.items():
        in_doubt = column.doubts.get("comma taken")
        if place in named or _can_cut(column, bins) or (_all_have_widths(options) and not in_doubt):
            used[place] = column
            # Cuts and shares of the range are the same at either size, but a tolerance is not.
            if in_doubt and (place in named or _is_for_all(options.tolerance)):
                raise roles.comma_in_doubt(column.name, in_doubt)
    return used


def _identifiers(
    reader: SheetReader, plain: Mapping[int, Column], rows: Array | None, kept: Collection[int]
) -> dict[int, Column]:
    def identifies(place: int, column: Column) -> bool:
        if roles.is_identifier(column):
            return True
        # Row numbers count up over all the rows read, also those with no decision.
        all_different = rows is not None and column.distinct == len(rows)
        return all_different and roles.is_identifier(reader.column(place))

    return {
        place: column
        for place, column in plain.items()
        if place not in kept and identifies(place, column)
    }


def _only_numbered(sheet: Sheet) -> bool:
    """Whether the rows have no names of their own, such as a frame's index of words."""
    objects = sheet.objects
    return objects is None or (objects.name is None and objects.dtype.kind in "iu")


def _is_by_column(tolerance: object) -> bool:
    return isinstance(tolerance, Mapping | pd.Series)


def _is_for_all(tolerance: object) -> bool:
    return tolerance is not None and not _is_by_column(tolerance)


def _all_have_widths(options: ReadingOptions) -> bool:
    """Whether every numeric column is given a tolerance, without being named."""
    has_share = options.radius is not None or options.blocks is not None
    return has_share or _is_for_all(options.tolerance)


def _by_name(tolerance: Any) -> dict[Hashable, Any]:
    return dict(tolerance.items()) if _is_by_column(tolerance) else {}


def _tolerances(tolerance: Any, names: Names) -> dict[int, Any]:
    """The tolerances that are given for single columns, by their places."""
    return {names.find(name, "tolerance"): width for name, width in _by_name(tolerance).items()}


def _with_rules(
    items: dict[int, Column], options: ReadingOptions, widths: dict[int, Any], names: Names
) -> dict[int, Column]:
    """The items with their match rules."""
    if options.missing == "any":
        rule = Matching(missing_matches_any=True)
        items = {place: replace(column, matching=rule) for place, column in items.items()}
    if _all_have_widths(options):
        widths = _widths_of_all(items, options) | widths
    if strangers := [names.labels[place] for place in widths if place not in items]:
        raise InputError(f"{option('tolerance')} names '{strangers[0]}', which is not an item")
    return items | {place: items[place].with_tolerance(width) for place, width in widths.items()}


def _widths_of_all(items: Mapping[int, Column], options: ReadingOptions) -> dict[int, Any]:
    """The tolerance of each numeric column, by its place. Here a radius becomes tolerances."""
    numeric = {place: column for place, column in items.items() if column.kind == "number"}
    if not numeric:
        asked = "a tolerance" if options.radius is None else "a radius"
        if options.blocks is not None:
            asked = f"making {options.blocks}"
        raise InputError(f"{asked} needs numbers, but no column holds them")
    if options.radius is not None:
        radius = as_share(options.radius, "radius")
        return {place: width_of(column, radius) for place, column in numeric.items()}
    # Blocks are made from the numbers themselves, and a width of 0 keeps them from being cut.
    return dict.fromkeys(numeric, options.tolerance if _is_for_all(options.tolerance) else 0)


def _can_cut(column: Column, bins: int) -> bool:
    numbers = column.numbers
    return numbers is not None and len(numbers) > bins and column.matching.tolerance is None
