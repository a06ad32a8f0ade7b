"""A cross table: which object is in which block, from sets of names or from a grid of marks."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from reducta.common.limits import fits_table, require_sets, require_shape
from reducta.common.names import Names, Selection, refusing_lists_as_names
from reducta.common.ordering import in_order, naturally
from reducta.data.cells import Cells
from reducta.data.labels import exact_index, numbered
from reducta.data.sheet import Sheet
from reducta.data.spelling import refusing_broken_text
from reducta_encodings.relations.coverings import as_booleans, from_booleans, turned
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import ClauseStore, SparseStore, require_entries, stored

Blocks = Mapping[Any, Iterable[Hashable]]

# Marks and blanks have only so many spellings, even with spaces and in any letter case.
_MOST_SPELLINGS = 50
MARKS = frozenset({"*", "x", "1", "1.0", "yes", "y", "true", "×", "✓", "✔"})
BLANKS = frozenset({"", "0", "0.0", "no", "n", "false", ".", "-"})


def _spellings(cells: Cells) -> set[str]:
    return {text.casefold() for text in cells.stripped()}


def holds_names(cells: Cells) -> bool:
    """Whether a column has anything but marks and blanks."""
    return len(cells.values) > _MOST_SPELLINGS or not _spellings(cells) <= MARKS | BLANKS


def is_cross_table(columns: Sequence[Cells], may_hold_names: bool) -> bool:
    """Whether the cells, apart from a column of names, are a mix of one mark and blanks."""
    seen: set[str] = set()
    if may_hold_names and holds_names(columns[0]):
        columns = columns[1:]
    for cells in columns:
        if len(cells.values) > _MOST_SPELLINGS or len(seen := seen | _spellings(cells)) > 2:
            return False
    return len(seen) == 2 and "" in seen and bool(seen & MARKS)


class CrossTable:
    """Which object is in which block. Few marks are held as lists, and many as bitsets.

    Args:
        blocks: The objects of each block, in a store, as lists, or as a row of Booleans.
        names: The name of each block.
        objects: The name of each object.

    Attributes:
        store: A row for each block, with the positions of its objects.
        names: As given.
        objects: As given.
    """

    def __init__(
        self,
        blocks: ClauseStore | Lists | Array,
        names: Iterable[Hashable],
        objects: "pd.Index[Any]",
    ) -> None:
        self.names, self.objects = list(names), objects
        if isinstance(blocks, ClauseStore):
            self.store = blocks
        elif not isinstance(blocks, Lists):
            self.store = from_booleans(blocks)
        elif fits_table(len(objects), len(self.names)):
            self.store = stored(blocks, len(objects))
        else:
            self.store = SparseStore(blocks, len(objects))

    @property
    def blocks(self) -> Array:
        """Booleans, with a row for each block and a column for each object.

        Raises:
            InputError: If they would pass the limit on cells.
        """
        require_shape(len(self.objects), len(self.names))
        return as_booleans(self.store)

    @classmethod
    @refusing_broken_text()
    @refusing_lists_as_names()
    def from_blocks(cls, blocks: Blocks, objects: Iterable[Hashable] | None) -> "CrossTable":
        """From each block's members. By default the objects are those that are in some block.

        Raises:
            InputError: If a member is not among the objects, or the blocks pass a limit.
        """
        require_sets(0, len(blocks))
        members = [in_order(block, f"block '{name}'") for name, block in blocks.items()]
        sizes = np.fromiter(map(len, members), np.int64, len(members))
        require_entries(int(sizes.sum()))
        if objects is None:
            objects = naturally(set(chain.from_iterable(members)))
        universe = Names(in_order(objects, "objects"), "object")
        universe.require_distinct()
        exact = {label: place for place, label in enumerate(universe.labels)}
        places = (
            exact[member] if member in exact else universe.find(member, f"block '{name}'")
            for name, block in zip(blocks, members, strict=True)
            for member in block
        )
        rows = np.repeat(np.arange(len(members)), sizes)
        lists = Lists.of_entries(rows, np.fromiter(places, np.int32, len(rows)), len(members))
        return cls(lists, blocks, exact_index(universe.labels))

    def over(self, objects: list[Hashable]) -> "CrossTable":
        """The same blocks over these objects, which may add some, or name rows that had none."""
        universe = Names(objects, "object")
        universe.require_distinct()
        index = exact_index(objects)
        if isinstance(self.objects, pd.RangeIndex) and len(objects) == len(self.objects):
            return CrossTable(self.store, self.names, index)
        Names(self.objects.tolist(), "row").require_distinct()
        places = np.array(universe.find_all(self.objects.tolist(), "objects"), np.int64)
        lists = self.store.lists
        moved = Lists.of_entries(lists.row_of_entries(), places[lists.members], len(self.names))
        return CrossTable(moved, self.names, index)

    def only(self, kept: Sequence[int]) -> "CrossTable":
        """The same table, with only the blocks at these positions."""
        names = [self.names[place] for place in kept]
        return CrossTable(self.store.rows(np.array(kept, np.int64)), names, self.objects)

    def without(self, drop: Selection) -> "CrossTable":
        """The same table, less these blocks."""
        dropped = set(Names(self.names, "block").find_all(drop, "drop"))
        return self.only([place for place in range(len(self.names)) if place not in dropped])

    def transposed(self) -> "CrossTable":
        """With the objects as the blocks, and the blocks as the objects."""
        return CrossTable(turned(self.store), self.objects, exact_index(self.names))

    def to_frame(self, as_written: bool) -> pd.DataFrame:
        """A row for each object, of Booleans or, `as_written`, of stars and blanks.

        Raises:
            InputError: If it would pass the limit on cells.
        """
        cells = np.where(self.blocks.T, "*", "") if as_written else self.blocks.T
        columns = exact_index(self.names)
        return pd.DataFrame(cells, index=self.objects, columns=columns)

    @classmethod
    def from_sheet(cls, sheet: Sheet, index: Hashable = None, drop: Selection = ()) -> "CrossTable":
        """From a grid with a row for each object. A first column of words names the objects.

        Raises:
            InputError: If a cell is neither a mark nor a blank.
        """
        names = Names(sheet.names, "column")
        dropped = set(names.find_all(drop, "drop"))
        places = [place for place in range(len(sheet.names)) if place not in dropped]
        named = None if index is None else names.find(index, "index")
        unnamed = sheet.objects is None or isinstance(sheet.objects, pd.RangeIndex)
        if named is None and unnamed and places and holds_names(sheet.columns[places[0]]):
            named = places[0]
        objects = numbered(sheet.rows) if sheet.objects is None else sheet.objects
        if named is not None:
            objects = sheet.columns[named].to_index(sheet.names[named])
        places = [place for place in places if place != named]
        flags = np.zeros((len(places), sheet.rows), np.bool_)
        for row, place in zip(flags, places, strict=True):
            cells = sheet.columns[place]
            texts = [text.casefold() for text in cells.stripped()]
            for code, text in enumerate(texts):
                if text not in MARKS and text not in BLANKS:
                    at = objects[int(np.argmax(cells.codes == code))]
                    raise InputError(
                        f"column '{sheet.names[place]}', object {at}: '{cells.stripped()[code]}' "
                        "is neither a mark (*, x, 1, yes, true) nor a blank"
                    )
            row[:] = np.array([text in MARKS for text in texts]).take(cells.codes)
        return cls(flags, [sheet.names[place] for place in places], objects)
