"""A whole engine in one file, by brute force: the template for a new one.

`register(TOY)` is all else that it takes. It claims no trait, so it need not know of size limits,
costs when listing, blocked reducts or threads.
"""

from reducta.engines.parts import Part
from reducta.engines.protocol import Engine
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

# Effort is counted in work, so that a run repeats. So few steps make even tiny lists come in parts.
STEPS_PER_SECOND = 1000


def sufficient(chosen, masks):
    return all(chosen & clause for clause in masks)


class ToyLister:
    """Decides on one item after another, and looks at each set that comes out."""

    def __init__(self, clauses, limits):
        self.clauses, self.items, self.limits = clauses, clauses.items, limits
        self.masks = [bitsets.to_mask(clause) for clause in clauses.words]

    def is_minimal(self, chosen):
        members = bitsets.members_of(chosen)
        return not any(sufficient(chosen ^ (1 << item), self.masks) for item in members)

    def run(self, parts, effort):
        steps = effort * STEPS_PER_SECOND
        while parts and steps > 0:
            steps -= 1
            part = parts.pop()
            if sufficient(part.chosen, self.masks):
                if self.is_minimal(part.chosen):
                    yield bitsets.from_masks([part.chosen], self.items)
            elif sufficient(part.chosen | part.allowed, self.masks):
                item = 1 << bitsets.members_of(part.allowed)[0]
                rest, half = part.allowed ^ item, part.share / 2
                parts += [Part(part.chosen, rest, half), Part(part.chosen | item, rest, half)]


def minimize_by_trying_all(incumbent, workers, assistant):
    """Offers every set, cheapest first, so the cost of each is a lower bound when it comes."""
    sets = map(bitsets.members_of, range(1 << incumbent.items))
    for chosen in sorted(sets, key=incumbent.cost_of):
        poll()
        incumbent.raise_bound(incumbent.cost_of(chosen))
        if incumbent.done:
            return
        incumbent.offer(chosen)
    incumbent.raise_bound(incumbent.upper)


TOY = Engine("toy", lister=ToyLister, minimizer=minimize_by_trying_all)
