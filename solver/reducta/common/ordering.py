"""Put users' collections of names into a repeatable order."""

from collections.abc import Hashable, Iterable

from reducta.common.names import is_collection
from reducta_encodings.runtime.errors import InputError


def in_order(members: Iterable[Hashable], what: str) -> list[Hashable]:
    """A collection's members in its own order or, for a set, a repeatable one.

    Raises:
        InputError: If it is text, or no collection. The message calls it `what`.
    """
    if isinstance(members, bytes) or not is_collection(members):
        raise InputError(f"{what} must be a collection of names, not {members!r}")
    if isinstance(members, set | frozenset):
        return naturally(members)
    return list(members)


def naturally(labels: Iterable[Hashable]) -> list[Hashable]:
    """Sorted so that x2 comes before x10."""
    return sorted(labels, key=lambda label: (len(str(label)), str(label)))
