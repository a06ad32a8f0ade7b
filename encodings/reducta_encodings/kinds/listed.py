"""Clauses that are given outright, as in a file of sets. They need only be simplified."""

from reducta_encodings.kinds.encoding import Encoding, FromClauses
from reducta_encodings.kinds.redundancy import RedundantClauses
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.store import StoredMatrix


class Listed(FromClauses):
    """The hitting sets of the `given` clauses."""

    def __init__(self, given: StoredMatrix) -> None:
        self.given = given
        self.items = given.clauses.items

    def collect(self, minimal: MinimalSets) -> None:
        """Add the given clauses."""
        minimal.add(*self.given.as_batch())

    def with_redundancy(self, redundancy: int) -> Encoding:
        """Demand so many items of each given clause."""
        return RedundantClauses(self.items, redundancy, lambda: self.given)

    def _simplified(self) -> StoredMatrix:
        """The store simplifies itself, so that sparse clauses never become bitsets."""
        return self.given.simplified()
