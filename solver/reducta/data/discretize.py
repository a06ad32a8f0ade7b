"""Turn numeric columns into a few readable intervals, each closed on the right."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reducta.common.choices import Discretize, Preserve
from reducta.data.cells import for_each_column
from reducta.data.column import Column
from reducta.data.intervals import Intervals
from reducta.data.reduct_of_cuts import reduct_of_cuts
from reducta_encodings.cutting.confusion import confusion_of
from reducta_encodings.cutting.cuts import Measurement, mdl_cuts
from reducta_encodings.cutting.further_cuts import further_cuts
from reducta_encodings.runtime.kernels import Array

# An edge is off by a few units in its last place, after the arithmetic that made it.
_EDGE_ULPS = 4


def discretized(
    items: Mapping[int, Column],
    places: Sequence[int],
    method: Discretize,
    bins: int,
    decision: Column | None,
    preserve: Preserve,
) -> dict[int, Column]:
    """The numeric columns at `places` among a table's `items`, cut into intervals.

    Args:
        items: All the items. `auto` and `cuts` leave uncut what the others already tell apart.
        places: Which of them to cut.
        method: How. `auto` and `mdl` need a decision.
        bins: How many intervals `quantile` and `width` make.
        decision: The table's decision, if it has one.
        preserve: What `auto` and `cuts` must keep of it.
    """
    columns = [items[place] for place in places]
    if method in ("quantile", "width"):
        return {place: _by_edges(items[place], method, bins) for place in places}
    measurements = list(map(_measurement, columns))
    others = [items[place].attribute() for place in sorted(items.keys() - set(places))]
    classes = decision.attribute() if decision else None
    if method == "cuts" or classes is None:
        cuts = reduct_of_cuts(measurements, others, classes, preserve)
    else:
        cuts = for_each_column(
            lambda each: mdl_cuts(each, classes), measurements, len(classes.codes)
        )
        if method == "auto":
            exact = [*others, *(each.exact for each in measurements)]
            cuts = further_cuts(measurements, cuts, others, confusion_of(exact, classes, preserve))
    return dict(zip(places, map(cut_at, columns, cuts), strict=True))


def _numbers(column: Column) -> Array:
    assert column.numbers is not None
    return column.numbers


def _measurement(column: Column) -> Measurement:
    return Measurement(column.attribute(), len(_numbers(column)))


def cut_at(column: Column, cuts: Array, edges: Array | None = None) -> Column:
    """A numeric column cut after these codes. By default each edge lies midway between numbers."""
    numbers = _numbers(column)
    if edges is None:
        edges = numbers[cuts] / 2 + numbers[cuts + 1] / 2
    intervals = Intervals(numbers, column.values, cuts, edges)
    codes = _measurement(column).binned(cuts).codes
    return replace(column, codes=codes, vocabulary=intervals, picks=None, numbers=None)


def _by_edges(column: Column, method: Discretize, bins: int) -> Column:
    """Cut at the quantiles of the rows, or into equal widths."""
    numbers = _numbers(column)
    finite = numbers[np.isfinite(numbers)]
    shares = np.arange(1, bins) / bins
    if method == "quantile":
        values = numbers[column.codes[column.codes < len(numbers)]]
        edges = np.quantile(np.clip(values, finite[0], finite[-1]), shares)
    else:
        edges = finite[0] * (1 - shares) + finite[-1] * shares
    # A value on an edge belongs below it, whichever way the edge was rounded.
    reached = np.searchsorted(numbers, edges + _EDGE_ULPS * np.spacing(np.abs(edges)), "right") - 1
    cuts, places = np.unique(reached, return_index=True)
    inner = (cuts >= 0) & (cuts < len(numbers) - 1)
    return cut_at(column, cuts[inner], edges[places[inner]])
