"""Put the components' estimates together, with an interval and the error of each share.

The components are probed independently, so the product of their estimates is unbiased too, and
their relative variances nearly add. The product is worked out in integers by `counting`, just as
for exact counts, so no figure can overflow.

A limit on the size *ties* several components together. A reduct of one then counts for as many
completions as the others have in the room that it leaves.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

from reducta.engines.estimating.survey import Survey, shifted
from reducta.engines.listing import counting
from reducta.engines.tally import Tally
from reducta_encodings.presolve.pipeline import Presolved
from reducta_encodings.runtime.errors import Stopped

# A 95% interval is 1.96 standard errors wide on each side. This has a little more, because the
# error is itself an estimate, and a run tends to stop when that happens to be low.
ERRORS_WIDE = 2.05
# The variance of heavy-tailed weights cannot be told from probes that are worth fewer than this.
TRUSTED_WORTH = 60
# Probes that are worth this many give the order of magnitude.
ROUGH_WORTH = 4
# An estimate shows this many digits, which is more than any run makes certain.
_DIGITS = 5


class Spread(NamedTuple):
    """The total, and how far it can be trusted.

    Attributes:
        total: The estimated number of reducts.
        variances: For each component that is not counted exactly, its relative variance.
        factors: For each of those that is tied, what a reduct of each size counts for.
    """

    total: int
    variances: dict[Survey, float]
    factors: dict[Survey, dict[int, float]]

    def trusts(self, survey: Survey, worth: float = TRUSTED_WORTH) -> bool:
        """Whether a component's probes are worth this many of equal weight."""
        return survey.sums.worth >= worth and self.variances[survey] * worth <= 1

    @property
    def margin(self) -> float | None:
        """The truth is within a factor of 1 plus this; None if the probes are too few to say."""
        if not all(map(self.trusts, self.variances)):
            return None
        return math.expm1(ERRORS_WIDE * math.sqrt(sum(map(math.log1p, self.variances.values()))))


class Figures(NamedTuple):
    """An estimate. If it has no `margin`, it has no interval, sizes or shares either.

    Attributes:
        total: About how many reducts there are, or None if no probe has found one.
        exact: Whether every figure is an exact count.
        probes: How many were made.
        margin: As in `Spread`.
        interval: The 95% interval of the total.
        by_size: About how many there are of each size.
        shares: For each item, the share of the reducts that hold it.
        errors: For each item, half the width of its share's 95% interval.
        unused: If the figures are exact, the items in no reduct.
    """

    total: int | None = None
    exact: bool = False
    probes: int = 0
    margin: float | None = None
    interval: tuple[int, int] | None = None
    by_size: Mapping[int, int] = MappingProxyType({})
    shares: Sequence[float] = ()
    errors: Sequence[float] = ()
    unused: Sequence[int] = ()


def _tallies(surveys: Sequence[Survey], with_items: bool) -> tuple[list[Tally], int]:
    """Each component's tally, and the power of two that their product must be multiplied by."""
    pairs = [survey.tally(with_items) for survey in surveys]
    return [tally for tally, _ in pairs], sum(shift for _, shift in pairs)


def spread_of(presolved: Presolved, surveys: Sequence[Survey], max_size: int | None) -> Spread:
    """The total and its variances. This leaves the items aside, and so is quick."""
    tallies, shifts = _tallies(surveys, with_items=False)
    total = counting.total_of_whole(presolved, tallies, max_size)
    probed = {each: tally for each, tally in zip(surveys, tallies, strict=True) if not each.exact}
    factors: dict[Survey, dict[int, float]] = {}
    if max_size is not None and len(surveys) > 1:
        whole = counting.sizes_of_whole(presolved, tallies, max_size)
        for survey, tally in zip(probed, counting.polled(probed.values()), strict=True):
            ways = counting.completions(tally, whole, max_size) if total else {}
            most = max(ways.values(), default=1)
            factors[survey] = {size: count / most for size, count in ways.items()}
    variances = {survey: survey.sums.variance(factors.get(survey)) for survey in probed}
    return Spread(max(shifted(total, shifts), min(total, 1)), variances, factors)


def figures_of(
    presolved: Presolved, surveys: Sequence[Survey], items: int, max_size: int | None
) -> Figures:
    """All that the work so far says, as far as there is time to put the components together."""
    figures = Figures(probes=sum(survey.sums.probes for survey in surveys))
    with suppress(Stopped):
        spread = spread_of(presolved, surveys, max_size)
        figures = _with_total(figures, spread)
        if figures.interval is None:
            return figures
        tallies, shifts = _tallies(surveys, with_items=True)
        by_size, by_item = counting.combine(presolved, tallies, items, max_size)
        if figures.exact:
            return exact_figures(by_size, by_item)._replace(probes=figures.probes)
        scaled_total = sum(by_size.values())
        shares = [count / scaled_total for count in by_item]
        sizes = {size: max(1, rounded(shifted(count, shifts))) for size, count in by_size.items()}
        return figures._replace(
            by_size=sizes, shares=shares, errors=_errors(surveys, spread, shares)
        )
    return figures


def _with_total(figures: Figures, spread: Spread) -> Figures:
    """The figures with the total and, if the probes can be trusted, its interval."""
    total, margin = spread.total, spread.margin
    if not spread.variances:
        return figures._replace(total=total, exact=True, margin=0.0, interval=(total, total))
    if margin is None:
        return figures._replace(total=rounded(total) or None)
    above, below = (1 + margin).as_integer_ratio()
    interval = rounded(total * below // above), rounded(-(-total * above // below))
    return figures._replace(total=rounded(total), margin=margin, interval=interval)


def exact_figures(by_size: Mapping[int, int], by_item: Sequence[int]) -> Figures:
    """The figures of a whole count: the reducts of each size, and those that hold each item."""
    total = sum(by_size.values())
    return Figures(
        total,
        exact=True,
        margin=0.0,
        interval=(total, total),
        by_size=by_size,
        shares=[count / (total or 1) for count in by_item],
        errors=[0.0] * len(by_item),
        unused=[item for item, count in enumerate(by_item) if not count],
    )


def _errors(surveys: Sequence[Survey], spread: Spread, shares: list[float]) -> list[float]:
    """Half the width of each share's interval. A forced item's share has no error."""
    # Where components are tied, an error in the sizes of one moves the shares of the others. By
    # the Cauchy-Schwarz inequality, that adds at most p(1 - p) times this to a share's variance.
    ties = {each: len(each.sums.by_size) * spread.variances[each] for each in spread.factors}
    all_ties = sum(ties.values())
    errors = [0.0] * len(shares)
    for survey in surveys:
        variances = [0.0] * survey.component.items
        if not survey.exact:
            variances = survey.sums.share_variances(spread.factors.get(survey)).tolist()
        others = max(0.0, all_ties - ties.get(survey, 0.0))
        for group, variance in zip(survey.component.twins, variances, strict=True):
            share = min(1.0, shares[group[0]] * len(group))
            error = ERRORS_WIDE * math.sqrt(variance + share * (1 - share) * others)
            for item in group:
                errors[item] = error / len(group)
    return errors


def rounded(number: int) -> int:
    """An estimate without the digits that mean nothing.

    >>> rounded(123456789), rounded(12)
    (123460000, 12)
    """
    return round(number, _DIGITS - 1 - int(math.log10(number))) if number else 0
