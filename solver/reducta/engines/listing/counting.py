"""Put the components' counts together, in exact integers.

A reduct is one item of each forced group and one reduct of each component. Write a component's
counts as a polynomial, with the number of reducts of size k as the coefficient of x^k. The counts
of the whole are then the product of the polynomials, cut off at the size limit.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from operator import floordiv

from reducta.engines.listing.polynomials import Polynomial, product, quotient
from reducta.engines.tally import Tally
from reducta_encodings.presolve.pipeline import Presolved
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Overtime, poll

# Putting thousands of components together takes seconds, but this many are soon done.
_TALLIES_PER_POLL = 64


def total_of(tally: Tally) -> int:
    """How many reducts a tally has counted."""
    return sum(sizes_of(tally).values())


def sizes_of(tally: Tally) -> Polynomial:
    """How many reducts of each size a tally has counted."""
    return {size: row[-1] for size, row in tally.items()}


def polled(tallies: Iterable[Tally]) -> Iterator[Tally]:
    """The tallies, with a chance to stop now and then if they are many."""
    for number, tally in enumerate(tallies, 1):
        if number % _TALLIES_PER_POLL == 0:
            poll()
        yield tally


def sizes_of_whole(
    presolved: Presolved, tallies: Iterable[Tally], max_size: int | None
) -> Polynomial:
    """The number of reducts of each size, from a tally for each component.

    Raises:
        Stopped: If the components are many, and the time runs out.
    """
    forced = {len(presolved.forced): math.prod(map(len, presolved.forced))}
    return product(chain([forced], map(sizes_of, tallies)), max_size)


def total_of_whole(presolved: Presolved, tallies: Sequence[Tally], max_size: int | None) -> int:
    """The number of reducts. With no limit it needs no polynomial, and is far quicker."""
    if max_size is None:
        return math.prod(map(len, presolved.forced)) * math.prod(map(total_of, tallies))
    return sum(sizes_of_whole(presolved, tallies, max_size).values())


def floor_of_whole(presolved: Presolved, tallies: Sequence[Tally], max_size: int | None) -> int:
    """`total_of_whole` after a stop or, if that takes too long, a lower number that is quick."""
    with Overtime.granted(), suppress(Stopped):
        return total_of_whole(presolved, tallies, max_size)
    assert max_size is not None  # Only a polynomial is slow.
    # Each component gets a limit of its own, and these add up to no more than the whole's.
    slack = max_size - len(presolved.forced) - sum(min(tally, default=0) for tally in tallies)
    if slack < 0 or not all(tallies):
        return 0
    fitting = []
    for tally in tallies:
        most = min(max(tally), min(tally) + slack)
        slack -= most - min(tally)
        fitting.append({size: row for size, row in tally.items() if size <= most})
    return total_of_whole(presolved, fitting, None)


def completions(tally: Tally, whole: Polynomial, max_size: int) -> Polynomial:
    """For each size in a component, in how many reducts of the `whole` one of that size lies."""
    others = quotient(whole, sizes_of(tally), max_size)
    return {
        size: sum(count for rest, count in others.items() if size + rest <= max_size)
        for size in tally
    }


def combine(
    presolved: Presolved, tallies: Sequence[Tally], items: int, max_size: int | None
) -> tuple[Polynomial, list[int]]:
    """The counts of the whole, from a tally for each component.

    Returns:
        The number of reducts of each size, and for each item the number that hold it.

    Raises:
        Stopped: If the components are many, and the time runs out.
    """
    by_size = sizes_of_whole(presolved, tallies, max_size)
    total = sum(by_size.values())
    by_item = [0] * items
    if not total:
        return {}, by_item
    by_group = [(group, total) for group in presolved.forced]
    for component, tally in zip(presolved.components, polled(tallies), strict=True):
        counts = _in_the_whole(tally, by_size, total, max_size)
        by_group += zip(component.twins, counts, strict=True)
    divided = cache(floordiv)  # equal counts of thousands of digits are then held only once
    for group, count in by_group:
        for item in group:  # The items of a group are interchangeable, so they share equally.
            by_item[item] = divided(count, len(group))
    return dict(sorted(by_size.items())), by_item


def _in_the_whole(tally: Tally, whole: Polynomial, total: int, max_size: int | None) -> Array:
    """For each group of a component, how many of all the `total` reducts hold one of its items."""
    if max_size is None:
        ways = dict.fromkeys(tally, total // total_of(tally))
    else:
        ways = completions(tally, whole, max_size)
    first, *more = (row[:-1] * ways[size] for size, row in tally.items())
    return sum(more, first)
