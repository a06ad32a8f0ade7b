"""Which pairs of a table's rows each kind of reduct must tell apart.

All the kinds share one discernibility matrix, and differ only in the pairs that give it a clause.
"""

from collections.abc import Sequence

import numpy as np

from reducta_encodings.kinds.discernibility import Discernibility
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.relations.decisions_met import GeneralizedDecision
from reducta_encodings.relations.pair_groups import BOTH, SECOND
from reducta_encodings.relations.pair_scan import Pairs
from reducta_encodings.relations.partitions import distinct_rows, partition_by


def information_encoding(
    attributes: Sequence[Attribute], objects: int, repeats: bool = False
) -> Discernibility:
    """Reducts that keep every granule, so that all pairs count.

    Args:
        attributes: The columns, which are the items.
        objects: How many objects there are.
        repeats: Whether to keep repeated rows. They add nothing, except to a full matrix.
    """
    rows = np.arange(objects) if repeats else distinct_rows(partition_by(attributes, objects))[0]
    return Discernibility(Pairs.of_rows(attributes, rows, np.arange(len(rows))), rows)


def decision_encoding(
    attributes: Sequence[Attribute], decision: Attribute, preserve: str, repeats: bool = False
) -> Discernibility:
    """Reducts that keep what the columns say about a decision.

    Args:
        attributes: The columns, which are the items.
        decision: The decision of each object.
        preserve: Which x must be told from a y with another decision. For "pairs", every x. For
            "generalized-decision", those whose ∂(x) lacks that decision. For "positive-region",
            those in the positive region.
        repeats: Whether to keep repeated rows. They add nothing, except to a full matrix.
    """
    return encoding_from(GeneralizedDecision(attributes, decision, repeats=repeats), preserve)


def encoding_from(generalized: GeneralizedDecision, preserve: str) -> Discernibility:
    """`decision_encoding`, with whatever the generalized decision has found already."""
    pairs, rows = generalized.pairs, generalized.rows
    if preserve == "generalized-decision" and generalized.conflicts().any():
        return Discernibility(pairs, rows, excuses=generalized)
    if preserve == "positive-region" and (conflicts := generalized.conflicts()).any():
        sides = np.where(conflicts, SECOND, BOTH).astype(np.uint8)
        return Discernibility(pairs.with_sides(sides), rows)
    return Discernibility(pairs, rows)
