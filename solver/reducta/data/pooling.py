"""Code the plain columns of a wide table together, by reading all their spellings as one column.

What a spelling means may depend on the others in its column: `NA` is missing only among numbers.
So columns are pooled only with those that have the same kinds of spelling, and only if the pool
raises no doubt that just some of them would. Any other column is left to be read by itself, and
either way it comes out the same.
"""

from collections.abc import Hashable, Iterator, Sequence
from enum import IntFlag, auto
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reducta.data import numerals
from reducta.data.cell_grid import CellGrid
from reducta.data.cells import Cells
from reducta.data.column import Column, needs_no_parsing
from reducta.data.doubts import Doubts
from reducta.data.roles import may_be_quantities
from reducta.data.values import GAP_SPELLINGS, MISSING, Reading, among
from reducta_encodings.relations.attributes import code_type
from reducta_encodings.runtime.kernels import Array, at, kernel, sized
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets.lists import Lists

# A column with more words than this and half its rows is one of names, and apt to raise doubts.
_FEW_WORDS = 32
# Columns are made this many at a time between looks at the clock.
_COLUMNS_BETWEEN_POLLS = 10_000


class _Kind(IntFlag):
    """What a spelling is. A plain gap is of no kind, since it means the same in any column."""

    NUMBER = auto()
    WORD = auto()
    NUMERIC_GAP = auto()
    OTHER = auto()


class _Entries(NamedTuple):
    """The distinct spellings of some columns, column by column.

    Attributes:
        places: The place of each column in its sheet.
        columns: The place of each in its grid.
        starts: Where each column's entries start, and where the last one's end.
        spellings: For each entry, the place of its spelling among the grid's values.
    """

    places: Array
    columns: Array
    starts: Array
    spellings: Array

    def where(self, chosen: Array) -> "_Entries":
        """The entries of the flagged columns."""
        if chosen.all():
            return self
        sizes = np.diff(self.starts)
        starts = np.append(0, np.cumsum(sizes[chosen]))
        spellings = self.spellings[np.repeat(chosen, sizes)]
        return _Entries(self.places[chosen], self.columns[chosen], starts, spellings)

    def used(self, values: int) -> Array:
        """The spellings that occur, in rising order, out of so many."""
        occurs = np.zeros(values, np.bool_)
        occurs[self.spellings] = True
        return np.flatnonzero(occurs)


@kernel
def _list_entries(codes: Array, last_seen: Array, out: _Entries) -> None:
    """List each column's spellings in the order in which they first appear."""
    count = 0
    for place in range(len(out.columns)):
        for code in codes[out.columns[place]]:
            out.spellings[at(count)] = code  # Without a branch: a repeat is overwritten.
            count += int(last_seen[at(code)] != place)
            last_seen[at(code)] = place
        out.starts[place + 1] = count


@kernel
def _recode(
    codes: Array, entries: _Entries, ranks: Array, scratch: Array, known: Lists, out: Array
) -> None:
    """Number each column's values in the order of its entries, with one more code for its gaps.

    `ranks` is negative for a gap. `scratch` has room for a number for each spelling. `known` gets
    each column's entries without the gaps.
    """
    for place in range(len(entries.columns)):
        own = entries.spellings[entries.starts[place] : entries.starts[place + 1]]
        start, count = known.starts[place], 0
        for spelling in own:
            scratch[at(spelling)] = count
            known.members[at(start + count)] = spelling
            count += int(ranks[at(spelling)] >= 0)
        known.starts[place + 1] = start + count
        if count < len(own):
            for spelling in own:
                if ranks[at(spelling)] < 0:
                    scratch[at(spelling)] = count
        cells = codes[entries.columns[place]]
        for row in range(len(cells)):
            out[place, row] = scratch[at(cells[row])]


