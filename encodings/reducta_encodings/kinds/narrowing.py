"""Build the simplified discernibility matrix without visiting every pair.

A pair gives a new clause only if it matches on some item of each known clause. So take a short
known clause, narrow the pairs by each of its items in turn, and recurse. A branch is dropped if
the clauses found before its turn leave it nothing new to give. Pairs are compared only where a
sample says that narrowing no longer pays. Work is counted in comparisons of one pair.

Under gaps or a tolerance, narrowing multiplies the entries. There the sieve takes over a branch as
soon as few of its pairs match on all the items that are known to be a clause on their own.
"""

from dataclasses import dataclass, replace
from math import inf

from reducta_encodings.kinds.required_pairs import DIVES, SAMPLE, RequiredPairs
from reducta_encodings.relations.pair_groups import PairGroups
from reducta_encodings.relations.pair_scan import ENTRY_COST, FEW_PAIRS, FEW_PAIRS_PER_GROUP
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.matrix import Matrix

# Choosing a clause takes a sample and several calls to NumPy, which fewer pairs would not repay.
_WORTH_BRANCHING = 8 * FEW_PAIRS
# Only this many of the shortest clauses are weighed, since a long one is hardly ever the best.
_CLAUSES_WEIGHED = 2000
# Narrowing by a clause leaves some share of the pairs to compare, counted once for each item.
# Below this share the clause is taken at once, with no dive for a better one.
_CLEAR_SAVING = 0.9
# After the last dive the share may pass 1 a little, since the next level often pays it back.
_MOST_WORK = 1.2
# With two items the next level always does, so such a clause's share is discounted.
_TWO_ITEMS = 0.5
# In a sparse covering nearly all pairs match on any item, and the work would double at each
# level. So a branch may never take more than this many times the work of comparing all its pairs.
_MOST_WASTE = 16
# A dive is charged this much for each entry, so that dives stay a small part of a branch's work.
_DIVE_COST_PER_ENTRY = 400
# The sieve is charged this much for each entry. It takes over if it leaves no more to compare.
_SIFT_COST_PER_ENTRY = 30
# A search for a pair is long only if there is none, which is rare if chance gives this many.
_LIKELY = 3
# Up to this many items are each tried for the core. With more, the core is hardly ever large.
_MOST_TRIED_FOR_CORE = 64


@dataclass(frozen=True)
class _Branch:
    """Pairs that are still to be examined.

    Attributes:
        groups: Holds the pairs, once it is narrowed by `item`.
        item: What to narrow by first; None if they need no narrowing.
        agree: The items on which the pairs match, `item` among them.
        differ: The items on which they must differ, since other branches have the rest.
        share: Its estimated share of the whole job, for reports of progress.
        budget: The work that the branch and all below it may take.
    """

    groups: PairGroups
    item: int | None
    agree: int
    differ: int
    share: float
    budget: float


def collect_by_narrowing(required: RequiredPairs, minimal: MinimalSets) -> None:
    """Add to `minimal` every clause of the required pairs that may be minimal."""
    if required.sifts and required.pairs.everything.pairs > _WORTH_BRANCHING:
        _add_likely_core(required, minimal)
    waiting = [_Branch(required.pairs.everything, None, 0, 0, 1.0, inf)]
    while waiting:
        poll(Progress("Comparing objects", share=1 - sum(each.share for each in waiting)))
        branch = waiting.pop()
        if not _is_settled(branch, minimal):
            # The first branch bars the fewest pairs, so its clauses may settle the later ones.
            waiting += reversed(_examine(required, branch, minimal))


def _is_settled(branch: _Branch, minimal: MinimalSets) -> bool:
    """Whether a known clause lies inside the items on which all the branch's pairs differ."""
    differ = bitsets.to_words(branch.differ, bitsets.words_for(minimal.items))
    return not minimal.fresh(differ[None])[0]


def _add_likely_core(required: RequiredPairs, minimal: MinimalSets) -> None:
    """Look for a pair that differs on one item alone, wherever chance would give one."""
    if required.items > _MOST_TRIED_FOR_CORE:
        return
    everything = required.one_way
    # Charged in advance, so that a caller who wants only a quick matrix loses no time.
    minimal.charge(_SIFT_COST_PER_ENTRY * len(required.objects) * required.items)
    for item in range(required.items):
        others = [other for other in range(required.items) if other != item]
        if everything.pairs * required.pairs.matches.shares[others].prod() >= _LIKELY:
            minimal.add(*required.first(required.matching(everything, others), 1), required.objects)


