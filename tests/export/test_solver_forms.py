"""The exported formulas have just the wanted sets as their solutions."""

from pysat.solvers import Solver

import brute
from helpers import random_clauses, store_of
from reducta_encodings.export.cnf import hitting_cnf
from reducta_encodings.export.ilp import covering_program
from reducta_encodings.sets import bitsets


def test_the_solutions():
    for seed in range(10):
        lists = [*random_clauses(seed, 6, 3, (2, 3)), list(range(6))]
        clauses, spared = store_of(lists, 6), bitsets.from_lists([[2], [3, 4]], 6)
        program, variables = covering_program(clauses, [1] * 6, 3, [0b11])
        with Solver(bootstrap_with=hitting_cnf(clauses, 3, [0b11], [spared])) as solver:
            for chosen in brute.subsets(range(6)):
                wanted = all(map(chosen.intersection, lists)) and len(chosen) <= 3
                wanted = wanted and not chosen >= {0, 1}
                for item, variable in enumerate(variables):
                    variable.varValue = int(item in chosen)
                assert program.valid() == wanted
                spares = 2 not in chosen or not chosen & {3, 4}
                literals = [item + 1 if item in chosen else -item - 1 for item in range(6)]
                assert solver.solve(literals) == (wanted and spares)
