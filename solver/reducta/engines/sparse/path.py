"""The current path of the sparse search, and the steps that lengthen and shorten it.

Nothing is copied from node to node. Each clause has one number, its *state*. A step changes the
states of only those clauses that hold its item, and writes the old ones to a log, from which
backtracking puts them back. So a step costs the same however many clauses there are.

    A clause is                                   Its state is
    unmet                                         the number of its candidates
    critical for a doubtful item                  ~item, which is negative
    met twice, or met by a settled item           DONE

A chosen item is *settled* once it is known to have a critical clause with no candidate, and
*doubtful* until then. After every step that succeeds, each unmet clause has two candidates at
least, and each chosen item has a critical clause.
"""

from typing import NamedTuple

from reducta_encodings.runtime.kernels import Array, at, bit, kernel
from reducta_encodings.sets.lists import Lists

DONE = 0
NO_ITEM = -1

# What an item can be.
CANDIDATE = 0
CHOSEN = 1
BARRED = 2

# The numbers of a node. A level saves them all, and backtracking restores them.
UNMET = 0  # how many clauses are unmet
LOGGED = 1  # how much of the log is in use
DECIDED = 2  # how many items are on the trail
DOUBTFUL = 3  # the latest of the doubtful items, or NO_ITEM
ROOM = 4  # how many more items the limits allow
BUDGET = 5  # how much more cost they allow
RESPITE = 6  # for how many more nodes the bound is not worth working out
DEPTH = 7  # how many branchings lie on the path
TURNS = 8  # at how many of those the path takes the second child
SAVED = 9  # how many numbers a level saves
# These are about the search as a whole, and are never restored.
LEVELS = 9  # how many levels there are: the branchings whose second child is still to be tried
WORK = 10  # the work done so far, in entries read
NUMBERS = 11

# A change of state, with its logging and its undoing, costs about as much as reading this many
# entries. A step costs this many apart from its entries.
_CHANGE_WORK = 8
_STEP_WORK = 30


class Instance(NamedTuple):
    """What a search is about. It does not change, and threads share it.

    Attributes:
        clauses: The items of each clause, with the shortest clauses first.
        occurrences: The clauses of each item.
        costs: Each item's cost, or zeros if only the size counts.
        bounded: Whether there is a limit on size or cost.
        window: Among how many unmet clauses a node seeks the one to branch on.
    """

    clauses: Lists
    occurrences: Lists
    costs: Array
    bounded: bool
    window: int


class Path(NamedTuple):
    """All the memory of one search. Kernels allocate nothing, so `SparseSearch` makes it.

    Attributes:
        now: The numbers of the current node, and then those of the search.
        levels: A row of saved numbers for each level.
        states: The state of each clause.
        log: A clause and its former state, for each change on the path.
        unmet: The clauses, with the unmet ones first. One that is met is swapped to just behind
            those, so restoring their number is enough to bring it back.
        places: Where each clause is in `unmet`.
        roles: CANDIDATE, CHOSEN or BARRED, for each item.
        trail: The items that are not candidates, in the order of the steps.
        chosen: The chosen items as a bitset.
        critical: For each doubtful item, how many critical clauses it has.
        earlier: For each doubtful item, the doubtful item before it, or NO_ITEM.
        marks: Scratch for the bound, a number for each item.
    """

    now: Array
    levels: Array
    states: Array
    log: Array
    unmet: Array
    places: Array
    roles: Array
    trail: Array
    chosen: Array
    critical: Array
    earlier: Array
    marks: Array


@kernel
def entries_of(lists: Lists, row: int) -> range:
    """Where in `members` one row lies. A compiled kernel cannot return the slice itself."""
    return range(at(lists.starts[at(row)]), at(lists.starts[at(row + 1)]))


@kernel
def first_candidate(instance: Instance, path: Path, clause: int) -> int:
    """The lowest candidate of a clause, or NO_ITEM."""
    for entry in entries_of(instance.clauses, clause):
        item = instance.clauses.members[entry]
        path.now[WORK] += 1
        if path.roles[at(item)] == CANDIDATE:
            return int(item)
    return NO_ITEM


@kernel
def first_critical(instance: Instance, path: Path, item: int) -> int:
    """The first, and so the shortest, critical clause of a doubtful item."""
    entry = instance.occurrences.starts[at(item)]
    while path.states[at(instance.occurrences.members[at(entry)])] != ~item:
        entry += 1
    path.now[WORK] += entry - instance.occurrences.starts[at(item)]
    return int(instance.occurrences.members[at(entry)])


@kernel
def _change(path: Path, logged: int, clause: int, state: int) -> int:
    """Give a clause a new state. Takes and returns how much of the log is in use."""
    path.log[at(logged)] = clause
    path.log[at(logged + 1)] = path.states[at(clause)]
    path.states[at(clause)] = state
    return logged + 2


@kernel
def _decide(instance: Instance, path: Path, item: int, role: int) -> None:
    """Give a candidate another role, and charge for one reading of its clauses."""
    path.roles[at(item)] = role
    path.trail[at(path.now[DECIDED])] = item
    path.now[DECIDED] += 1
    starts = instance.occurrences.starts
    path.now[WORK] += _STEP_WORK + starts[at(item + 1)] - starts[at(item)]


