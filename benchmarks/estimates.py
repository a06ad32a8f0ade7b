"""Estimates on one thread: the time to a margin, beside ApproxMC, and how often intervals hold.

    python -m benchmarks.estimates --data DIR

DIR holds tables/sonar.csv, tables/colon.csv, and counts/ with its answers.csv. ApproxMC comes from
the package pyapproxmc.
"""

import csv
import multiprocessing

import numpy as np
import pandas as pd

import reducta
from benchmarks.common import heading, once, options, ratio, row, seconds
from reducta.common.amounts import roughly

SEEDS = range(5)
COVERAGE_SEEDS = range(200)
SONAR = 569_216_232
# ApproxMC promises a factor of 1 + epsilon with chance 1 - delta. The first setting is its default,
# and the second is the same claim as a 95% interval of 2%.
PEER_SETTINGS = [(0.8, 0.2), (0.02, 0.05)]
PEER_SECONDS = 300


def known_counts(data):
    with (data / "counts" / "answers.csv").open() as file:
        return {line["instance"]: int(line["count"]) for line in csv.DictReader(file)}


def clauses(data, name):
    return reducta.read(data / "counts" / f"{name}.dat.gz", as_="clauses")


def estimate(problem, margin, seed):
    return reducta.count_reducts(problem, estimate=True, margin=margin, seed=seed, threads=1)


def runs(problem, margin):
    """The time and the estimate for each seed, once the matrix is built and the kernels loaded."""
    estimate(problem, 0.5, 0)
    return [once(lambda seed=seed: estimate(problem, margin, seed)) for seed in SEEDS]


def targets(data):
    heading(
        f"The time to a margin, over {len(SEEDS)} seeds",
        *("Instance", "Margin", "Median", "Slowest", "Estimates", "True count"),
    )
    counts = known_counts(data)
    cases = [
        ("sonar", reducta.read(data / "tables/sonar.csv", discretize="quantile"), 0.02, SONAR),
        ("colon", reducta.read(data / "tables/colon.csv"), 0.05, None),
        *(
            (name, clauses(data, name), 0.02, counts[name])
            for name in ("grid8x8dom", "grid3x28dom", "cycle200")
        ),
    ]
    for name, problem, margin, truth in cases:
        times, found = zip(*runs(problem, margin), strict=True)
        low, *_, high = sorted(each.estimate for each in found)
        row(
            name,
            f"±{margin:.0%}",
            seconds(np.median(times)),
            seconds(max(times)),
            f"{roughly(low)} to {roughly(high)}",
            roughly(truth) if truth else "unknown",
        )


def reversed_columns(data):
    frame = pd.read_csv(data / "tables/colon.csv")
    one, other = (
        estimate(reducta.Table(each, "class"), 0.05, seed)
        for seed, each in enumerate((frame, frame.iloc[:, ::-1]))
    )
    shares, errors = (
        np.array([[figures[item] for item in one.shares] for figures in pair])
        for pair in ((one.shares, other.shares), (one.share_errors, other.share_errors))
    )
    gaps = abs(shares[0] - shares[1])
    heading(
        "colon, with its columns reversed",
        *("Estimates", "Shares that agree within their errors", "Widest gap", "Correlation"),
    )
    row(
        f"{roughly(one.estimate)} and {roughly(other.estimate)}",
        f"{np.mean(gaps <= np.hypot(*errors)):.1%}",
        f"{gaps.max():.1%}",
        f"{np.corrcoef(shares)[0, 1]:.2f}",
    )


def formula_of(sets):
    """CNF whose models are the minimal hitting sets, and the number of its item variables.

    Each further variable is defined to say that one item alone meets one clause.
    """
    numbers = {item: place + 1 for place, item in enumerate(sorted(set().union(*sets)))}
    formula = [[numbers[item] for item in clause] for clause in sets]
    reasons = {number: [-number] for number in numbers.values()}
    last = len(numbers)
    for clause in list(formula):
        for item in clause:
            last += 1
            others = [other for other in clause if other != item]
            formula += [[-last, item], [last, -item, *others]]
            formula += [[-last, -other] for other in others]
            reasons[item].append(last)
    return formula + list(reasons.values()), len(numbers)


def approxmc(sets, epsilon, delta):
    import pyapproxmc

    formula, items = formula_of(sets)
    counter = pyapproxmc.Counter(seed=1, epsilon=epsilon, delta=delta)
    for clause in formula:
        counter.add_clause(clause)
    took, (cells, hashes) = once(lambda: counter.count(list(range(1, items + 1))))
    return took, cells << hashes


def peer(data):
    heading(
        "grid8x8dom to ±2%, beside ApproxMC",
        *("ApproxMC's epsilon, delta", "ApproxMC", "Its error", "reducta", "Speed-up"),
    )
    lines = pd.read_csv(data / "counts/grid8x8dom.dat.gz", header=None)[0]
    sets, truth = [line.split() for line in lines], known_counts(data)["grid8x8dom"]
    ours = np.median([took for took, _ in runs(clauses(data, "grid8x8dom"), 0.02)])
    for setting in PEER_SETTINGS:
        label = ", ".join(map(str, setting))
        # It cannot be interrupted, so it runs in a process that ends with the pool.
        with multiprocessing.Pool(1) as pool:
            try:
                took, count = pool.apply_async(approxmc, (sets, *setting)).get(PEER_SECONDS)
            except multiprocessing.TimeoutError:
                gain = f"over {ratio(PEER_SECONDS / ours)}"
                row(label, f"over {PEER_SECONDS} s", "", seconds(ours), gain)
                continue
        row(label, seconds(took), f"{count / truth - 1:+.1%}", seconds(ours), ratio(took / ours))


def coverage(data):
    heading(
        f"Intervals of ±10% that hold the truth, of {len(COVERAGE_SEEDS)}",
        *("Instance", "Held", "Exact", "Mean over truth"),
    )
    for name, truth in known_counts(data).items():
        if truth > 10**7:  # Smaller counts are nearly always made exactly.
            problem = clauses(data, name)
            found = [estimate(problem, 0.1, seed) for seed in COVERAGE_SEEDS]
            held = sum(each.interval[0] <= truth <= each.interval[1] for each in found)
            mean = np.mean([each.estimate / truth for each in found])
            row(name, held, sum(each.exact for each in found), f"{mean:.3f}")


SECTIONS = {"targets": targets, "reversed": reversed_columns, "peer": peer, "coverage": coverage}

if __name__ == "__main__":
    arguments = options(__doc__, SECTIONS)
    for section in arguments.only:
        SECTIONS[section](arguments.data)
