"""Where the marks go in the chart of size against held-out accuracy.

Places are percentages of the plot's width and height. So the plot stretches to any screen, while
its labels keep their size.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from reducta.reporting.axes import Dot, ticks
from reducta.reporting.findings import Findings

# The accuracy axis starts and ends at a multiple of this many points.
_POINTS = 10


class Chart(NamedTuple):
    """The marks of the chart.

    Attributes:
        sizes: The place of each labelled size.
        accuracies: The place of each labelled accuracy, by its percentage.
        dots: The curve's points.
        segments: The lines between them.
        chosen: The point of the curve that has the chosen size.
        reduct: The answer's size and accuracy, if it was validated.
        baseline: The place of the baseline, if it is known.
    """

    sizes: dict[int, float]
    accuracies: dict[int, float]
    dots: list[Dot]
    segments: list[tuple[Dot, Dot]]
    chosen: Dot | None
    reduct: Dot | None
    baseline: float | None


def chart_of(found: Findings) -> Chart | None:
    """The chart, or None if there is no curve."""
    selected, validation = found.selected, found.validation
    if selected is None or not selected.curve:
        return None
    points = [(point.size, point.accuracy) for point in selected.curve]
    own = None
    held_out = selected.held_out
    if validation and validation.held_out and found.reduct is not None:
        held_out = validation.held_out
        own = len(found.reduct), held_out.accuracy
    marked = [*points, own] if own else points
    heights = [accuracy for _, accuracy in marked] + ([held_out.baseline] if held_out else [])
    across = ticks(0, max(size for size, _ in marked), 1)
    lowest = min(math.floor(100 * min(heights)), 100 - _POINTS)
    up = ticks(lowest, math.ceil(100 * max(heights)), _POINTS)

    def x(size: int) -> float:
        return round(100 * size / across[-1], 2)

    def y(accuracy: float) -> float:
        return round(100 * (up[-1] - 100 * accuracy) / (up[-1] - up[0]), 2)

    dots = [Dot(x(size), y(accuracy)) for size, accuracy in points]
    by_size = {size: dot for (size, _), dot in zip(points, dots, strict=True)}
    return Chart(
        {size: x(size) for size in across},
        {tick: y(tick / 100) for tick in up},
        dots,
        list(pairwise(dots)),
        by_size.get(selected.size),
        Dot(x(own[0]), y(own[1])) if own else None,
        y(held_out.baseline) if held_out else None,
    )
