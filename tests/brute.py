"""Brute force, written from the definitions. It shares no code with the product."""

from decimal import Decimal
from functools import lru_cache
from itertools import chain, combinations


def subsets(items):
    items = list(items)
    sizes = range(len(items) + 1)
    return map(frozenset, chain.from_iterable(combinations(items, size) for size in sizes))


def minimal_sets(items, holds):
    found = []
    for subset in subsets(items):
        if not any(smaller <= subset for smaller in found) and holds(subset):
            found.append(subset)
    return set(found)


def minimal_only(sets):
    sets = set(map(frozenset, sets))
    return {each for each in sets if not any(other < each for other in sets)}


def hitting_sets(clauses):
    """Algorithm 3.9."""
    terms = {frozenset()}
    for clause in map(frozenset, clauses):
        terms = minimal_only(
            term if term & clause else term | {item} for term in terms for item in clause
        )
    return terms


def algorithm_4_7(clauses, items):
    clauses = minimal_only(clauses)
    chosen = [item for item in items if frozenset([item]) in clauses]
    while unmet := [clause for clause in clauses if not clause & set(chosen)]:
        chosen.append(max(items, key=lambda item: sum(item in clause for clause in unmet)))
    for item in chosen[::-1]:
        if all(clause & (set(chosen) - {item}) for clause in clauses):
            chosen.remove(item)
    return set(chosen)


@lru_cache(maxsize=100_000, typed=True)
def are_within(u, v, tolerance):
    return abs(Decimal(str(u)) - Decimal(str(v))) <= Decimal(str(tolerance))


class Rows:
    """A table as lists. None is missing."""

    def __init__(self, rows, decisions=None, missing="value", tolerance=None):
        self.rows, self.decisions = rows, decisions
        self.missing, self.tolerance = missing, tolerance or {}
        self.objects = range(len(rows))
        self.columns = range(len(rows[0]))

    def match(self, column, x, y):
        u, v = self.rows[x][column], self.rows[y][column]
        if u is None or v is None:
            return self.missing == "any" or u is v
        return are_within(u, v, self.tolerance.get(column, 0))

    def granule(self, x, columns):
        return {y for y in self.objects if all(self.match(each, x, y) for each in columns)}

    def approximations(self, granulations, target):
        lowers = [
            {x for x in self.objects if self.granule(x, each) <= target} for each in granulations
        ]
        uppers = [
            {x for x in self.objects if self.granule(x, each) & target} for each in granulations
        ]
        return {
            "optimistic_lower": set.union(*lowers),
            "optimistic_upper": set.intersection(*uppers),
            "pessimistic_lower": set.intersection(*lowers),
            "pessimistic_upper": set.union(*uppers),
        }

    def kept(self, columns, preserve):
        return preserved([self.granule(x, columns) for x in self.objects], self.decisions, preserve)


def preserved(granules, decisions, preserve):
    if decisions is None:
        return granules
    if preserve == "pairs":
        return [
            {y for y in each if decisions[y] != decisions[x]} for x, each in enumerate(granules)
        ]
    met = [{decisions[y] for y in each} for each in granules]
    return met if preserve == "generalized-decision" else [len(each) == 1 for each in met]


def neighbourhood(blocks, universe, x):
    return set(universe).intersection(*(block for block in blocks if x in block))


def description(blocks, x):
    holding = [block for block in blocks if x in block]
    return [block for block in holding if not any(other < block for other in holding)]


def operators(blocks, universe, target):
    def union(sets):
        return set().union(*sets)

    def touching(objects):
        return union(block for block in blocks if block & objects)

    def described(objects):
        return union(block for x in objects for block in description(blocks, x))

    near = {x: neighbourhood(blocks, universe, x) for x in universe}
    lower = union(block for block in blocks if block <= target)
    return {
        "CL": lower,
        "CL'": {x for x in universe if near[x] <= target},
        "FH": lower | described(target - lower),
        "SH": touching(target),
        "TH": described(target),
        "RH": lower | touching(target - lower),
        "IH": union(near[x] for x in target),
        "XH": {x for x in universe if near[x] & target},
        "VH": union(near[x] for x in universe if near[x] & target),
    }


UPPERS = dict(enumerate(["FH", "SH", "TH", "RH", "IH", "XH", "VH"], 1))


def granular_behaviour(blocks, universe):
    """For each type, all that a granular reduct must keep."""
    values = [operators(blocks, universe, target) for target in subsets(universe)]
    covered = set().union(*blocks)
    return {
        kind: (covered, [(each["CL" if kind < 5 else "CL'"], each[upper]) for each in values])
        for kind, upper in UPPERS.items()
    }
