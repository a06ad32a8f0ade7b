"""Is this set a reduct, and why, or why not?"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from reducta.common.names import Selection
from reducta.common.status import Status
from reducta.problems.problem import Problem
from reducta.questions.question import require_problem
from reducta.questions.strictness import as_demanded
from reducta.results.base import Result, joined, strings

Names = tuple[Hashable, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Check(Result):
    """What `check_items` returns. A witness is the one or two objects at which a set fails.

    Attributes:
        problem: What was checked against.
        items: The items that were checked, in the problem's order.
        witness: The objects at which they fail, or None if they are sufficient.
        needed: For each item that cannot be dropped, the objects at which the rest would fail.

    Example:
        >>> import reducta
        >>> check = reducta.check_items(reducta.Clauses([["a"], ["a", "b"]]), ["a", "b"])
        >>> check.sufficient, check.minimal, check.redundant
        (True, False, ('b',))
    """

    problem: Problem
    items: Names
    witness: Names | None
    needed: dict[Hashable, Names]

    @property
    def sufficient(self) -> bool:
        """Whether the items keep all that a reduct must."""
        return self.witness is None

    @property
    def redundant(self) -> Names:
        """The items that can each be dropped alone, though perhaps not all together."""
        return tuple(item for item in self.items if self.sufficient and item not in self.needed)

    @property
    def minimal(self) -> bool:
        """Whether the items are a reduct: sufficient, and with none redundant."""
        return self.sufficient and not self.redundant

    @property
    def status(self) -> Status:
        """Negative unless the items are a reduct."""
        return Status.COMPLETE if self.minimal else Status.NO

    def to_dict(self) -> dict[str, Any]:
        """The verdicts and their witnesses."""
        return {
            "sufficient": self.sufficient,
            "minimal": self.minimal,
            "redundant": strings(self.redundant),
            "witness": None if self.witness is None else strings(self.witness),
            "needed": {str(item): strings(witness) for item, witness in self.needed.items()},
            **self.problem.terms().facts,
        }

    def to_frame(self) -> pd.DataFrame:
        """A row for each item."""
        rows = [
            (item, item not in self.redundant, self.needed.get(item, self.witness))
            for item in self.items
        ]
        return pd.DataFrame(rows, columns=["item", "needed", "witness"]).assign(
            sufficient=self.sufficient
        )

    def summary(self) -> str:
        """The verdict, with its reason and with what was asked of the items."""
        return "; ".join(filter(None, [self._verdict(), self.problem.terms().words]))

    def _verdict(self) -> str:
        if self.witness is not None:
            return f"not sufficient: {self.problem.failure(self.witness)}"
        if self.redundant:
            return f"sufficient, but not minimal; each of these can go: {joined(self.redundant)}"
        return f"a {self.problem.answer}: sufficient and minimal"

    def __str__(self) -> str:
        reasons = (
            f"without {item}, {self.problem.failure(pair)}" for item, pair in self.needed.items()
        )
        return "\n".join([self.summary(), *reasons])


def check_items(problem: Problem, items: Selection, *, redundancy: int = 1) -> Check:
    """Check whether some items are a reduct, with a witness for each claim.

    A table or a covering is checked against the definitions, with no clause and no engine.

    Args:
        problem: Any problem.
        items: The items' names.
        redundancy: They must still suffice after the loss of one item fewer than this.

    Returns:
        Whether they are sufficient and minimal, and the objects that show it.

    Raises:
        InputError: If a name is unknown.

    Example:
        >>> import reducta
        >>> reducta.check_items(reducta.Covering({"A": {1, 2}, "B": {2, 3}}), ["A"]).witness
        (2, 1)
    """
    require_problem(problem)
    problem, chosen = problem.using(problem.item_names.each(items))
    problem = as_demanded(problem, (), None, None, redundancy)
    found = problem.witnesses(chosen)
    if None in found:
        return Check(problem, problem.named(chosen), problem.named_pair(found[None]), {})
    needed = {
        problem.items[item]: problem.named_pair(found[item]) for item in chosen if item in found
    }
    return Check(problem, problem.named(chosen), None, needed)
