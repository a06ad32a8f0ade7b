"""The discernibility matrix and the core, by name."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reducta.api.inputs import Costs, costs_from
from reducta.common.names import counted
from reducta.io.writers import solver_files
from reducta.problems.problem import Problem
from reducta.questions.question import Question, require_problem
from reducta.results.base import (
    LongField,
    LongResult,
    Section,
    gathered,
    joined,
    padded,
    quoted,
    strings,
)
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore, StoredMatrix

Names = tuple[Hashable, ...]


@dataclass(frozen=True, eq=False, repr=False)
class DiscernibilityMatrix(LongResult):
    """What `matrix` returns. `clauses[i]` tells apart the objects `pairs[i]`.

    A covering's cover clause, which keeps one object in some block, has only that object.

    Attributes:
        problem: Whose matrix it is.
        coded: The matrix, with items and objects as numbers.
        full: Whether there is a clause for every pair, and not only the minimal ones.
        unlisted: Clauses that a reduct must meet too, though they belong to no pair: the cover
            clauses beside a covering's full matrix.

    Example:
        >>> import pandas as pd, reducta
        >>> found = reducta.matrix(reducta.Table(pd.DataFrame({"a": [0, 1], "b": [0, 1]})))
        >>> found.clauses, found.pairs, found.core
        ([('a', 'b')], [(0, 1)], ())
    """

    problem: Problem
    coded: StoredMatrix
    full: bool
    unlisted: Array

    @cached_property
    def clauses(self) -> list[Names]:
        """The items of each clause."""
        return list(map(self.problem.named, self.coded.clauses.lists.as_python()))

    @cached_property
    def pairs(self) -> list[Names]:
        """The objects behind each clause."""
        return list(map(self.problem.named_pair, self.coded.pairs.tolist()))

    @cached_property
    def core(self) -> Names:
        """The items that are a clause on their own, and so are in every reduct."""
        return self.problem.named(self._with_unlisted().core())

    def _with_unlisted(self) -> ClauseStore:
        clauses = self.coded.clauses
        return clauses.with_more(self.unlisted) if len(self.unlisted) else clauses

    @property
    def reason(self) -> str | None:
        """Why there is no clause, if there is none."""
        if len(self.coded.clauses):
            return None
        return "no two objects are told apart" if len(self.unlisted) else self.problem.why_empty()

    @cached_property
    def names_per_entry(self) -> int:
        """An entry is a clause."""
        return solver_files.longest(self.coded.clauses)

    def _named(self, items: Sequence[Any]) -> Iterator[tuple[list[list[Any]], list[Names]]]:
        """Some clauses at a time, with the items spelled as in `items`, and their pairs."""
        for rows, lists in solver_files.members_in_pieces(self.coded.clauses):
            clauses = [[items[item] for item in members] for members in lists]
            yield clauses, list(map(self.problem.named_pair, self.coded.pairs[rows].tolist()))

    def json_lines(self) -> Iterator[list[Any]]:
        """A line for each clause."""
        return (clauses for clauses, _ in self._named(strings(self.problem.items)))

    def json_sections(self) -> Iterator[Section]:
        """The clauses, their pairs, and the core."""
        named = self._named(strings(self.problem.items))
        pieces = ((clauses, list(map(strings, pairs))) for clauses, pairs in named)
        yield LongField(("clauses", "pairs"), pieces)
        yield {"core": strings(self.core)}

    def headings(self) -> list[str]:
        """The two objects, and the clause."""
        return ["x", "y", "clause"]

    def rows(self, as_text: bool = False) -> Iterator[Sequence[Any]]:
        """A row for each clause, with None where it has no object."""
        items = list(map(quoted, self.problem.items)) if as_text else self.problem.items
        for clauses, pairs in self._named(items):
            for clause, pair in zip(clauses, pairs, strict=True):
                x, y, *_ = *pair, None, None
                yield x, y, ",".join(clause) if as_text else tuple(clause)

    def to_frame(self) -> pd.DataFrame:
        """A row for each clause. The objects keep their labels, even beside a None."""
        return pd.DataFrame(self.all_rows(), columns=self.headings(), dtype=object)

    def _widest_pair(self) -> int:
        """The length of the longest `(x,y)`, from the length of each object's name."""
        pairs = self.coded.pairs
        # The last place stands for -1, which is no object.
        lengths = np.zeros(int(pairs.max(initial=0)) + 2, np.int32)
        lengths[pairs] = 1
        lengths[-1] = 0
        used = np.flatnonzero(lengths)
        # Each name is followed by a comma or by the closing bracket.
        lengths[used] = [len(quoted(name)) + 1 for name in self.problem.named_pair(used.tolist())]
        return len("(") + int((lengths[pairs[:, 0]] + lengths[pairs[:, 1]]).max(initial=1))

    def text_lines(self) -> Iterator[str]:
        """A line for each clause, after its pair."""
        widths = [self._widest_pair()]
        for clauses, pairs in self._named(list(map(quoted, self.problem.items))):
            for clause, pair in zip(clauses, pairs, strict=True):
                yield padded((f"({joined(pair)})", ",".join(clause)), widths)

    def export_pieces(self, format: str, costs: Costs | None = None) -> Iterator[str]:
        """The text of `export`, in pieces of whole lines."""
        question = Question(self.problem, costs=costs_from(costs))
        clauses, names = self._with_unlisted(), strings(self.problem.items)
        return solver_files.pieces(format, clauses, names, question.weights, question.unit)

    def export(self, format: str, costs: Costs | None = None) -> str:
        """The text of a file whose minimal solutions are the reducts. Item i is variable i + 1.

        Args:
            format: `dimacs`, `wcnf` or `lp`.
            costs: What each item costs, for the last two formats.

        Raises:
            InputError: If the format is unknown, or the costs cannot be used.
        """
        return "".join(gathered(self.export_pieces(format, costs)))

    def summary(self) -> str:
        """How many clauses there are, and the core; or why there is none."""
        clauses = counted(len(self.coded.clauses), "clause")
        kind = "full" if self.full else "simplified"
        why = f", since {self.reason}" if self.reason else ""
        return f"{clauses} in the {kind} matrix{why}; core: {joined(self.core) or '(none)'}"


