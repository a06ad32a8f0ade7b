"""The other tools, each in its best mode and on one thread."""

import json
import multiprocessing
import subprocess
import time
from functools import partial
from importlib import import_module
from itertools import islice

# On one thread CP-SAT runs a single strategy. With equal costs, cores can beat its default by far.
CP_SAT_CORES = {"optimize_with_core": True, "linearization_level": 0}

_SCIKIT_ROUGH = """
import json, sys, time
import numpy as np
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic as greedy
from skrough.disorder_measures import conflicts_count
cells = np.load(sys.argv[1])
greedy(cells[:100, :-1], cells[:100, -1], conflicts_count, 0.0)
start = time.perf_counter()
(found,) = greedy(cells[:, :-1], cells[:, -1], conflicts_count, 0.0)
print(json.dumps([time.perf_counter() - start, len(found.attrs)]))
"""


def _run(*command, check=True):
    start = time.perf_counter()
    output = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=check)
    return time.perf_counter() - start, output.stdout


def shd(executable, file, output=None):
    """The faster of modes D and 0S, less the time that SHD takes to start."""
    starting = min(_run(executable, "D", "-S", 1, file, check=False)[0] for _ in range(3))
    runs = [_run(executable, mode, file, *filter(None, [output])) for mode in ("D", "0S")]
    best, printed = min(runs)
    return max(1e-4, best - starting), int(printed.split()[0])


def hitman(clauses, count):
    """The time to `count` reducts, in the mode that is quickest to the first 5,000."""
    from pysat.examples.hitman import Hitman

    def run(mode, wanted):
        start = time.perf_counter()
        with Hitman(bootstrap_with=clauses, htype=mode[0], solver=mode[1]) as lister:
            found = sum(1 for _ in islice(lister.enumerate(), wanted))
        return time.perf_counter() - start, found

    modes = [
        ("sat", "cadical195"),
        ("sat", "cadical153"),
        ("sat", "mgh"),
        ("lbx", "m22"),
        ("mcs", "m22"),
    ]
    return run(min(modes, key=lambda mode: run(mode, 5000)), count)


def rc2(clauses, costs):
    from pysat.examples.rc2 import RC2
    from pysat.formula import WCNF

    yield
    formula = WCNF()
    formula.extend([[item + 1 for item in clause] for clause in clauses])
    formula.extend([[-item - 1] for item in range(len(costs))], weights=costs)
    solver = RC2(formula, adapt=True, exhaust=True, minz=True)
    solver.compute()
    yield solver.cost


def highs(clauses, costs):
    import highspy
    import numpy as np

    yield
    solver, items = highspy.Highs(), np.arange(len(costs), dtype=np.int32)
    for name, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
        solver.setOptionValue(name, value)
    solver.addVars(len(costs), np.zeros(len(costs)), np.ones(len(costs)))
    solver.changeColsCost(len(costs), items, np.array(costs, float))
    solver.changeColsIntegrality(len(costs), items, np.ones(len(costs), np.uint8))
    for clause in clauses:
        solver.addRow(
            1, highspy.kHighsInf, len(clause), np.array(clause, np.int32), np.ones(len(clause))
        )
    solver.run()
    yield round(solver.getObjectiveValue())


def cp_sat_model(clauses, costs, **parameters):
    """A model, its variable for each item, and a solver on one thread with those parameters."""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    taken = [model.new_bool_var("") for _ in costs]
    for clause in clauses:
        model.add_bool_or([taken[item] for item in clause])
    model.minimize(cp_model.LinearExpr.weighted_sum(taken, costs))
    for name, value in {"num_workers": 1, **parameters}.items():
        setattr(solver.parameters, name, value)
    return model, taken, solver


def cp_sat(clauses, costs, **parameters):
    import_module("ortools.sat.python.cp_model")
    yield
    model, _, solver = cp_sat_model(clauses, costs, **parameters)
    solver.solve(model)
    yield round(solver.objective_value)


def _report(solver, clauses, costs, pipe):
    """A solver yields once when it is imported, and then its optimum."""
    for value in solver(clauses, costs):
        pipe.send((time.perf_counter(), value))


def best_minimizer(clauses, costs, patience):
    """(seconds, name, optimum) of the fastest solver; the optimum is None if none ends in time."""
    best = patience, "none", None
    solvers = {"RC2": rc2, "HiGHS": highs, "CP-SAT": cp_sat}
    solvers["CP-SAT by cores"] = partial(cp_sat, **CP_SAT_CORES)
    for name, solver in solvers.items():
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("spawn").Process(
            target=_report, args=(solver, clauses, costs, theirs)
        )
        process.start()
        theirs.close()
        start, _ = ours.recv()
        if ours.poll(best[0]):
            end, optimum = ours.recv()
            best = min(best, (end - start, name, optimum))
        process.kill()
        process.join()
    return best


def hpivalid(file):
    """The time of the algorithm alone, after loading, and the number of keys."""
    import desbordante

    algorithm = desbordante.ucc.algorithms.HPIValid()
    algorithm.load_data(table=(str(file), ",", True))
    start = time.perf_counter()
    algorithm.execute()
    return time.perf_counter() - start, len(algorithm.get_uccs())


def scikit_rough(python, cells_file):
    """It needs older libraries than ours, so it runs under its own Python."""
    return json.loads(_run(python, "-c", _SCIKIT_ROUGH, cells_file)[1])
