"""Which granulations, or attributes, an approximation needs: a problem like any other."""

from collections.abc import Hashable, Iterable, Sequence
from typing import get_args

from reducta.common.choices import ReductOf
from reducta.common.names import one_of
from reducta.mgrs.state import State
from reducta.mgrs.universe import Universe
from reducta.problems.problem import Problem, Purpose
from reducta_encodings.approximations.granulation import APPROXIMATIONS
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.multigranulation import AttributeEncoding, granulation_encoding
from reducta_encodings.runtime.errors import InputError

_KEEPABLE = [name.replace("_", "-") for name in APPROXIMATIONS]


class Preservation(Problem):
    """The problem of keeping some multigranulation approximations as they are.

    Args:
        universe: The objects, and the columns that the granulations are made of.
        state: The granulations and their targets.
        keep: The name of an approximation, or several.
        of: Whether the items are the "granulations", numbered from 1, or their "attributes".
    """

    def __init__(
        self, universe: Universe, state: State, keep: str | Iterable[str], of: ReductOf
    ) -> None:
        if universe.precision < 1:
            raise InputError(
                "reducts need a precision of 1: below it, more columns can lose what fewer keep"
            )
        names = list(keep) if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]
        self.keep = [one_of(str(name).replace("_", "-"), _KEEPABLE, "keep") for name in names]
        if not self.keep:
            raise InputError("keep: name an approximation")
        self.of = one_of(of, get_args(ReductOf), "of")
        self.noun = of.removesuffix("s")
        self._universe, self._state = universe, state
        self._used = sorted({item for items in state.members for item in items})
        items: Sequence[Hashable] = range(1, len(state.members) + 1)
        if of == "attributes":
            items = universe.fitted.named(self._used)
        super().__init__(items, universe.objects)

    def build_encoding(self) -> Encoding:
        """Keep the chosen approximations of every target."""
        state = self._state
        if self.of == "granulations":
            return granulation_encoding(state.granulations, self.keep)
        places = {item: place for place, item in enumerate(self._used)}
        members = [[places[item] for item in items] for items in state.members]
        attributes = [self._universe.attributes[item] for item in self._used]
        return AttributeEncoding(attributes, members, state.granulations, self.keep)

    def summary(self) -> str:
        """What the items are, and what they must keep."""
        return f"{self.of} that keep {', '.join(self.keep)}"

    def purpose(self) -> Purpose:
        """To leave the chosen approximations unchanged."""
        return Purpose(f"leave these sets of rows as they are: {', '.join(self.keep)}")

    def identity(self) -> Iterable[object]:
        """The question, the granulations, the targets and the table."""
        yield self.of, self.keep, self._state.members
        yield self._universe.targets.members.tobytes()
        yield from self._universe.table.identity()

    def why_empty(self) -> str:
        """Why no item is needed, given that none is."""
        return "empty granulations give the same approximation"
