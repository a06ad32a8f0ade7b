"""The local search that helps a proof: one long walk, and fresh ones whenever that has stalled."""

from collections.abc import Iterator
from itertools import islice

from reducta.engines import policy
from reducta.engines.heuristics import fresh_walks
from reducta.engines.heuristics.dense_walk import DenseWalk
from reducta.engines.heuristics.list_walk import ListWalk
from reducta.engines.minimum.incumbent import Incumbent

# All efforts are in seconds. A turn starts short, since easy problems need no more, and then grows.
_FIRST_TURN, _TURN_GROWTH, _LONGEST_TURN = 0.0005, 1.3, 0.02
# On lists a turn has at least this much for each entry, which repays the check of a find.
_TURN_PER_ENTRY = 5e-8
# The long walk has stalled when it has gone this many of its longest turns without a find. Then
# fresh walks get every other turn or, on shortlists, this many for each.
_STALLED_TURNS, _SHORTLISTED_TURNS = 2, 6


def walking(incumbent: Incumbent) -> Iterator[float]:
    """Look for cheaper reducts for ever. Yields the effort of each turn."""
    on_lists = policy.walks_on_lists(incumbent)
    walk = ListWalk(incumbent) if on_lists else DenseWalk(incumbent)
    least = _TURN_PER_ENTRY * incumbent.clauses.entries if on_lists else 0.0
    longest = max(least, _LONGEST_TURN)
    fresh, fresh_turns = fresh_walks.from_the_start(incumbent, incumbent.copy(), longest), 1
    if policy.suits_shortlists(incumbent):
        fresh, fresh_turns = fresh_walks.on_shortlists(incumbent, longest), _SHORTLISTED_TURNS
    turn, idle = max(least, _FIRST_TURN), 0.0
    while True:
        before = incumbent.upper
        walk.run(turn)
        idle = idle + turn if incumbent.upper == before else 0.0
        yield turn
        turn = min(_TURN_GROWTH * turn, longest)
        if on_lists and idle >= _STALLED_TURNS * longest:
            yield from islice(fresh, fresh_turns)