def read_together(
    grid: CellGrid, places: Array, chosen: Array, names: Sequence[Hashable], reading: Reading
) -> dict[int, Column]:
    """Read those of a grid's columns that hold only plain numbers, or only plain words.

    Args:
        grid: The cells.
        places: The places, in their sheet, of the columns that are wanted.
        chosen: Their places in the grid.
        names: The name of each column of the sheet.
        reading: How their spellings are read.

    Returns:
        What `Column.read` would give, by place. No column of words among them has a quantity.
    """
    grid = CellGrid(np.ascontiguousarray(grid.codes), grid.values)
    rows = grid.codes.shape[1]
    room = len(chosen) * min(rows, len(grid.values)) + 1
    entries = _Entries(
        places, chosen, np.zeros(len(chosen) + 1, np.int64), np.empty(room, np.int32)
    )
    last_seen = np.full(len(grid.values), -1, np.int32)
    sized(_list_entries, 3 * len(chosen) * rows)(grid.codes, last_seen, entries)
    entries = entries._replace(spellings=entries.spellings[: entries.starts[-1]])
    used = np.flatnonzero(last_seen >= 0)
    kinds = np.zeros(len(grid.values), np.uint8)
    kinds[used] = _kinds(Cells(used, grid.values.take(used)), reading)
    held = np.bitwise_or.reduceat(kinds[entries.spellings], entries.starts[:-1])
    are_few = np.diff(entries.starts) <= max(_FEW_WORDS, rows // 2)
    columns: dict[int, Column] = {}
    for pool in (
        (held == _Kind.NUMBER) | (held == _Kind.NUMBER | _Kind.NUMERIC_GAP),
        (held == _Kind.WORD) & are_few,
        (held == _Kind.WORD | _Kind.NUMERIC_GAP) & are_few,
    ):
        poll()
        if pool.any():
            columns.update(_read_pool(grid, entries.where(pool), kinds, names, reading))
    return columns


def _kinds(spellings: Cells, reading: Reading) -> Array:
    """The kind of each of the distinct values."""
    if needs_no_parsing(spellings, reading):
        return np.where(spellings.values.isna(), 0, _Kind.NUMBER)
    texts = pc.utf8_trim_whitespace(spellings.texts())
    floats = numerals.all_as_floats(texts)
    floats = numerals.each_as_float(texts) if floats is None else floats
    # Under a decimal comma, a point may group thousands in one column and not in another.
    is_plain = np.isfinite(floats) & (reading.decimal != ",")
    kinds = np.where(is_plain, _Kind.NUMBER, _Kind.OTHER)
    rest = np.flatnonzero(np.isnan(floats))
    words = texts.take(rest)
    is_special = among(words, [*reading.gaps(words[:0], among_numbers=True), "None"])
    is_special |= np.asarray(pc.match_substring_regex(words, "^[*#]"))
    kinds[rest[~is_special & ~may_be_quantities(words)]] = _Kind.WORD
    kinds[rest[among(words, GAP_SPELLINGS)]] = _Kind.NUMERIC_GAP
    kinds[rest[among(words, MISSING)]] = 0
    if reading.na:
        kinds[among(texts, reading.na)] = 0
    return kinds


def _read_pool(
    grid: CellGrid, entries: _Entries, kinds: Array, names: Sequence[Hashable], reading: Reading
) -> Iterator[tuple[int, Column]]:
    used = entries.used(len(grid.values))
    spellings = Cells(np.arange(len(used), dtype=np.int32), grid.values.take(used))
    whole = Column.read(None, spellings, reading)
    doubts: Doubts = {
        doubt: example for doubt, example in whole.doubts.items() if doubt != "merged"
    }
    # Where the pool has one word such as NA, each of its columns has that very word.
    is_shared = [*doubts] == ["word"] and np.count_nonzero(kinds[used] == _Kind.NUMERIC_GAP) == 1
    if doubts and not is_shared:
        return
    ranks = np.full(len(grid.values), -1, np.int32)
    ranks[used] = np.where(whole.codes < whole.distinct, whole.codes.astype(np.int32), -1)
    if np.count_nonzero(ranks >= 0) > whole.distinct:
        entries = entries.where(~_merge_spellings(entries, ranks))
    if whole.numbers is not None:
        entries = _in_rising_order(entries, ranks)
    values = grid.values
    if isinstance(whole.values, pa.Array):
        values = pc.utf8_trim_whitespace(Cells(used, values).texts())
    yield from _columns(grid.codes, values, entries, ranks, names, whole, doubts)


def _merge_spellings(entries: _Entries, ranks: Array) -> Array:
    """Which columns have two spellings of one value."""
    own = ranks[entries.spellings]
    owners = np.repeat(np.arange(len(entries.columns)), np.diff(entries.starts))
    keys = np.sort((owners << 32 | own)[own >= 0])
    merges = np.zeros(len(entries.columns), np.bool_)
    merges[keys[1:][keys[1:] == keys[:-1]] >> 32] = True
    return merges


def _in_rising_order(entries: _Entries, ranks: Array) -> _Entries:
    """Each column's entries by their ranks. Two passes of a counting sort do all the columns."""
    order = np.argsort(ranks).astype(np.int32)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    holders = Lists(entries.starts, places[entries.spellings]).transposed(len(order))
    return entries._replace(spellings=order[holders.transposed(len(entries.columns)).members])


def _columns(
    cells: Array,
    values: Any,
    entries: _Entries,
    ranks: Array,
    names: Sequence[Hashable],
    whole: Column,
    doubts: Doubts,
) -> Iterator[tuple[int, Column]]:
    """Each column of a pool, with its share of the values and numbers of the `whole` pool."""
    if not len(entries.columns):
        return
    sizes = np.diff(entries.starts)
    codes = np.empty((len(sizes), cells.shape[1]), code_type(int(sizes.max())))
    known = Lists(np.zeros_like(entries.starts), np.empty_like(entries.spellings))
    sized(_recode, 3 * codes.size)(cells, entries, ranks, np.empty_like(ranks), known, codes)
    picks = known.members[: known.starts[-1]]
    numbers = None if whole.numbers is None else whole.numbers[ranks][picks]
    ends, lengths = known.starts[1:].tolist(), sizes.tolist()
    start, are_bytes = 0, codes.dtype == np.uint8
    for place, own, end, length in zip(entries.places.tolist(), codes, ends, lengths, strict=True):
        if not place % _COLUMNS_BETWEEN_POLLS:
            poll()
        has_missing = end - start < length
        yield (
            place,
            Column(
                names[place],
                own if are_bytes else own.astype(code_type(end - start + has_missing)),
                values,
                has_missing,
                None if numbers is None else numbers[start:end],
                whole.gaps,
                lenient=whole.lenient,
                doubts=doubts,
                matching=whole.matching,
                picks=picks[start:end],
            ),
        )
        start = end
