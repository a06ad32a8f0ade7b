"""A family of coverings, in which each item is a whole covering."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, get_args

import pandas as pd

from reducta.common.choices import Preserve
from reducta.common.names import counted, one_of
from reducta.data.cells import Cells
from reducta.data.column import Column
from reducta.data.cross_table import Blocks
from reducta.data.values import Reading
from reducta.problems.covering import Covering
from reducta.problems.problem import Problem
from reducta.verify import definitions
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.merged import Merged
from reducta_encodings.kinds.table import decision_encoding, information_encoding
from reducta_encodings.relations.blocks import as_attributes
from reducta_encodings.runtime.errors import InputError


class CoveringFamily(Problem):
    """Several coverings of the same objects. A reduct keeps the meet of their neighbourhoods.

    Args:
        coverings: Each covering by its name: a `Covering`, or a mapping from block to members.
        decision: A class for each object. With it, a reduct keeps only what `preserve` says.
        preserve: What a reduct keeps of the decision, as for a `Table`.

    Attributes:
        members: For each covering, an attribute for each of its blocks.

    Raises:
        InputError: If there is no covering, or an object has no decision.

    Example:
        >>> import reducta
        >>> fine, coarse = {"A": {1}, "B": {2}, "C": {3}}, {"A": {1, 2}, "B": {2, 3}}
        >>> list(reducta.all_reducts(CoveringFamily({"fine": fine, "coarse": coarse})))
        [('fine',)]
    """

    noun = "covering"

    def __init__(
        self,
        coverings: Mapping[Any, Covering | Blocks],
        decision: "Mapping[Any, Any] | pd.Series[Any] | None" = None,
        *,
        preserve: Preserve = "positive-region",
    ) -> None:
        self.preserve = one_of(preserve, get_args(Preserve), "preserve")
        members = [
            each if isinstance(each, Covering) else Covering(each) for each in coverings.values()
        ]
        if not members or not all(each.objects.is_unique for each in members):
            raise InputError(
                "a family needs a covering at least, with a distinct name for each object"
            )
        labels = dict.fromkeys(chain.from_iterable(each.objects for each in members))
        super().__init__(list(coverings), pd.Index(list(labels), tupleize_cols=False))
        frames = (each.to_frame().reindex(self.objects, fill_value=False) for each in members)
        self.members = [as_attributes(frame.to_numpy(bool).T) for frame in frames]
        if decision is not None:
            cells = Cells.from_series(pd.Series(decision).reindex(self.objects))
            self.decision_column = column = Column.read("decision", cells, Reading())
            if column.has_missing:
                raise InputError(
                    f"object '{self.objects[int(column.codes.argmax())]}' has no decision"
                )

    def build_encoding(self) -> Encoding:
        """The encoding over all the blocks, with those of each covering merged into one item."""
        blocks = list(chain.from_iterable(self.members))
        if self.decision_column is None:
            fine = information_encoding(blocks, len(self.objects))
        else:
            fine = decision_encoding(blocks, self.decision_column.attribute(), self.preserve)
        return Merged(fine, list(accumulate(map(len, self.members[:-1]), initial=0)))

    def witnesses(self, chosen: Sequence[int]) -> definitions.Witnesses:
        """From each object's granule."""
        decisions = self.decision_column.codes if self.decision_column else None
        return definitions.by_granules(self.members, decisions, self.preserve, chosen)

    def summary(self) -> str:
        """The shape, and what is kept of any decision."""
        shape = f"{counted(len(self.objects), 'object')}, {counted(len(self.items), 'covering')}"
        meaning = f"preserve {self.preserve}" if self.decision_column else "no decision"
        return f"family: {shape}; {meaning}"

    def identity(self) -> Iterable[object]:
        """The names, the meaning, every block and the decision."""
        yield "family", self.items, self.preserve, list(map(len, self.members))
        yield from (block.codes.tobytes() for member in self.members for block in member)
        yield self.decision_column.codes.tobytes() if self.decision_column else None
