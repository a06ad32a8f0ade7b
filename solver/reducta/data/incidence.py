"""Which items each object has, as lists, so that time and memory follow the entries.

Clauses, set covers and sparse coverings are made from this, whatever form they came in.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from reducta.common.names import refusing_lists_as_names
from reducta.common.ordering import in_order, naturally
from reducta.data.cross_table import CrossTable
from reducta.data.labels import exact_index, numbered
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import require_entries


@dataclass(frozen=True)
class Incidence:
    """For each object, the items that meet or cover it.

    Attributes:
        lists: A row for each object, with the positions of its items. A row may be empty.
        items: The name of each item.
        objects: The name of each object.
        item_column: If it was read from pairs, the name of the column of the items.
    """

    lists: Lists
    items: Sequence[Hashable]
    objects: "pd.Index[Any]"
    item_column: Hashable = None

    @classmethod
    def of_runs(cls, sizes: Array, members: Array, items: Sequence[Hashable]) -> "Incidence":
        """From the items' positions, in a run of so many for each object. Objects get numbers.

        Raises:
            InputError: If there are more entries than the limit.
        """
        require_entries(len(members))
        rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return cls(Lists.of_entries(rows, members, len(sizes)), items, numbered(len(sizes)))

    @classmethod
    @refusing_lists_as_names()
    def of_sets(
        cls, sets: Iterable[Iterable[Hashable]], what: str, items: Sequence[Hashable] | None = None
    ) -> "Incidence":
        """From a collection of names for each object.

        Args:
            sets: The collections.
            what: What a message calls one of them.
            items: All the names in order. By default they are those found, as `usual_order` says.

        Raises:
            InputError: If a set is text or no collection, or there are too many entries.
            KeyError: If a set holds something that is not among `items`.
        """
        # There can be millions of lists, which need neither checking nor copying.
        lists = [each if type(each) is list else in_order(each, what) for each in sets]
        sizes = np.fromiter(map(len, lists), np.int64, len(lists))
        require_entries(int(sizes.sum()))
        if items is None:
            items = usual_order(list(dict.fromkeys(chain.from_iterable(lists))))
        places = {item: place for place, item in enumerate(items)}
        members = map(places.__getitem__, chain.from_iterable(lists))
        return cls.of_runs(sizes, np.fromiter(members, np.int32, sizes.sum()), items)

    @classmethod
    def of_marks(cls, table: CrossTable) -> "Incidence":
        """From a cross table, whose blocks are the items.

        Raises:
            InputError: If there are more marks than the limit.
        """
        require_entries(table.store.entries)
        return cls(table.store.occurrences, table.names, table.objects)

    def turned(self, names: Sequence[Hashable]) -> "Incidence":
        """With the items as the objects, and the objects as items of these names."""
        objects = exact_index(self.items)
        return Incidence(self.lists.transposed(len(objects)), names, objects)

    def to_pairs(self, kept: Sequence[int]) -> pd.DataFrame:
        """A row for each pair whose item is at one of these positions, in the objects' order.

        An object or a kept item that is in no such pair has a row with a gap, and so is not lost.
        """
        is_kept = np.isin(self.lists.members, kept)
        objects, items = self.lists.row_of_entries()[is_kept], self.lists.members[is_kept]
        uncovered = np.setdiff1d(np.arange(len(self.objects)), objects)
        idle = np.setdiff1d(np.array(kept, np.int64), items)
        objects = np.concatenate([objects, uncovered, np.full(len(idle), len(self.objects))])
        items = np.concatenate([items, np.full(len(uncovered), len(self.items)), idle])
        order = np.argsort(objects, kind="stable")
        # The position after the last name stands for a gap.
        return pd.DataFrame(
            {
                self.objects.name: exact_index([*self.objects, None]).take(objects[order]),
                self.item_column: exact_index([*self.items, None]).take(items[order]),
            }
        )

    def as_cross_table(self) -> CrossTable:
        """With the items as the blocks."""
        return CrossTable(self.lists.transposed(len(self.items)), self.items, self.objects)


def usual_order(names: list[Hashable]) -> list[Hashable]:
    """Distinct names in order of first appearance, as given, or by value if all are whole numbers.

    >>> usual_order(["b", "a"]), usual_order(["10", "9"])
    (['b', 'a'], ['9', '10'])
    """
    return naturally(names) if all(str(name).isdigit() for name in names) else names
