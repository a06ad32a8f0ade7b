"""Minima of sparse and weighted clauses, beside the best exact solvers and local searches.

proofs  The time to a proved optimum, beside UzL, SCIP and CP-SAT.
values  The time to the value that NuSC or Root has after 5 s, beside their time to it.
huge    Whole commands on a generated file of a million clauses, beside a plain greedy.

Everything runs on one thread, and compiling is not timed. Reading is timed for all in `huge`, and
for none elsewhere. Every answer is checked against every clause. Every third instance of
minima/answers.csv is held out of tuning. The exit status is 1 if an answer of ours is wrong, or
a run of ours crashes.
"""

import csv
import gzip
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks import minimum_peers as solvers
from benchmarks import plain_greedy
from benchmarks.common import (
    ONE_THREAD,
    flag,
    heading,
    options,
    print_means,
    ratio,
    row,
    seconds,
    whole_command,
)
from benchmarks.minimum_peers import Instance, Outcome

# The limits in seconds: of a minimum, of a peer's local search, and of a minimum on a huge file.
LIMIT, LOCAL_SEARCH_LIMIT, HUGE_LIMIT = 20, 5, 30
# A command on a huge file is given up this long after any limit of its own.
HUGE_PATIENCE = 120
# Items and clauses. The first is a tenth of the second, to show whether the time is linear.
HUGE_SHAPES = [(20_000, 100_000), (200_000, 1_000_000)]
# A value counts as close to the best known if it is over it by at most this share.
CLOSE = 0.005
# Shorter times count as this many seconds, because they are mostly noise.
RESOLUTION = 0.001

PROGRAMS = {
    "UzL": ("uzl_hs", solvers.uzl),
    "Root": ("root_hs", solvers.root),
    "NuSC": ("NuSC", solvers.nusc),
}
LIBRARIES = {"SCIP": ("pyscipopt", solvers.scip), "CP-SAT": ("ortools", solvers.cp_sat)}
WITHOUT_COSTS = {"UzL", "Root"}


@dataclass
class Case:
    """A row of answers.csv: the best known value, and whether it is known to be `optimal`."""

    name: str
    held_out: bool
    best: int
    optimal: bool


def chosen_cases(arguments):
    """The rows of answers.csv that `--instances` asks for."""
    with (arguments.data / "minima" / "answers.csv").open() as lines:
        cases = [
            Case(each["instance"], number % 3 == 0, int(each["best"]), each["optimal"] == "True")
            for number, each in enumerate(csv.DictReader(lines), 1)
        ]
    wanted = {name for word in arguments.instances for name in word.split(",")}
    if unknown := wanted - {"all", "tuning", "held-out", *(case.name for case in cases)}:
        raise SystemExit(f"answers.csv has no {', '.join(sorted(unknown))}")
    return [
        case
        for case in cases
        if wanted & {"all", case.name, "held-out" if case.held_out else "tuning"}
    ]


def load(data, name):
    """Read an instance without reducta, so that a fault in its reader cannot hide in the check."""
    with gzip.open(data / "minima" / f"{name}.hgr.gz", "rt") as lines:
        costs = [1] * int(next(lines).split()[2])
        clauses = [sorted({int(word) - 1 for word in line.split()}) for line in lines]
    if (file := data / "minima" / f"{name}.costs.csv").exists():
        for each in csv.DictReader(file.read_text().splitlines()):
            costs[int(each["item"]) - 1] = int(each["cost"])
    return Instance(clauses, costs)


class Records:
    """The raw results, saved as they come, and those of an earlier run that stand in for peers."""

    def __init__(self, file, earlier):
        self._file = file
        self._earlier = json.loads(earlier.read_text()) if earlier else []
        self.rows = []

    def add(self, section, name, solver, limit, outcome, **more):
        """Keep one run."""
        run = {"section": section, "instance": name, "solver": solver, "limit": limit}
        self.rows.append(run | {"outcome": asdict(outcome)} | more)
        if self._file:
            self._file.write_text(json.dumps(self.rows, indent=1))

    def earlier(self, name, solver, limit):
        """The outcome of the same run in the earlier file, or None."""
        for each in self._earlier:
            if (each["instance"], each["solver"], each["limit"]) == (name, solver, limit):
                return Outcome(**each["outcome"])
        return None


def installed(arguments, *names):
    """The solvers of those peers that are here. The others are reported."""
    found = {}
    for name in names:
        if name in PROGRAMS:
            program, solver = PROGRAMS[name]
            if executable := getattr(arguments, program.lower()):
                found[name] = partial(solver, executable)
            else:
                print(f"\nSkipped {name}: give {flag(program)}, or put {program} on PATH.")
        else:
            package, solver = LIBRARIES[name]
            if find_spec(package):
                found[name] = partial(solvers.apart, solver)
            else:
                print(f"\nSkipped {name}: install {package}.")
    return found


