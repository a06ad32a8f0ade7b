"""The exported formulas have just the wanted sets as their solutions."""

import pytest
from pysat.solvers import Solver

import brute
from helpers import random_clauses, store_of
from reducta_encodings.export.cnf import hitting_cnf
from reducta_encodings.export.ilp import covering_program
from reducta_encodings.sets import bitsets


@pytest.mark.parametrize("counter_variables", [0, 1000])
def test_the_solutions(monkeypatch, counter_variables):
    monkeypatch.setattr("reducta_encodings.export.cnf._MOST_COUNTER_VARIABLES", counter_variables)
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


def test_a_large_size_limit_takes_few_clauses():
    """A sequential counter would take two million."""
    pairs = store_of([[item, item + 1] for item in range(0, 2000, 2)], 2000)
    formula = list(hitting_cnf(pairs, 1000))
    assert len(formula) < 200_000
    with Solver(bootstrap_with=formula) as solver:
        one_of_each = list(range(1, 2000, 2))
        assert solver.solve(one_of_each)
        assert not solver.solve([*one_of_each, 2])
