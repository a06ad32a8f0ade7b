"""The objects at one moment, with their attributes and targets: as read, or after rows changed."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, overload

import numpy as np
import pandas as pd

from reducta.common.reading_options import ReadingOptions
from reducta.data.labels import exact_index
from reducta.data.sheet import Sheet
from reducta.mgrs.rows.log import Replay, Rows
from reducta.problems.object_sets import unpacked
from reducta.problems.problem import InputWarning
from reducta.problems.table import Table
from reducta_encodings.approximations.granulation import Targets
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.runtime.kernels import Array


class Universe:
    """The objects of a table as it was read. Bitsets of objects have a bit for each *slot*.

    Args:
        fitted: The table.
        targets: The sets to approximate.
        target_names: A name for each of those.
        has_one_target: Whether that is a given set, and not each decision class.
    """

    is_as_read = True

    def __init__(
        self, fitted: Table, targets: Targets, target_names: list[Hashable], has_one_target: bool
    ) -> None:
        self.fitted, self.has_one_target = fitted, has_one_target
        self._first_targets, self._first_names = targets, target_names
        self.precision = targets.precision

    def after(self, rows: Rows) -> "ChangedUniverse":
        """The universe of the same table and targets, with these rows."""
        return ChangedUniverse(self, rows)

    @cached_property
    def rows(self) -> Rows:
        """The rows, in the form in which they can change."""
        return Rows.of(self.fitted, self.targets.decision, self.has_one_target)

    @property
    def table(self) -> Table:
        """The objects as a table."""
        return self.fitted

    @property
    def attributes(self) -> Sequence[Attribute]:
        """Each item's codes with its match rule."""
        return self.fitted.attributes

    @property
    def targets(self) -> Targets:
        """The sets to approximate."""
        return self._first_targets

    @property
    def target_names(self) -> list[Hashable]:
        """A name for each target."""
        return self._first_names

    @property
    def count(self) -> int:
        """How many objects there are."""
        return len(self.fitted.objects)

    @property
    def slots(self) -> int:
        """How many slots there are."""
        return self.count

    @property
    def objects(self) -> "pd.Index[Any]":
        """The objects' names."""
        return self.fitted.objects

    @property
    def names(self) -> "pd.Index[Any]":
        """The name of the object that each slot holds or held."""
        return self.objects

    @property
    def is_present(self) -> Array | None:
        """Which slots hold an object, or None if all do."""
        return None

    def flags(self, bits: Array) -> Array:
        """Bitsets as Booleans, with one for each object that there is."""
        flags = unpacked(bits, self.slots)
        return flags if self.is_present is None else flags.compress(self.is_present, axis=-1)

    def carried(self, earlier: "Universe", bits: Array) -> Array:
        """A bitset of the universe one step before, with the same objects in this one's slots."""
        return bits


class _Attributes(Sequence[Attribute]):
    """The items of changed rows. Each is worked out only if some granulation has it."""

    def __init__(self, rows: Rows, replay: Replay) -> None:
        self._base, self._replay = rows.base, replay
        self._known: dict[int, Attribute] = {}

    def __len__(self) -> int:
        return len(self._base.table.items)

    @overload
    def __getitem__(self, item: int) -> Attribute: ...
    @overload
    def __getitem__(self, item: slice) -> list[Attribute]: ...
    def __getitem__(self, item: int | slice) -> Attribute | list[Attribute]:
        place = range(len(self))[item]
        if isinstance(place, range):
            return [self[each] for each in place]
        if place not in self._known:
            vocabulary = self._base.coder.vocabularies[place]
            self._known[place] = vocabulary.attribute(self._replay.codes(place))
        return self._known[place]


class ChangedUniverse(Universe):
    """The objects after some have come, gone or changed. All is worked out only when needed."""

    is_as_read = False

    def __init__(self, earlier: Universe, rows: Rows) -> None:
        first = earlier._first_targets, earlier._first_names
        super().__init__(earlier.fitted, *first, earlier.has_one_target)
        self.rows = rows
        self.replay = Replay(rows)

    @cached_property
    def table(self) -> Table:
        """The objects as a table of the values that are compared, so a cut column has intervals."""
        fitted, vocabularies = self.fitted, list(self.rows.base.coder.vocabularies)
        codes = [self.replay.codes(column) for column in range(len(vocabularies))]
        decision = fitted.decision
        # A model with a target of its own takes rows without the decision.
        if fitted.decision_column and vocabularies[-1].missing_code in codes[-1]:
            decision = None
            del vocabularies[-1], codes[-1]
        columns = list(zip(vocabularies, codes, strict=True))
        names = [each.column.name for each in vocabularies]
        sheet = Sheet(
            names,
            [each.cells(its_codes) for each, its_codes in columns],
            self.objects,
            text=[each.column.name for each in vocabularies if each.column.kind != "number"],
        )
        if fitted.prepared.reader.sheet.frame is not None:
            values = {
                place: cells.to_index(None).array for place, cells in enumerate(sheet.columns)
            }
            headings = exact_index(names)
            sheet.frame = pd.DataFrame(values, self.objects).set_axis(headings, axis=1)
        tolerance = {
            each.column.name: each.column.matching.tolerance
            for each, its_codes in columns
            if each.column.matching.tolerance is not None and (its_codes != each.missing_code).any()
        }
        options = ReadingOptions(
            decision=decision,
            preserve=None if decision is None else fitted.preserve,
            missing=fitted.missing,
            tolerance=tolerance,
            as_is=True,
        )
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            return Table.from_sheet(sheet, options)  # Its notes were given when it was first read.

    @cached_property
    def attributes(self) -> Sequence[Attribute]:
        """Each item's codes with its match rule."""
        return _Attributes(self.rows, self.replay)

    @cached_property
    def wanted(self) -> list[int]:
        """The classes that are targets. A decision is one for as long as some object has it."""
        if self.has_one_target:
            return [1]
        present = np.flatnonzero(self.rows.class_sizes).tolist()
        return self.rows.base.coder.vocabularies[-1].in_order(present)

    @cached_property
    def targets(self) -> Targets:
        """The sets to approximate."""
        codes = self.replay.codes(len(self.rows.base.codes) - 1)
        classes = Attribute(codes, len(self.rows.class_sizes))
        return replace(self._first_targets, decision=classes, wanted=self.wanted)

    @cached_property
    def target_names(self) -> list[Hashable]:
        """A name for each target."""
        if self.has_one_target:
            return self._first_names
        labels = self.rows.base.coder.vocabularies[-1].labels
        return [labels[code] for code in self.wanted]

    @property
    def count(self) -> int:
        """How many objects there are."""
        return self.rows.count

    @property
    def slots(self) -> int:
        """How many slots there are."""
        return self.rows.slots

    @property
    def objects(self) -> "pd.Index[Any]":
        """The objects' names."""
        return self.replay.objects

    @property
    def names(self) -> "pd.Index[Any]":
        """The name of the object that each slot holds or held."""
        return self.replay.names

    @property
    def is_present(self) -> Array | None:
        """Which slots hold an object, or None if all do."""
        return self.replay.is_present

    def carried(self, earlier: Universe, bits: Array) -> Array:
        """A bitset of the universe one step before, with the same objects in this one's slots."""
        if earlier is self:
            return bits
        flags = earlier.flags(bits) if self.rows.starts_a_log else unpacked(bits, earlier.slots)
        return np.packbits(np.pad(flags, (0, self.slots - len(flags))))
