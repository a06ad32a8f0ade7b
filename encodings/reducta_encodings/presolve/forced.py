"""The rule of forced items: an item that is a clause on its own is in every reduct.

In a simplified matrix no other clause holds such an item. So the reducts are the forced items
together with each reduct of the other clauses, and one pass finds all that is forced.
"""

from reducta_encodings.sets.store import ClauseStore


def take_forced(clauses: ClauseStore) -> tuple[list[int], ClauseStore]:
    """The forced items of a simplified matrix, in rising order, and the clauses that are left."""
    return clauses.core(), clauses.rows(clauses.sizes > 1)