def _examine(required: RequiredPairs, branch: _Branch, minimal: MinimalSets) -> list[_Branch]:
    """Compare the pairs that are not worth narrowing, and return branches for the others."""
    groups = branch.groups
    if branch.item is not None:
        groups = groups.narrowed(required.pairs.attributes[branch.item], required.pairs.labels)
    if required.sifts and groups.pairs > _WORTH_BRANCHING:
        if _sifted(required, replace(branch, groups=groups), minimal):
            return []
        if len(runs := list(groups.pieces(2 * len(required.objects)))) > 1:
            return [_part_of(branch, run, run.pairs / groups.pairs) for run in runs]
    branches = None
    big = groups.pair_counts > FEW_PAIRS_PER_GROUP
    if groups.pair_counts[big].sum() > _WORTH_BRANCHING:
        big_groups = groups.where(big)
        # The budget came from an estimate, and no branch can be denied the work of comparing.
        budget = big_groups.pairs * min(max(1, branch.budget / groups.pairs), _MOST_WASTE)
        branches = _branches(required, replace(branch, groups=big_groups, budget=budget), minimal)
        if branches is not None:
            groups = groups.where(~big)
    minimal.charge(groups.pairs)
    for found in required.clauses(groups, differ=branch.differ):
        minimal.add(*found, required.objects)
    return branches or []


def _sifted(required: RequiredPairs, branch: _Branch, minimal: MinimalSets) -> bool:
    """Finish a branch with the sieve if few of its pairs match on the core, and say if it did."""
    groups, known = branch.groups, minimal.known
    core = bitsets.union(known[bitsets.sizes(known) == 1])
    items = bitsets.members_of(core | branch.agree)
    share = required.pairs.matches.shares[bitsets.members_of(core & ~branch.agree)].prod()
    cost = _SIFT_COST_PER_ENTRY * len(groups.entries)
    if len(items) < required.items and share * groups.pairs > cost:
        return False
    minimal.charge(cost)
    for found in required.matching(groups, items, branch.differ):
        minimal.add(*found, required.objects)
    return True


def _part_of(branch: _Branch, run: PairGroups, part: float) -> _Branch:
    """A branch for a run of the narrowed groups. One at a time, they keep the memory linear."""
    return replace(
        branch, groups=run, item=None, share=branch.share * part, budget=branch.budget * part
    )


def _branches(
    required: RequiredPairs, branch: _Branch, minimal: MinimalSets
) -> list[_Branch] | None:
    """A branch for each open item of a known clause, or None if narrowing would not pay.

    An item is open unless the pairs here are known to differ on it. A clause with no open item
    lies inside that of every pair here, so it gives no branch, and nothing is left to do.
    """
    groups = branch.groups
    sample = required.sample(groups, SAMPLE)
    minimal.add(*sample, required.objects)
    apart = bitsets.frequencies(sample.clauses, required.items) / max(1, len(sample.clauses))
    narrowing = ENTRY_COST * len(groups.entries) + max(1, FEW_PAIRS)
    work = 1 - apart + narrowing / groups.pairs
    items = _best_clause(required, branch, work, minimal)
    if items is None:
        return None
    minimal.charge(narrowing * len(items))
    budget = branch.budget - narrowing * len(items)
    branches = []
    for place, item in enumerate(items):
        part = work[item] / work[items].sum()
        # A branch takes only the pairs that those before it did not.
        differ = branch.differ | bitsets.mask_of(items[:place])
        agree = branch.agree | 1 << item
        branches.append(_Branch(groups, item, agree, differ, branch.share * part, budget * part))
    return branches


def _best_clause(
    required: RequiredPairs, branch: _Branch, work: Array, minimal: MinimalSets
) -> list[int] | None:
    """The open items of the known clause that leaves the least work, if any saves work.

    `work` is what narrowing by each item leaves to do, as a share of comparing all the pairs.
    While no known clause saves much, dives look for shorter ones.
    """
    groups = branch.groups
    dives = min(DIVES, groups.pairs // (_DIVE_COST_PER_ENTRY * len(groups.entries)))
    for attempt in range(dives + 1):
        if attempt:
            if required.sifts:
                minimal.charge(_SIFT_COST_PER_ENTRY * len(groups.entries))
            for found in required.dive(groups, attempt):
                minimal.add(*found, required.objects)
        known = minimal.known
        clauses = bitsets.without(known[~bitsets.meeting(known, branch.agree)], branch.differ)
        clauses = Matrix.unpaired(clauses).shortest(_CLAUSES_WEIGHED).clauses
        totals = bitsets.unpack(clauses, required.items) @ work
        totals[bitsets.sizes(clauses) <= 2] *= _TWO_ITEMS
        if len(totals) and totals.min() < (_CLEAR_SAVING if attempt < dives else _MOST_WORK):
            items = bitsets.members_of(bitsets.to_mask(clauses[totals.argmin()]))
            items.sort(key=lambda item: work[item])
            if work[items].sum() * groups.pairs <= branch.budget:
                return items
    return None
