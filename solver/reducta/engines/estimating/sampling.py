"""Distinct reducts at random.

A reduct is one reduct of each component, with one twin for each item. So each component is drawn
from alone, after its size has been drawn if a limit ties the components together. One that can be
listed gives exactly uniform draws. A larger one is drawn from probes, in proportion to their
weights, which is uniform only as the probes become many. Repeats are then dropped, which keeps a
uniform sample uniform.
"""

from collections.abc import Iterator
from contextlib import closing, suppress

import numpy as np

from reducta.common.limits import require_sample
from reducta.engines.dense.prober import DRAWS
from reducta.engines.estimating.estimator import Estimator
from reducta.engines.estimating.few import listed_if_few
from reducta.engines.estimating.survey import FIRST_PROBES, Survey
from reducta.engines.listing.counting import sizes_of
from reducta.engines.listing.enumeration import Enumeration
from reducta.engines.listing.polynomials import Polynomial, product
from reducta.engines.parallel.schedule import Job, Schedule
from reducta.engines.parallel.workers import Workers
from reducta.engines.parts import whole
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import ONE, Array
from reducta_encodings.runtime.watch import Progress, Watch, poll, seconds_left
from reducta_encodings.sets import bitsets

DRAWING = Progress("Drawing reducts")
# A count is within reach if it takes at most this many seconds of effort. The list is gone through
# twice, and perhaps more slowly than was foreseen, so it may have only a part of a time limit.
_REACH, _PART_OF_THE_LIMIT = 8.0, 0.125
# The estimate has only to tell what is within reach, and the sizes. It may take half of the time.
_MARGIN, _ESTIMATING = 0.3, 0.5
# Probes leave this part of their time for putting the draws together and for another round.
_KEPT_BACK = 0.25
# If there are at most this many reducts for each that is wanted, repeats would be common. They are
# then all listed.
_FEW = 3
# A round draws this many times as many as are lacking, and a few more, to make up for repeats.
_SURPLUS, _SPARE = 1.25, 8
# Probes go on until they are worth this many for each draw, and some more. Then few draws come
# from the same probe, and the bias from the skew of the weights is under a percent.
_WORTH_PER_DRAW, _LEAST_WORTH = 2, 200
# Where a time limit cuts them short, fewer draws are kept, and none until they are worth this many.
# The bias is then a few percent at most.
_LEAST_WORTH_IN_HASTE = 20
# In the place of a size: any size will do.
_ANY = -1


class _Reservoir:
    """Independent draws from a stream of weighted sets, each among the sets of a given size.

    Attributes:
        drawn: A bitset for each draw.
    """

    def __init__(self, sizes: Array, items: int, random: np.random.Generator) -> None:
        self.drawn = bitsets.empty(items, len(sizes))
        self._places = {size: np.flatnonzero(sizes == size) for size in np.unique(sizes).tolist()}
        self._seen = dict.fromkeys(self._places, -np.inf)
        self._random = random

    @property
    def full(self) -> bool:
        """Whether every draw has had a set to choose from."""
        return min(self._seen.values()) > -np.inf

    def offer(self, sets: Array, weights: Array) -> None:
        """Let each draw move to one of these sets, whose weights are given as logarithms."""
        sizes = bitsets.sizes(sets)
        for size, places in self._places.items():
            rows = np.flatnonzero((sizes == size) | (size == _ANY))
            if not len(rows):
                continue
            heaviest = weights[rows].max()
            ends = np.cumsum(np.exp(weights[rows] - heaviest))
            offered = heaviest + np.log(ends[-1])
            self._seen[size] = np.logaddexp(self._seen[size], offered)
            moving = places[self._random.random(len(places)) < np.exp(offered - self._seen[size])]
            picks = ends[:-1].searchsorted(self._random.random(len(moving)) * ends[-1], "right")
            self.drawn[moving] = sets[rows[picks]]


