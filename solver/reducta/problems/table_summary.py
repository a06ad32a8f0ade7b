"""What a table says of itself, above all the lines that stand before every answer about it.

They are for someone who has never heard of rough sets, so a term follows its meaning, in brackets.
A choice that cannot matter for this table is not mentioned.
"""

from typing import TYPE_CHECKING

from reducta.common.dialect import option
from reducta.common.names import counted, listed
from reducta.data.column_blocks import Blocking
from reducta.data.radius import as_share
from reducta.problems.decisions import about_conflicts, about_dependency
from reducta.problems.shares import percent_kept

if TYPE_CHECKING:
    from reducta.problems.table import Table

# `info` lists all the groups of equal rows. Here a few show what is meant.
_GROUPS_SHOWN = 3


def shape_of(table: "Table") -> str:
    """The numbers of objects and columns, and the decision."""
    shape = f"table: {counted(len(table.objects), 'object')}, {counted(len(table.items), 'column')}"
    if table.decision_column is None:
        return f"{shape}; no decision"
    return f"{shape} and the decision '{table.decision}'"


def lines_of_values(table: "Table") -> list[str]:
    """The shape, the decision, and what was set aside."""
    shape = shape_of(table)
    prepared = table.prepared
    # A file's last column is its decision by default, which a newcomer has not asked for.
    if table.source and prepared.decision_place == len(prepared.reader.sheet.names) - 1:
        shape += " (the last column, and the one to predict)"
    elif table.decision_column:
        shape += " (the column to predict)"
    return ["; ".join([shape, *_layout(table)]), *_set_aside(table)]


def lines_of_granules(table: "Table") -> list[str]:
    """As `lines_of_values`, with how rows are compared and what that tells apart."""
    lines = [*lines_of_values(table), *_cuts(table), *_matching(table)]
    if table.decision_column is None:
        return [*lines, *_not_told_apart(table)]
    rows = len(table.objects)
    decided = rows - int(table.conflicts.sum())
    return [*lines, about_dependency(table.decision, decided, rows, "column", "row")]


def lines_of(table: "Table") -> list[str]:
    """As `lines_of_granules`, with what a reduct does about the rows that conflict."""
    lines = lines_of_granules(table)
    return lines + about_conflicts(table.preserve, table.dependency, "column", "row")


def summary_of_blocks(table: "Table", blocking: Blocking) -> list[str]:
    """The facts about how a covering, or a family, was made from a table."""
    facts = [*_layout(table), f"blocks are {blocking.words()}", *_matching(table)]
    if texts := [column.name for column in table.columns if column.numbers is None]:
        facts.append(f"compared as text: {listed(texts)}")
    return [*facts, *_set_aside(table)]


def why_no_column(table: "Table") -> str:
    """Why no column is needed, given that none is."""
    if table.decision_column and table.decision_column.distinct == 1:
        return "all objects have the same decision"
    if table.dependency == 0:
        return "every object conflicts with another, so there is nothing certain to keep"
    return "no column tells apart two objects that must be told apart"


def hint_of_as_is(table: "Table") -> str:
    """For a work folder that does not fit, suggest `as_is` if it would give another table."""
    prepared = table.prepared
    changed = any(each.doubts or each.discretized for each in prepared.columns.values())
    if prepared.options.as_is or not (changed or prepared.identifiers):
        return ""
    return f"give {option('as_is', True)} if it was made with that or by release 0.1, or else "


def _layout(table: "Table") -> list[str]:
    facts = []
    if table.source.get("transposed"):
        facts.append("transposed")
    if "header" in table.source:
        facts.append("header in the file" if table.source["header"] else "no header")
    return facts


def _set_aside(table: "Table") -> list[str]:
    if not table.identifiers:
        return []
    names = listed(table.identifiers)
    if len(table.identifiers) == 1:
        return [f"set aside as an identifier: {names} (it seems only to name the rows)"]
    return [f"set aside as identifiers: {names} (they seem only to name the rows)"]


def _cuts(table: "Table") -> list[str]:
    cut = [column for column in table.columns if column.discretized]
    if not cut:
        return []
    count, names = counted(len(cut), "measurement"), listed([column.name for column in cut])
    line = f"{count} cut into intervals (discretize {table.prepared.method}): {names}"
    if idle := [column.name for column in cut if column.distinct == 1]:
        line += f"; left as one interval, and so of no use: {listed(idle)}"
    return [line]


def _matching(table: "Table") -> list[str]:
    """When two cells count as the same, beyond that equal values do."""
    lines = []
    if gaps := sum(column.missing_cells for column in table.columns if column.has_missing):
        rule = "a gap matches any value"
        if table.missing == "value":
            rule = "a gap counts as a value of its own"
        have = "has" if gaps == 1 else "have"
        lines.append(f"{counted(gaps, 'cell')} {have} no value; {rule} (missing {table.missing})")
    radius = table.prepared.options.radius
    terms = [] if radius is None else [f"radius {as_share(radius, 'radius')}"]
    tolerant = [column for column in table.columns if column.matching.tolerance]
    if widths := [f"{column.name}={column.matching.tolerance}" for column in tolerant]:
        terms.append(f"tolerance {listed(widths)}")
    if terms:
        rule = "close enough" if widths else "equal"
        lines.append(f"numbers count as the same if they are {rule} ({'; '.join(terms)})")
    return lines


def _not_told_apart(table: "Table") -> list[str]:
    """Which rows no column tells apart, so that nobody takes a reduct for a key of them all."""
    found = table.not_told_apart
    if not found.not_unique:
        return []
    shown = ", ".join(f"[{group}]" for group in found.shown(table.objects, _GROUPS_SHOWN))
    if not found.complete:
        shown += " and many more groups"
    elif (more := len(found.groups[0]) - 1 - _GROUPS_SHOWN) > 0:
        shown += f" and {counted(more, 'more group')}"
    counts = f"{found.not_unique:,} are not"
    if found.duplicates:
        counts += f", with {counted(found.duplicates, 'repeat')} of an earlier row"
    share = percent_kept(found.not_unique, len(table.objects))
    return [
        f"nothing tells apart the {'duplicate' if found.by_equality else 'matching'} rows {shown}",
        f"all the columns make {share} of the rows unique ({counts})",
    ]
