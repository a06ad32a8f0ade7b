"""The result of a count: how many reducts there are, of what sizes, and with which items."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import pandas as pd

from reducta.api.estimate import Estimate, estimate_of
from reducta.api.item_facts import (
    BITS_PER_NAME,
    Items,
    commonest_first,
    dropped_from,
    interchangeable_in,
    item_facts,
    item_lines,
    size_lines,
    width_of,
)
from reducta.api.long_integers import printable
from reducta.api.plain_words import about_counted, with_terms
from reducta.common.amounts import roughly
from reducta.common.names import counted
from reducta.common.status import Status
from reducta.engines.listing.enumeration import Counts, Enumeration
from reducta.questions.question import Question, none_because
from reducta.results.base import LongField, LongResult, Section, padded


@dataclass(frozen=True, eq=False, repr=False)
class Count(LongResult):
    """How many reducts there are, in exact integers. After a stop, how many were found.

    The reducts that a stopped search has found are no sample: its first items are in all of them.
    So its sizes and shares come from an estimate that was made on the way, or are left out.

    Attributes:
        question: The problem and the choices that this answers.
        engine: The engine that counted, or the requested name if the work ended before a choice.
        by_item: For each item, the number of reducts that hold it. Empty after a stop.
        status: COMPLETE; NO, if no reduct meets the options; or STOPPED.
        count: The number of reducts.
        by_size: For each size that occurs, the number of reducts of that size.
        core: The items in every reduct of the problem, whatever the choices. None if the matrix
            was not built.
        unused: The items that are known to be in none of the reducts.
        interchangeable: Groups of items, any of which can stand for any other in a reduct.
        reason: Why no reduct meets the options, if none does.
        estimate: After a stop, the estimate behind `by_size` and `shares`, if there is one.

    Example:
        >>> import reducta
        >>> found = reducta.count_reducts(reducta.Clauses([["a", "b"], ["b", "c"], ["d"]]))
        >>> found.count, found.by_size, found.core, found.shares["b"]
        (2, {2: 1, 3: 1}, ('d',), 0.5)
    """

    question: Question
    engine: str
    by_item: dict[Hashable, int]
    status: Status = Status.STOPPED
    count: int = 0
    by_size: dict[int, int] = field(default_factory=dict)
    core: Items | None = None
    unused: Items = ()
    interchangeable: tuple[Items, ...] = ()
    reason: str | None = None
    estimate: Estimate | None = None

    @property
    def complete(self) -> bool:
        """Whether every reduct was counted."""
        return not self.stopped

    @property
    def shares(self) -> dict[Hashable, float]:
        """The share of the reducts that hold each item."""
        if self.estimate:
            return self.estimate.shares
        return {item: self._share(count) for item, count in self.by_item.items()}

    def _share(self, count: int) -> float:
        return count / (self.count or 1)

    @property
    def names_per_entry(self) -> int:
        """An entry is an item or a size, with its count and its share."""
        return len(self.headings()) + self.count.bit_length() // BITS_PER_NAME

    def json_sections(self) -> Iterator[Section]:
        """The count, its parts by size and by item, and the facts about the items."""
        yield {"count": self.count}
        parts: dict[str, dict[Any, int]] = {"by_size": self.by_size, "by_item": self.by_item}
        if self.estimate:
            yield from self.estimate.figure_sections()
            del parts["by_size"]
        for key, counts in parts.items():
            entries = ((str(name), count) for name, count in counts.items())
            yield LongField.of(key, self.pieces_of(entries), dict)
        facts = item_facts(self.core, self.unused, self.interchangeable)
        facts |= {"complete": self.complete, "engine": self.engine}
        facts |= self.question.problem.terms().facts
        yield facts | ({"reason": self.reason} if self.reason else {})

    def headings(self) -> list[str]:
        """The item, the reducts that hold it, their share and, if that is estimated, its error."""
        return ["item", "reducts", "share", *(["error"] if self.estimate else [])]

    def rows(self, as_text: bool = False) -> Iterator[Sequence[Any]]:
        """A row for each item. An estimate leaves the number of reducts empty."""
        if self.estimate:
            return ((item, None, share, error) for item, share, error in self.estimate.rows())
        return ((item, count, self._share(count)) for item, count in self.by_item.items())

    def to_frame(self) -> pd.DataFrame:
        """A row for each item. Counts that pass 64 bits stay exact."""
        if self.estimate:
            return super().to_frame()
        fits = self.count < 2**63
        counts = pd.Series(list(self.by_item.values()), dtype=int if fits else object)
        return pd.DataFrame(
            {"item": list(self.by_item), "reducts": counts, "share": list(self.shares.values())}
        )

    def in_plain_words(self) -> str:
        """What each of these sets is enough for, and what the core is."""
        return about_counted(self.question, bool(self.interchangeable)) if self.count else ""

    def summary(self) -> str:
        """The count and the engine, or why there is no reduct."""
        if self.reason:
            return none_because(self.reason)
        text = counted(self.count, self.question.answer)
        if self.estimate:
            about = roughly(self.estimate.estimate or 0)
            text = f"partial, stopped: at least {text} of about {about}, with estimated shares"
        elif not self.complete:
            text = f"partial, stopped: at least {text}, with no shares"
        elif list(self.by_size) == [len(self.question.given)]:
            text += f", with no item needed: {self.question.why_empty()}"
        return f"{with_terms(text, self.question)}; engine {self.engine}"

    def text_lines(self) -> Iterator[str]:
        """The count, a table by size, a table by item, and the facts about the items."""
        yield f"{self.count}" if self.complete else f"at least {self.count} (partial)"
        if not self.by_size:
            return
        yield from self.estimate.figure_lines() if self.estimate else self._tables()
        yield from item_lines(self.core, self.unused, self.interchangeable)

    def _tables(self) -> Iterator[str]:
        yield from size_lines(self.by_size)
        used = commonest_first(self.by_item)
        most = max(self.by_item.values(), default=0)
        widths = [width_of("item", used), width_of("reducts", [most])]
        yield padded(self.headings(), widths)
        for item in used:
            count = self.by_item[item]
            yield padded((item, count, f"{self._share(count):.1%}"), widths)


def uncounted(question: Question, engine: str, status: Status, reason: str | None = None) -> Count:
    """The result where the counting never began."""
    problem = question.problem
    zeros = {} if status is Status.STOPPED else dict.fromkeys(problem.items, 0)
    return Count(question, engine, zeros, status, core=problem.known_core, reason=reason)


def count_of(question: Question, enumeration: Enumeration, counts: Counts) -> Count:
    """The engine's counts of completions, with the given items added and every item named."""
    problem, engine, twins = question.problem, enumeration.engine.name, enumeration.twins
    known = Count(
        question,
        engine,
        by_item={},
        status=counts.status,
        count=printable(counts.total),
        core=problem.known_core,
        unused=dropped_from(question, twins),
        interchangeable=interchangeable_in(question, twins),
    )
    if counts.estimate:
        estimate = estimate_of(question, engine, twins, counts.estimate, stopped=True)
        return replace(known, by_size=estimate.by_size, estimate=estimate)
    if counts.status is Status.STOPPED:
        return known
    by_item = list(counts.by_item)
    for item in question.given:
        by_item[item] = counts.total
    return replace(
        known,
        by_item=dict(zip(problem.items, map(cache(printable), by_item), strict=True)),
        by_size={
            size + len(question.given): printable(count) for size, count in counts.by_size.items()
        },
        unused=problem.named(item for item, count in enumerate(by_item) if not count),
        reason=question.why_too_large() if counts.status is Status.NO else None,
    )
