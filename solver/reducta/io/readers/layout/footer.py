"""Find where a table ends: above lines of sources and notes, and above rows of totals.

A row that may be data is never dropped. If it is cut short it is an error, and if it only has gaps
it is data. Where a line could be either, the user is asked. `skip_footer=0` turns the search off.
"""

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from reducta.common.dialect import option
from reducta.common.names import counted
from reducta.data.cells import Cells, in_rows
from reducta.data.values import Reading, interpret
from reducta.io.readers.layout import wording
from reducta.io.readers.layout.body import (
    COLUMNS_JUDGED,
    Body,
    ColumnSample,
    decimals,
    is_labelled_summary,
    kind_of,
    magnitude,
)
from reducta.io.readers.layout.remarks import Verdict, is_prose, verdict
from reducta.io.readers.layout.rows import Row, filled, has_width, quoted, wrong_length
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array

FOOTER_ROWS = 200  # how many of a file's last rows are examined; more than any page of notes
# A row with no label such as "Total" is queried if its sums multiply to this. Smaller numbers
# add up by chance.
_BEYOND_CHANCE = 100
_FEWEST_TERMS = 3  # and if there are this many rows to add up


def is_plain(row: Row, body: Body) -> bool:
    """Whether a trimmed last row is so clearly data that the file has no footer."""
    return _ends_footer(row, body, verdict(row, body, True)) and not _may_sum_up(row, body)


def _ends_footer(row: Row, body: Body, judgement: Verdict) -> bool:
    """Whether this is a row of data with no gaps, above which no footer can start."""
    return judgement is Verdict.DATA and has_width(row[1], body.width) and not _has_gaps(row, body)


def _has_gaps(row: Row, body: Body) -> bool:
    """Whether a row is empty in a column in which most rows are not."""
    cells = row[1][: min(body.width, COLUMNS_JUDGED)]
    empty = (place for place, cell in enumerate(cells) if not cell)
    return any(2 * body.column(place).counts[""] < len(body.rows) for place in empty)


def _may_sum_up(row: Row, body: Body) -> bool:
    """Whether a row has the label of a summary, or else only numbers as large as sums are."""
    judged = body.judged(row)
    if not judged or not has_width(row[1], body.width):
        return False
    if any(kind_of(cell) == "text" and body.recurs(row, place) for place, cell in judged):
        return False
    if is_labelled_summary(row[1]):
        return True
    numbers = [(place, cell) for place, cell in judged if kind_of(cell) == "number"]
    return bool(numbers) and all(
        body.column(place).kind == "number" and magnitude(cell) >= body.column(place).span[1]
        for place, cell in numbers
    )


