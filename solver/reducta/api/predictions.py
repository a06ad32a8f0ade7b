"""What rules decide about new rows."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from reducta.api.new_spellings import adapted
from reducta.api.prediction_lines import LINE_FORMATS, Lines
from reducta.common.names import Names, counted
from reducta.common.reading_options import ReadingOptions
from reducta.data.labels import exact_index
from reducta.data.prepared import SheetReader
from reducta.data.sheet import Sheet
from reducta.learning.model import Doubt, Model, Predictor
from reducta.learning.rule_sets.voting import Fired
from reducta.learning.scores import Score
from reducta.problems.problem import InputWarning
from reducta.results.base import NAMES_PER_PIECE, LongField, LongResult, Section
from reducta_encodings.runtime.kernels import Array

# A row has its name, its decision and its confidence beside its rules.
_NAMES_PER_ROW = 3
# A confidence is an estimate, so further digits would mean nothing.
_DIGITS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(LongResult):
    """What `Rules.predict` returns. Iterating gives each row's decision in turn.

    Attributes:
        objects: The rows' names.
        score: How well the decisions agree with the rows' own, if they have any; else None.
        notes: What was strange about the rows, such as values that the rules never saw.

    Example:
        >>> import reducta
        >>> frame = pd.DataFrame({"dose": range(0, 60, 2), "ill": ["no"] * 15 + ["yes"] * 15})
        >>> rules = reducta.rules(reducta.Table(frame, "ill"))
        >>> predictions = rules.predict(pd.DataFrame({"dose": [3, 41], "ill": ["no", "no"]}))
        >>> list(predictions), predictions.fired(1), predictions.accuracy
        (['no', 'yes'], [1], 0.5)
    """

    objects: "pd.Index[Any]"
    score: Score | None
    notes: list[str]
    _model: Model
    _codes: Array
    _confidences: Array
    _probabilities: Array
    _fired: Fired

    def __len__(self) -> int:
        return len(self.objects)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.decisions)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.decisions, dtype, copy=copy)

    @cached_property
    def decisions(self) -> "pd.Series[Any]":
        """Each row's decision, as the table had it, by the row's name."""
        labels = pd.Series(exact_index(each.label for each in self._model.classes))
        return labels.take(self._codes).set_axis(self.objects).rename("decision")

    @property
    def probabilities(self) -> pd.DataFrame:
        """The estimated chance of each class, in a column of its own, for each row."""
        labels = exact_index(each.label for each in self._model.classes)
        return pd.DataFrame(self._probabilities, self.objects, labels)

    @cached_property
    def confidences(self) -> "pd.Series[float]":
        """The estimated chance that each decision is right, by the row's name."""
        return pd.Series(self._confidences, self.objects, name="confidence")

    def fired(self, row: int) -> list[int]:
        """The rules whose conditions a row meets. Rows and rules are positions, counted from 0."""
        return self._fired.of(range(len(self))[row])

    @property
    def unmatched(self) -> int:
        """How many rows no rule fired for."""
        return int(np.count_nonzero(np.diff(self._fired.starts) == 0))

    @property
    def accuracy(self) -> float | None:
        """The share that is right, of the rows that have a decision of their own; or None."""
        return self.score.accuracy if self.score else None

    @property
    def names_per_entry(self) -> int:
        """An entry is a row."""
        return _NAMES_PER_ROW + len(self._fired.rules) // len(self)

    def _slices(
        self, labels: Sequence[Any]
    ) -> Iterator[Iterator[tuple[Any, Any, float, list[int]]]]:
        """Some rows at a time, with each class spelled as in `labels`."""
        step = max(1, NAMES_PER_PIECE // self.names_per_entry)
        for start in range(0, len(self), step):
            rows, starts = slice(start, start + step), self._fired.starts[start : start + step + 1]
            rules = self._fired.rules[starts[0] : starts[-1]].tolist()
            yield zip(
                self.objects[rows].tolist(),
                map(labels.__getitem__, self._codes[rows].tolist()),
                self._confidences[rows].round(_DIGITS).tolist(),
                [rules[first:end] for first, end in pairwise((starts - starts[0]).tolist())],
                strict=True,
            )

    def json_lines(self) -> Iterator[list[Any]]:
        """A line for each row."""
        for rows in self._slices([each.name for each in self._model.classes]):
            yield [
                {"object": str(name), "decision": decision, "confidence": chance, "rules": rules}
                for name, decision, chance, rules in rows
            ]

    def json_sections(self) -> Iterator[Section]:
        """The rows, and how well they were decided."""
        yield LongField.of("predictions", self.json_lines())
        yield {"unmatched": self.unmatched, **(self.score.to_dict() if self.score else {})}

    def headings(self) -> list[str]:
        """The row, its decision, the confidence, and the rules that fired."""
        return ["object", "decision", "confidence", "rules"]

    def rows(self, as_text: bool = False) -> Iterator[Sequence[Any]]:
        """A row for each row."""
        for rows in self._slices([each.label for each in self._model.classes]):
            for name, decision, chance, rules in rows:
                yield name, decision, chance, " ".join(map(str, rules)) if as_text else tuple(rules)

    def text_lines(self) -> Iterator[str]:
        """A line for each row, many at a time."""
        return (piece.removesuffix("\n") for piece in self.text_pieces())

    def line_pieces(self, format: str) -> Iterator[str]:
        """The output as `text`, `csv` or `jsonl`, in pieces, made without a loop over the rows."""
        lines = Lines(LINE_FORMATS[format], [each.name for each in self._model.classes])
        chances = self._confidences.round(_DIGITS)
        return lines.pieces(self.objects, self._codes, chances, self._fired)

    def text_pieces(self) -> Iterator[str]:
        """The text, in pieces of whole lines."""
        return self.line_pieces("text")

    def in_plain_words(self) -> str:
        """What stands beside each decision, and what any accuracy is."""
        text = (
            "each row gets the decision that the rules vote for, with the estimated chance that it "
            "is right (confidence) and the rules that the row meets (that fired), numbered from 0"
        )
        if self.score:
            text += "; the accuracy is the share of the rows whose own decision agrees"
        return text

    def summary(self) -> str:
        """How many rows were decided, how many by no rule, and how well."""
        facts = [f"{counted(len(self), 'row')} decided by a vote of the rules"]
        if unmatched := self.unmatched:
            facts.append(
                f"no rule fired for {unmatched:,}, so the closest rules voted, or else the "
                "commonest class was given"
            )
        if self.score:
            facts.append(f"on the {counted(self.score.rows, 'row')} with a decision, {self.score}")
        return "; ".join(facts)


def predictions_for(
    sheet: Sheet, options: ReadingOptions, model: Model, predictor: Predictor
) -> Predictions:
    """Decide the rows of a sheet, whose cells are read as the options say.

    Raises:
        InputError: If a column that the rules name is not there.
    """
    reader = SheetReader(sheet, options)
    cells = model.schema.cells_in(sheet, predictor.columns)
    schemas, guesses = adapted(predictor.columns, cells, reader)
    prediction, doubts = predictor.decide(schemas, cells, sheet.rows)
    notes = [*sheet.notes, *guesses, *map(_note, doubts)]
    for note in notes:
        warnings.warn(note, InputWarning, stacklevel=3)
    assert prediction.fired is not None
    codes = prediction.decisions
    objects = reader.row_names(_index_place(reader.names, options, model.schema.index))
    score = _score(reader, options, model, codes)
    return Predictions(
        objects,
        score,
        notes,
        model,
        codes,
        prediction.confidences,
        prediction.probabilities,
        prediction.fired,
    )


def _note(doubt: Doubt) -> str:
    return (
        f"column '{doubt.column}': {counted(doubt.rows, 'row')} with a value that the rules never "
        f"saw, such as '{doubt.example}', which meets no condition"
    )


def _index_place(names: Names, options: ReadingOptions, usual: Hashable) -> int | None:
    if options.index is not None:
        return names.find(options.index, "index")
    return names.find(usual, "index") if usual is not None and names.matches(usual) else None


def _score(
    reader: SheetReader, options: ReadingOptions, model: Model, codes: Array
) -> Score | None:
    schema = model.schema.decision
    assert schema is not None
    name = schema.name if options.decision is None else options.decision
    if options.decision is None and not model.schema.places_of(name, reader.names):
        return None
    cells = reader.cells(reader.names.find(name, "decision"))
    (schema,), _ = adapted([schema], [cells], reader)
    truth = schema.code(cells).astype(np.int64)
    known = truth != schema.missing_code
    # Each class that the rules never saw is a class of its own, and is never decided rightly.
    truth = np.where(truth < 0, schema.missing_code + cells.codes.astype(np.int64), truth)
    return Score.of(truth[known], (truth == codes)[known]) if known.any() else None
