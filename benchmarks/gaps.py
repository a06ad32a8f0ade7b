"""Tall tables with gaps that match anything, or a tolerance: time and peak memory.

Run `python -m benchmarks.gaps`. The tables are generated, with 20 columns. Each figure comes from a
process of its own on one thread. A command's time includes starting and reading a CSV file, and a
Python call's includes making the `Table` from a frame.
"""

import argparse
import json
import multiprocessing
import os
import resource
import sys
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.csv

import reducta
from benchmarks.common import ONE_THREAD, heading, once, row, seconds, whole_command

COLUMNS = 20
MINIMUM_SECONDS = 20
# Enough rows that every kernel is compiled, and its machine code stored, before anything is timed.
WARM_UP_ROWS = 30_000
QUESTIONS = ("heuristic", "check", "check of half", "info", "minimum")
# A command is given up after this many seconds.
PATIENCE = 900


class Case(NamedTuple):
    """A kind of table. With no `values` its cells are numbers from 0 to 1."""

    values: int | None
    gaps: float
    decision: str | None = "random"
    preserve: str | None = None
    tolerance: float | None = None

    def __str__(self):
        facts = [f"{self.values} values" if self.values else "numbers", f"{self.gaps:.0%} gaps"]
        facts.append(f"{self.decision or 'no'} decision")
        if self.tolerance:
            facts.append(f"tolerance {self.tolerance}")
        return ", ".join([*facts, *filter(None, [self.preserve])])

    def frame(self, rows):
        """A decision that is `derived` follows from the first three columns, before their gaps."""
        chance = np.random.default_rng(1)
        cells = chance.random((COLUMNS, rows))
        cells = np.floor(cells * self.values) if self.values else cells.round(6)
        derived = (cells[:3].sum(axis=0) / (self.values or 1)).astype(int)
        cells[chance.random(cells.shape) < self.gaps] = np.nan
        frame = pd.DataFrame(cells.T).add_prefix("a")
        if self.decision:
            frame["d"] = derived if self.decision == "derived" else chance.integers(0, 2, rows)
        return frame

    def keywords(self):
        """Many values are compared as they are, and only numbers with no tolerance are cut."""
        given = {"missing": "any", "preserve": self.preserve, "tolerance": self.tolerance}
        given |= {"decision": "d" if self.decision else None, "as_is": bool(self.values)}
        return {name: value for name, value in given.items() if value}

    def flags(self):
        flags = [] if self.decision else ["--no-decision"]
        for name, value in self.keywords().items():
            flags += ["--as-is"] if name == "as_is" else [f"--{name}", str(value)]
        return flags


CASES = [
    Case(4, 0.1),
    Case(2, 0.1),
    Case(10, 0.1),
    Case(100, 0.1),
    Case(4, 0.01, "derived"),
    Case(4, 0.3, "derived"),
    Case(100, 0.3),
    Case(4, 0.1, "derived", "generalized-decision"),
    Case(2, 0.1, "derived", "pairs"),
    Case(10, 0.1, None),
    Case(None, 0, tolerance=0.01),
    Case(None, 0.1, tolerance=0.01),
    Case(None, 0, "derived", tolerance=0.3),
    Case(None, 0.1, "derived", tolerance=0.3),
    Case(None, 0.1, "derived"),
]


def checked_items(question, reduct):
    """A reduct is sufficient, and half of one is not."""
    return reduct if question == "check" else reduct[: len(reduct) // 2]


def in_python(case, rows, question, reduct):
    """The seconds, the peak in MB, and the reduct if the question was for one."""
    warnings.simplefilter("ignore", reducta.InputWarning)
    frame = case.frame(rows)

    def ask():
        table = reducta.Table(frame, **case.keywords())
        if question == "heuristic":
            return reducta.heuristic(table).to_dict()
        if question == "minimum":
            return reducta.minimum_reduct(table, time_limit=MINIMUM_SECONDS, threads=1).to_dict()
        if question == "info":
            return reducta.info(table).to_dict()
        return reducta.check_items(table, checked_items(question, reduct)).to_dict()

    taken, answer = once(ask)
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, answer


def on_command_line(case, file, question, reduct):
    """The same for the command."""
    words = [question.split()[0], str(file), *case.flags(), "--format", "json"]
    if question == "minimum":
        words += ["--time-limit", str(MINIMUM_SECONDS), "--threads", "1"]
    elif question.startswith("check"):
        words += ["--items", ",".join(checked_items(question, reduct))]
    run = whole_command([sys.executable, "-m", "reducta", *words], PATIENCE)
    if not run["output"]:
        raise SystemExit(f"{question} failed on {case}: {run['errors']}")
    return run["seconds"], run["megabytes"], json.loads(run["output"])


def save(case, rows, file):
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(case.frame(rows)), file)


def apart(job, *arguments):
    """Do a job in a process of its own, so that the peak memory is its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(job, arguments)


def measured(case, rows, way, questions):
    """A row of cells: the size of the heuristic's reduct, and then the figures of each question."""
    cells, reduct = [], None
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        if way == "command":
            apart(save, case, rows, file)
        for question in questions:
            if way == "command":
                taken, peak, answer = on_command_line(case, file, question, reduct)
            else:
                taken, peak, answer = apart(in_python, case, rows, question, reduct)
            cells.append(f"{seconds(taken)}, {peak} MB")
            if question == "heuristic":
                reduct = answer["reduct"]
            elif question == "minimum":
                cells[-1] += f", {len(answer['reduct'] or [])} columns"
            elif question.startswith("check") and answer["minimal"] != (question == "check"):
                raise SystemExit(f"{question} disagrees with heuristic on {case}")
    return [len(reduct), *cells]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    ways, numbers = ["command", "python"], range(len(CASES))
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--ways", nargs="+", choices=ways, default=ways)
    parser.add_argument("--cases", type=int, nargs="+", choices=numbers, default=numbers)
    parser.add_argument("--questions", nargs="*", choices=QUESTIONS[1:], default=QUESTIONS[1:])
    given = parser.parse_args()
    os.environ.update(ONE_THREAD)
    questions = ["heuristic", *given.questions]
    for number in given.cases:
        measured(CASES[number], WARM_UP_ROWS, "python", ["heuristic", "check"])
    for way in given.ways:
        for rows in given.rows:
            heading(f"{rows:,} rows, by {way}", "Table", "Reduct", *questions)
            for number in given.cases:
                row(CASES[number], *measured(CASES[number], rows, way, questions))


if __name__ == "__main__":
    main()
