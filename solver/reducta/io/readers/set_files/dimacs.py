"""DIMACS CNF with positive literals (`p cnf`), and PACE's hitting-set files (`p hs`).

A clause of `p cnf` ends at a 0 and may run over lines. One of `p hs` is a line. Comments such as
`c item 1 "age"`, which `reducta matrix` writes, name the items.
"""

import json
import re
from typing import NoReturn

import numpy as np

from reducta.common.limits import require_sets
from reducta.data.incidence import Incidence
from reducta.io.readers.numerals import MOST_DIGITS
from reducta.io.readers.opening import filled_lines
from reducta.io.readers.set_files.coded_lines import COUNT, CodedLines
from reducta.io.readers.source import Source
from reducta.problems.clauses import Clauses
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array

COMMENTS = ("c", "#")

_HEADER = re.compile(r"p\s+(cnf|hs)\s+(\d{1,18})\s+(\d{1,18})", re.IGNORECASE)
_NAME = re.compile(
    r'^c item (\d{1,18}) ("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")[ \t]*+$',
    re.MULTILINE,
)
_END_MARK = "%"  # SATLIB's files have stray lines after it


def declared_names(text: str) -> dict[int, str]:
    """The names that `c item` comments give, by the item's number."""
    if "c item " not in text:  # much quicker than the pattern
        return {}
    return {int(number): json.loads(name) for number, name in _NAME.findall(text)}


def item_names(named: dict[int, str], items: int) -> list[str]:
    """The names of items 1 to `items`. One that is not in `named` goes by its number.

    Raises:
        InputError: If there are more items than the limit.
    """
    require_sets(0, items)
    return [named.get(number, str(number)) for number in range(1, items + 1)]


def require_promised(line: int, promised: int, found: int) -> None:
    """Raise `InputError` unless there are as many clauses as the `p` line says."""
    if found != promised:
        raise InputError(f"line {line} promises {promised:,} clauses, but there are {found:,}")


def read(source: Source) -> Clauses:
    """Read the clauses of a `p cnf` or `p hs` file.

    Raises:
        InputError: If a literal is negative or out of range, or a count is wrong.
    """
    number, first = next(filled_lines(source.text, COMMENTS), (0, ""))
    if not (header := _HEADER.fullmatch(first)):
        place = f"line {number}: " if first else ""
        raise InputError(f"{place}expected 'p cnf ITEMS CLAUSES' or 'p hs ITEMS CLAUSES'")
    items = int(header[2])
    require_sets(0, items)
    lines = _body(CodedLines.of_text(source.text, comments=COMMENTS))
    sizes, members = _clauses(lines, items, one_a_line=header[1].lower() == "hs")
    require_promised(number, int(header[3]), len(sizes))
    names = item_names(declared_names(source.text), items)
    return Clauses(Incidence.of_runs(sizes, members - 1, names))


def _body(lines: CodedLines) -> CodedLines:
    """The lines below the header, and above any end mark."""
    ends = np.flatnonzero(lines.matching(_END_MARK)[lines.starts[:-1]] & (lines.sizes() == 1))
    return lines.between(1, ends[0] if len(ends) else len(lines))


def _clauses(lines: CodedLines, items: int, one_a_line: bool) -> tuple[Array, Array]:
    """The size of each clause, and the numbers of all their items."""
    numbers = lines.numbers(COUNT)
    closes = numbers == 0
    # A 0 at the start, or after another, closes a clause that is empty.
    after_close = np.concatenate([[True], closes])[:-1]
    stray = closes if one_a_line else closes & after_close
    if len(faults := np.flatnonzero((numbers < 0) | (numbers > items) | stray)):
        place = faults[0]
        if closes[place] and not one_a_line:
            line = lines.line_of(place)
            raise InputError(f"line {line}: an empty clause, which nothing can meet")
        _refuse("0" if closes[place] else lines.word(place), lines.line_of(place), items)
    if one_a_line:
        return lines.sizes(), numbers
    # The last clause need not be closed.
    sizes = np.diff(np.flatnonzero(np.concatenate([[True], closes, [True]]))) - 1
    return sizes[sizes > 0], numbers[~closes]


def _refuse(word: str, line: int, items: int) -> NoReturn:
    shown = word[: MOST_DIGITS + 2]
    if word.startswith("-"):
        raise InputError(f"line {line}: {shown} is negative, but a clause is a set of items")
    raise InputError(f"line {line}: '{shown}' is not an item from 1 to {items}")
