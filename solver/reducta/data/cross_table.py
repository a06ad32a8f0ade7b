"""A cross table: which object is in which block, from sets of names or from a grid of marks."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from reducta.common.limits import require_shape
from reducta.common.names import Names, Selection
from reducta.common.ordering import in_order, naturally
from reducta.data.cells import Cells, Sheet, numbered
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array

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
    """Which object is in which block.

    Attributes:
        blocks: Booleans, with a row for each block and a column for each object.
        names: The name of each block.
        objects: The name of each object.
    """

    def __init__(self, blocks: Array, names: Iterable[Hashable], objects: "pd.Index[Any]") -> None:
        self.blocks, self.names, self.objects = blocks, list(names), objects

    @classmethod
    def from_blocks(cls, blocks: Blocks, objects: Iterable[Hashable] | None) -> "CrossTable":
        """From each block's members. By default the objects are those that are in some block."""
        members = [in_order(block, f"block '{name}'") for name, block in blocks.items()]
        found = naturally(set(chain.from_iterable(members)))
        universe = Names(found if objects is None else in_order(objects, "objects"), "object")
        universe.require_distinct()
        require_shape(len(universe.labels), len(members))
        flags = np.zeros((len(members), len(universe.labels)), np.bool_)
        for row, name, block in zip(flags, blocks, members, strict=True):
            row[universe.find_all(block, f"block '{name}'")] = True
        return cls(flags, blocks, pd.Index(universe.labels, tupleize_cols=False))

    def over(self, objects: list[Hashable]) -> "CrossTable":
        """The same blocks over these objects, which may add some, or name rows that had none."""
        universe = Names(objects, "object")
        universe.require_distinct()
        index = pd.Index(objects, tupleize_cols=False)
        if isinstance(self.objects, pd.RangeIndex) and len(objects) == len(self.objects):
            return CrossTable(self.blocks, self.names, index)
        Names(self.objects.tolist(), "row").require_distinct()
        flags = np.zeros((len(self.blocks), len(objects)), np.bool_)
        flags[:, universe.find_all(self.objects.tolist(), "objects")] = self.blocks
        return CrossTable(flags, self.names, index)

    def without(self, drop: Selection) -> "CrossTable":
        """The same table, less these blocks."""
        dropped = set(Names(self.names, "block").find_all(drop, "drop"))
        kept = [place for place in range(len(self.names)) if place not in dropped]
        return CrossTable(self.blocks[kept], [self.names[place] for place in kept], self.objects)

    def to_frame(self, as_written: bool) -> pd.DataFrame:
        """A row for each object, of Booleans or, `as_written`, of stars and blanks."""
        cells = np.where(self.blocks.T, "*", "") if as_written else self.blocks.T
        columns = pd.Index(self.names, tupleize_cols=False)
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
