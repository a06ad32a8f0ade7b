"""Depth-first enumeration of minimal hitting sets by MMCS, on bitsets.

MMCS is from Murakami and Uno, "Efficient algorithms for dualizing large-scale hypergraphs". A node
takes an unmet clause, and has one child for each candidate in it. A child may not use the items of
the children before it, so no set is reached twice. It was chosen because it stores only the
current path, never the sets that it has found: memory does not grow with the answer, and any
subtree can be handed to another thread or machine.

Clauses from tables are dense, so they are bitsets in compacted lists (see `stack`). To MMCS this
search adds forced steps (unit propagation), the early test of `minimality`, and the bounds of
`pruning`. docs/search.md works through an example.

The invariant, at each level below the root: every chosen item has a critical clause, and no one
candidate meets all the critical clauses of an item. The exception is the last level under a limit,
where building the critical list would cost more than it saves. The caller tests what a bounded
search finds, with `keep_irredundant`.
"""

from typing import Any

from reducta.engines.dense.minimality import keep_minimal
from reducta.engines.dense.pruning import (
    TRIAL_CLAUSES,
    one_more_may_do,
    out_of_reach,
    pay,
    two_more_may_do,
)
from reducta.engines.dense.stack import (
    BRANCH,
    CANDIDATES,
    CHILDREN,
    CHOSEN,
    CRITICAL_END,
    FORCED,
    NUMBERS,
    ROOM,
    ROOT,
    STEP,
    UNMET_END,
    Rules,
    Stack,
    copy_set,
    filter_both,
    filter_unmet,
    first_common,
    meets,
    number_of,
    overlap,
    place_of,
    tightest,
)
from reducta_encodings.runtime.kernels import (
    ONE,
    ZERO,
    at,
    bit,
    kernel,
    spread,
    word_count,
)

# A bounded search picks its branch among this many clauses times the square of the room. Short
# clauses come first, and a small subtree would not repay a look at them all.
_BRANCH_WINDOW = 16
# Effort is counted in words of clauses handled. Apart from its lists, a step costs about as much
# as this many clauses, and so does `one_more_may_do`.
_STEP_EFFORT = 16
# `two_more_may_do` costs about this many passes over its `TRIAL_CLAUSES`.
_TRIAL_PASSES = 3
# The first step of a part only enters it. Without a second, the part would come back unchanged.
LEAST_STEPS = 2
# Stands for the room in a search with no limit. The rules for little room apply below it.
_AMPLE_ROOM = 3


@kernel
def take_step(stack: Stack, level: int, words: int) -> int:
    """Move the lowest item of a level's BRANCH, or all of a forced one, to its STEP.

    The level also gives up those candidates, so later children find none of this child's sets.
    BRANCH may be empty only if it is forced.

    Returns:
        The item that was moved. After a forced step the number means nothing.
    """
    sets = stack.sets
    branch, step = place_of(level, BRANCH, words), place_of(level, STEP, words)
    forced = number_of(stack, level, FORCED)
    item = 0 if forced else first_common(sets, branch, sets, branch, words)
    for word in range(words):
        only_item = bit(item) & spread(word == item >> 6)
        taken = sets[at(branch + word)] & (spread(forced) | only_item)
        sets[at(step + word)] = taken
        sets[at(branch + word)] ^= taken
        sets[at(place_of(level, CANDIDATES, words) + word)] &= ~taken
    return item


@kernel
def open_child(stack: Stack, level: int, words: int) -> None:
    """Give the next level this level's CHOSEN with its STEP added, and the same CANDIDATES."""
    sets = stack.sets
    for word in range(words):
        chosen = sets[at(place_of(level, CHOSEN, words) + word)]
        step = sets[at(place_of(level, STEP, words) + word)]
        sets[at(place_of(level + 1, CHOSEN, words) + word)] = chosen | step
    candidates = place_of(level, CANDIDATES, words)
    copy_set(sets, place_of(level + 1, CANDIDATES, words), sets, candidates, words)


@kernel
def list_lengths(stack: Stack, level: int) -> tuple[int, int]:
    """How many unmet clauses a level has, and how many clauses in both lists together."""
    unmet = number_of(stack, level, UNMET_END) - number_of(stack, level - 1, UNMET_END)
    critical = number_of(stack, level, CRITICAL_END) - number_of(stack, level - 1, CRITICAL_END)
    return unmet, unmet + critical


@kernel
def child_fits(stack: Stack, level: int, listed: int, words: int) -> bool:
    """Whether either array of clauses can take `listed` more after this level, and a spare one."""
    used = max(number_of(stack, level, UNMET_END), number_of(stack, level, CRITICAL_END))
    return bool((used + listed + 1) * words <= len(stack.critical))


@kernel
def emit_completions(stack: Stack, level: int, found: int, words: int) -> int:
    """Record CHOSEN plus each candidate that meets every unmet clause, and drop those candidates.

    A larger set with such a candidate could not be minimal. Needs an unmet clause, and space in
    `Stack.found` for one set for each candidate.

    Returns:
        The new number of sets in `Stack.found`, which held `found`.
    """
    sets = stack.sets
    first, end = number_of(stack, level - 1, UNMET_END), number_of(stack, level, UNMET_END)
    for word in range(words):
        place = at(place_of(level, CANDIDATES, words) + word)
        completing = sets[place]
        clause = first
        while clause < end and completing:
            completing &= stack.unmet[at(clause * words + word)]
            clause += 1
        sets[place] &= ~completing
        while completing:
            lowest = completing & (ZERO - completing)
            copy_set(stack.found, found * words, sets, place_of(level, CHOSEN, words), words)
            stack.found[at(found * words + word)] |= lowest
            completing &= completing - ONE
            found += 1
    return found


