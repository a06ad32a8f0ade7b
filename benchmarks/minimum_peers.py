"""The solvers of `benchmarks.minima`, ours among them, each on one thread in a process of its own.

A solver takes an `Instance` and a time limit, and gives an `Outcome`. Its clock starts when it has
the instance in memory, so nobody's reading, importing or building of a model is timed.
"""

import math
import multiprocessing
import re
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import reducta
from benchmarks.common import always_compile, once
from benchmarks.peers import CP_SAT_CORES, cp_sat_model
from reducta_encodings.runtime.watch import clock

# A solver is killed this many seconds past its limit. That leaves room for a first compile.
GRACE = 180
# Our untimed first run is this long, which is enough to reach the kernels that an instance needs.
WARM_UP = 1.0
# A solver's bound is a float, and may be this much over the whole number that it stands for.
ROUNDING = 1e-6


@dataclass
class Instance:
    """Clauses over the items 0, 1, ..., with a whole cost for each item."""

    clauses: list
    costs: list

    @property
    def weighted(self):
        """Whether any cost is other than 1."""
        return set(self.costs) != {1}

    def as_pace(self):
        """The text of a PACE 2025 hitting-set file, which has no costs."""
        lines = [_from_one(clause) for clause in self.clauses]
        return "\n".join([f"p hs {len(self.costs)} {len(self.clauses)}", *lines, ""])

    def as_or_library(self):
        """The text of an OR-Library set-cover file."""
        head = [f"{len(self.clauses)} {len(self.costs)}", " ".join(map(str, self.costs))]
        lines = [f"{len(clause)} {_from_one(clause)}" for clause in self.clauses]
        return "\n".join([*head, *lines, ""])

    def outcome(self, seconds, items, claimed=None, bound=None):
        """Check an answer against every clause, and against what the solver says that it costs."""
        taken = set(items)
        if any(taken.isdisjoint(clause) for clause in self.clauses):
            return Outcome(seconds, failure="a clause is not met")
        value = sum(self.costs[item] for item in taken)
        if claimed is not None and claimed != value:
            return Outcome(seconds, failure=f"claims {claimed} for an answer that costs {value}")
        return Outcome(seconds, value, bound)


@dataclass
class Outcome:
    """How a run went.

    Attributes:
        seconds: The time to the end of the run or, for a local search, to its value.
        value: The cost of its checked answer, if it gave one.
        bound: Its lower bound, if it gave one.
        failure: What was wrong, if it crashed or its answer did not pass the check.
    """

    seconds: float
    value: int | None = None
    bound: int | None = None
    failure: str | None = None

    @property
    def proved(self):
        """Whether the bound meets the value."""
        return self.value is not None and self.value == self.bound


def _from_one(clause):
    return " ".join(str(item + 1) for item in clause)


def _send(pipe, solver, *arguments):
    pipe.send(solver(*arguments))


def apart(solver, instance, limit, *more):
    """Run a Python solver in a fresh process, since OR-Tools and highspy cannot share one."""
    here, there = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_send, args=(there, solver, instance, limit, *more)
    )
    process.start()
    there.close()
    try:
        return here.recv() if here.poll(limit + GRACE) else Outcome(limit, failure="did not stop")
    except EOFError:
        return Outcome(limit, failure="crashed")
    finally:
        process.kill()
        process.join()


def ours(instance, limit, target=None):
    """`minimum_reduct`. With a target, it is stopped and timed at the first value that good."""
    always_compile()
    for engine in ("sat", "ilp", "search"):
        ring = reducta.Clauses([[item, (item + 1) % 7] for item in range(7)])
        reducta.minimum_reduct(ring, engine=engine, threads=1)
    costs = dict(enumerate(instance.costs)) if instance.weighted else None
    # A problem keeps what it has worked out, so the timed run has one of its own.
    warm, fresh = (reducta.Clauses(instance.clauses, range(len(instance.costs))) for _ in range(2))
    reducta.minimum_reduct(warm, costs, threads=1, time_limit=min(limit, WARM_UP))
    reached = []

    def listen(progress):
        if target is not None and progress.cost is not None and progress.cost <= target:
            reached.append(clock.now())
            watch.cancelled = True

    # This clock stands still while a kernel that the first run did not reach is compiled.
    start = clock.now()
    with reducta.Watch.within(None, listen).active() as watch:
        found = reducta.minimum_reduct(fresh, costs, threads=1, time_limit=limit)
    seconds = min([*reached, clock.now()]) - start
    if found.reduct is None:
        return Outcome(seconds)
    if reached and found.cost > target:
        return Outcome(seconds, failure=f"reported {target} or less, but returned {found.cost}")
    return instance.outcome(seconds, found.reduct, found.cost, math.ceil(found.lower_bound))


