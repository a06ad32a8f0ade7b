"""Clauses as DIMACS, WCNF and LP text, in pieces.

Variables are numbered, and names appear only in comments. Costs are written from whole numbers,
never from floats, so that a file holds them exactly.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice

import numpy as np

from reducta.common.names import one_of
from reducta.results.base import NAMES_PER_PIECE, in_pieces
from reducta_encodings.sets.store import ClauseStore

FORMATS = ("dimacs", "wcnf", "lp")
# This ends a file that was cut short. It is no comment, so that solvers refuse the file.
CUT_MARK = "PARTIAL FILE: STOPPED BEFORE THE END\n"

# Some solvers refuse an LP line of more than 255 characters.
_LP_COMMENT = 200
_LP_TERMS_PER_LINE = 16
# A line with a name or a cost takes about as long to make as this many literals.
_LITERALS_PER_LINE = 10


def pieces(
    format: str, clauses: ClauseStore, names: Sequence[str], weights: Sequence[int], unit: Fraction
) -> Iterator[str]:
    """The text of a file in which item i is variable i + 1, in pieces of whole lines.

    Args:
        format: `dimacs`, `wcnf` or `lp`.
        clauses: The sets that a solution must meet.
        names: The items' names.
        weights: The items' costs, as multiples of `unit`.
        unit: The cost of a weight of 1.

    Raises:
        InputError: If the format is unknown.
    """
    if one_of(format, FORMATS, "format") == "lp":
        return _lp(clauses, names, weights, unit)
    legend = _lines(f"c item {entry}" for entry in _legend(names))
    if format == "dimacs":
        return chain(legend, [f"p cnf {len(names)} {len(clauses)}\n"], _cnf(clauses, ""))
    top = sum(weights) + 1
    count = len(clauses) + sum(weight > 0 for weight in weights)
    soft = _lines(f"{weight} -{number} 0" for number, weight in enumerate(weights, 1) if weight)
    return chain(legend, [f"p wcnf {len(names)} {count} {top}\n"], _cnf(clauses, f"{top} "), soft)


def _lines(lines: Iterable[str], literals_each: int = _LITERALS_PER_LINE) -> Iterator[str]:
    for piece in in_pieces(lines, literals_each):
        yield "\n".join([*piece, ""])


def _legend(names: Sequence[str]) -> Iterator[str]:
    return (f"{number} {json.dumps(name)}" for number, name in enumerate(names, 1))


def rows_in_pieces(clauses: ClauseStore) -> Iterator[slice]:
    """Runs of clauses that each weigh about a piece, so that one long clause shortens no other."""
    # The one more is for the rest of a clause's line.
    ends = np.cumsum(clauses.sizes + _words_each(clauses) + 1)
    start = done = 0
    while start < len(ends):
        end = max(start + 1, int(np.searchsorted(ends, done + NAMES_PER_PIECE, "right")))
        yield slice(start, end)
        start, done = end, ends[end - 1]


def members_in_pieces(
    clauses: ClauseStore, first: int = 0
) -> Iterator[tuple[slice, list[list[int]]]]:
    """For a few rows at a time: which they are, and their members, numbered from `first`."""
    for rows in rows_in_pieces(clauses):
        yield rows, clauses.rows(rows).lists.as_python(first)


def longest(clauses: ClauseStore) -> int:
    """The weight of the heaviest clause: its members, and the words to look through for them."""
    return max(1, int(clauses.sizes.max(initial=0)) + _words_each(clauses))


def _words_each(clauses: ClauseStore) -> int:
    return 0 if clauses.sparse else int(clauses.words.shape[1])


def _cnf(clauses: ClauseStore, opening: str) -> Iterator[str]:
    for _, lists in members_in_pieces(clauses, first=1):
        yield "".join(f"{opening}{' '.join(map(str, members))} 0\n" for members in lists)


def _decimal_places(unit: Fraction) -> int | None:
    """How many places every multiple of the unit fits in; None if it is no finite decimal."""
    most = unit.denominator.bit_length()
    return next((places for places in range(most) if 10**places % unit.denominator == 0), None)


def _decimal(digits: int, places: int) -> str:
    """The number with these digits, of which the last `places` stand after the point.

    >>> _decimal(250, 2), _decimal(5, 3), _decimal(100, 1)
    ('2.5', '0.005', '10')
    """
    whole, part = divmod(digits, 10**places)
    return f"{whole}.{part:0{places}}".rstrip("0") if part else str(whole)


def _wrapped(terms: Iterable[str], separator: str) -> Iterator[str]:
    """The terms, a few to a line."""
    rest = iter(terms)
    while line := separator.join(islice(rest, _LP_TERMS_PER_LINE)):
        yield line


def _constraint(number: int, members: list[int]) -> str:
    total = "\n  + ".join(_wrapped((f"x{member}" for member in members), " + "))
    return f" c{number}: {total} >= 1\n"


def _lp(
    clauses: ClauseStore, names: Sequence[str], weights: Sequence[int], unit: Fraction
) -> Iterator[str]:
    """A set-covering program in CPLEX's LP format."""
    yield from _lines(f"\\ x{entry[:_LP_COMMENT]}" for entry in _legend(names))
    places = _decimal_places(unit)
    if places is None:
        yield f"\\ The costs are in units of {unit}, which no decimal is equal to.\n"
        places, unit = 0, Fraction(1)
    scale = int(unit * 10**places)
    # The format needs a variable and a constraint, even for a problem that has neither.
    weights = weights or [0]
    yield "Minimize\n cost:\n"
    yield from _lines(
        f"  + {_decimal(weight * scale, places)} x{number}"
        for number, weight in enumerate(weights, 1)
    )
    yield "Subject To\n"
    if not len(clauses):
        yield " always: x1 >= 0\n"
    for rows, lists in members_in_pieces(clauses, first=1):
        yield "".join(_constraint(*numbered) for numbered in enumerate(lists, rows.start + 1))
    yield "Binary\n"
    variables = (f"x{number}" for number in range(1, len(weights) + 1))
    yield from _lines((f" {line}" for line in _wrapped(variables, " ")), _LP_TERMS_PER_LINE)
    yield "End\n"
