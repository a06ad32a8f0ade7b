"""Random probes of the MMCS tree, whose mean weight is the number of reducts.

Knuth's probe follows one random path, and weighs what it finds by the inverse of its chance. Those
weights have a very heavy tail. So a probe here is a random subtree: a node that has become heavy
for its kind tries several children, and one that has become light may try none. That is splitting
with Russian roulette, as in Prellberg and Krawczyk's flat-histogram PERM. A child that is tried
with chance p has its weight divided by p, so the mean is right however the chances are set.

A node's kind is its *stratum*: about how many unmet clauses and candidates it has, and its room.
The steps themselves are those of `mmcs`, and `trail` keeps what is found. docs/search.md has more.
"""

import math
from typing import Any, NamedTuple

from reducta.engines.dense.absences import count_absences
from reducta.engines.dense.minimality import keep_minimal
from reducta.engines.dense.mmcs import (
    child_fits,
    choose_branch,
    list_lengths,
    open_child,
    take_step,
)
from reducta.engines.dense.pruning import out_of_reach, pay
from reducta.engines.dense.stack import (
    BRANCH,
    CANDIDATES,
    FORCED,
    ROOM,
    ROOT,
    STEP,
    UNMET_END,
    Rules,
    Stack,
    copy_set,
    filter_both,
    number_of,
    overlap,
    place_of,
)
from reducta.engines.dense.trail import (
    BELOW,
    NOTHING,
    RATE,
    STRATUM,
    TICKET,
    WEIGHT,
    Trail,
    collect,
    collect_completions,
    log_sum,
    log_ways,
    uniform,
)
from reducta_encodings.runtime.kernels import (
    ONE,
    ZERO,
    Array,
    at,
    bit,
    kernel,
    lowest_bit,
    word_count,
)

# Among nodes with as many unmet clauses, the candidates and the room vary little. So their bands
# are taken modulo these numbers, which keeps the tables small.
CANDIDATE_BANDS = 32
ROOM_BANDS = 8
# Apart from its lists, a step costs about as much as this many words of clauses.
STEP_EFFORT = 150
# A node looks at how many clauses each child would leave unmet, in an even sample of at most so
# many. With fewer children than the second number, the look costs more than trying them would.
LOOKED_AT = 128
_WORTH_A_LOOK = 8
# No node tries more children than this on average, which bounds the harm of a poor guide.
_LOG_MOST_CHILDREN = math.log(64)


class Strata(NamedTuple):
    """What steers the probes. The last four arrays have a logarithm for each stratum.

    Attributes:
        bands: For each number of clauses or of candidates, its band.
        rooms: ROOM_BANDS in a bounded search, and else 1.
        growth: For each number up to LOOKED_AT, its factor in the promise of a child.
        probes: How many probes are behind `before`.
        before: The weight of the nodes that the probes of earlier batches reached.
        tries: How many children a probe should try from there, on average.
        arrived: The weight of the nodes that this batch has reached.
        yielded: The weight of the reducts that it has found under them.
    """

    bands: Array
    rooms: int
    growth: Array
    probes: int
    before: Array
    tries: Array
    arrived: Array
    yielded: Array


