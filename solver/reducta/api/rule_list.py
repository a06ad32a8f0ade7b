"""Rules as a result, which can be read, stored and applied to new rows."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from reducta.api.new_rows import Layout, new_rows
from reducta.api.predictions import Predictions, predictions_for
from reducta.common.names import Names, counted
from reducta.common.status import Status
from reducta.data.schema import Schema
from reducta.io.files import draft, require_file_name, require_writable
from reducta.learning import model_file
from reducta.learning.model import Model, Predictor, Rule
from reducta.results.base import LongField, LongResult, Section

# With its conditions in words and as data, a rule takes about as long to write as this many names.
_NAMES_PER_RULE = 60


@dataclass(frozen=True, eq=False, repr=False)
class Rules(LongResult):
    """What `rules` and `load_rules` return. Iterating gives each `Rule`, the strongest first.

    Attributes:
        count: How many there are.
        uncertain: How many rows conflict with others, and so have no certain rule.
        status: COMPLETE; LIMITED, if the limit left some out; or STOPPED.
        reason: Why there is no rule, if there is none and the search was not stopped.
        minimal: Whether it is known that no rule could do without one of its conditions.
        own_numbers: Whether they come from the numbers of measurements that the table has cut.

    Example:
        >>> import reducta
        >>> frame = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "no", "yes"]})
        >>> [rule.premise for rule in reducta.rules(reducta.Table(frame, "d"))]
        ['a = 0', 'a = 1']
    """

    _found: Iterable[Rule]
    _model: Model
    count: int
    uncertain: int
    status: Status = Status.COMPLETE
    reason: str | None = None
    minimal: bool = False
    own_numbers: bool = False

    def __iter__(self) -> Iterator[Rule]:
        return islice(self._found, self.count)

    def __len__(self) -> int:
        return self.count

    @cached_property
    def rules(self) -> list[Rule]:
        """All of them, as a list."""
        return list(self)

    @property
    def schema(self) -> Schema:
        """How new rows are coded for them."""
        return self._model.schema

    @property
    def decision(self) -> Hashable:
        """The name of the column that they decide."""
        return self.schema.decision.name if self.schema.decision else None

    @property
    def complete(self) -> bool:
        """Whether neither a stop nor the limit left any rule out."""
        return self.status is Status.COMPLETE

    @cached_property
    def _predictor(self) -> Predictor:
        return self._model.predictor(self.rules)

    @property
    def items(self) -> tuple[Hashable, ...]:
        """The columns that the rules name. New rows need no others."""
        return tuple(column.name for column in self._predictor.columns)

    def predict(self, rows: pd.DataFrame | str | os.PathLike[str], **reading: Any) -> Predictions:
        """Decide new rows.

        The rules that a row meets vote. If it meets none, those that it comes closest to vote,
        and a row that meets no condition at all gets the commonest class. A value that the rules
        never saw meets no condition. A gap meets only `= ?`, or every condition if the table had
        `missing="any"`.

        Args:
            rows: A frame, or the path of a file. Columns are matched by name, in any order, and
                those that no rule names are ignored.
            **reading: Keywords of `read` about the file, and `index`, `decision`, `na`, `decimal`.

        Returns:
            A decision and a confidence for each row, and the accuracy if the rows have decisions.

        Raises:
            InputError: If a column that the rules name is not there, or the file cannot be read.

        Example:
            >>> import reducta
            >>> frame = pd.DataFrame({"dose": range(0, 60, 2), "ill": ["no"] * 15 + ["yes"] * 15})
            >>> rules = reducta.rules(reducta.Table(frame, "ill"))
            >>> list(rules.predict(pd.DataFrame({"dose": [3, 41]})))
            ['no', 'yes']
        """
        layout = Layout(self._model.layout, self.decision)
        with new_rows(rows, reading, layout, self.items) as (sheet, options):
            return predictions_for(sheet, options, self._model, self._predictor)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rules and their schema as JSON, for `load_rules` and the `predict` command.

        Args:
            path: The file. It is written whole or not at all.

        Raises:
            InputError: If it cannot be written, or two columns have the same name as text.
        """
        from reducta.io.writers.pieces import write_result

        require_file_name(path, "save")
        Names([str(each.name) for each in self.schema.columns], "column").require_distinct()
        require_writable(Path(path))
        with draft(Path(path)) as written:
            write_result(self, written.stream, "json")

    @property
    def names_per_entry(self) -> int:
        """An entry is a rule."""
        return _NAMES_PER_RULE

    def json_lines(self) -> Iterator[list[Any]]:
        """A line for each rule."""
        return self.pieces_of(map(model_file.rule_entry, self))

    def json_sections(self) -> Iterator[Section]:
        """The rules, how far they go, and what it takes to apply them."""
        yield {"format": model_file.FORMAT, "version": model_file.VERSION}
        yield LongField.of("rules", self.json_lines())
        yield {"uncertain": self.uncertain, "complete": self.complete}
        if self.reason:
            yield {"reason": self.reason}
        yield model_file.model_fields(self._model)

    def headings(self) -> list[str]:
        """The two sides of a rule, and its three measures."""
        return ["conditions", "decision", "support", "coverage", "confidence"]

    def rows(self, as_text: bool = False) -> Iterator[Sequence[Any]]:
        """A row for each rule."""
        for rule in self:
            yield rule.premise, rule.decision, rule.support, rule.coverage, rule.confidence

    def in_plain_words(self) -> str:
        """What the figures beside each rule are."""
        if not self.count:
            return ""
        return (
            "a rule's support counts the rows that meet it and have its decision; its coverage is "
            "their share of all the rows with that decision"
        )

    def summary(self) -> str:
        """How many rules there are and what they leave out, or why there is none."""
        if self.reason:
            return f"no rule: {self.reason}"
        facts = [counted(self.count, "minimal rule" if self.minimal else "rule")]
        if self.own_numbers:
            facts.append("from the measurements' own numbers")
        if self.uncertain:
            facts.append(f"{counted(self.uncertain, 'conflicting row')} with no certain rule")
        if not self.complete:
            facts.append("partial")
        return "; ".join(facts)

    def text_lines(self) -> Iterator[str]:
        """A line for each rule. The confidence is shown where the rule has exceptions."""
        for rule in self:
            measures = f"support {rule.support}, coverage {rule.coverage:.1%}"
            if rule.exceptions:
                measures += f", confidence {rule.confidence:.1%}"
            yield f"if {rule.premise} then {self.decision} = {rule.decision}  [{measures}]"