@kernel
def choose(instance: Instance, path: Path, item: int, settled: bool) -> bool:
    """Add a candidate to the set.

    Args:
        instance: The clauses.
        path: The node, which becomes its child.
        item: The candidate.
        settled: Whether it is the last candidate of an unmet clause.

    Returns:
        False if the set is past a limit, or has an item with no critical clause. The path is then
        fit only to be undone.
    """
    now = path.now
    now[ROOM] -= 1
    now[BUDGET] -= instance.costs[at(item)]
    if now[ROOM] < 0 or now[BUDGET] < 0:
        return False
    path.chosen[at(item >> 6)] |= bit(item)
    logged, unmet = now[LOGGED], now[UNMET]
    newly_met = DONE if settled else ~item
    minimal = True
    _decide(instance, path, item, CHOSEN)
    for entry in entries_of(instance.occurrences, item):
        clause = instance.occurrences.members[entry]
        state = path.states[at(clause)]
        if state == DONE:
            continue
        if state > 0:
            logged = _change(path, logged, clause, newly_met)
            unmet -= 1
            place, last = path.places[at(clause)], path.unmet[at(unmet)]
            path.unmet[at(place)], path.places[at(last)] = last, place
            path.unmet[at(unmet)], path.places[at(clause)] = clause, unmet
        else:
            logged = _change(path, logged, clause, DONE)
            path.critical[at(~state)] -= 1
            if path.critical[at(~state)] == 0:
                minimal = False
                break
    met = now[UNMET] - unmet
    now[LOGGED], now[UNMET] = logged, unmet
    if not settled:
        path.critical[at(item)], path.earlier[at(item)] = met, now[DOUBTFUL]
        now[DOUBTFUL] = item
    return bool(minimal and met > 0)


@kernel
def _lose_candidate(instance: Instance, path: Path, clause: int) -> bool:
    """Count a barred item out of an unmet clause. False if that forces a step which fails."""
    state = path.states[at(clause)]
    if state > 2:
        path.now[LOGGED] = _change(path, path.now[LOGGED], clause, state - 1)
        return True
    return choose(instance, path, first_candidate(instance, path, clause), True)


@kernel
def bar(instance: Instance, path: Path, item: int) -> tuple[bool, bool]:
    """Rule a candidate out, and choose each item that is then the last of an unmet clause.

    That is unit propagation. Choosing bars nothing, so it goes no further than this one round.

    Returns:
        Whether all the forced steps succeeded, and whether the item was in an unmet clause.
    """
    useful = False
    _decide(instance, path, item, BARRED)
    for entry in entries_of(instance.occurrences, item):
        clause = instance.occurrences.members[entry]
        if path.states[at(clause)] > 0:
            useful = True
            if not _lose_candidate(instance, path, clause):
                return False, useful
    return True, useful


@kernel
def bar_from_last(instance: Instance, path: Path, item: int) -> bool:
    """As `bar`, for a candidate of the only unmet clause, whose other clauses need not be read."""
    _decide(instance, path, item, BARRED)
    return _lose_candidate(instance, path, path.unmet[0])


@kernel
def is_harmless(instance: Instance, path: Path, item: int) -> bool:
    """Whether choosing a candidate would plainly keep the limits and spare every chosen item.

    It does so if it is in fewer critical clauses than any doubtful item has. Finding that out
    changes no state, so it costs far less than the step and its undoing.
    """
    if path.now[ROOM] < 1 or path.now[BUDGET] < instance.costs[at(item)]:
        return False
    doubtful = path.now[DOUBTFUL]
    if doubtful == NO_ITEM:
        return True
    taken = 0
    for entry in entries_of(instance.occurrences, item):
        taken += path.states[at(instance.occurrences.members[entry])] < 0
    while doubtful != NO_ITEM and path.critical[at(doubtful)] > taken:
        doubtful = path.earlier[at(doubtful)]
        path.now[WORK] += 1
    return bool(doubtful == NO_ITEM)


@kernel
def settle(instance: Instance, path: Path) -> None:
    """Note that the latest doubtful item is settled, so that later steps pass over its clauses."""
    item, logged = path.now[DOUBTFUL], path.now[LOGGED]
    for entry in entries_of(instance.occurrences, item):
        clause = instance.occurrences.members[entry]
        if path.states[at(clause)] == ~item:
            logged = _change(path, logged, clause, DONE)
    path.critical[at(item)] = 0  # undoing counts the clauses back in
    path.now[DOUBTFUL], path.now[LOGGED] = path.earlier[at(item)], logged


@kernel
def push(path: Path) -> None:
    """Save the current node as a new level."""
    level = path.levels[at(path.now[LEVELS])]
    for number in range(SAVED):
        level[number] = path.now[number]
    path.now[LEVELS] += 1


@kernel
def pop(path: Path) -> None:
    """Go back to the node of the last level, and take that level away."""
    now = path.now
    now[LEVELS] -= 1
    level = path.levels[at(now[LEVELS])]
    now[WORK] += _CHANGE_WORK * (now[LOGGED] - level[LOGGED]) // 2
    for logged in range(now[LOGGED] - 2, level[LOGGED] - 2, -2):
        state = path.log[at(logged + 1)]
        path.states[at(path.log[at(logged)])] = state
        if state < 0:
            path.critical[at(~state)] += 1
    for place in range(level[DECIDED], now[DECIDED]):
        item = int(path.trail[at(place)])
        path.roles[at(item)] = CANDIDATE
        path.chosen[at(item >> 6)] &= ~bit(item)
    for number in range(SAVED):
        now[number] = level[number]