class Sampler:
    """Draws the reducts of one enumeration.

    Attributes:
        drawn: The reducts so far, by the bytes of their bitsets, in the order of drawing.
        uniform: Whether every set of so many reducts is exactly as likely.
        all_of_them: Whether there are no others.
    """

    def __init__(self, enumeration: Enumeration, seed: int) -> None:
        self._enumeration, self._seed = enumeration, seed
        self._random = np.random.default_rng(seed)
        self.drawn: dict[bytes, Array] = {}
        self.uniform = self.all_of_them = False

    def draw(self, limit: int) -> None:
        """Draw so many reducts, or all if there are fewer.

        Raises:
            InputError: If a component is too large to probe, or the reducts too many to hold.
            Stopped: If the time runs out. Those drawn by then are a sample too.
        """
        every = listed_if_few(self._enumeration)
        if every is not None:
            self._draw_from(every, limit)
            return
        estimator = self._enumeration.estimator(self._seed)
        total = _surveyed(estimator, limit)
        self.uniform = all(survey.exact for survey in estimator.surveys)
        if self.uniform and total <= _FEW * limit:
            every = np.concatenate([bitsets.empty(estimator.items), *self._enumeration.batches()])
            self._draw_from(every, limit)
            return
        while lacking := limit - len(self.drawn):
            poll(DRAWING._replace(found=len(self.drawn)))
            self._keep(self._round(estimator, int(_SURPLUS * lacking) + _SPARE), limit)

    def _draw_from(self, every: Array, limit: int) -> None:
        # The order of a list depends on the workers, so it is sorted before it is shuffled.
        self._keep(every[self._random.permutation(bitsets.reading_order(every))], limit)
        self.uniform, self.all_of_them = True, len(every) <= limit

    def _keep(self, sets: Array, limit: int) -> None:
        for row in sets:
            if len(self.drawn) < limit:
                self.drawn.setdefault(row.tobytes(), row)

    def _round(self, estimator: Estimator, count: int) -> Array:
        """So many draws as bitsets over all the items, or fewer if the probes were cut short."""
        out = bitsets.empty(estimator.items, count)
        for group in estimator.presolved.forced:
            poll()
            _set_bits(out, np.arange(count), self._random.choice(group, count))
        sizes = dict(zip(estimator.surveys, self._sizes(estimator, count), strict=True))
        probed = sum(not survey.exact for survey in estimator.surveys)
        fair = count
        for survey in sorted(estimator.surveys, key=lambda survey: not survey.exact):
            reservoir = _Reservoir(sizes[survey], survey.component.items, self._random)
            if survey.exact:
                _offer_all(survey, reservoir)
            else:
                part = (1 - _KEPT_BACK) / probed
                fair = min(fair, _offer_probes(survey, reservoir, estimator.workers, part))
                probed -= 1
            starts, members = bitsets.to_sparse(reservoir.drawn)
            copies, twins = np.array(survey.copies), np.concatenate(survey.component.twins)
            places = (np.cumsum(copies) - copies)[members] + self._random.integers(copies[members])
            _set_bits(out, np.repeat(np.arange(count), np.diff(starts)), twins[places])
        return out[:fair]

    def _sizes(self, estimator: Estimator, count: int) -> Array:
        """A row for each component, with the size of its part of each draw.

        From the last component to the first, a size is drawn in proportion to the component's
        reducts of that size, times the ways for the earlier ones to fit in the room that is left.
        """
        sizes, most = np.full((len(estimator.surveys), count), _ANY), estimator.max_size
        if most is None or len(sizes) < 2:
            return sizes
        most -= len(estimator.presolved.forced)
        own = [sizes_of(survey.tally(with_items=False)[0]) for survey in estimator.surveys]
        earlier: list[Polynomial] = [{0: 1}]
        for counts in own:
            poll()
            earlier.append(product([earlier[-1], counts], most))
        rooms = np.full(count, most)
        for place in reversed(range(len(own))):
            poll()
            for room in np.unique(rooms).tolist():
                ways = [n * _up_to(earlier[place], room - size) for size, n in own[place].items()]
                draws, total = np.flatnonzero(rooms == room), sum(ways)
                chances = [each / total for each in ways]
                sizes[place, draws] = self._random.choice(list(own[place]), len(draws), p=chances)
            rooms -= sizes[place]
        return sizes


def _up_to(counts: Polynomial, most: int) -> int:
    return sum(count for size, count in counts.items() if size <= most)


def _set_bits(sets: Array, rows: Array, items: Array) -> None:
    np.bitwise_or.at(sets, (rows, items >> 6), ONE << (items & 63).astype(np.uint64))


def _surveyed(estimator: Estimator, limit: int) -> int:
    """Count what is within reach and estimate the rest. Returns about how many there are."""
    seconds = max(0.0, seconds_left())
    with Watch.within(seconds * _ESTIMATING).active(), suppress(Stopped):
        estimator.run(
            estimator.to_margin(_MARGIN, min(_REACH, seconds * _PART_OF_THE_LIMIT)), DRAWING.phase
        )
    total = estimator.spread().total
    require_sample(min(total, limit))
    bitsets.require_room(min(total, _FEW * limit), estimator.items)
    # With few reducts or none in sight, only a count can tell whether there are enough.
    if total <= _FEW * limit:
        for survey in estimator.surveys:
            estimator.run(survey.count_until(np.inf), DRAWING.phase)
    return estimator.spread().total


def _offer_all(survey: Survey, reservoir: _Reservoir) -> None:
    """List a component here, so that the order, and with it the draws, depend on no worker."""
    log_copies = np.log(survey.copies)
    schedule = Schedule(Job(survey.lister), [whole(survey.component.items)], Workers())
    for outcome in schedule.outcomes():
        poll(DRAWING._replace(share=schedule.share_done()))
        weights = np.zeros(len(outcome.found))
        if log_copies.any() and len(weights):
            starts, members = bitsets.to_sparse(outcome.found)
            weights = np.add.reduceat(log_copies[members], starts[:-1])
        reservoir.offer(outcome.found, weights)


def _offer_probes(survey: Survey, reservoir: _Reservoir, workers: Workers, part: float) -> int:
    """Probe until the draws are nearly uniform, or for this `part` of the time that is left.

    Returns:
        How many of the draws are fair. More would repeat the heavy reducts, and once the repeats
        were dropped, the sample would lean toward those that probes reach most easily.
    """
    log_sum = log_squares = -np.inf
    wanted = survey.sums.worth + _WORTH_PER_DRAW * len(reservoir.drawn) + _LEAST_WORTH

    def rounds() -> Iterator[int]:
        while survey.sums.worth < wanted or not reservoir.full:
            yield max(FIRST_PROBES, survey.sums.probes // 4)

    try:
        with Watch.within(max(0.0, seconds_left()) * part).active():
            for probes in rounds():
                with closing(survey.probe(probes, workers)) as batches:
                    for batch in batches:
                        reservoir.offer(batch.drawn, np.repeat(batch.weights, DRAWS))
                        log_sum = np.logaddexp.reduce(batch.weights, initial=log_sum)
                        log_squares = np.logaddexp.reduce(2 * batch.weights, initial=log_squares)
                        poll(DRAWING)
    except Stopped:
        if not reservoir.full:
            raise
        worth = np.exp(2 * log_sum - log_squares)
        return max(0, int((worth - _LEAST_WORTH_IN_HASTE) / _WORTH_PER_DRAW))
    return len(reservoir.drawn)