def run_peers(arguments, peers, case, instance, limit):
    """The outcome of each peer that can take the instance."""
    return {
        name: arguments.records.earlier(case.name, name, limit) or solver(instance, limit)
        for name, solver in peers.items()
        if not (instance.weighted and name in WITHOUT_COSTS)
    }


def check_bounds(case, outcomes):
    """Fail each outcome whose bound is over a value that is known to be possible."""
    values = [each.value for each in outcomes.values() if each.value is not None]
    least = min([case.best, *values])
    if case.optimal and least < case.best:
        raise SystemExit(f"{case.name} has an answer of {least}, under its optimum of {case.best}")
    for name, each in outcomes.items():
        if each.bound is not None and each.bound > least:
            outcomes[name] = Outcome(each.seconds, failure=f"bound {each.bound} is over {least}")


def as_they_end(arguments, section, measure, limits):
    """Yield each case with the outcomes of our run and of the peers', as soon as they are known.

    `measure` takes a case and its instance, and gives the outcomes by solver. `limits` are ours
    and the peers'.
    """
    pool = ThreadPoolExecutor(arguments.side_by_side)
    try:
        cases = {
            pool.submit(lambda case=case: measure(case, load(arguments.data, case.name))): case
            for case in chosen_cases(arguments)
        }
        for future in as_completed(cases):
            case, outcomes = cases[future], future.result()
            check_bounds(case, outcomes)
            for name, outcome in outcomes.items():
                limit = limits[0] if name == "reducta" else limits[1]
                arguments.records.add(section, case.name, name, limit, outcome)
            yield case, outcomes.pop("reducta"), outcomes
    finally:
        pool.shutdown(cancel_futures=True)


def cell(outcome):
    """A value with its time or, where a solver's bound falls short of it, with that bound."""
    if outcome is None:
        return ""
    if outcome.failure:
        return f"FAILED: {outcome.failure}"
    value = "none" if outcome.value is None else outcome.value
    if outcome.bound is not None and not outcome.proved:
        return f"{value} (≥ {outcome.bound})"
    return value if outcome.value is None else f"{value} in {seconds(outcome.seconds)}"


class Ratios:
    """The ratios of a section. Where we fall short, our limit stands in for our time."""

    def __init__(self, limit):
        self._limit = limit
        self._ratios = {False: [], True: []}
        self._missed = []

    def add(self, case, theirs, ours):
        """Count their time over ours, which is None if we fell short, and give it as text."""
        quotient = max(theirs, RESOLUTION) / max(self._limit if ours is None else ours, RESOLUTION)
        self._ratios[case.held_out].append(quotient)
        if ours is None:
            self._missed.append(case.name)
            return f"under {ratio(quotient)}"
        return ratio(quotient)

    def close(self, shortfall):
        """Print the means, and the rows in which we fell short."""
        print_means(self._ratios)
        if self._missed:
            print(f"{shortfall}, so the true mean is lower: {', '.join(self._missed)}.")


def proofs(arguments):
    """The means are over the instances that some peer proves."""
    limit = arguments.seconds or LIMIT
    peers = installed(arguments, "UzL", "SCIP", "CP-SAT")

    def measure(case, instance):
        theirs = run_peers(arguments, peers, case, instance, limit)
        return theirs | {"reducta": solvers.apart(solvers.ours, instance, limit)}

    title = f"Proving a minimum within {limit:g} s"
    heading(title, "Instance", "Held out", "Best known", *peers, "reducta", "Over best", "Ratio")
    ratios, far = Ratios(limit), []
    for case, ours, theirs in as_they_end(arguments, "proofs", measure, (limit, limit)):
        if times := [each.seconds for each in theirs.values() if each.proved]:
            gain = ratios.add(case, min(times), ours.seconds if ours.proved else None)
        else:
            gain = "(no peer proves it)" if ours.proved else ""
        excess = None if ours.value is None else ours.value / case.best - 1
        if excess is None or excess > CLOSE:
            far.append(case.name)
        row(
            case.name,
            "yes" if case.held_out else "",
            case.best,
            *(cell(theirs.get(name)) for name in peers),
            cell(ours),
            f"{excess:+.2%}" if excess else "",
            gain,
        )
    ratios.close("Proved by a peer and not by reducta")
    print(f"More than {CLOSE:.1%} over the best known value: {', '.join(far) or 'none'}.")


