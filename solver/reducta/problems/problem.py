"""The base of every kind of problem: named items, and a property that a reduct of them keeps.

A new kind writes `build_encoding` and no more. Every other method has a default, which either
works from the encoding or says that this kind cannot do it. So no caller asks what kind it has.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pandas as pd

from reducta.common.limits import MAX_FULL_MATRIX_PAIRS
from reducta.common.names import Names, Selection, counted
from reducta.data.column import Column
from reducta.problems.descriptions import Info
from reducta.verify.definitions import Witnesses
from reducta_encodings.approximations.granulation import Targets
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.matrix import Matrix

if TYPE_CHECKING:
    from reducta.problems.table import Table


class InputWarning(UserWarning):
    """The data was read, but perhaps not as meant. A problem also keeps these as its `notes`.

    Example:
        >>> import reducta
        >>> with warnings.catch_warnings(action="ignore", category=reducta.InputWarning):
        ...     reducta.Covering({"A": {1}, "B": set()}).notes
        ['1 empty block (B), in no reduct']
    """


class Bounds(NamedTuple):
    """A problem's approximations of some targets. Sets are bitsets as `np.packbits` makes them.

    Attributes:
        lower: The lower approximation of each target.
        upper: The upper approximation of each.
        operators: The values of any further operators, by their names, for the only target.
        meaning: Which operators the two approximations are, where there is a choice.
    """

    lower: Sequence[Array] | Array
    upper: Sequence[Array] | Array
    operators: Mapping[str, Array] = {}
    meaning: str | None = None


class Terms(NamedTuple):
    """What all the answers to a problem promise, for a result to repeat.

    Attributes:
        words: A clause for the end of a summary, or "" for none.
        facts: The same as keys for JSON.
    """

    words: str = ""
    facts: Mapping[str, Any] = {}


class Purpose(NamedTuple):
    """What a problem's answers are for, in words that need no knowledge of rough sets.

    Attributes:
        words: The end of "these items are enough to …".
        term: What a researcher calls such an answer, if that is more than the problem's `answer`.
    """

    words: str
    term: str = ""


class Shortfalls(NamedTuple):
    """Where too few items help for a redundancy to be reached.

    Attributes:
        notes: A sentence for each sort of place that there is.
        facts: The same as keys for JSON.
    """

    notes: Sequence[str]
    facts: Mapping[str, Any]


class Problem(ABC):
    """Named items, and a property that a reduct of them must keep.

    `Table`, `Covering`, `Clauses` and `CoveringFamily` are problems, and `read` returns one. A
    problem keeps its discernibility matrix once it is built, so later questions are cheaper.

    Args:
        items: The items' names, in order.
        objects: The objects' names, in order.

    Attributes:
        items: The names of the items that a reduct is made of.
        objects: The names of the objects that they tell apart.
        notes: What was skipped or assumed in reading the data.
        costs: The costs that the file carries, if any. A question uses them unless given others.
        source: The file and how it was read, if there was one.

    Example:
        >>> import reducta
        >>> problem = reducta.Clauses([["a", "b"], ["b", "c"]])
        >>> problem.items, problem.summary()
        (('a', 'b', 'c'), 'clauses: 2 clauses over 3 items')
    """

    # What an item is called in messages.
    noun = "item"
    # What one of its minimal sets is called.
    answer = "reduct"
    # What the objects are sorted into, for a kind that has a decision.
    decision_column: Column | None = None

    def __init__(self, items: Sequence[Hashable], objects: "pd.Index[Any]") -> None:
        self.items = tuple(items)
        self.objects = objects
        self.item_names = Names(self.items, self.noun)
        self.source: dict[str, Any] = {}
        self.notes: list[str] = []
        self.costs: Mapping[Hashable, Any] | None = None
        self._encoding: Encoding | None = None

    def __repr__(self) -> str:
        return f"<{self.summary_lines(of_values=True)[0]}>"

    # What a reduct keeps.

    @abstractmethod
    def build_encoding(self) -> Encoding:
        """The property that a reduct keeps, over the items' positions. It is called once."""

    @property
    def encoding(self) -> Encoding:
        """What `build_encoding` gave. It has no matrix until someone asks it to build one."""
        if self._encoding is None:
            self._encoding = self.build_encoding()
        return self._encoding

    @property
    def known_core(self) -> tuple[Hashable, ...] | None:
        """The core if it has been worked out or the matrix has been built, and else None."""
        if self._encoding is None:
            return None
        matrix = self._encoding.built_matrix
        core = self._encoding.found_core if matrix is None else matrix.clauses.core()
        return None if core is None else self.named(core)

    @property
    def dependency(self) -> float | None:
        """γ, the share of the rows that lie in the positive region; None without a decision."""
        return None

    def witnesses(self, chosen: Sequence[int]) -> Witnesses:
        """The objects at which these items fail, and at which they would without each one.

        By default the encoding is the definition. A kind that can check its property in some other
        way should do so, since `check_items` is then independent of the engines.
        """
        witnesses: Witnesses = {}
        for dropped in (None, *chosen):
            pairs = self.encoding.missed([item for item in chosen if item != dropped], 1).pairs
            if len(pairs):
                witnesses[dropped] = tuple(pairs[0])
        return witnesses

    def identity(self) -> Iterable[object]:
        """The data and the meaning, as bytes and plain values, for a fingerprint.

        Work folders store its digest, so a change here is a change of their format.
        """
        return type(self).__name__, self.items, self.encoding.build_matrix().clauses.words.tobytes()

    def carried_to(self, other: "Problem") -> "Problem":
        """Another problem, with whatever this one asks beyond a plain reduct asked of it too."""
        return other

    def full_matrix(self) -> Matrix:
        """The clause of every pair of objects that must be told apart.

        Raises:
            InputError: If this kind has no such matrix, or there are too many objects.
        """
        raise InputError("only a table or a covering has a full matrix")

    def clauses_of_no_pair(self) -> Array:
        """What a reduct must meet besides the clauses of `full_matrix`."""
        return bitsets.empty(len(self.items))

    def _require_few_pairs(self) -> None:
        if len(self.objects) ** 2 > MAX_FULL_MATRIX_PAIRS:
            raise InputError(
                f"a full matrix of {len(self.objects):,} objects passes the limit of "
                f"{MAX_FULL_MATRIX_PAIRS:,} pairs; the simplified one has the same reducts"
            )

    # With redundancy, where a set must suffice after the loss of one item fewer than that.

    def witnesses_after_loss(self, chosen: Sequence[int], redundancy: int) -> Witnesses | None:
        """As `witnesses`, or None for a kind whose encoding is the only definition."""
        return None

    def failure_after_loss(self, witness: Sequence[Hashable], redundancy: int) -> str:
        """As `failure`, at objects for which a set has too few items."""
        loss = counted(redundancy - 1, self.noun)
        return f"a loss of at most {loss} can mean that {self.failure(witness)}"

    def shortfalls(self, redundancy: int) -> Shortfalls | None:
        """What cannot reach the redundancy, or None for a kind whose encoding must tell that."""
        return None

    # How it speaks of itself.

    def summary(self) -> str:
        """One line with the shape, and every choice that decides what a reduct means."""
        shape = f"{counted(len(self.objects), 'object')}, {counted(len(self.items), self.noun)}"
        return f"{type(self).__name__.lower()}: {shape}"

    def summary_of_values(self) -> str:
        """The summary for a question that takes the data as it is, and asks for no reduct."""
        return self.summary()

    def summary_lines(self, of_values: bool = False) -> list[str]:
        """`summary`, or `summary_of_values`, in lines that are short enough for a terminal."""
        return [self.summary_of_values() if of_values else self.summary()]

    def lines_for_approximations(self) -> list[str]:
        """The summary's lines on how objects are compared, without what a reduct must keep."""
        return self.summary_lines(of_values=True)

    def purpose(self) -> Purpose:
        """What an answer is enough for."""
        return Purpose(f"do what all the {self.noun}s do")

    def describe(self) -> Info:
        """How the data was understood, as `reducta.info` returns it."""
        return Info(self)

    def terms(self) -> Terms:
        """What every answer keeps, where that is more or less than a plain reduct does."""
        return Terms()

    def terms_of(self, chosen: Sequence[int]) -> Terms:
        """What one answer keeps, given its items' positions. By default, what every answer does."""
        return self.terms()

    def why_empty(self) -> str:
        """Why no item is needed, given that none is."""
        return "there are no clauses"

    def failure(self, witness: Sequence[Hashable]) -> str:
        """What goes wrong at the objects behind an unmet clause."""
        if len(witness) == 2:
            return f"objects {witness[0]} and {witness[1]} cannot be told apart"
        return f"object {witness[0]} is not kept as it was" if witness else "a clause is not met"

    def resume_hint(self) -> str:
        """What else to try when a work folder was made for something other than this problem."""
        return ""

    def note(self, notes: Iterable[str]) -> None:
        """Keep these among the `notes`, and give each as an `InputWarning`."""
        for note in notes:
            self.notes.append(note)
            warnings.warn(note, InputWarning, stacklevel=3)

    # Names and positions.

    def find_items(self, names: Selection, option: str) -> list[int]:
        """The positions of these items, in the order given. `option` is named in any error."""
        return self.item_names.find_all(names, option)

    def with_items(self, names: Selection) -> Self:
        """This problem, with any of these names that it had set aside taken back as items."""
        return self

    def using(self, names: Selection) -> tuple[Self, list[int]]:
        """`with_items`, and the positions there of these items in order; of all, for None."""
        if names is None:
            return self, list(range(len(self.items)))
        names = self.item_names.each(names)
        problem = self.with_items(names)
        return problem, sorted(problem.find_items(names, "items"))

    def passed_over(self, name: Hashable) -> bool:
        """Whether this names something that was set aside, so that ruling it out is no error."""
        return False

    def named(self, items: Iterable[int]) -> tuple[Hashable, ...]:
        """The names of the items at these positions, in the problem's order."""
        return tuple(self.items[item] for item in sorted(items))

    def named_pair(self, pair: Iterable[int]) -> tuple[Hashable, ...]:
        """The names of the objects at these positions, where -1 stands for no object."""
        return tuple(self.object_names.labels[x] for x in pair if x >= 0)

    @cached_property
    def object_names(self) -> Names:
        """Finds objects by their names."""
        return Names(self.objects.tolist(), "object")

    # The data behind it.

    def as_table(self, purpose: str = "this") -> "Table":
        """This problem, typed as a table.

        Args:
            purpose: What needs a table, for the message.

        Raises:
            InputError: If it is no table.
        """
        raise InputError(f"{purpose} needs a table")

    def to_frame(self, items: Selection = None, *, as_written: bool = False) -> pd.DataFrame:
        """The data for these items, or for all.

        Raises:
            InputError: If this kind has no data but its clauses.
        """
        raise InputError("only a table, a covering or a set cover can be reduced")

    def where(self, values: Mapping[Any, Any]) -> Array:
        """Which objects have all these values, by column, as Booleans."""
        raise InputError("a target by value needs a table; for a covering, name the objects")

    def aligned(self, values: "pd.Series[Any]") -> "pd.Series[Any] | None":
        """A Series in the objects' order, or None if its index does not have their names."""
        return in_order_of(values, self.objects)

    def approximations(self, items: Sequence[int], targets: Targets) -> Bounds:
        """The targets' approximations by the items at these positions."""
        raise InputError("only a table or a covering has approximations")


def in_order_of(values: "pd.Series[Any]", index: "pd.Index[Any]") -> "pd.Series[Any] | None":
    """The values for these labels, or None if the Series does not have one for each."""
    if values.index.equals(index):
        return values
    if values.index.is_unique and index.isin(values.index).all():
        return values.reindex(index)
    return None
