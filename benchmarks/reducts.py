"""Reduct jobs beside their peers. Rows marked held out were not used in tuning."""

import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

import reducta
from benchmarks import peers
from benchmarks.common import (
    agree,
    decided,
    flag,
    heading,
    once,
    options,
    print_means,
    public,
    random_frame,
    ratio,
    row,
    seconds,
    timed,
)
from reducta_encodings.sets import bitsets

PATIENCE = 15
COLUMNS = "Instance", "Held out", "Answer", "Peer", "reducta", "Ratio"


class Comparison:
    def __init__(self, title, *more):
        heading(title, *COLUMNS, *more)
        self.ratios = {False: [], True: []}

    def add(self, name, held_out, answer, peer, ours, *more, counts=True, label=""):
        if counts:
            self.ratios[held_out].append(peer / ours)
        ratio_text = ratio(peer / ours) if counts else f"({ratio(peer / ours)})"
        mark = "yes" if held_out else ""
        row(name, mark, answer, label + seconds(peer), seconds(ours), ratio_text, *more)

    def close(self):
        print_means(self.ratios)


def instance(arguments, name):
    """A public file, or "rows × columns × values" of seeded random cells and decisions."""
    if name[0].isdigit():
        rows, columns, values = (int(each.replace(",", "")) for each in name.split(" × "))
        return decided(random_frame(rows, columns + 1, values))
    if name.startswith("sonar"):
        return public(arguments.data, "sonar", discretize="quantile")
    return public(arguments.data, name)


def as_matrix(problem):
    """The simplified matrix as lists, and as a problem that has nothing left to build."""
    clauses = bitsets.to_lists(problem.encoding.build_matrix().clauses.words)
    ready = reducta.Clauses(clauses, range(len(problem.items)))
    reducta.core(ready)
    return clauses, ready


def marked(tuned, held_out):
    return [(name, False) for name in tuned] + [(name, True) for name in held_out]


def for_shd(arguments, name):
    clauses, problem = as_matrix(instance(arguments, name))
    file = arguments.scratch / "clauses.dat"
    file.write_text("".join(" ".join(map(str, clause)) + "\n" for clause in clauses))
    return file, problem


def count_beside_shd(arguments, title, instances):
    table = Comparison(title, "Two threads")
    for name, held_out in instances:
        file, problem = for_shd(arguments, name)
        peer, expected = peers.shd(arguments.shd, file)
        one, two = (
            timed(partial(reducta.count_reducts, problem, threads=threads)) for threads in (1, 2)
        )
        # matching46 is answered by presolve alone, and would swamp the mean.
        agree([one[1].count, two[1].count], [expected] * 2)
        table.add(
            name,
            held_out,
            f"{expected:,}",
            peer,
            one[0],
            ratio(one[0] / two[0]),
            counts=peer >= 0.1 and name != "matching46",
        )
    table.close()


def count(arguments):
    held_out = ["student-mat", "300 × 30 × 3", "90 × 42 × 3", "40 × 52 × 3", "32 × 64 × 4"]
    count_beside_shd(
        arguments,
        "Count up to 64 items, beside SHD",
        marked(["student-por", "z-alizadeh-sani-ext", "lung-cancer"], held_out),
    )


def count_wide(arguments):
    held_out = ["22 × 80 × 3", "15 × 128 × 3", "12 × 250 × 4", "10 × 500 × 5", "matching46"]
    held_out += ["win100", "ac_200k", "p99_1000", "dualmatching20"]
    count_beside_shd(
        arguments,
        "Count wider tables and clause files, beside SHD",
        marked(["audiology", "SDFP30", "SDFP37"], held_out),
    )


def sparse(arguments):
    """The files of `counts/` that are left out here have too many reducts for SHD."""
    tuned = ["SDTH402", "TH200", "bms2_800", "lose100", "lose800", "c4lose1600", "c4win3200"]
    count_beside_shd(
        arguments,
        "Count sparse clauses, beside SHD",
        marked([*tuned, "grid6x6dom", "cycle60"], ["c4lose3200"]),
    )


def write(arguments):
    table = Comparison("Write every reduct to a file, beside SHD")
    output = arguments.scratch / "reducts.txt"

    def ours(problem):
        with output.open("wb") as stream:
            reducta.all_reducts(problem, threads=1, sort_up_to=100_000).write(stream)

    for name, held_out in marked(
        ["student-por", "lung-cancer"], ["student-mat", "40 × 52 × 3", "matching46"]
    ):
        file, problem = for_shd(arguments, name)
        peer, expected = peers.shd(arguments.shd, file, output)
        best, _ = timed(lambda _, problem=problem: ours(problem), output.unlink)
        agree(output.read_bytes().count(b"\n"), expected)
        table.add(name, held_out, f"{expected:,}", peer, best)
    table.close()