@kernel
def _weigh_children(stack: Stack, trail: Trail, strata: Strata, level: int, words: int) -> int:
    """Set the `Trail.promise` of a level's children, and divide its RATE by their sum.

    A child promises more reducts if its item has more twins, or if it is left with more unmet
    clauses or more candidates.

    Returns:
        The effort that this took.
    """
    sets, promise, branch = stack.sets, trail.promise[level], place_of(level, BRANCH, words)
    first, end = number_of(stack, level - 1, UNMET_END), number_of(stack, level, UNMET_END)
    children = overlap(sets, branch, sets, branch, words)
    stride = (end - first) // LOOKED_AT + 1
    if children < _WORTH_A_LOOK:
        end = first
    for word in range(words):
        if sets[at(branch + word)]:
            count_absences(
                stack.unmet,
                first * words + word,
                end * words,
                stride * words,
                promise[word * 64 : word * 64 + 64],
            )
    # Each child has one candidate fewer than the last. They are scaled to fit `Strata.growth`.
    candidates = place_of(level, CANDIDATES, words)
    total, free = 0.0, float(LOOKED_AT)
    taken = free / overlap(sets, candidates, sets, candidates, words)
    for word in range(words):
        rest = sets[at(branch + word)]
        while rest:
            place = at(word * 64 + lowest_bit(rest))
            growth = strata.growth[int(promise[place])] * strata.growth[int(free)]
            promise[place] = trail.copies[place] * growth
            free -= taken
            total += promise[place]
            rest &= rest - ONE
    trail.levels[at(level), RATE] /= total
    return int(children * ((end - first) // stride + 2))


@kernel
def _arrive(stack: Stack, trail: Trail, strata: Strata, level: int, done: int, words: int) -> int:
    """Note a node that has its WEIGHT and an unforced BRANCH, and set its children's chances.

    It tries as large a part of its stratum's children as its weight is of the stratum's. If that
    is less than one child, it may lose at roulette, which empties its BRANCH.

    Returns:
        The effort that this took.
    """
    candidates, node = place_of(level, CANDIDATES, words), trail.levels
    unmet, _ = list_lengths(stack, level)
    free = overlap(stack.sets, candidates, stack.sets, candidates, words)
    stratum = strata.bands[at(unmet)] * CANDIDATE_BANDS + strata.bands[at(free)] % CANDIDATE_BANDS
    stratum = stratum * strata.rooms + number_of(stack, level, ROOM) % strata.rooms
    node[at(level), STRATUM] = stratum
    weight = node[at(level), WEIGHT]
    strata.arrived[at(stratum)] = arrived = log_sum(strata.arrived[at(stratum)], weight)
    usual = log_sum(strata.before[at(stratum)], arrived) - math.log(strata.probes + done + 1)
    log_children = min(_LOG_MOST_CHILDREN, weight - usual + strata.tries[at(stratum)])
    children = math.exp(log_children)
    if children < 1:
        if uniform(trail) >= children:
            for word in range(words):
                stack.sets[at(place_of(level, BRANCH, words) + word)] = ZERO
            return 0
        node[at(level), WEIGHT], children = weight - log_children, 1.0
    node[at(level), RATE], node[at(level), TICKET] = children, uniform(trail)
    return _weigh_children(stack, trail, strata, level, words)


@kernel
def _next_chance(stack: Stack, trail: Trail, level: int, words: int) -> float:
    """Pass over a level's children up to the next that is to be tried, by systematic sampling.

    A child that is passed over leaves the candidates, just as if it had been searched.

    Returns:
        The chance that this child had, or 0 if none is left.
    """
    sets, node = stack.sets, trail.levels
    branch, candidates = place_of(level, BRANCH, words), place_of(level, CANDIDATES, words)
    forced, rate, ticket = number_of(stack, level, FORCED), node[level, RATE], node[level, TICKET]
    for word in range(words):
        while sets[at(branch + word)]:
            if forced:
                return 1.0
            item = word * 64 + lowest_bit(sets[at(branch + word)])
            chance: float = min(1.0, rate * trail.promise[at(level), at(item)])
            ticket += chance
            if ticket >= 1:
                node[level, TICKET] = ticket - 1
                return chance
            sets[at(branch + word)] ^= bit(item)
            sets[at(candidates + word)] ^= bit(item)
    return 0.0


@kernel
def _leave(stack: Stack, trail: Trail, strata: Strata, level: int) -> None:
    """Credit what was found under a finished level to its stratum and to its parent."""
    node = trail.levels
    below = node[at(level), BELOW]
    if below != NOTHING:
        node[at(level - 1), BELOW] = log_sum(node[at(level - 1), BELOW], below)
        if not number_of(stack, level, FORCED):
            stratum = int(node[at(level), STRATUM])
            strata.yielded[at(stratum)] = log_sum(strata.yielded[at(stratum)], below)


@kernel
def probe(
    stack: Stack,
    trail: Trail,
    strata: Strata,
    rules: Rules,
    width: Any,
    level: int,
    done: int,
    effort: int,
) -> tuple[int, int, int]:
    """Make a probe for each of `Trail.weights`, or pause if the effort is spent or the lists fill.

    Args:
        stack: The root has all the clauses as its unmet list, the shortest first, and is unforced.
        trail: Takes the results.
        strata: Steers the probes, and takes what they learn.
        rules: What to look for. Only minimal sets may be wanted.
        width: The words in a bitset, from `width_of`.
        level: 0 at first, and afterwards what the last call returned.
        done: Likewise.
        effort: How many words of clauses to handle before pausing.

    Returns:
        The level to go on from, how many probes are finished, and the effort that is left. If
        some of both the probes and the effort are left, the lists or `Trail.promise` are full.
    """
    words, node = word_count(width), trail.levels
    while done < len(trail.weights) and effort > 0:
        if not level:
            level = ROOT
            copy_set(stack.sets, place_of(ROOT, CANDIDATES, words), trail.everything, 0, words)
            copy_set(stack.sets, place_of(ROOT, BRANCH, words), stack.unmet, 0, words)
            node[ROOT, WEIGHT], node[ROOT, BELOW] = 0.0, NOTHING
            effort -= _arrive(stack, trail, strata, ROOT, done, words)
        _, listed = list_lengths(stack, level)
        if level + 1 >= len(trail.promise) or not child_fits(stack, level, listed, words):
            break
        chance = _next_chance(stack, trail, level, words)
        if not chance:
            _leave(stack, trail, strata, level)
            level -= 1
            if not level:
                done += 1
            continue

        effort -= listed * words + STEP_EFFORT
        child = level + 1
        take_step(stack, level, words)
        open_child(stack, level, words)
        if rules.bounded and not pay(stack, child, rules, words):
            continue
        filter_both(stack, child, words)
        if not keep_minimal(stack, child, words):
            continue
        ways = log_ways(stack, trail, place_of(level, STEP, words), words)
        node[at(child), WEIGHT] = node[at(level), WEIGHT] + ways - math.log(chance)
        node[at(child), BELOW] = NOTHING
        unmet, _ = list_lengths(stack, child)
        if not unmet:
            collect(stack, trail, child, done, 0.0, words)
            continue
        collect_completions(stack, trail, child, done, words)

        room = number_of(stack, child, ROOM)
        if rules.bounded and (room < 2 or out_of_reach(stack, child, rules, words)):
            continue
        if choose_branch(stack, child, room, rules, words):
            level = child
            if not number_of(stack, level, FORCED):
                effort -= _arrive(stack, trail, strata, level, done, words)
    return level, done, effort
