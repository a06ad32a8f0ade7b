"""Losses by brute force, from the definitions, and random questions to compare them on."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache

import brute
import reducta
from helpers import random_clauses, random_rows, table_of


def loss_of_rows(rows, measure, columns):
    granules = [rows.granule(x, columns) for x in rows.objects]
    if rows.decisions is None:
        return sum(len(granule) > 1 for granule in granules)
    if measure == "uncertain":
        return sum(len({rows.decisions[y] for y in granule}) > 1 for granule in granules)
    counts = (Counter(rows.decisions[y] for y in each) for each in set(map(frozenset, granules)))
    return sum(count.total() - max(count.values()) for count in counts)


class Case:
    """A random problem with its loss, and random choices and costs."""

    def __init__(self, seed, kind):
        self.chance = chance = random.Random(f"{kind} {seed}")
        self.measure = None
        getattr(self, f"_{kind}")()
        self.loss = cache(self._loss)
        self.items = list(self.problem.items)
        shuffled = chance.sample(self.items, len(self.items))
        self.given = frozenset(shuffled[: chance.choice([0, 0, 0, 1, 2])])
        self.without = frozenset(shuffled[2 : chance.choice([0, 0, 3, 4])])
        self.free = set(self.items) - self.given - self.without
        self.max_size = chance.choice([None, None, None, 1, 2, 3, 5])
        # Thirds beside tens of thousands pass 64 bits in their common unit.
        prices = chance.choice([None, [1, 2, 3, 7], [0, 1, 1, 2.5], [1 / 3, 20_000, 30_000]])
        self.costs = prices and {item: chance.choice(prices) for item in self.items}

    def _of_rows(self, rows):
        if rows.decisions is not None:
            plain = rows.missing == "value" and not rows.tolerance
            self.measure = self.chance.choice(["uncertain", "errors"]) if plain else "uncertain"
        self.problem, self.total = table_of(rows, as_is=True), len(rows.rows)
        self._loss = lambda chosen: loss_of_rows(rows, self.measure, chosen)

    def _any_rule(self):
        self._of_rows(random_rows(self.chance, (1, 14), (1, 6), self.chance.random() < 0.7))

    def _equality(self):
        """Many rows of few values, with repeats, so that granules are large."""
        chance = self.chance
        values = [chance.choice([1, 2, 2, 2, 3]) for _ in range(chance.randint(4, 7))]
        data = [list(map(chance.randrange, values)) for _ in range(chance.randint(20, 45))]
        decisions = [(sum(row[:3]) + (chance.random() < 0.15)) % 3 for row in data]
        self._of_rows(brute.Rows(data, decisions if chance.random() < 0.8 else None))

    def _clauses(self):
        chance = self.chance
        count = chance.randint(3, 9)
        clauses = random_clauses(chance.random(), count, chance.randint(1, 25), (1, 3))
        clauses += chance.choices(clauses, k=chance.randint(0, 6))
        self.problem = reducta.Clauses(clauses, range(count))
        if chance.random() < 0.5:
            clauses += [[]] * chance.randint(0, 2)
            covers = {
                item: [x for x, clause in enumerate(clauses) if item in clause]
                for item in range(count)
            }
            self.problem = reducta.SetCover(covers, objects=range(len(clauses)))
        self.total = len(clauses)
        self._loss = lambda chosen: sum(not chosen.intersection(clause) for clause in clauses)

    @property
    def choices(self):
        return {"given": list(self.given), "without": list(self.without), "max_size": self.max_size}

    def cost(self, chosen):
        prices = self.costs or dict.fromkeys(self.items, 1)
        return sum(Fraction(str(prices[item])) for item in set(chosen) - self.given)

    def fits(self, chosen):
        return self.max_size is None or len(chosen) <= self.max_size

    def sets(self):
        """Every set that meets the choices."""
        return list(filter(self.fits, (self.given | each for each in brute.subsets(self.free))))

    def allowed(self, error):
        return self.loss(frozenset(self.items)) + int(Fraction(str(error)) * self.total)

    def approximate_reducts(self, error):
        allowed = self.allowed(error)
        added = brute.minimal_sets(self.free, lambda it: self.loss(self.given | it) <= allowed)
        return set(filter(self.fits, (self.given | each for each in added)))


KINDS = ["any_rule", "equality", "clauses"]


def use_every_path(monkeypatch, seed):
    """By the seed, cut searches into tiny tasks, and send tiny inputs down the large paths."""
    patches = {}
    if seed % 2:
        patches |= {
            "reducta.engines.tradeoff.search.STEPS_PER_SECOND": 1000,
            "reducta.engines.tradeoff.search._MOST_STEPS": 1,
            "reducta_encodings.kinds.approximate._SLICE_STEPS": 1,
            "reducta_encodings.kinds.losses.granules._BATCH_STEPS": 1,
        }
    if seed % 3:
        patches |= {
            "reducta.engines.tradeoff.coverage_bound._DENSE": 1,
            "reducta.engines.tradeoff.coverage_bound.FEW_ITEMS": 0,
            "reducta_encodings.sets.store._SPARSE_ENTRIES_PER_WORD": float("inf"),
        }
    if seed % 7 < 4:
        patches["reducta_encodings.kinds.encoding._COMPACT_WORK"] = 0
    if seed % 5 == 0:
        patches |= {
            "reducta_encodings.kinds.losses.matches._MOST_ROWS": 0,
            "reducta_encodings.kinds.losses.lanes._MOST_WORDS": 0,
        }
    for name, value in patches.items():
        monkeypatch.setattr(name, value)
