"""The bound by which a limit on size or cost cuts off a subtree of the sparse search.

Unmet clauses that share no candidate each need an item of their own. Short clauses are often
disjoint, so a greedy packing of them is a strong bound. It never cuts off a set within the limits,
and so the constants here change only the speed.
"""

from reducta.engines.sparse.path import (
    BUDGET,
    CANDIDATE,
    RESPITE,
    ROOM,
    UNMET,
    WORK,
    Instance,
    Path,
    entries_of,
)
from reducta_encodings.runtime.kernels import at, kernel

# The packing reads this many clauses for each item of room. By then it has seldom a gap to fill.
_PACKING_WINDOW = 64
# A step seldom uses up more slack than this many items. So a node with ample slack spares the next
# ones the packing, and a loose limit does not cost a pass over the clauses at every node.
_SLACK_PER_STEP = 4
# Each entry is tested, and perhaps marked and priced.
_ENTRY_WORK = 2


@kernel
def _pack(instance: Instance, path: Path, clause: int, mark: int) -> int:
    """Mark a clause's candidates, and return the least of their costs; -1 if one is marked."""
    for entry in entries_of(instance.clauses, clause):
        if path.marks[at(instance.clauses.members[entry])] == mark:
            return -1
    cheapest = path.now[BUDGET] + 1
    for entry in entries_of(instance.clauses, clause):
        item = instance.clauses.members[entry]
        if path.roles[at(item)] == CANDIDATE:
            path.marks[at(item)] = mark
            cheapest = min(cheapest, instance.costs[at(item)])
    return int(cheapest)


@kernel
def out_of_reach(instance: Instance, path: Path) -> bool:
    """Pack the unmet clauses with two candidates and then the others, and charge for each.

    Needs an unmet clause.

    Returns:
        True only if no candidates within the limits meet all the unmet clauses.
    """
    now = path.now
    if now[RESPITE] > 0:
        now[RESPITE] -= 1
        return False
    window = min(now[UNMET], _PACKING_WINDOW * (now[ROOM] + 1))
    now[WORK] += window
    mark = now[WORK]  # it only grows, so no item has this mark yet
    packed = cost = 0
    for pairs in (True, False):
        for clause in path.unmet[:window]:
            if (path.states[at(clause)] == 2) == pairs:
                now[WORK] += _ENTRY_WORK * path.states[at(clause)]
                cheapest = _pack(instance, path, clause, mark)
                if cheapest >= 0:
                    packed += 1
                    cost += cheapest
                    if packed > now[ROOM] or cost > now[BUDGET]:
                        return True
    slack = now[ROOM] - packed
    if cost:
        slack = min(slack, (now[BUDGET] - cost) // (cost // packed + 1))
    now[RESPITE] = slack // _SLACK_PER_STEP
    return False