def sat(arguments):
    table = Comparison("`--engine sat`, up to 250,000 reducts, beside Hitman")
    for name, held_out in marked(
        ["dermatology", "lung-cancer"], ["sponge", "audiology", "student-mat"]
    ):
        clauses, problem = as_matrix(instance(arguments, name))
        peer, expected = peers.hitman(
            [[item + 1 for item in clause] for clause in clauses], 250_000
        )
        best, found = timed(
            lambda problem=problem: len(
                set(reducta.all_reducts(problem, engine="sat", limit=250_000))
            ),
            budget=0.4,
        )
        agree(found, expected)
        table.add(name, held_out, f"{found:,}", peer, best)
    table.close()
    reducts = reducta.all_reducts(instance(arguments, "40 × 52 × 3"), engine="sat")
    rates = [200 / once(lambda: sum(1 for _ in islice(reducts, 200_000)))[0] for _ in range(5)]
    shown = ", ".join(f"{rate:.0f}" for rate in rates)
    print(f"Thousands a second in each fifth of 1,000,000 reducts of 40 × 52 × 3: {shown}.")


def minimum_dense(arguments):
    """Minima of sparse and weighted clauses are measured by `benchmarks.minima`."""
    table = Comparison("Minimum on dense matrices, beside RC2, HiGHS and CP-SAT", "Engine")
    for name, held_out in marked(
        ["promoters", "colon", "leukemia"], ["sonar in 3 bins", "100 × 50 × 3", "100 × 50 × 2"]
    ):
        clauses, ready = as_matrix(instance(arguments, name))
        peer, solver, expected = peers.best_minimizer(clauses, [1] * len(ready.items), PATIENCE)
        best, found = timed(
            partial(reducta.minimum_reduct, ready, threads=1, time_limit=3 * PATIENCE)
        )
        agree([found.optimal, found.cost], [True, found.cost if expected is None else expected])
        label = "all over " if expected is None else f"{solver} "
        table.add(
            name, held_out, found.cost, peer, best, found.engine, counts=peer >= 1, label=label
        )
    table.close()


def keys(arguments):
    table = Comparison("All reducts with no decision, beside HPIValid")
    tuned = ["1,000,000 × 20 × 3", "1,000,000 × 20 × 5", "1,500,000 × 12 × 30"]
    for name, held_out in marked(
        ["connect-4", "letter", "adult", *tuned],
        ["2,000,000 × 16 × 8", "300,000 × 20 × 4", "800,000 × 10 × 100"],
    ):
        frame = (
            instance(arguments, name)
            .to_frame()
            .iloc[:, : -1 if name[0].isdigit() else None]
            .drop_duplicates()
        )
        frame.to_csv(arguments.scratch / "table.csv", index=False)
        peer, expected = peers.hpivalid(arguments.scratch / "table.csv")
        best, found = timed(
            lambda ready: list(reducta.all_reducts(ready, threads=1)),
            partial(reducta.Table, frame),
            budget=0.5,
        )
        agree(len(found), expected)
        table.add(name, held_out, expected, peer, best, counts=peer >= 0.5)
    table.close()


def heuristic(arguments):
    table = Comparison("One reduct from a frame, beside scikit-rough", "Peer's size")
    for name, held_out in marked(["letter", "connect-4"], ["1,000,000 × 50 × 3", "splice"]):
        frame = instance(arguments, name).to_frame().apply(lambda column: column.factorize()[0])
        np.save(arguments.scratch / "cells.npy", frame.to_numpy())
        peer, size = peers.scikit_rough(arguments.scikit_rough, arguments.scratch / "cells.npy")
        best, found = timed(lambda frame=frame: reducta.heuristic_reduct(decided(frame)))
        agree(reducta.check_items(decided(frame), found).minimal, True)
        table.add(name, held_out, len(found), peer, best, size)
    table.close()


def hard(arguments):
    heading(
        "Hard minima from the file, on one thread, within 60 s",
        "Instance",
        "Size",
        "Lower bound",
        "Time",
    )
    for name in ("splice", "semeion", "seymour", "scp41_unicost", "pace25_exact_096"):
        start = time.perf_counter()
        found = reducta.minimum_reduct(instance(arguments, name), threads=1, time_limit=60)
        row(
            name,
            found.size,
            f"{found.lower_bound} (proved)" if found.optimal else found.lower_bound,
            seconds(time.perf_counter() - start),
        )
    heading(
        "The smallest reducts by `--max-size`, on one thread", "Instance", "Size", "Reducts", "Time"
    )
    for name, size in (("leukemia", 2), ("colon", 4)):
        best, found = timed(
            lambda name=name, size=size: reducta.count_reducts(
                instance(arguments, name), max_size=size, threads=1
            )
        )
        row(name, size, f"{found.count:,}", seconds(best))


SECTIONS = [count, count_wide, sparse, write, sat, minimum_dense, keys, heuristic, hard]
NEEDS = {count: "shd", count_wide: "shd", sparse: "shd", write: "shd", heuristic: "scikit_rough"}

if __name__ == "__main__":
    names = [section.__name__ for section in SECTIONS]
    arguments = options(__doc__, names, ["shd"], scikit_rough="a Python that has scikit-rough")
    with tempfile.TemporaryDirectory() as scratch:
        arguments.scratch = Path(scratch)
        for section in SECTIONS:
            if section.__name__ not in arguments.only:
                continue
            if section in NEEDS and not getattr(arguments, NEEDS[section]):
                print(f"\nSkipped {section.__name__}: give {flag(NEEDS[section])}.")
            else:
                section(arguments)
