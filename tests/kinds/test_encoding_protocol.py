"""A kind that writes either half of the protocol gets the other half right."""

import pytest

import brute
from helpers import as_sets, random_clauses
from reducta_encodings.kinds.encoding import FromClauses, FromFailures
from reducta_encodings.kinds.restriction import Restricted
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.matrix import Matrix


class Giving(FromClauses):
    def __init__(self, lists):
        self.items, self.lists = 6, lists

    def collect(self, minimal):
        minimal.add(bitsets.from_lists(self.lists, 6))


class Failing(FromFailures):
    def __init__(self, lists):
        self.items, self.lists = 6, lists

    def missed(self, chosen, limit):
        unmet = [each for each in self.lists if not set(each) & set(chosen)]
        return Matrix.unpaired(bitsets.from_lists(unmet[:limit], 6))


class Vague(Failing):
    """Says only that some other item is needed."""

    def missed(self, chosen, limit):
        fails = len(super().missed(chosen, 1).clauses)
        others = [item for item in range(6) if item not in chosen]
        return Matrix.unpaired(bitsets.from_lists([others] if fails else [], 6))


@pytest.mark.parametrize("kind", [Giving, Failing, Vague])
@pytest.mark.parametrize("restricted", [False, True])
def test_both_halves(kind, restricted):
    for seed in range(24):
        lists = random_clauses(seed, 6, seed % 8, (2, 4))
        encoding, clauses = kind(lists), list(map(set, lists))
        if restricted:
            encoding = Restricted(encoding, [0], [1])
            clauses = [each - {1} for each in clauses if 0 not in each]
        assert (encoding.build_if_compact() is not None) == (kind is Giving)
        for chosen in brute.subsets(range(2 if restricted else 0, 6)):
            assert encoding.sufficient(sorted(chosen)) == all(each & chosen for each in clauses)
        found = encoding.build_matrix().clauses.lists.as_python()
        assert as_sets(found) == brute.minimal_only(clauses)
