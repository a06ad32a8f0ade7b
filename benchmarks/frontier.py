"""The frontier, beside a compiled baseline that tries every subset.

    python -m benchmarks.frontier --data DIR

The baseline goes through the subsets depth first, on the distinct rows, and refines only the
classes that are still mixed. It is told the last size, so it is not charged for finding that. Both
sides use one thread, and both must give the values in frontiers.json.
"""

import json
import statistics
from functools import partial

import numba
import numpy as np

import reducta
from benchmarks.common import agree, heading, once, options, public, ratio, row, seconds, timed

MEASURES = ["uncertain", "errors"]
# A table counts toward the mean only where the baseline needs this many seconds.
LEAST_SECONDS = 1.0
# Sizes beyond those that trying every subset reaches.
FURTHER = {"splice": 5, "kr-vs-kp": 8}
PATIENCE = 60


@numba.njit(nogil=True)
def refine(codes, labels, weights, by_majority, rows, ends, classes, new_rows, new_ends, scratch):
    """Split each class by a column, and keep the mixed parts. Returns their count and loss."""
    places, by_label, values, spare = scratch
    made = filled = loss = start = 0
    for end in ends[:classes]:
        distinct = 0
        for place in range(start, end):
            value = codes[rows[place]]
            values[distinct] = value
            distinct += places[value] == 0
            places[value] += 1
        total = 0
        for value in values[:distinct]:
            places[value], total = total, total + places[value]
        for place in range(start, end):
            value = codes[rows[place]]
            spare[places[value]] = rows[place]
            places[value] += 1
        first = 0
        for value in values[:distinct]:
            last, places[value] = places[value], 0
            weight = top = 0
            if last - first > 1:
                for each in spare[first:last]:
                    by_label[labels[each]] += weights[each]
                    weight += weights[each]
                    top = max(top, by_label[labels[each]])
                for place in range(first, last):
                    by_label[labels[spare[place]]] = 0
                    new_rows[filled + place - first] = spare[place]
            if top < weight:
                loss += weight - top if by_majority else weight
                filled += last - first
                new_ends[made] = filled
                made += 1
            first = last
        start = end
    return made, loss


@numba.njit(nogil=True)
def every_subset(codes, labels, weights, by_majority, most):
    """The least loss of each size from 1 to `most`."""
    items, count = codes.shape
    rows, ends = np.empty((2, most + 1, count), np.int32)
    classes, tried = np.zeros((2, most + 1), np.int64)
    rows[0], ends[0, 0], classes[0] = np.arange(count), count, 1
    scratch = (
        np.zeros(codes.max() + 1, np.int32),
        np.zeros(labels.max() + 1, np.int32),
        np.zeros(codes.max() + 2, np.int32),
        np.zeros(count, np.int32),
    )
    best = np.full(most, weights.sum())
    size = 0
    while size >= 0:
        item = tried[size]
        if size == most or item == items:
            size -= 1
            continue
        tried[size] = tried[size + 1] = item + 1
        above, below = (rows[size], ends[size], classes[size]), (rows[size + 1], ends[size + 1])
        classes[size + 1], loss = refine(
            codes[item], labels, weights, by_majority, *above, *below, scratch
        )
        best[size] = min(best[size], loss)
        size += 1
    return best


def baseline(table, measure, most):
    """The losses by trying every subset, on the distinct rows with their weights."""
    cells = np.array([each.codes for each in (*table.columns, table.decision_column)], np.int32)
    distinct, weights = np.unique(cells, axis=1, return_counts=True)
    distinct = np.ascontiguousarray(distinct)
    return every_subset(distinct[:-1], distinct[-1], weights, measure == "errors", most).tolist()


def losses(table, measure, most, time_limit=None):
    """The losses by reducta, and whether they are all proved."""
    found = reducta.frontier(
        table, measure=measure, max_size=most, threads=1, time_limit=time_limit
    )
    return [point.loss for point in found], not found.stopped


def against_baseline(data):
    """Time both sides on each table and measure."""
    heading("Against every subset", "Table", "Measure", "Sizes", "Baseline", "reducta", "Ratio")
    baseline(public(data, "zoo"), "errors", 1)
    ratios = []
    for name, known in json.loads((data / "frontiers.json").read_text()).items():
        table = public(data, name)
        for measure in MEASURES:
            expected = known[measure]
            # Where the loss reaches 0, reducta must find the last size for itself.
            most = len(expected) if expected[-1] else None
            theirs, tried = timed(partial(baseline, table, measure, len(expected)))
            ours, (found, _) = timed(partial(losses, table, measure, most))
            agree(tried, expected)
            agree(found, expected)
            counts = theirs >= LEAST_SECONDS
            if counts:
                ratios.append(theirs / ours)
            shown = ratio(theirs / ours) if counts else f"({ratio(theirs / ours)})"
            row(name, measure, len(expected), seconds(theirs), seconds(ours), shown)
    mean = ratio(statistics.geometric_mean(ratios))
    print(f"\nGeometric mean of the {len(ratios)} cases where the baseline needs a second: {mean}.")


def further(data):
    """Time the sizes that the baseline does not reach."""
    heading("Further sizes", "Table", "Measure", "Losses", "Proved", "Time")
    for name, most in FURTHER.items():
        table = public(data, name)
        for measure in MEASURES:
            losses(table, measure, 3)
            time, (found, proved) = once(partial(losses, table, measure, most, PATIENCE))
            row(name, measure, ", ".join(map(str, found)), "yes" if proved else "no", seconds(time))


SECTIONS = {"baseline": against_baseline, "further": further}

if __name__ == "__main__":
    arguments = options(__doc__, SECTIONS)
    for section in arguments.only:
        SECTIONS[section](arguments.data)