@kernel
def _add_forced(stack: Stack, level: int, first: int, end: int, words: int) -> None:
    """Add to BRANCH each item that is the only candidate of an unmet clause in `first:end`."""
    sets, unmet = stack.sets, stack.unmet
    candidates, branch = place_of(level, CANDIDATES, words), place_of(level, BRANCH, words)
    for clause in range(first, end):
        is_unit = spread(overlap(unmet, clause * words, sets, candidates, words) == 1)
        for word in range(words):
            options = unmet[at(clause * words + word)] & sets[at(candidates + word)]
            sets[at(branch + word)] |= options & is_unit


@kernel
def choose_branch(stack: Stack, level: int, room: int, rules: Rules, words: int) -> bool:
    """Set a level's BRANCH, FORCED and CHILDREN from its unmet clause with the fewest candidates.

    If that clause has only one, the step is forced, and takes all such items at once. Needs an
    unmet clause.

    Returns:
        False at a dead end, where an unmet clause has no candidate.
    """
    sets = stack.sets
    candidates, branch = place_of(level, CANDIDATES, words), place_of(level, BRANCH, words)
    end = number_of(stack, level, UNMET_END)
    if rules.bounded:
        end = min(end, number_of(stack, level - 1, UNMET_END) + _BRANCH_WINDOW * room * room)
    fewest, clause = tightest(stack, level, end, words)
    if fewest == 0:
        return False
    for word in range(words):
        members = stack.unmet[at(clause * words + word)]
        sets[at(branch + word)] = members & sets[at(candidates + word)]
    if fewest == 1:
        _add_forced(stack, level, clause + 1, end, words)
    stack.numbers[at(level * NUMBERS + FORCED)] = fewest == 1
    stack.numbers[at(level * NUMBERS + CHILDREN)] = fewest
    return True


@kernel
def explore(
    stack: Stack, rules: Rules, width: Any, level: int, effort: int, wanted: int
) -> tuple[int, int, int]:
    """Search on from `level`, and put the sets that are found at the start of `Stack.found`.

    Each turn of the loop backtracks or tries one child, and `continue` abandons that child. The
    call pauses when its effort is spent, it has found enough, or the lists are full. The stack
    then says exactly what is left, so another call can go on, or the rest can be cut into parts.

    Args:
        stack: At the start of a part, the root has all the clauses (one at least) as its unmet
            list, and the part's chosen items, possibly none, as a forced BRANCH.
        rules: What to look for.
        width: The words in a bitset, from `width_of`.
        level: ROOT at the start of a part, and afterwards what the last call returned.
        effort: How many words of clauses to handle before pausing.
        wanted: How many sets to find before pausing. Each of `LEAST_STEPS` steps can add one for
            each item beyond that, and `Stack.found` must have the space.

    Returns:
        The number of sets found, the level to go on from or 0 if the part is finished, and the
        effort that is left, which is 0 if the lists are full.
    """
    words = word_count(width)
    sets = stack.sets
    found = steps = 0
    while level:
        # Backtrack from a level with nothing left to try, or pause.
        branch = place_of(level, BRANCH, words)
        if not meets(sets, branch, sets, branch, words) and (steps or level > ROOT):
            level -= 1
            steps += 1
            continue
        unmet_end = number_of(stack, level, UNMET_END)
        unmet, listed = list_lengths(stack, level)
        if not child_fits(stack, level, listed, words):
            return found, level, 0
        if steps >= LEAST_STEPS and (effort <= 0 or found >= wanted):
            break
        steps += 1

        # Step to the next child, unless the limits rule it out before its lists are built.
        item = take_step(stack, level, words)
        last_but_one = rules.bounded and number_of(stack, level, ROOM) == 2
        if last_but_one and not number_of(stack, level, FORCED):
            effort -= _STEP_EFFORT * words
            if not one_more_may_do(stack, level, item, words):
                continue
        effort -= (listed + _STEP_EFFORT) * words
        child = level + 1
        open_child(stack, level, words)
        if rules.bounded and not pay(stack, child, rules, words):
            continue
        room = number_of(stack, child, ROOM) if rules.bounded else _AMPLE_ROOM
        if room == 2 and unmet > TRIAL_CLAUSES and not two_more_may_do(stack, child, words):
            # Only the trial was run, so it is charged in place of the whole lists.
            effort += (listed - _TRIAL_PASSES * TRIAL_CLAUSES) * words
            continue

        # Build the child's lists.
        if rules.minimal and room > 1:
            filter_both(stack, child, words)
            if not keep_minimal(stack, child, words):
                continue
        else:
            filter_unmet(stack, child, unmet, words)

        # Record the child if it meets every clause, or else the sets that one more item gives.
        if number_of(stack, child, UNMET_END) == unmet_end:
            copy_set(stack.found, found * words, sets, place_of(child, CHOSEN, words), words)
            found += 1
            continue
        found = emit_completions(stack, child, found, words)

        # Descend if larger sets may lie below. With room for two, `one_more_may_do` is the
        # cheaper test, and each step gets it.
        if room < 2 or (rules.bounded and room > 2 and out_of_reach(stack, child, rules, words)):
            continue
        if choose_branch(stack, child, room, rules, words):
            level = child
    return found, level, effort