class Footer:
    """The end of a table.

    Args:
        tail: The last rows, trimmed and without blank ones, from the first row of data at most.
            None are needed if the last one `is_plain`.
        body: The table's first rows.
        skipped: How many lines the user has had skipped. With any number, doubts about further
            lines are notes and not errors. With 0, the table ends on the last line.

    Attributes:
        line: The line on which the remarks under the table start, or None.
        notes: What was skipped, or kept in doubt.

    Raises:
        InputError: If the last row is too short or too long, or may be a footer as well as data.
    """

    def __init__(self, tail: list[Row], body: Body, skipped: int | None) -> None:
        self._tail = [] if skipped == 0 else tail[-FOOTER_ROWS:]
        self._body, self._skipped = body, skipped
        self.notes: list[str] = []
        self._end = self._start_of_remarks()
        self.line = None
        if remarks := self._tail[self._end :]:
            self.line = remarks[0][0]
            self.notes.append(
                f"{counted(len(remarks), 'line')} under the table skipped, "
                f"from line {self.line}: {quoted(remarks[0])}"
            )
        self._require_whole_rows()

    def _start_of_remarks(self) -> int:
        tail, body = self._tail, self._body
        verdicts: dict[int, Verdict] = {}
        for at in range(len(tail) - 1, 0, -1):
            judgement = self._verdict(at)
            if _ends_footer(tail[at], body, judgement):
                break
            verdicts[at] = judgement
        last_data = max((at for at in verdicts if verdicts[at] is Verdict.DATA), default=0)
        for at in sorted(verdicts):
            if verdicts[at] is Verdict.REMARK and at > last_data:
                return at
            if verdicts[at] is Verdict.REMARK and self._is_apart(at):
                self._ask(at, "a footer")
            if verdicts[at] is Verdict.DOUBTFUL and has_width(tail[at][1], body.width):
                self._ask(at, "a footer")
        return len(tail)

    def _verdict(self, at: int) -> Verdict:
        return verdict(self._tail[at], self._body, self._is_apart(at))

    def _is_apart(self, at: int) -> bool:
        """Whether an empty line lies above a row, in a file that is not double-spaced."""
        return self._follows_blank(at) and not (
            at > 2 and self._follows_blank(at - 1) and self._follows_blank(at - 2)
        )

    def _follows_blank(self, at: int) -> bool:
        return self._tail[at][0] > _last_line(self._tail[at - 1]) + 1

    def _require_whole_rows(self) -> None:
        """Complain of a row of the wrong length here, where the likely fix is known."""
        at = self._end
        while at and not has_width(self._tail[at - 1][1], self._body.width):
            at -= 1
        if not 0 < at < self._end:
            return
        row, uneven = self._tail[at], self._tail[at : self._end]
        complaint = wrong_length(row, self._body.width)
        complaint += f"; if it is no part of the table, give {self._skipping_from(at)}"
        if len(uneven) > 1 and all(len(cells) == len(row[1]) > 1 for _, cells in uneven):
            complaint += f", and if the table starts there, {option('skip', row[0] - 1)}"
        raise InputError(complaint)

    def _skipping_from(self, at: int) -> str:
        if self._skipped:  # Empty lines above those that were skipped would change the count.
            return f"a larger {option('skip_footer')}"
        return option("skip_footer", _last_line(self._tail[-1]) - self._tail[at][0] + 1)

    def _doubt(self, at: int, what: str) -> str:
        row = self._tail[at]
        return f"line {row[0]} ({quoted(row)}) may be {what} or a row of data"

    def _keep_in_doubt(self, at: int, what: str) -> None:
        self.notes.append(
            f"{self._doubt(at, what)}; it is kept, and {self._skipping_from(at)} leaves it out"
        )

    def _ask(self, at: int, what: str) -> None:
        if self._skipped is not None:
            self._keep_in_doubt(at, what)
            return
        below = len(self._tail) - 1
        while below > at and not has_width(self._tail[below][1], self._body.width):
            below -= 1
        kept = _last_line(self._tail[-1]) - _last_line(self._tail[below])
        raise InputError(
            f"{self._doubt(at, what)}; give {self._skipping_from(at)} to leave it out, "
            f"or {option('skip_footer', kept)} to keep it"
        )

    def without_totals(self, columns: Sequence[Cells]) -> Sequence[Cells]:
        """The columns, read up to `line`, without a last row that is labelled as their sums and is.

        Raises:
            InputError: If the last rows look like a summary, but may be data.
        """
        at = self._end
        while at > 1 and self._is_summary(self._tail[at - 1]):
            at -= 1
        if at == self._end:
            if at > 1 and self._has_large_sums(self._tail[at - 1], columns):
                self._ask(at - 1, "a row of totals")
            return columns
        row, rows = self._tail[at], len(columns[0].codes) - (self._end - at)
        place, label = self._body.judged(row)[0]
        if rows < 1 or (columns[place].codes[:rows] == columns[place].codes[rows]).any():
            return columns
        numbers = list(self._numbers(row, columns))
        are_sums = all(_equals(cell, each[:rows].sum(), each[rows]) for cell, each in numbers)
        has_terms = any(np.count_nonzero(each[:rows]) > 1 for _, each in numbers)
        if wording.is_total(label) and are_sums and has_terms and at + 1 == self._end:
            self.notes.append(
                f"line {row[0]} is skipped, as it holds the columns' totals: {quoted(row)}"
            )
            return in_rows(columns, np.arange(rows))
        if (are_sums and has_terms) or self._is_like_summary(at, numbers, rows):
            self._ask(at, "a summary")
        return columns

    def _is_summary(self, row: Row) -> bool:
        return _may_sum_up(row, self._body) and is_labelled_summary(row[1])

    def _is_like_summary(self, at: int, numbers: list[tuple[str, Array]], rows: int) -> bool:
        """Whether more than a label such as "average", which may be a value, speaks for it."""
        row, body = self._tail[at], self._body
        labels = [filled(cells)[0] for _, cells in self._tail[at : self._end]]
        if any(map(wording.is_total, labels)) or body.words_among_numbers(row):
            return True
        if len(set(labels)) > 2 or self._is_apart(at) or _has_gaps(row, body):
            return True
        are_means = all(_equals(cell, each[:rows].mean(), each[rows]) for cell, each in numbers)
        return wording.is_mean(labels[0]) and bool(numbers) and are_means

    def _has_large_sums(self, row: Row, columns: Sequence[Cells]) -> bool:
        """Whether a row with some other label, or none, holds sums too large to be chance."""
        if not _may_sum_up(row, self._body):
            return False
        rows = len(columns[0].codes) - 1
        sums = []
        for cell, numbers in self._numbers(row, columns):
            if rows < _FEWEST_TERMS or not _equals(cell, numbers[:rows].sum(), numbers[rows]):
                return False
            if np.count_nonzero(numbers[:rows]) > 1:
                sums.append(abs(float(numbers[rows])))
        return (len(sums) > 1 or _has_gaps(row, self._body)) and prod(sums) >= _BEYOND_CHANCE

    def _numbers(self, row: Row, columns: Sequence[Cells]) -> Iterator[tuple[str, Array]]:
        """Each number in a row, with its whole column as numbers."""
        return (
            (cell, _as_numbers(columns[place], self._body.column(place)))
            for place, cell in self._body.judged(row)
            if kind_of(cell) == "number"
        )


