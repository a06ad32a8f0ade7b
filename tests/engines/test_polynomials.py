"""Products of polynomials with long counts, against multiplying term by term."""

import random
from collections import Counter

import pytest

from reducta.engines.listing import polynomials
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import Watch


def term_by_term(factors, max_size):
    whole = {0: 1}
    for factor in factors:
        sums = Counter()
        for size, count in whole.items():
            for more, ways in factor.items():
                sums[size + more] += count * ways
        whole = sums
    return {size: count for size, count in whole.items() if max_size is None or size <= max_size}


@pytest.mark.parametrize(("terms", "at_once"), [(2, 40), (5, 1 << 22), (200, 1 << 22)])
def test_a_product_is_exact_however_it_is_grouped(monkeypatch, terms, at_once):
    monkeypatch.setattr(polynomials, "_TERMS_IN_A_RUN", terms)
    monkeypatch.setattr(polynomials, "_BYTES_AT_ONCE", at_once)
    for seed in range(30):
        chance = random.Random(seed)
        factors = [
            {
                size: chance.randint(1, 2 ** chance.choice([1, 8, 64, 100]))
                for size in chance.sample(range(6), chance.randint(1, 4))
            }
            for _ in range(chance.randint(0, 7))
        ]
        max_size = chance.choice([None, chance.randrange(25)])
        assert polynomials.product(factors, max_size) == term_by_term(factors, max_size)


def test_the_fullest_blocks_round_to_the_right_counts():
    """Bytes of all ones make the largest sums, and so the largest rounding errors."""
    terms, width = 2048, polynomials._BYTES_AT_ONCE // 2048
    count = 2 ** (8 * width - 1) - 1
    factor, square = dict.fromkeys(range(terms), count), count * count
    expected = {size: square * (terms - abs(size - terms + 1)) for size in range(2 * terms - 1)}
    assert polynomials.product([factor, factor], None) == expected


def test_a_long_product_can_be_stopped():
    with Watch.within(0).active(), pytest.raises(Stopped):
        polynomials.product([dict.fromkeys(range(300), 1)] * 2, None)


def test_division_undoes_a_product_that_was_cut_off_whatever_the_size_of_the_numbers():
    first, second = {2: 10**40 + 1, 5: 7, 6: 1}, {1: 3**70, 3: 2}
    whole = polynomials.product([first, second], 6)
    assert polynomials.quotient(whole, second, 6) == {2: 10**40 + 1, 3: 0, 4: 0, 5: 7}
