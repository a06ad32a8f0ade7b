"""Redundancy by brute force: every loss is tried. It shares no code with the product."""

from itertools import combinations

import brute
import reducta
from helpers import random_clauses, random_rows, table_of

PRESERVES = ["positive-region", "generalized-decision", "pairs"]
KINDS = ["information", *PRESERVES, *range(1, 8), "family", "clauses", "set cover"]


def survives(items, does, redundancy):
    """The test of a set: after any loss, it `does` all that the remaining items do."""
    items = frozenset(items)
    losses = [frozenset(each) for size in range(redundancy) for each in combinations(items, size)]
    known = {}

    def done(chosen):
        if chosen not in known:
            known[chosen] = does(chosen)
        return known[chosen]

    return lambda chosen: all(done(chosen - loss) == done(items - loss) for loss in losses)


def required_pairs(granules, decisions, preserve):
    """The ordered pairs that a reduct must keep apart, given the granules under all the items."""
    objects = range(len(granules))
    if decisions is None:
        return [(x, y) for x in objects for y in objects]
    met = [{decisions[y] for y in each} for each in granules]
    return [
        (x, y)
        for x in objects
        for y in objects
        if decisions[x] != decisions[y]
        and (preserve != "positive-region" or len(met[x]) == 1)
        and (preserve != "generalized-decision" or decisions[y] not in met[x])
    ]


def _keeping_apart(granule, objects, items, decisions, preserve):
    pairs = required_pairs([granule(x, items) for x in objects], decisions, preserve)

    def does(chosen):
        granules = [granule(x, chosen) for x in objects]
        return [y in granules[x] for x, y in pairs]

    return does


def _random_blocks(chance, objects, count):
    blocks = [set(chance.sample(objects, chance.randint(1, len(objects)))) for _ in range(count)]
    return blocks + chance.choices([*blocks, {0}, blocks[0] | blocks[-1]], k=chance.randint(0, 2))


def random_case(chance, kind):
    """A small problem whose items are numbered from 0, and what a set of them does."""
    if kind in ("clauses", "set cover"):
        items = chance.randint(1, 7)
        clauses = random_clauses(chance.random(), items, chance.randint(1, 8), (1, 5))
        covers = {i: {x for x, each in enumerate(clauses) if i in each} for i in range(items)}
        made = reducta.Clauses(clauses, range(items))
        if kind == "set cover":
            made = reducta.SetCover(covers)
        return made, lambda chosen: [bool(chosen & set(each)) for each in clauses]
    objects = list(range(chance.randint(2, 4)))
    if kind in range(1, 8):
        blocks = _random_blocks(chance, objects, chance.randint(1, 4))
        return (
            reducta.Covering(dict(enumerate(blocks)), type=kind, objects=objects),
            lambda chosen: brute.granular_behaviour([blocks[i] for i in chosen], objects)[kind],
        )
    if kind == "family":
        return _random_family(chance, objects)
    rows = random_rows(chance, (1, 9), (1, 6), decided=kind != "information")
    does = _keeping_apart(rows.granule, rows.objects, rows.columns, rows.decisions, kind)
    return table_of(rows, kind, as_is=True), does


def _random_family(chance, objects):
    members = [
        [*_random_blocks(chance, objects, 2), set(objects)] for _ in range(chance.randint(1, 5))
    ]
    decisions = chance.choice([None, [chance.randrange(3) for _ in objects]])
    preserve = chance.choice(PRESERVES)

    def granule(x, chosen):
        return brute.neighbourhood([each for i in chosen for each in members[i]], objects, x)

    family = reducta.CoveringFamily(
        {place: dict(enumerate(each)) for place, each in enumerate(members)},
        decisions and dict(enumerate(decisions)),
        preserve=preserve,
    )
    return family, _keeping_apart(granule, objects, range(len(members)), decisions, preserve)