def values(arguments):
    """The peer of a row is the one with the better value or, if they tie, the quicker one."""
    limit, their_limit = arguments.seconds or LIMIT, arguments.seconds or LOCAL_SEARCH_LIMIT
    peers = installed(arguments, "NuSC", "Root")
    if not peers:
        return

    def leader(theirs):
        answers = [(each.value, each.seconds) for each in theirs.values() if each.value is not None]
        return min(answers, default=(None, None))

    def measure(case, instance):
        theirs = run_peers(arguments, peers, case, instance, their_limit)
        target, _ = leader(theirs)
        return theirs | {"reducta": solvers.apart(solvers.ours, instance, limit, target)}

    title = f"Reaching the value that a local search has after {their_limit:g} s"
    heading(title, "Instance", "Held out", "Best known", *peers, "reducta", "Ratio")
    ratios = Ratios(limit)
    for case, ours, theirs in as_they_end(arguments, "values", measure, (limit, their_limit)):
        target, their_time = leader(theirs)
        gain = ""
        if target is not None:
            reached = ours.value is not None and ours.value <= target
            gain = ratios.add(case, their_time, ours.seconds if reached else None)
        row(
            case.name,
            "yes" if case.held_out else "",
            case.best,
            *(cell(theirs.get(name)) for name in peers),
            cell(replace(ours, bound=None)),
            gain,
        )
    ratios.close(f"Not reached in {limit:g} s")


def short_clauses(items, clauses):
    """Seeded clauses of two to five random items."""
    chance = np.random.default_rng(1)
    drawn, sizes = chance.integers(0, items, (clauses, 5)), chance.integers(2, 6, clauses)
    rows = zip(drawn.tolist(), sizes.tolist(), strict=True)
    return Instance([sorted(set(each[:size])) for each, size in rows], [1] * items)


def from_file(instance, command, patience):
    """The checked outcome of a command that prints its answer as JSON, and its peak megabytes."""
    run = whole_command(command, patience)
    answer = json.loads(run["output"] or "{}")
    if answer.get("reduct") is None:
        reason = run["errors"].strip().rpartition("\n")[2] or f"exit status {run['status']}"
        return Outcome(run["seconds"], failure=reason), run["megabytes"]
    items = [int(item) - 1 for item in answer["reduct"]]
    outcome = instance.outcome(run["seconds"], items, answer.get("cost"), answer.get("lower_bound"))
    return outcome, run["megabytes"]


def huge(arguments):
    """One command runs at a time, whatever `--side-by-side` says."""
    limit = arguments.seconds or HUGE_LIMIT
    title = "Short random clauses: the whole command, from the file"
    heading(title, "Items × clauses", "Command", "Size", "Lower bound", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "short.hgr")

        def ours(command, *more):
            return [sys.executable, "-m", "reducta", command, file, "--format", "json", *more]

        def minimum(within):
            return ours("minimum", "--threads", 1, "--time-limit", within)

        commands = {
            "plain greedy": [sys.executable, plain_greedy.__file__, file],
            "reducta heuristic": ours("heuristic"),
            "reducta minimum": minimum(limit),
        }
        for items, clauses in HUGE_SHAPES:
            name, instance = f"{items:,} × {clauses:,}", short_clauses(items, clauses)
            file.write_text(instance.as_pace())
            # These runs fill the cache of compiled kernels.
            for command in (ours("heuristic"), minimum(limit / 6)):
                whole_command(command, HUGE_PATIENCE)
            for solver, command in commands.items():
                outcome, megabytes = from_file(instance, command, limit + HUGE_PATIENCE)
                arguments.records.add("huge", name, solver, limit, outcome, megabytes=megabytes)
                size = cell(outcome) if outcome.failure else f"{outcome.value:,}"
                bound = "" if outcome.bound is None else f"{outcome.bound:,}"
                row(name, solver, size, bound, seconds(outcome.seconds), f"{megabytes:,} MB")


def add_options(parser):
    """The options that only this benchmark has."""
    add = parser.add_argument
    add("--instances", nargs="+", default=["all"], help="tuning, held-out, all, or names")
    add("--seconds", type=float, help="one time limit in place of all the usual ones")
    add("--side-by-side", type=int, default=1, metavar="N", help="run N instances at once")
    add("--json", type=Path, metavar="FILE", help="keep the raw results here")
    add("--reuse", type=Path, metavar="FILE", help="take the peers' results from such a file")


def main():
    """Run the sections that were asked for."""
    sections = {section.__name__: section for section in (proofs, values, huge)}
    programs = [program for program, _ in PROGRAMS.values()]
    arguments = options(__doc__, sections, programs, add_options)
    arguments.records = Records(arguments.json, arguments.reuse)
    os.environ.update(ONE_THREAD)
    if arguments.reuse:
        print(f"The peers' results are from {arguments.reuse}, where it has them.")
    for name in arguments.only:
        sections[name](arguments)
    ours = [each for each in arguments.records.rows if each["solver"].startswith("reducta")]
    if failed := [each["instance"] for each in ours if each["outcome"]["failure"]]:
        raise SystemExit(f"reducta failed on {', '.join(dict.fromkeys(failed))}")


if __name__ == "__main__":
    main()
