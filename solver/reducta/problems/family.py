"""A family of coverings, in which each item is a whole covering."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, get_args

import numpy as np
import pandas as pd

from reducta.common.choices import Preserve
from reducta.common.names import Selection, counted, listed, one_of
from reducta.data.cells import Cells
from reducta.data.column import Column
from reducta.data.cross_table import Blocks
from reducta.data.labels import exact_index
from reducta.data.values import Reading
from reducta.problems.covering import Covering
from reducta.problems.decisions import about_conflicts, about_dependency, purpose_of
from reducta.problems.family_info import FamilyInfo
from reducta.problems.problem import Bounds, Problem, Purpose
from reducta.problems.too_few import told_apart_by_few
from reducta.results.base import strings
from reducta.verify.definitions import Witnesses
from reducta.verify.tables import granule_witnesses
from reducta_encodings.approximations.granulation import Targets, lower_and_upper
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.merged import Merged
from reducta_encodings.kinds.table import decision_encoding, information_encoding
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.relations.blocks import as_attributes
from reducta_encodings.relations.decisions_met import conflicting
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets.matrix import Matrix


class CoveringFamily(Problem):
    """Several coverings of the same objects. A reduct keeps the meet of their neighbourhoods.

    That meet is an object's granule, from which `dependency` and `approximate` are worked out.
    `family_from` makes a family from a table.

    Args:
        coverings: Each covering by its name: a `Covering`, or a mapping from block to members.
        decision: A class for each object. With it, a reduct keeps only what `preserve` says.
        preserve: What a reduct keeps of the decision, as for a `Table`.

    Raises:
        InputError: If there is no covering, or an object has no decision, or several.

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
        if not isinstance(coverings, Mapping):
            raise InputError(
                f"a family takes a mapping from name to covering, not {type(coverings).__name__}"
            )
        members = [
            each if isinstance(each, Covering) else Covering(each) for each in coverings.values()
        ]
        if not members or not all(each.objects.is_unique for each in members):
            raise InputError(
                "a family needs a covering at least, with a distinct name for each object"
            )
        objects, self._places = _all_objects(members)
        super().__init__(list(coverings), objects)
        self._coverings = members
        self._decision: pd.Series[Any] | None = None
        if decision is not None:
            self._decide_by(_as_series(decision))

    def _decide_by(self, classes: "pd.Series[Any]") -> None:
        """Take each object's class by its name."""
        if len(repeated := classes.index[classes.index.duplicated()]):
            raise InputError(f"the decision names object '{repeated[0]}' more than once")
        self._decision = classes.reindex(self.objects)
        column = Column.read("decision", Cells.from_series(self._decision), Reading())
        if column.has_missing:
            raise InputError(f"object '{self.objects[int(column.codes.argmax())]}' has no decision")
        self.decision_column = column
        if strangers := classes.index[~classes.index.isin(self.objects)].tolist():
            self.note([f"left out, since only the decision names them: {listed(strangers)}"])

    # What a reduct keeps.

    @cached_property
    def members(self) -> list[list[Attribute]]:
        """For each covering, an attribute for each of its blocks."""
        members = []
        for covering, places in zip(self._coverings, self._places, strict=True):
            poll()
            own = covering.to_frame().to_numpy(bool).T
            blocks = np.zeros((len(own), len(self.objects)), np.bool_)
            blocks[:, places] = own
            members.append(as_attributes(blocks))
        return members

    def build_encoding(self) -> Encoding:
        """The encoding over all the blocks, with those of each covering merged into one item."""
        return self._merged(repeats=False)

    def full_matrix(self) -> Matrix:
        """The clause of every ordered pair that must be told apart, also of equal objects."""
        self._require_few_pairs()
        return self._merged(repeats=True).every_pair()

    def _merged(self, repeats: bool) -> Merged:
        blocks = self._attributes(range(len(self.items)))
        if self.decision_column is None:
            fine = information_encoding(blocks, len(self.objects), repeats)
        else:
            decision = self.decision_column.attribute()
            fine = decision_encoding(blocks, decision, self.preserve, repeats)
        return Merged(fine, list(accumulate(map(len, self.members[:-1]), initial=0)))

    def _attributes(self, items: Sequence[int]) -> list[Attribute]:
        """Attributes whose granules are the meets of these coverings' neighbourhoods."""
        return [block for item in items for block in self.members[item]]

    def witnesses(self, chosen: Sequence[int]) -> Witnesses:
        """From each object's granule."""
        return self.witnesses_after_loss(chosen, 1)

    def witnesses_after_loss(self, chosen: Sequence[int], redundancy: int) -> Witnesses:
        """From the number of coverings that keep each object out of each granule."""
        decisions = self.decision_column.codes if self.decision_column else None
        return granule_witnesses(self.members, decisions, self.preserve, chosen, redundancy)

    def approximations(self, items: Sequence[int], targets: Targets) -> Bounds:
        """The objects whose granule lies inside a target, and those whose granule meets it."""
        return Bounds(*lower_and_upper(self._attributes(items), targets))

    def conflicts_under(self, items: Sequence[int]) -> Array:
        """Which objects lie outside the positive region of these coverings, as Booleans."""
        assert self.decision_column is not None
        return conflicting(self._attributes(items), self.decision_column.attribute())

    @cached_property
    def conflicts(self) -> Array:
        """Which objects lie outside the positive region, as Booleans. It needs a decision."""
        return self.conflicts_under(range(len(self.items)))

    @property
    def dependency(self) -> float | None:
        """γ, the share of the objects whose granule has one decision; None without a decision."""
        return float(1 - self.conflicts.mean()) if self.decision_column else None

    def identity(self) -> Iterable[object]:
        """The names, the meaning, every block and the decision."""
        yield "family", self.items, self.preserve, list(map(len, self.members))
        yield from (block.codes.tobytes() for member in self.members for block in member)
        yield self.decision_column.codes.tobytes() if self.decision_column else None

    # The coverings.

    def covering(self, name: Hashable) -> Covering:
        """One of the coverings.

        Args:
            name: Its name.

        Raises:
            InputError: If there is none of that name.

        Example:
            >>> CoveringFamily({"coarse": {"A": {1, 2}, "B": {2, 3}}}).covering("coarse").items
            ('A', 'B')
        """
        return self._covering(self.item_names.find(name, "covering"))

    def _covering(self, item: int) -> Covering:
        return self._coverings[item]

    def block_names(self, item: int) -> list[str]:
        """The names of the blocks of the covering at this position."""
        return strings(self._coverings[item].items)

    def to_frame(self, items: Selection = None, *, as_written: bool = False) -> pd.DataFrame:
        """The coverings' cross tables side by side, with columns as `fine:A`, and the decision.

        Args:
            items: The coverings to keep; by default, all.
            as_written: Whether the cells are stars and blanks, and not Booleans.
        """
        _, kept = self.using(items)
        names = [f"{self.items[item]}:{name}" for item in kept for name in self.block_names(item)]
        blocks = np.array([block.codes for block in self._attributes(kept)], np.bool_)
        cells = blocks.reshape(len(names), len(self.objects)).T
        frame = pd.DataFrame(np.where(cells, "*", "") if as_written else cells, self.objects, names)
        return frame if self._decision is None else frame.assign(decision=self._decision)

    # How it speaks of itself.

    def summary(self) -> str:
        """The shape, and what is kept of any decision."""
        return "; ".join(self.summary_lines())

    def summary_lines(self, of_values: bool = False) -> list[str]:
        """A line for the shape and the decision, and one for each thing assumed or found."""
        lines = self.lines_for_approximations()
        return lines + about_conflicts(self.preserve, self.dependency, self.noun, "object")

    def lines_for_approximations(self) -> list[str]:
        """The shape, the decision and γ."""
        shape = f"{counted(len(self.objects), 'object')}, {counted(len(self.items), 'covering')}"
        decision = self.decision_column
        shape += f" and the decision '{decision.name}'" if decision else "; no decision"
        return [f"family: {shape}", *self._meaning()]

    def _meaning(self) -> list[str]:
        if (decision := self.decision_column) is None:
            return []
        total = len(self.objects)
        decided = total - int(self.conflicts.sum())
        return [about_dependency(decision.name, decided, total, self.noun, "object")]

    def purpose(self) -> Purpose:
        """To keep what `preserve` says of the decision or, without one, every granule."""
        if self.decision_column is None:
            return Purpose("tell the objects apart as well as all the coverings do")
        return purpose_of(self.decision_column.name, self.preserve, self.noun, "object")

    def facts_of_origin(self) -> dict[str, Any]:
        """What `info` adds about the data that the coverings were made from, if they were."""
        return {}

    def describe(self) -> FamilyInfo:
        """With what each covering is and does, and which objects conflict."""
        return FamilyInfo(self)

    def why_empty(self) -> str:
        """Why no covering is needed, given that none is."""
        if self.dependency == 0:
            return "every object conflicts with another, so there is nothing certain to keep"
        return "no covering tells apart two objects that must be told apart"

    def failure_after_loss(self, witness: Sequence[Hashable], redundancy: int) -> str:
        """Say which two objects differ on too few coverings."""
        return told_apart_by_few(witness, redundancy, self.noun)


def _all_objects(coverings: Sequence[Covering]) -> tuple["pd.Index[Any]", list[Array]]:
    """The objects of all the coverings, and the places among them of each covering's own."""
    place_of: dict[Hashable, int] = {}
    places = []
    for covering in coverings:
        # NaN is not equal to itself, so a missing name is spelled in one way.
        objects = covering.objects.to_flat_index()
        names = (None if gap else name for name, gap in zip(objects, objects.isna(), strict=True))
        places.append(np.array([place_of.setdefault(name, len(place_of)) for name in names]))
    return exact_index(list(place_of)), places


def _as_series(decision: Any) -> "pd.Series[Any]":
    """The classes by the objects' names. Raises `InputError` if they have no such shape."""
    if isinstance(decision, Mapping):
        return pd.Series(list(decision.values()), exact_index(list(decision)))
    try:
        return pd.Series(decision)
    except (TypeError, ValueError):
        raise InputError(
            "a family's decision is a mapping or a Series with a class for each object, "
            f"not {type(decision).__name__}"
        ) from None
