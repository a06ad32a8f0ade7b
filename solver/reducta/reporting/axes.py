"""What the charts share: places in a plot, and round numbers for an axis."""

from itertools import count
from typing import NamedTuple

# This many steps along an axis leave room for their labels on a phone.
_MOST_STEPS = 8


class Dot(NamedTuple):
    """A place in the plot, from its left and from its top."""

    x: float
    y: float


def ticks(low: int, high: int, unit: int) -> range:
    """Round numbers, in multiples of `unit`, that reach from `low` to `high` in a few steps."""
    steps = (unit * digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * _MOST_STEPS >= high - low)
    first = low // step * step
    return range(first, max(high, first + step) + step, step)
