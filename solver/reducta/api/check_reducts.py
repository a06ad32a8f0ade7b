"""Is another tool's list of reducts right, and is it complete?

Each entry is checked against the matrix. Completeness is proved by looking for one more reduct.
On dense clauses the listed ones are blocked, which is far quicker than listing them all again.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reducta.api.inputs import ReductList, reducts_from
from reducta.common.choices import Measure
from reducta.common.interrupts import STOPS
from reducta.common.names import counted
from reducta.common.ordering import in_order
from reducta.common.status import Status
from reducta.engines import policy
from reducta.engines.listing.enumeration import EnumerationOfMatrix
from reducta.engines.listing.leading import other_than
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import Limits, whole
from reducta.engines.registry import AUTO, SAT
from reducta.engines.running import lister_of
from reducta.problems.problem import Problem
from reducta.questions.question import require_problem
from reducta.questions.strictness import as_demanded
from reducta.results.base import LongField, LongResult, Section, joined, strings
from reducta_encodings.presolve import greedy
from reducta_encodings.presolve.pipeline import presolve
from reducta_encodings.runtime.watch import Progress, Watch, poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

Names = tuple[Hashable, ...]
# The first clause that a set does not meet or else the first of its items that can go, if any.
Flaws = tuple[int | None, int | None]

# Seconds of effort between two looks at what was found. It is brief, since one find is enough.
_EFFORT = 0.01


class Wrong(NamedTuple):
    """An entry of the list that is no reduct.

    Attributes:
        entry: Its place in the list, counted from 1.
        items: Its names, in the items' order.
        reason: What it fails to tell apart, or which of its items can go.

    Example:
        >>> import reducta
        >>> reducta.check_reducts(reducta.Clauses([["a", "b"]]), [["a", "b"]]).wrong
        [Wrong(entry=1, items=('a', 'b'), reason='not minimal: a can go')]
    """

    entry: int
    items: Names
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Audit(LongResult):
    """The verdict on a list of reducts.

    Attributes:
        entries: How many sets the list has or, after a stop, how many were read.
        wrong: The entries that are no reducts.
        missing: A reduct that the list lacks, if one was found.
        status: COMPLETE if the list is right and whole; NO, if an entry is wrong or a reduct is
            missing; or STOPPED, if the time ran out before the verdict on completeness.

    Example:
        >>> import reducta
        >>> reducta.check_reducts(reducta.Clauses([["a", "b"]]), [["a"], ["b"]])
        <Audit: 2 sets listed, 0 wrong; proved complete>
    """

    entries: int
    wrong: list[Wrong]
    missing: Names | None = None
    status: Status = Status.STOPPED

    @property
    def complete(self) -> bool:
        """Whether the list is proved to hold every reduct. It may hold wrong entries too."""
        return not self.stopped and self.missing is None

    @cached_property
    def names_per_entry(self) -> int:
        """An entry is a wrong set, with its number and its reason."""
        return len(Wrong._fields) + max((len(each.items) for each in self.wrong), default=0)

    def json_sections(self) -> Iterator[Section]:
        """The wrong entries with their reasons, and the verdict on completeness."""
        pieces = (
            (
                [strings(each.items) for each in piece],
                [f"entry {each.entry}: {each.reason}" for each in piece],
            )
            for piece in self.pieces_of(self.wrong)
        )
        yield LongField(("wrong", "reasons"), pieces)
        yield {
            "complete": self.complete,
            "missing": None if self.missing is None else strings(self.missing),
        }

    def headings(self) -> list[str]:
        """The fields of `Wrong`."""
        return list(Wrong._fields)

    def rows(self, as_text: bool = False) -> Iterator[Sequence[Any]]:
        """A row for each wrong entry, and one for a missing reduct."""
        yield from self.wrong
        if self.missing is not None:
            yield None, self.missing, "missing"

    def to_frame(self) -> pd.DataFrame:
        """The rows. Entries stay whole numbers, even beside the None of a missing reduct."""
        return pd.DataFrame(self.all_rows(), columns=self.headings(), dtype=object)

    def summary(self) -> str:
        """How many entries are wrong, and whether the list is complete."""
        ending = "proved complete" if self.complete else "partial, stopped"
        if self.missing is not None:
            ending = f"not complete: it lacks {joined(self.missing) or 'the empty reduct'}"
        return f"{counted(self.entries, 'set')} listed, {len(self.wrong):,} wrong; {ending}"

    def text_lines(self) -> Iterator[str]:
        """A line for each wrong entry, and the summary."""
        for entry, items, reason in self.wrong:
            yield f"entry {entry} ({joined(items)}): {reason}"
        yield self.summary()


def _flaws_by_masks(meets: list[int], clauses: int, members: list[int]) -> Flaws:
    """Sets of clauses are integers with a bit for each clause. `meets` has one for each item."""
    met = met_twice = 0
    for item in members:
        met_twice |= met & meets[item]
        met |= meets[item]
    if met.bit_count() < clauses:
        # Adding 1 carries as far as the lowest bit that is not set.
        return (~met & (met + 1)).bit_length() - 1, None
    return None, next((item for item in members if not meets[item] & ~met_twice), None)


def _flaws_by_lists(clauses: ClauseStore, members: list[int]) -> Flaws:
    meets = clauses.occurrences.rows(np.array(members, np.int64))
    hits = np.bincount(meets.members, minlength=len(clauses))
    if not hits.all():
        return int(hits.argmin()), None
    spare = np.flatnonzero(meets.sums(hits == 1) == 0)
    return None, members[spare[0]] if len(spare) else None


def _flaw_finder(clauses: ClauseStore) -> Callable[[list[int]], Flaws]:
    if clauses.sparse:
        return partial(_flaws_by_lists, clauses)
    meets = list(map(bitsets.to_mask, bitsets.transpose(clauses.words, clauses.items)))
    return partial(_flaws_by_masks, meets, len(clauses))


def _fault(problem: Problem, unmet: int | None, spare: int | None) -> str | None:
    """Why a set with these flaws is no reduct, if it is none."""
    if unmet is not None:
        pair = problem.encoding.build_matrix().pairs[unmet]
        return f"not sufficient: {problem.failure(problem.named_pair(pair))}"
    return None if spare is None else f"not minimal: {problem.items[spare]} can go"


def _another(clauses: ClauseStore, known: Collection[int]) -> list[int] | None:
    """A reduct that is not among the known masks, if there is one."""
    engine = policy.choose(AUTO, policy.Auditing(clauses.sparse))
    if engine is SAT:
        return _another_by_blocking(clauses, known)
    first = greedy.by_matrix(clauses)
    if bitsets.mask_of(first) not in known:
        return first
    listed = EnumerationOfMatrix(presolve(clauses), clauses.items, engine, Workers()).batches()
    found = next(other_than(bitsets.from_masks(known, clauses.items), listed), None)
    return None if found is None else bitsets.to_lists(found[:1])[0]


def _another_by_blocking(clauses: ClauseStore, known: Iterable[int]) -> list[int] | None:
    lister = lister_of(SAT, clauses, Limits())
    parts = [whole(clauses.items)._replace(known=tuple(known))]
    while parts:
        poll(Progress("Looking for another reduct", share=1 - sum(part.share for part in parts)))
        found = next(lister.run(parts, _EFFORT), None)
        if found is not None:
            return bitsets.members_of(bitsets.to_mask(found[bitsets.reading_order(found)[0]]))
    return None


def check_reducts(
    problem: Problem,
    reducts: ReductList,
    *,
    error: float | None = None,
    measure: Measure | None = None,
    redundancy: int = 1,
    time_limit: float | None = None,
) -> Audit:
    """Audit a list of reducts: is each entry a reduct, and is any reduct missing?

    Args:
        problem: What they should be the reducts of.
        reducts: Collections of names, or the path of a file with one on each line.
        error: The share of the rows or clauses, from 0 to 1, that an entry may lose beyond those
            that all the items lose.
        measure: What the loss counts in a table with a decision: `uncertain` rows (the default),
            or `errors` of the majority in each granule.
        redundancy: An entry must still suffice after the loss of one item fewer than this.
        time_limit: Seconds after which the audit ends with what it has checked.

    Returns:
        The `wrong` entries, and either that the list is `complete` or a `missing` reduct.

    Raises:
        InputError: If the file cannot be read, or a name is unknown.

    Example:
        >>> import reducta
        >>> reducta.check_reducts(reducta.Clauses([["a", "b"], ["b", "c"]]), [["b"]]).missing
        ('a', 'c')
    """
    require_problem(problem)
    entries: list[list[int]] = []
    wrong: list[Wrong] = []
    with Watch.within(time_limit).active(), suppress(*STOPS):
        # An entry may name a column that was set aside, so all are read before any is numbered.
        lists = []
        for names in reducts_from(reducts, problem):
            poll()
            lists.append(in_order(names, "a reduct"))
            problem = problem.with_items(lists[-1])
        problem = as_demanded(problem, (), error, measure, redundancy)
        for entry, names in enumerate(lists, 1):
            poll()
            entries.append(problem.find_items(names, f"entry {entry}"))
        clauses = problem.encoding.build_matrix().clauses
        flaws_of, right = _flaw_finder(clauses), []
        for entry, members in enumerate(entries, 1):
            poll()
            if reason := _fault(problem, *flaws_of(members)):
                wrong.append(Wrong(entry, problem.named(members), reason))
            else:
                right.append(bitsets.mask_of(members))
        another = _another(clauses, dict.fromkeys(right))
        if another is not None:
            return Audit(len(entries), wrong, problem.named(another), Status.NO)
        return Audit(len(entries), wrong, status=Status.NO if wrong else Status.COMPLETE)
    return Audit(len(entries), wrong, status=Status.STOPPED)
