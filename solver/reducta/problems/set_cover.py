"""A set cover: choose items so that every object is covered by one of them.

Each object is the clause of the items that cover it, so the minimal covers are the reducts of
those clauses. An object that no item covers would leave no answer at all. It is set aside instead,
and every answer says so.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from reducta.common.names import Names, Selection, counted, listed, refusing_lists_as_names
from reducta.common.ordering import in_order
from reducta.common.reading_options import ReadingOptions
from reducta.data.cross_table import Blocks, CrossTable
from reducta.data.incidence import Incidence
from reducta.data.pairs import of_pairs
from reducta.data.sheet import Sheet
from reducta.problems.clauses import Clauses
from reducta.problems.problem import Purpose, Terms
from reducta.problems.set_cover_info import SetCoverInfo
from reducta.results.base import strings
from reducta_encodings.runtime.errors import InputError


class SetCover(Clauses):
    """Items that each cover some objects, as tests cover requirements.

    Its reducts are the minimal covers: sets of items that cover every object that can be covered,
    and of which no item can go.

    Args:
        covers: A mapping from each item to the objects that it covers. Or a frame or an array of
            marks, or of 0 and 1, with a row for each object and a column for each item.
        objects: With a mapping, all the objects in order, with any that no item covers.
        long: For a frame with a pair on each row, the column of the objects and then that of the
            items. A third column may say which rows are pairs, by a mark or a count. Columns
            that name an object together are joined with a plus sign, as in `"file+line"`.

    Attributes:
        objects: The objects that some item covers. `store` has a clause for each.
        uncoverable: The objects that no item covers, which therefore no answer does.

    Raises:
        InputError: If there is no item or no object, or a cell is neither a mark nor a blank.

    Example:
        >>> import reducta
        >>> suite = SetCover({"test1": {"line1", "line2"}, "test2": {"line2"}})
        >>> reducta.minimum_reduct(suite).reduct
        ('test1',)
    """

    answer = "minimal cover"
    _clause_noun = "object"

    def __init__(
        self,
        covers: "Blocks | pd.DataFrame | np.ndarray[Any, Any] | CrossTable | Incidence",
        *,
        objects: Iterable[Hashable] | None = None,
        long: Selection = None,
    ) -> None:
        notes: list[str] = []
        if long is not None:
            sheet = Sheet.from_frame(cast(pd.DataFrame, covers))
            covers, notes = of_pairs(sheet, ReadingOptions(long=long))
        self._whole = whole = _incidence(covers, objects)
        if not len(whole.items) or not len(whole.objects):
            raise InputError(f"the set cover has no {'objects' if len(whole.items) else 'items'}")
        coverable = whole.lists.sizes() > 0
        self.uncoverable: tuple[Hashable, ...] = tuple(whole.objects[~coverable].tolist())
        if self.uncoverable:
            whole = Incidence(whole.lists.rows(coverable), whole.items, whole.objects[coverable])
        super().__init__(whole)
        self.note(notes)
        if self.uncoverable:
            lost = f"{counted(len(self.uncoverable), 'object')} ({listed(self.uncoverable)})"
            self.note([f"no item covers {lost}; an answer covers only the rest"])

    def to_frame(self, items: Selection = None, *, as_written: bool = False) -> pd.DataFrame:
        """The cross table, with a row for each object, even one that no item covers.

        Args:
            items: The items to keep; by default, all.
            as_written: Whether the cells are stars and blanks, and not Booleans.

        Raises:
            InputError: If an item is unknown, or the table would pass the limit on cells.
        """
        _, kept = self.using(items)
        return self._whole.as_cross_table().only(kept).to_frame(as_written)

    @property
    def is_long(self) -> bool:
        """Whether it was read from pairs."""
        return self._whole.item_column is not None

    def to_pairs(self, items: Selection = None) -> pd.DataFrame:
        """The pairs that it was read from, with a gap beside an object that no item covers.

        Args:
            items: The items to keep; by default, all.

        Raises:
            InputError: If an item is unknown.
        """
        return self._whole.to_pairs(self.using(items)[1])

    def summary(self) -> str:
        """The numbers of objects and items, and whether the file gave costs."""
        objects = counted(len(self._whole.objects), "object")
        if self.uncoverable:
            objects += f" ({len(self.uncoverable):,} that no item covers)"
        return f"set cover: {objects}, {counted(len(self.items), 'item')}{self._about_costs()}"

    def purpose(self) -> Purpose:
        """To cover the objects."""
        if self.uncoverable:
            return Purpose("cover every object that can be covered")
        return Purpose("cover every object")

    def terms(self) -> Terms:
        """How many objects every answer covers, and which it cannot."""
        facts = {"uncoverable": strings(self.uncoverable)}
        if not self.uncoverable:
            return Terms(facts=facts)
        share = f"{len(self.objects):,} of the {counted(len(self._whole.objects), 'object')}"
        return Terms(f"only {share} can be covered", facts)

    def describe(self) -> SetCoverInfo:
        """With the objects that no item covers, and how many each item covers."""
        return SetCoverInfo(self)

    def why_empty(self) -> str:
        """Why no item is needed, given that none is."""
        return "no item covers anything"

    def failure(self, witness: Sequence[Hashable]) -> str:
        """Say which object is left uncovered."""
        return f"nothing covers {witness[0]}"

    def failure_after_loss(self, witness: Sequence[Hashable], redundancy: int) -> str:
        """Say which object is covered by too few items."""
        return f"{witness[0]} is covered by fewer than {counted(redundancy, self.noun)}"


def _incidence(covers: object, objects: Iterable[Hashable] | None) -> Incidence:
    if isinstance(covers, Mapping):
        return _of_mapping(covers, objects)
    if objects is not None:
        raise InputError("objects goes with a mapping; in a frame, the index names the objects")
    if isinstance(covers, np.ndarray) and covers.ndim == 2:
        covers = pd.DataFrame(covers)
    if isinstance(covers, pd.DataFrame):
        covers = CrossTable.from_sheet(Sheet.from_frame(covers))
    if isinstance(covers, CrossTable):
        return Incidence.of_marks(covers)
    if isinstance(covers, Incidence):
        return covers
    raise InputError(
        "a set cover is a mapping from each item to the objects that it covers, or a frame of "
        f"marks, not {type(covers).__name__}"
    )


@refusing_lists_as_names()
def _of_mapping(covers: Blocks, objects: Iterable[Hashable] | None) -> Incidence:
    if objects is not None:
        objects = in_order(objects, "objects")
        Names(objects, "object").require_distinct()
    try:
        by_item = Incidence.of_sets(covers.values(), "what an item covers", objects)
    except KeyError as error:
        raise InputError(f"an item covers {error}, which is not among the objects") from None
    return by_item.turned(list(covers))