def matrix(problem: Problem, *, full: bool = False) -> DiscernibilityMatrix:
    """Build the discernibility matrix: the sets of items of which every reduct must have one.

    Args:
        problem: Any problem.
        full: Whether to give the clause of every pair that must be told apart. The simplified
            matrix has only the minimal clauses, and the same reducts.

    Returns:
        The clauses, the objects behind each, and the core.

    Raises:
        InputError: If the problem has no full matrix, or too many objects for one.
        Stopped: If the time of a surrounding `Watch` runs out.

    Example:
        >>> import reducta
        >>> reducta.matrix(reducta.Clauses([["a", "b", "c"], ["a", "b"], ["d"]])).clauses
        [('d',), ('a', 'b')]
    """
    require_problem(problem)
    if full:
        coded = StoredMatrix.of(problem.full_matrix(), len(problem.items))
        return DiscernibilityMatrix(problem, coded, full, problem.clauses_of_no_pair())
    coded = problem.encoding.build_matrix()
    return DiscernibilityMatrix(problem, coded, full, bitsets.empty(len(problem.items)))


def core(problem: Problem) -> Names:
    """Find the items that are in every reduct.

    Args:
        problem: Any problem.

    Returns:
        Their names, in the problem's order.

    Raises:
        Stopped: If the time of a surrounding `Watch` runs out.

    Example:
        >>> import reducta
        >>> reducta.core(reducta.Clauses([["a"], ["b", "c"]]))
        ('a',)
    """
    require_problem(problem)
    return problem.named(problem.encoding.build_matrix().clauses.core())
