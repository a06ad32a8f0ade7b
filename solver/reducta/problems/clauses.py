"""Clauses given outright: a hitting-set problem with named items."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from reducta.common.limits import require_shape
from reducta.common.names import counted, listed
from reducta.common.ordering import in_order, naturally
from reducta.data.cells import numbered
from reducta.data.cross_table import CrossTable
from reducta.problems.problem import Problem
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.listed import Listed
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import ClauseStore, DenseStore, StoredMatrix, stored


def items_in(sets: Iterable[Iterable[Hashable]]) -> list[Hashable]:
    """The sets' members, in order of first appearance or, if all are whole numbers, in theirs."""
    items = list(dict.fromkeys(chain.from_iterable(sets)))
    return naturally(items) if all(str(item).isdigit() for item in items) else items


class Clauses(Problem):
    """A list of sets. A reduct is a minimal set of items that meets every one of them.

    Args:
        clauses: Each clause as a collection of items, or a cross table with a row for each clause
            and a column for each item.
        items: All the items in order, with any that are in no clause. By default they are those
            of the clauses. A cross table has its own.

    Raises:
        InputError: If a clause is empty, or holds something that is not among `items`.

    Example:
        >>> Clauses([["a", "b"], ["b", "c"]]).items
        ('a', 'b', 'c')
    """

    def __init__(
        self,
        clauses: Iterable[Iterable[Hashable]] | CrossTable,
        items: Sequence[Hashable] | None = None,
    ) -> None:
        if isinstance(clauses, CrossTable):
            self._name(clauses.names, clauses.objects)
            self.store: ClauseStore = DenseStore(_rows_as_words(clauses), len(self.items))
        else:
            # A file can hold millions of lists, which need neither checking nor copying.
            lists = [each if type(each) is list else in_order(each, "a clause") for each in clauses]
            self._name(items_in(lists) if items is None else items, numbered(len(lists)))
            self.store = _stored(lists, self.items)

    def _name(self, items: Sequence[Hashable], objects: "pd.Index[Any]") -> None:
        require_shape(0, len(items))
        super().__init__(items, objects)
        self.item_names.require_distinct()

    def build_encoding(self) -> Encoding:
        """The clauses as they are, each with its own place as its witness."""
        places = np.column_stack([np.arange(len(self.store)), np.full(len(self.store), -1)])
        return Listed(StoredMatrix(self.store, places))

    def failure(self, witness: Sequence[Hashable]) -> str:
        """Say which clause is not met."""
        return f"clause {witness[0]} is not met"

    def summary(self) -> str:
        """The numbers of clauses and items, and whether the file gave costs."""
        shape = f"{counted(len(self.store), 'clause')} over {counted(len(self.items), 'item')}"
        if self.costs is None:
            return f"clauses: {shape}"
        return f"clauses: {shape}; the file's costs are used unless others are given"

    def identity(self) -> Iterable[object]:
        """The items and the clauses. Costs belong to a question, so they are not part of it."""
        return "clauses", self.items, self.store.words.tobytes()


def _stored(lists: list[list[Hashable]], items: Sequence[Hashable]) -> ClauseStore:
    if not all(lists):
        raise InputError(f"clause {lists.index([]) + 1} is empty, so nothing can meet it")
    places = {item: place for place, item in enumerate(items)}
    try:
        members = [[places[item] for item in clause] for clause in lists]
    except KeyError as error:
        raise InputError(f"a clause holds {error}, which is not among the items") from None
    return stored(Lists.of(members), len(items))


def _rows_as_words(table: CrossTable) -> Array:
    if unmarked := table.objects[np.flatnonzero(~table.blocks.any(axis=0))].tolist():
        raise InputError(
            f"as a matrix of clauses it has no answer, since there is no mark in row "
            f"{listed(unmarked)}"
        )
    bitsets.require_room(len(table.objects), len(table.names))
    return bitsets.pack(table.blocks.T)
