"""Every command and its Python call, on small, tall, wide and sparse files and on ten times each.

The tables have words, counts, measurements and gaps, and their decision follows from four columns.
The sparse file has the pairs of a test suite whose modules share no test.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import reducta
from benchmarks.common import heading, options, row, seconds, whole_command
from reducta_encodings.runtime.watch import clock

PATIENCE = 30  # seconds, for one command
TWO, FOUR = ["a0", "a1"], ["a0", "a1", "a2", "a3"]
VIEWS = [FOUR[:2], FOUR[2:]]
FILES = {"COSTS": "costs.csv", "OUTPUT": "out.csv", "MODEL": "model.json", "PAGE": "page.html"}
FILES["JOB"] = "job.toml"
JOB = f"""
table = "input.csv"
granulations = {VIEWS}
steps = [{{ add = "a4" }}, {{ delete = "a0" }}, {{ add = "a6" }}, {{ delete = "a3" }}]
"""
WORDS = np.array(["none", "low", "medium", "high"])
TESTS_PER_MODULE, LINES_PER_MODULE = 12, 40


def mixed_table(rows, columns):
    """Of the columns after the four that decide, every fifth is a measurement."""
    chance = np.random.default_rng(18)
    codes = chance.integers(0, 4, (columns, rows))
    cells = {}
    for number, column in enumerate(codes):
        if number >= len(FOUR) and number % 5 == 0:
            cells[f"a{number}"] = chance.normal(50, 10, rows).round(2)
        elif number >= len(FOUR) and number % 5 == 1:
            cells[f"a{number}"] = np.where(chance.random(rows) < 0.02, "", WORDS[column])
        else:
            cells[f"a{number}"] = WORDS[column] if number % 2 else column
    outcome = (codes[0] + codes[1] * codes[2] + codes[3] // 2) % 3
    return pd.DataFrame(cells | {"outcome": np.array(["a", "b", "c"])[outcome]})


def suite_pairs(modules):
    """Each line is run by three of its module's tests."""
    chance = np.random.default_rng(18)
    lines = np.arange(modules * LINES_PER_MODULE)
    within = chance.random((len(lines), TESTS_PER_MODULE)).argsort()[:, :3]
    tests = within + (lines // LINES_PER_MODULE * TESTS_PER_MODULE)[:, None]
    pairs = pd.DataFrame({"line": lines.repeat(3), "test": tests.ravel()}).astype(str)
    return pd.DataFrame({"line": "line" + pairs.line, "test": "a" + pairs.test})


def for_every_problem(costs, output):
    """The words of each command, and the call that does the same with a problem."""
    return {
        "info": lambda problem: reducta.info(problem).to_dict(),
        "all --limit 1000": lambda problem: list(reducta.all_reducts(problem, limit=1000)),
        "sample --limit 10": lambda problem: reducta.sample_reducts(problem, 10),
        "minimum": reducta.minimum_reduct,
        "minimum --costs COSTS": lambda problem: reducta.minimum_reduct(problem, costs),
        "minimum --all --limit 1000": lambda problem: list(
            reducta.minimum_reducts(problem, limit=1000)
        ),
        "heuristic": reducta.heuristic,
        "check --items a0,a1,a2,a3": lambda problem: reducta.check_items(problem, FOUR),
        "matrix --format dimacs": lambda problem: reducta.matrix(problem).export("dimacs"),
        "reduce -o OUTPUT": lambda problem: reducta.reduce(problem, path=output),
        "report -o PAGE": reducta.report,
        "count --estimate --margin 0.2": lambda problem: reducta.count_reducts(
            problem, estimate=True, margin=0.2
        ),
    }


def for_tables(model, job):
    return {
        "count --max-size 4 --given a0,a1": lambda table: reducta.count_reducts(
            table, max_size=4, given=TWO
        ),
        "heuristic --error 0.02": lambda table: reducta.heuristic(table, error=0.02),
        "frontier --max-size 2": lambda table: reducta.frontier(table, max_size=2),
        "select --size 4": lambda table: reducta.select(table, size=4),
        "rules -o MODEL": lambda table: reducta.rules(table).save(model),
        "predict MODEL": lambda file: reducta.load_rules(model).predict(file),
        "approximate --items a0,a1 --sizes-only": lambda table: reducta.approximate(
            table, items=TWO
        ),
        "mgrs approximate -g a0,a1 -g a2,a3 --sizes-only": lambda table: reducta.MGRS(
            table, VIEWS
        ).snapshot(),
        "mgrs reducts -g a0,a1 -g a2,a3 --keep optimistic-lower": lambda table: list(
            reducta.all_reducts(reducta.MGRS(table, VIEWS).problem("optimistic-lower"))
        ),
        "mgrs run JOB --sizes-only": lambda _: list(reducta.run_jobs([job], sizes_only=True)),
    }


def compiled_run(*words):
    """Run a command, and run it again if it had to compile."""
    command = [sys.executable, "-m", "reducta", *words]
    run = whole_command(command, PATIENCE)
    return whole_command(command, PATIENCE) if "Compiling" in run["errors"] else run


def call_time(call, given):
    """The time to read a file and ask, on reducta's clock, which stands still during a compile.

    A short call is repeated, since its first run may be mostly imports.
    """
    times = []
    while len(times) < 3 and sum(times) < 1.5:
        start = clock.now()
        call(given())
        times.append(clock.now() - start)
    return min(times)


def measure(frames, arguments, long=None):
    """Print a row for each command, with a pair of times for each of the named frames."""
    paths = {word: arguments.scratch / name for word, name in FILES.items()}
    jobs = for_every_problem(paths["COSTS"], paths["OUTPUT"])
    jobs |= {"count": reducta.count_reducts} if long else for_tables(paths["MODEL"], paths["JOB"])
    paths["JOB"].write_text(JOB)
    reading = ["--long", ",".join(long)] if long else []
    file, cells = arguments.scratch / "input.csv", {words: [] for words in jobs}
    read = partial(reducta.read, file, long=long)
    for frame in frames.values():
        frame.to_csv(file, index=False)
        items = read().items
        prices = (f"{item},{1 + number * 7 % 10}\n" for number, item in enumerate(items))
        paths["COSTS"].write_text("".join(prices))
        for words, call in jobs.items():
            command = [paths.get(word, word) for word in words.split()]
            run = compiled_run(*command, *([] if "JOB" in words else [file, *reading]))
            # A check that fails ends with status 1.
            if run["status"] not in (0, 1):
                cells[words].append(run["errors"].splitlines()[-1][:60])
                continue
            # Rules read new rows as their own table was read, and a job reads the table it names.
            reads_it = words.startswith(("predict", "mgrs run"))
            inside = call_time(call, partial(Path, file) if reads_it else read)
            cells[words].append(f"{seconds(run['seconds'])} / {seconds(inside)}")
    heading("Whole command / Python call", "Command", *frames)
    for words, times in cells.items():
        row(f"`{words}`", *times)


def tables(*shapes):
    return {"{:,} × {:,}".format(*shape): mixed_table(*shape) for shape in shapes}


def small(arguments):
    measure(tables((60, 10), (600, 10)), arguments)


def tall(arguments):
    measure(tables((50_000, 14), (500_000, 14)), arguments)


def wide(arguments):
    measure(tables((50, 500), (50, 5000)), arguments)


def sparse(arguments):
    suites = map(suite_pairs, (200, 2000))
    measure({f"{len(pairs):,} pairs": pairs for pairs in suites}, arguments, ("line", "test"))


if __name__ == "__main__":
    sections = {each.__name__: each for each in (small, tall, wide, sparse)}
    arguments = options(__doc__, sections)
    with tempfile.TemporaryDirectory() as scratch:
        arguments.scratch = Path(scratch)
        for name in arguments.only:
            sections[name](arguments)