def scip(instance, limit):
    """SCIP with its default settings."""
    from pyscipopt import Model, quicksum

    model = Model()
    model.hideOutput()
    taken = [model.addVar(vtype="B", obj=cost) for cost in instance.costs]
    for clause in instance.clauses:
        model.addCons(quicksum(taken[item] for item in clause) >= 1)
    model.setParams({"limits/time": limit, "lp/threads": 1})
    seconds, _ = once(model.optimize)
    bound = max(0, math.ceil(model.getDualbound() - ROUNDING))
    if not model.getNSols():
        return Outcome(seconds, bound=bound)
    items = [item for item, variable in enumerate(taken) if model.getVal(variable) > 0.5]
    return instance.outcome(seconds, items, round(model.getObjVal()), bound)


def cp_sat(instance, limit):
    """CP-SAT with the whole LP where there are costs, and by cores where there are none."""
    from ortools.sat.python.cp_model import FEASIBLE, OPTIMAL

    mode = {"linearization_level": 2} if instance.weighted else CP_SAT_CORES
    model, taken, solver = cp_sat_model(
        instance.clauses, instance.costs, max_time_in_seconds=limit, **mode
    )
    seconds, status = once(lambda: solver.solve(model))
    bound = math.ceil(solver.best_objective_bound - ROUNDING)
    if status not in (FEASIBLE, OPTIMAL):
        return Outcome(seconds, bound=bound)
    items = [item for item, variable in enumerate(taken) if solver.value(variable)]
    return instance.outcome(seconds, items, round(solver.objective_value), bound)


@contextmanager
def _after(seconds, action):
    timer = threading.Timer(seconds, action)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _follow(command, text, limit):
    """Feed a program, and send it SIGTERM at the limit.

    Returns:
        Each line that it printed with its time, the time of its end, and its exit status. Times
        count from when it had taken all of the text but what a pipe holds.
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
        process.stdin.write(text)
        start = time.perf_counter()
        process.stdin.close()
        with _after(limit, process.terminate), _after(limit + GRACE, process.kill):
            lines = [(time.perf_counter() - start, line.strip()) for line in process.stdout]
    return lines, time.perf_counter() - start, process.returncode


def _pace_answer(lines):
    """The size and the items, which are the lines that hold just a number."""
    size, *items = [int(line) for _, line in lines if line.isdigit()]
    return size, [item - 1 for item in items]


def uzl(executable, instance, limit):
    """UzL's exact solver, which prints an optimum or nothing."""
    lines, seconds, status = _follow([executable], instance.as_pace(), limit)
    if status:
        return Outcome(seconds, failure=None if seconds >= limit else f"exit status {status}")
    size, items = _pace_answer(lines)
    return instance.outcome(seconds, items, size, size)


def root(executable, instance, limit):
    """Root's local search. Unless it is built with its log on, its value is timed at its end."""
    lines, seconds, status = _follow([executable], instance.as_pace(), limit)
    if status:
        return Outcome(seconds, failure=f"exit status {status}")
    size, items = _pace_answer(lines)
    reached = [when for when, line in lines if re.search(rf"Current Best: {size}\b", line)]
    return instance.outcome(min([*reached, seconds]), items, size)


def nusc(executable, instance, limit):
    """NuSC's local search with seed 1. It stops by itself, after a whole number of seconds.

    The time is its own, which starts after reading. As published it is rounded down to 10 ms,
    which flatters NuSC on easy instances, so build it with a finer clock.
    """
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "instance.txt")
        file.write_text(instance.as_or_library())
        lines, seconds, status = _follow([executable, file, math.ceil(limit), 1], "", limit + GRACE)
    steps = [line.split()[1:] for _, line in lines if line.startswith("o ")]
    if status or not steps:
        return Outcome(seconds, failure=f"exit status {status}, {len(steps)} solutions")
    value, reached = steps[-1]
    (marks,) = [line.split()[1:] for _, line in lines if line.startswith("v ")]
    items = [item for item, mark in enumerate(marks) if mark == "1"]
    return instance.outcome(float(reached), items, int(value))
