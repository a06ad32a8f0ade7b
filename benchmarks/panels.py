"""Marker panels with redundancy, beside a plain greedy and beside solvers given pairs in rounds.

apple      The 260 apple varieties of markers/AppleGenotypes.csv.gz, at redundancy 1, 2 and 3.
generated  300 varieties and 5,000 markers, of which 3% of the calls failed, at redundancy 1 and 2.

Everything runs on one thread. Compiling and reading are not timed, and comparing the pairs is.
Every answer is checked against every pair. HiGHS comes with SciPy, and CP-SAT runs if OR-Tools is
installed. The exit status is 1 if any answer or bound is wrong.
"""

import time
from functools import partial
from importlib.util import find_spec
from math import ceil

import numpy as np
import pandas as pd

import reducta
from benchmarks.common import heading, once, options, row, seconds

# The seconds that each exact method gets.
LIMIT = 20
# A solver starts on this many of the closest pairs, and each round adds as many that it failed.
PAIRS_PER_ROUND = 150
# The code of a failed call, which tells nothing apart.
FAILED = -1


def generated_calls(varieties=300, markers=5000, failed=0.03, seed=1):
    """Genotypes 0, 1 and 2, with a row for each variety.

    Rare alleles are commoner than even ones, as on a real array. A third of the varieties are
    offspring of earlier ones, and one in fifty is a sport: a copy that differs on 1% of markers.
    """
    chance = np.random.default_rng(seed)
    frequencies = 0.05 + 0.45 * chance.beta(1, 1.5, markers)
    calls = chance.binomial(2, frequencies, (varieties, markers)).astype(np.int8)
    sports = varieties // 50
    for child in range(varieties * 2 // 3, varieties - sports):
        parents = calls[chance.choice(child, 2, replace=False)]
        calls[child] = chance.binomial(1, parents / 2).sum(axis=0)
    for sport in range(varieties - sports, varieties):
        calls[sport] = calls[chance.integers(sport)]
        changed = chance.random(markers) < 0.01
        calls[sport, changed] = (calls[sport, changed] + 1) % 3
    calls[chance.random(calls.shape) < failed] = FAILED
    return calls


def apple_calls(data):
    """A code for each call, with a row for each variety. A few calls are written as letters."""
    cells = pd.read_csv(data / "markers" / "AppleGenotypes.csv.gz", index_col=0, dtype=str).T
    codes = pd.factorize(cells.to_numpy().ravel())[0].reshape(cells.shape)
    return np.where(cells == str(FAILED), FAILED, codes).astype(np.int8)


def demands_of(calls, redundancy):
    """For each pair, which markers tell it apart, and how many of them it needs."""
    called = calls != FAILED
    apart = np.concatenate(
        [(calls[:x] != calls[x]) & called[:x] & called[x] for x in range(1, len(calls))]
    )
    return apart, np.minimum(apart.sum(axis=1), redundancy)


def greedy(calls, redundancy):
    """Again and again, the marker that tells apart the most pairs that still need one."""
    apart, lacking = demands_of(calls, redundancy)
    chosen = []
    while (unmet := lacking > 0).any():
        apart, lacking = apart[unmet], lacking[unmet]
        counts = apart.sum(axis=0, dtype=np.int32)
        counts[chosen] = 0
        chosen.append(int(counts.argmax()))
        lacking = lacking - apart[:, chosen[-1]]
    return chosen, 0


def highs(apart, needed, limit):
    """The best set found, or None, and a lower bound."""
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array

    ones = np.ones(apart.shape[1])
    rows = LinearConstraint(csr_array(apart, dtype=float), lb=needed)
    found = milp(
        ones, constraints=rows, integrality=ones, bounds=Bounds(0, 1), options={"time_limit": limit}
    )
    if found.x is None:
        return None, 0
    return np.flatnonzero(found.x > 0.5).tolist(), ceil(found.mip_dual_bound - 1e-6)


def cp_sat(apart, needed, limit):
    """The best set found, or None, and a lower bound."""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    taken = [model.new_bool_var("") for _ in range(apart.shape[1])]
    for flags, count in zip(apart, needed.tolist(), strict=True):
        model.add(cp_model.LinearExpr.sum([taken[i] for i in np.flatnonzero(flags)]) >= count)
    model.minimize(cp_model.LinearExpr.sum(taken))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, limit
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None, 0
    chosen = [item for item, each in enumerate(taken) if solver.value(each)]
    return chosen, ceil(solver.best_objective_bound - 1e-6)


def in_rounds(solve, calls, redundancy):
    """Solve on the closest pairs, add the closest that the answer fails, and repeat."""
    end = time.perf_counter() + LIMIT
    apart, needed = demands_of(calls, redundancy)
    order = np.argsort(apart.sum(axis=1), kind="stable")
    unmet, rows, bound = order[needed[order] > 0], [], 0
    while (left := end - time.perf_counter()) > 0:
        rows += unmet[:PAIRS_PER_ROUND].tolist()
        chosen, lower = solve(apart[rows], needed[rows], left)
        bound = max(bound, lower)
        if chosen is None:
            break
        unmet = order[(apart[:, chosen].sum(axis=1) < needed)[order]]
        if not len(unmet):
            return chosen, bound
    return None, bound


def ours(ask, calls, redundancy):
    """The answer of one of our functions, on a table that has built nothing yet."""
    table = reducta.Table(pd.DataFrame(calls), missing="any", na=[FAILED])
    took, found = once(lambda: ask(table, redundancy=redundancy))
    return took, (found.reduct and list(found.reduct), getattr(found, "lower_bound", 0))


def compare(title, calls, redundancies):
    """Print a table of all the methods, and check their answers."""
    peers = {"plain greedy": greedy, "HiGHS in rounds": partial(in_rounds, highs)}
    if find_spec("ortools"):
        peers["CP-SAT in rounds"] = partial(in_rounds, cp_sat)
    minimum = partial(reducta.minimum_reduct, time_limit=LIMIT, threads=1)
    heading(title, "Redundancy", "Method", "Markers", "Lower bound", "Time")
    for redundancy in redundancies:
        case = calls, redundancy
        runs = {"minimum": ours(minimum, *case), "heuristic": ours(reducta.heuristic, *case)}
        runs |= {name: once(partial(peer, *case)) for name, peer in peers.items()}
        apart, needed = demands_of(*case)
        smallest = min(len(chosen) for _, (chosen, _) in runs.values() if chosen)
        for name, (took, (chosen, bound)) in runs.items():
            if bound > smallest or (chosen and (apart[:, chosen].sum(axis=1) < needed).any()):
                raise SystemExit(f"{name} is wrong at redundancy {redundancy}")
            row(redundancy, name, len(chosen) if chosen else "none", bound or "", seconds(took))


def main():
    given = options(__doc__, ["apple", "generated"])
    if "apple" in given.only:
        compare("Apple varieties", apple_calls(given.data), [1, 2, 3])
    if "generated" in given.only:
        compare("A generated panel with failed calls", generated_calls(), [1, 2])


if __name__ == "__main__":
    main()
