"""The frontier for the page, and where the marks go in its chart of size against the share kept.

Places are percentages of the plot's width and height, as in `chart`.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from reducta.api.frontier import Frontier, FrontierPoint, frontier_of
from reducta.engines.parallel.workers import workers_for
from reducta.problems.measures import has_loss, has_plain_meaning
from reducta.problems.problem import Problem
from reducta.questions.question import Question
from reducta.reporting.axes import Dot, ticks
from reducta.reporting.figures import SHOWN

# The axis of the share starts and ends at a multiple of this many points.
_POINTS = 10


class FrontierChart(NamedTuple):
    """The marks of the chart.

    Attributes:
        points: The points that are shown.
        sizes: The place of each labelled size.
        shares: The place of each labelled share, by its percentage.
        dots: The place of each point.
        segments: The lines between them.
        doubts: For each point that is not proved, its place and that of its bound.
        ceiling: The place of what all the items keep.
    """

    points: list[FrontierPoint]
    sizes: dict[int, float]
    shares: dict[int, float]
    dots: list[Dot]
    segments: list[tuple[Dot, Dot]]
    doubts: list[tuple[Dot, Dot]]
    ceiling: float


def has_frontier(problem: Problem) -> bool:
    """Whether a frontier can be asked of this problem."""
    return has_loss(problem) and has_plain_meaning(problem)


def frontier_for(question: Question, threads: int | None) -> Frontier:
    """The frontier under the question's choices, for no more sizes than the page shows."""
    most = len(question.given) + SHOWN - 1
    if question.max_size is not None:
        most = min(most, question.max_size)
    with workers_for(threads) as workers:
        return frontier_of(question.about(question.problem, most), None, None, workers)


def frontier_chart_of(frontier: Frontier | None) -> FrontierChart | None:
    """The chart, or None if there are not two sizes to compare."""
    if frontier is None or frontier.least_loss is None or len(frontier.points) < 2:
        return None
    points, kept = frontier.points, frontier.gauge.share_kept
    across = ticks(0, points[-1].size, 1)
    lowest = min(math.floor(100 * points[0].share_kept), 100 - _POINTS)
    up = ticks(lowest, math.ceil(100 * kept(frontier.least_loss)), _POINTS)

    def x(size: int) -> float:
        return round(100 * size / across[-1], 2)

    def y(share: float) -> float:
        return round(100 * (up[-1] - 100 * share) / (up[-1] - up[0]), 2)

    dots = [Dot(x(point.size), y(point.share_kept)) for point in points]
    doubts = [
        (dot, Dot(dot.x, y(kept(point.bound))))
        for point, dot in zip(points, dots, strict=True)
        if not point.optimal
    ]
    return FrontierChart(
        points,
        {size: x(size) for size in across},
        {tick: y(tick / 100) for tick in up},
        dots,
        list(pairwise(dots)),
        doubts,
        y(kept(frontier.least_loss)),
    )