class CoverFooter(Footer):
    """The end of a set cover, in which a row with only a sentence may be a requirement.

    To skip it would hide that nothing covers it. So a whole row that goes on from the data is
    data, unless it is worded as a remark.
    """

    def _verdict(self, at: int) -> Verdict:
        above = at
        while above and self._goes_on(above):
            above -= 1
        if above < at and (not above or super()._verdict(above) is Verdict.DATA):
            return Verdict.DATA
        return super()._verdict(at)

    def _goes_on(self, at: int) -> bool:
        cells, body = self._tail[at][1], self._body
        is_remark = wording.is_remark(wording.opening(cells, body.spaced))
        return has_width(cells, body.width) and not (body.spaced or is_remark or self._is_apart(at))


class TransposedFooter(Footer):
    """The end of a table with its items in rows.

    Each row has values of its own kind, so a row that is unlike the others is still data, and
    one that may be a summary is kept with a note.
    """

    def _start_of_remarks(self) -> int:
        tail, body, end = self._tail, self._body, len(self._tail)
        for at in range(len(tail) - 1, 0, -1):
            cells = tail[at][1]
            if has_width(cells, body.width) and len(filled(cells)) > 1:
                break
            if is_prose(tail[at], body, self._is_apart(at)):
                end = at
        return end

    def _ask(self, at: int, what: str) -> None:
        self._keep_in_doubt(at, what)


def _last_line(row: Row) -> int:
    return row[0] + sum(cell.count("\n") for cell in row[1])


def _as_numbers(cells: Cells, sample: ColumnSample) -> Array:
    """A column's numbers, with 0 for a gap or a word in the sample. Other words make all NaN."""
    words = tuple(cell for cell in sample.counts if kind_of(cell) == "text")
    meaning = interpret(cells.texts(), Reading(na=words))
    if meaning.numbers is None:
        return np.full(len(cells.codes), np.nan)
    numbers: Array = np.append(meaning.numbers, 0)[meaning.codes][cells.codes]
    return numbers


def _equals(cell: str, statistic: float, value: float) -> bool:
    """Whether a cell, which holds `value`, is the statistic to as many decimals as it shows."""
    return bool(np.isclose(statistic, value, rtol=1e-9, atol=0.5 * 10.0 ** -decimals(cell)))
