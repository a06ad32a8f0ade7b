"""Weighted CNF, the format of the MaxSAT Evaluations, where it states a hitting-set problem.

    p wcnf 3 3 10      c the form since 2022
    10 1 2 0           h 1 2 0
    4 -1 0             4 -1 0

A hard clause has the mark `h`, or a weight of at least the `p` line's last number. It must hold
only positive literals. A soft clause must be one negative literal, whose weight is paid if that
item is chosen. An item with no soft clause is therefore free.
"""

import re
from collections.abc import Hashable
from decimal import Context, Decimal

import numpy as np

from reducta.common.limits import require_sets
from reducta.data.incidence import Incidence
from reducta.io.readers.numerals import COST
from reducta.io.readers.opening import filled_lines, first_line
from reducta.io.readers.set_files import dimacs
from reducta.io.readers.set_files.coded_lines import NO_NUMBER, POSITIVE, CodedLines
from reducta.io.readers.source import Source
from reducta.problems.clauses import Clauses
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array

# The rules ask for whole weights below 2**63. PySAT also writes decimal ones.
_EXACT = Context(prec=400)  # enough digits to add any such weights without rounding
_HEADER = re.compile(rf"(?i)p\s++wcnf\s++(\d{{1,18}})\s++(\d{{1,18}})(?:\s++({COST}))?")
_CLAUSE = re.compile(rf"(h|{COST})((?:\s++-?+[1-9]\d{{0,17}}+)*+)\s++0")
_COST = re.compile(COST)
_HARD_LINE = re.compile(r"^[ \t]*+h(?:[ \t]++-?+[1-9]\d*+)++[ \t]++0[ \t]*+$", re.MULTILINE)

_NO_HITTING_SET = "so this WCNF file is no hitting-set problem"
_NO_CLAUSE = "expected a WCNF clause, which is h or a weight from 0 up, then literals, then 0"
_EMPTY = "an empty WCNF clause, which nothing can meet"
_NO_ITEM = "{largest} is not an item from 1 to {items}"
_NEGATIVE = "a hard clause holds the negative literal {lowest}, " + _NO_HITTING_SET
_NO_COST = (
    f"a soft clause is not one negative literal, which would be an item's cost, {_NO_HITTING_SET}"
)


def is_declared(source: Source) -> bool:
    """Whether the text has a `p wcnf` line, or is in the form of 2022 and has a hard clause."""
    text = source.text
    first = first_line(text, dimacs.COMMENTS)
    if re.match(r"(?i)p\s+wcnf\s", first):
        return True
    return bool(_CLAUSE.fullmatch(first) and "h" in text and _HARD_LINE.search(text))


def read(source: Source) -> Clauses:
    """Read the hard clauses as clauses, and the soft ones as the items' costs.

    Raises:
        InputError: If a line is no clause, or is one that a hitting-set problem cannot have.
    """
    number, first = next(filled_lines(source.text, dimacs.COMMENTS), (0, ""))
    if not first:
        raise InputError("there are no WCNF clauses")
    header = _HEADER.fullmatch(first)
    if not header and first.lower().startswith("p"):
        raise InputError(f"line {number}: expected 'p wcnf ITEMS CLAUSES TOP'")
    items = int(header[1]) if header else None
    require_sets(0, items or 0)
    lines = CodedLines.of_text(source.text, comments=dimacs.COMMENTS)
    if header:
        lines = lines.between(1, len(lines))
        dimacs.require_promised(number, int(header[2]), len(lines))
    parsed = _Parsed(lines, Decimal(header[3]) if header and header[3] else None)
    parsed.check(items)
    named = dimacs.declared_names(source.text)
    if items is None:
        items = max([int(np.abs(parsed.literals).max()), *named])
    names = dimacs.item_names(named, items)
    clauses = Clauses(Incidence.of_runs(*parsed.hard_clauses(), names))
    if parsed.is_hard.all():
        source.notes.append("there is no soft clause to give costs, so each item counts as 1")
    else:
        priced: dict[Hashable, Decimal] = dict(zip(names, parsed.costs(items), strict=True))
        clauses.costs = priced
    return clauses


class _Parsed:
    """Lines that should each be a weight, some literals and 0.

    Attributes:
        literals: For each word, its value if it is a literal, and else 0.
        is_hard: For each line, whether it is a hard clause.
    """

    def __init__(self, lines: CodedLines, top: Decimal | None) -> None:
        self._lines = lines
        firsts, lasts = lines.starts[:-1], lines.starts[1:] - 1
        # There are few distinct weights, so each is converted once.
        codes, self._weight_of_line = np.unique(lines.codes[firsts], return_inverse=True)
        texts = lines.distinct.take(codes).tolist()
        self._weights = [Decimal(text if _COST.fullmatch(text) else 0) for text in texts]
        is_weight = [text == "h" or bool(_COST.fullmatch(text)) for text in texts]
        is_hard = [
            text == "h" or (top is not None and weight >= top)
            for text, weight in zip(texts, self._weights, strict=True)
        ]
        self.is_hard = np.array(is_hard, np.bool_)[self._weight_of_line]
        self.literals = lines.numbers(f"-?{POSITIVE}")
        self.literals[self.literals == NO_NUMBER] = 0
        self.literals[firsts] = 0
        self._sizes = lines.counts(self.literals != 0)
        self._is_clause = (
            np.array(is_weight, np.bool_)[self._weight_of_line]
            & lines.matching("0")[lasts]
            & (self._sizes == lines.sizes() - 2)
        )

    def check(self, items: int | None) -> None:
        """Raise `InputError` for the first line that a hitting-set problem cannot have."""
        lines, literals = self._lines, self.literals
        if not len(lines):
            return
        lowest = np.minimum.reduceat(literals, lines.starts[:-1])
        largest = np.maximum.reduceat(np.abs(literals), lines.starts[:-1])
        is_cost = (lowest < 0) & (
            lines.counts(literals == np.repeat(lowest, lines.sizes())) == self._sizes
        )
        is_unknown = np.zeros(len(lines), np.bool_) if items is None else largest > items
        # Where a line has several faults, the first of these is named.
        faults = {
            _NO_CLAUSE: ~self._is_clause,
            _EMPTY: self._sizes == 0,
            _NO_ITEM: is_unknown,
            _NEGATIVE: self.is_hard & (lowest < 0),
            _NO_COST: ~self.is_hard & ~is_cost,
        }
        if len(faulty := np.flatnonzero(np.any(list(faults.values()), axis=0))):
            line = faulty[0]
            complaint = next(text for text, flags in faults.items() if flags[line])
            complaint = complaint.format(largest=largest[line], lowest=lowest[line], items=items)
            raise InputError(f"line {lines.line_numbers[line]}: {complaint}")

    def hard_clauses(self) -> tuple[Array, Array]:
        """The size of each hard clause, and the positions of all their items."""
        return self._sizes[self.is_hard], self.literals[self.literals > 0] - 1

    def costs(self, items: int) -> list[Decimal]:
        """The summed weights of each item's soft clauses."""
        soft = np.flatnonzero(~self.is_hard)
        priced = -self.literals[self._lines.starts[soft] + 1] - 1
        costs = [Decimal(0)] * items
        for item, weight in zip(priced.tolist(), self._weight_of_line[soft].tolist(), strict=True):
            costs[item] = _EXACT.add(costs[item], self._weights[weight])
        return costs
