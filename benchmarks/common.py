"""Timing, generated inputs and Markdown tables."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import reducta
from reducta_encodings.runtime import kernels

# A child's peak memory starts at its parent's, so a command is started by this small process.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
try:
    run = subprocess.run(sys.argv[2:], capture_output=True, text=True, timeout=float(sys.argv[1]))
except subprocess.TimeoutExpired:
    run = subprocess.CompletedProcess([], None, "", f"over {sys.argv[1]} s")
print(json.dumps({
    "seconds": time.perf_counter() - start,
    "megabytes": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024,
    "status": run.returncode, "output": run.stdout, "errors": run.stderr,
}))
"""
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def options(description, sections, programs=(), add_more=None, **paths):
    """Parse `--data`, `--only` and the given paths. Kernels then load before anything is timed.

    Args:
        description: What `--help` says.
        sections: The names that `--only` takes.
        programs: The file names of peers. Each gets an option, which by default is the environment
            variable of that name in capitals, or else what is on PATH, or else None.
        add_more: Is given the parser, to add a benchmark's own options.
        **paths: The help of each further option that takes a path.
    """
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="holds the public files")
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    for name in programs:
        parser.add_argument(
            flag(name),
            type=Path,
            default=os.environ.get(name.upper()) or shutil.which(name),
            help=f"a peer's executable; by default ${name.upper()}, or {name} on PATH",
        )
    for name, help in paths.items():
        parser.add_argument(flag(name), type=Path, help=help)
    if add_more:
        add_more(parser)
    always_compile()
    return parser.parse_args()


def flag(name):
    """The option that gives a program or a path."""
    return "--" + name.lower().replace("_", "-")


def always_compile():
    """Make small inputs load the compiled kernels too, and silence the notes on input."""
    warnings.simplefilter("ignore", reducta.InputWarning)
    kernels.INTERPRETED_STEPS = -1


def whole_command(command, patience):
    """Run a command on one thread, for at most `patience` seconds.

    Returns:
        A dict of its `seconds`, peak `megabytes`, `output`, `errors` and exit `status`, which is
        None if the patience ran out.
    """
    launch = [sys.executable, "-c", _LAUNCHER, f"{patience:g}", *map(str, command)]
    return json.loads(subprocess.check_output(launch, env=os.environ | ONE_THREAD))


def timed(work, prepare=None, budget=2.0):
    """The best time of up to seven runs, and the result. Repeats stop when they pass the budget."""
    times = []
    while len(times) < 7 and (sum(times) < budget or (len(times) == 1 and times[0] < 10 * budget)):
        arguments = [prepare()] if prepare else []
        start = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times), result


def once(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def agree(ours, theirs):
    if not np.array_equal(ours, theirs):
        raise SystemExit(f"the answers differ: {ours} and {theirs}")


def random_frame(rows, columns, values, seed=1):
    cells = np.random.default_rng(seed).integers(0, values, (columns, rows), dtype=np.uint8)
    return pd.DataFrame(cells.T, columns=[f"a{number}" for number in range(columns)])


def decided(frame, **meaning):
    return reducta.Table(frame, frame.columns[-1], as_is=True, **meaning)


def public(data, name, **reading):
    """A public table or clause file, by its name without the ending, compared as it is."""
    tables = list(data.glob(f"tables/{name}.csv*"))
    (path,) = [*tables, *data.glob(f"clauses/{name}.dat"), *data.glob(f"counts/{name}.dat.gz")]
    kind = "table" if tables else "clauses"
    return reducta.read(path, as_=kind, as_is=True, **reading)


def seconds(value):
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def ratio(value):
    if value < 0.095:
        return f"{value:.1g}x"
    return f"{value:.1f}x" if value < 100 else f"{value:,.0f}x"


def print_means(ratios):
    """Print the geometric means of the ratios in `ratios[True]`, held out, and `ratios[False]`."""
    means = [
        f"{ratio(statistics.geometric_mean(ratios[held_out]))} {kind}"
        for held_out, kind in ((True, "held out"), (False, "on the rest"))
        if ratios[held_out]
    ]
    print(f"\nGeometric mean: {', '.join(means) or 'no row counts'}.", flush=True)


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
