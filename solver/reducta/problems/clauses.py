"""Clauses given outright: a hitting-set problem with named items."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from reducta.common.limits import require_sets
from reducta.common.long_bytes import LongBytes
from reducta.common.names import counted, is_collection, listed
from reducta.data.cross_table import CrossTable
from reducta.data.incidence import Incidence
from reducta.problems.problem import Problem, Purpose, Shortfalls
from reducta.problems.too_few import short_clauses
from reducta.verify.definitions import Witnesses
from reducta.verify.given_clauses import by_demands
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.listed import Listed
from reducta_encodings.relations.coverings import turned
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore, StoredMatrix, stored

# Work folders know clauses up to these sizes by the digest of their bitsets, and larger ones by
# that of their lists. These numbers are part of the folders' format, and follow no other limit.
_MOST_BITSET_BYTES = 2 * 2**30
_MOST_BITSET_ITEMS = 1_000_000
# So many bytes of bitsets are made at a time, which stay in the processor's cache.
_PART_BYTES = 1 << 20


class Clauses(Problem):
    """A list of sets. A reduct is a minimal set of items that meets every one of them.

    Args:
        clauses: Each clause as a collection of items, or a cross table with a row for each clause
            and a column for each item.
        items: All the items in order, with any that are in no clause. By default they are those
            of the clauses. A cross table has its own.

    Attributes:
        store: The clauses as they were given, with their repeats: one for each of the `objects`.

    Raises:
        InputError: If a clause is empty, or holds something that is not among `items`.

    Example:
        >>> Clauses([["a", "b"], ["b", "c"]]).items
        ('a', 'b', 'c')
    """

    # What a clause is called in messages.
    _clause_noun = "clause"

    def __init__(
        self,
        clauses: Iterable[Iterable[Hashable]] | CrossTable | Incidence,
        items: Sequence[Hashable] | None = None,
    ) -> None:
        if isinstance(clauses, CrossTable):
            super().__init__(clauses.names, clauses.objects)
            self.store: ClauseStore = _rows_stored(clauses)
        else:
            given = clauses if isinstance(clauses, Incidence) else _incidence(clauses, items)
            super().__init__(given.items, given.objects)
            self.store = _stored(given)
        self.item_names.require_distinct()

    def build_encoding(self) -> Encoding:
        """The clauses as they are, each with its own place as its witness."""
        places = np.column_stack([np.arange(len(self.store)), np.full(len(self.store), -1)])
        return Listed(StoredMatrix(self.store, places))

    def witnesses(self, chosen: Sequence[int]) -> Witnesses:
        """From the clauses as given: the first that is not met, or that only one item meets."""
        return by_demands(self.store, chosen, 1)

    def witnesses_after_loss(self, chosen: Sequence[int], redundancy: int) -> Witnesses:
        """From the clauses as given: the first with too few items, or with none to spare."""
        return by_demands(self.store, chosen, redundancy)

    def shortfalls(self, redundancy: int) -> Shortfalls:
        """The clauses that have fewer items than the redundancy."""
        short = np.flatnonzero(self.store.sizes < redundancy)
        return short_clauses(self, short[:, None], self._clause_noun, redundancy)

    def failure_after_loss(self, witness: Sequence[Hashable], redundancy: int) -> str:
        """Say which clause has too few items."""
        return f"clause {witness[0]} is met by fewer than {counted(redundancy, self.noun)}"

    def failure(self, witness: Sequence[Hashable]) -> str:
        """Say which clause is not met."""
        return f"clause {witness[0]} is not met"

    def summary(self) -> str:
        """The numbers of clauses and items, and whether the file gave costs."""
        shape = f"{counted(len(self.store), 'clause')} over {counted(len(self.items), 'item')}"
        return f"clauses: {shape}{self._about_costs()}"

    def purpose(self) -> Purpose:
        """To meet every clause."""
        return Purpose("have a member in every clause")

    def _about_costs(self) -> str:
        return "" if self.costs is None else "; the file's costs are used unless others are given"

    def identity(self) -> Iterable[object]:
        """The items and the clauses. Costs belong to a question, so they are not part of it."""
        store = self.store
        row_bytes = 8 * bitsets.words_for(store.items)
        if len(store) * row_bytes > _MOST_BITSET_BYTES or store.items > _MOST_BITSET_ITEMS:
            starts, members = store.lists
            return "clause lists", self.items, starts.tobytes(), members.tobytes()
        return "clauses", self.items, LongBytes(len(store) * row_bytes, _bitsets(store, row_bytes))


def _bitsets(store: ClauseStore, row_bytes: int) -> Iterator[bytes]:
    step = max(1, _PART_BYTES // row_bytes)
    for start in range(0, len(store), step):
        poll()
        yield store.rows(slice(start, start + step)).words.tobytes()


def _incidence(
    clauses: Iterable[Iterable[Hashable]], items: Sequence[Hashable] | None
) -> Incidence:
    if not is_collection(clauses):
        raise InputError(f"clauses are a collection of sets of items, not {clauses!r}")
    if items is not None and not isinstance(items, Iterable):
        raise InputError(f"items must be a collection of names, not {items!r}")
    try:
        return Incidence.of_sets(clauses, "a clause", items)
    except KeyError as error:
        raise InputError(f"a clause holds {error}, which is not among the items") from None


def _stored(clauses: Incidence) -> ClauseStore:
    require_sets(len(clauses.objects), len(clauses.items))
    if len(empty := np.flatnonzero(clauses.lists.sizes() == 0)):
        raise InputError(f"clause {empty[0] + 1} is empty, so nothing can meet it")
    return stored(clauses.lists, len(clauses.items))


def _rows_stored(table: CrossTable) -> ClauseStore:
    if unmarked := table.objects[table.store.frequencies() == 0].tolist():
        raise InputError(
            f"as a matrix of clauses it has no answer, since there is no mark in row "
            f"{listed(unmarked)}"
        )
    if table.store.sparse or table.store.entries < len(table.objects) * bitsets.words_for(
        len(table.names)
    ):
        return _stored(Incidence.of_marks(table))
    # Dense marks stay bitsets, since their lists would be larger than the table.
    bitsets.require_room(len(table.objects), len(table.names))
    return turned(table.store)
