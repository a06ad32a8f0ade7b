import random
from itertools import product

import numpy as np
import pandas as pd
import pytest

import brute
import reducta
from brute_redundancy import KINDS, random_case, survives
from panels import FAILED, panel_of
from reducta.problems.redundant import Redundant
from reducta_encodings.kinds.restriction import Restricted


@pytest.mark.parametrize("kind", KINDS[:4] + KINDS[8:9])
def test_no_sufficient_set_is_smaller(kind):
    reached = 0
    for seed in range(120):
        problem, does = random_case(random.Random(seed), kind)
        redundancy, items = seed % 3 + 1, range(len(problem.items))
        encoding = (Redundant(problem, redundancy) if redundancy > 1 else problem).encoding
        sufficient = list(filter(survives(items, does, redundancy), brute.subsets(items)))
        assert encoding.least_size() <= len(sufficient[0])
        with_first = min(len(each - {0}) for each in sufficient)
        assert Restricted(encoding, [0], []).least_size() <= with_first
        reached += encoding.least_size() == len(sufficient[0]) > 0
    assert reached or kind == 5  # Blocks tell a pair apart one way only, so the bound is loose.


def simplex(bits):
    """Every parity of some bits, as a column. Each two rows differ on half of them."""
    words = np.array(list(product([0, 1], repeat=bits)))
    return reducta.Table(pd.DataFrame(words @ words[1:].T % 2))


@pytest.mark.parametrize(
    ("bits", "redundancy", "length"),
    [(4, 1, 4), (4, 2, 5), (4, 3, 7), (4, 4, 8), (4, 8, 15)],
    ids=["counting", "Singleton", "Hamming", "extended Hamming", "Plotkin"],
)
def test_the_classic_codes_meet_it(bits, redundancy, length):
    assert Redundant(simplex(bits), redundancy).encoding.least_size() == length


def test_a_failed_call_is_no_value_and_a_duplicate_no_object():
    calls = np.array(list(product([0, 1], repeat=3)) * 3 + [(FAILED, FAILED, FAILED)])
    assert panel_of(np.hstack([calls, calls])).encoding.least_size() == 3
