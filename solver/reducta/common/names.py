"""Find what a user means by a name, and say so when it is not there."""

import difflib
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeGuard, TypeVar, cast

from reducta_encodings.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
# This many names fit on the line of a message.
_SHOWN = 6
# The closest name is sought among only so many, since a comparison takes some microseconds.
_COMPARED = 20_000

# One name, or several.
Selection = Hashable | Iterable[Hashable]


def listed(names: "Sequence[Any] | pd.Index[Any]", most: int = _SHOWN) -> str:
    """The first few names, and how many more there are.

    >>> listed("abcd", 2)
    'a, b and 2 more'
    """
    shown = ", ".join(str(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    """A number with its noun, in the plural where it needs one."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: object, names: Sequence[Any]) -> str:
    """The end of a message about an unknown name: the closest name, or some that there are."""
    folded = {str(each).casefold(): each for each in names[:_COMPARED]}
    close = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    if close:
        return f"did you mean '{folded[close[0]]}'?"
    return f"there are: {listed(names, 12)}" if len(names) else "there are none"


def one_of(value: T, choices: Collection[T], option: str) -> T:
    """The choice that equals the value. Raises `InputError` if there is none."""
    # To Python True equals 1, and an array is neither equal to a choice nor unequal.
    if isinstance(value, str | Integral) and not isinstance(value, bool):
        for choice in choices:
            if choice == value:
                return choice
    raise InputError(f"{option} must be one of {listed(list(choices), 20)}, not {value!r}")


def is_collection(value: object) -> TypeGuard[Iterable[Any]]:
    """Whether it has members. Text does not count, and nor does a NumPy array of no dimension."""
    is_single = isinstance(value, str) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_single


@contextmanager
def refusing_lists_as_names() -> Iterator[None]:
    """Raise `InputError` if a list, or anything else that has no hash, is used as a name.

    Checking millions of names beforehand would take as long as using them.
    """
    try:
        yield
    except TypeError as error:
        if "unhashable" not in str(error):
            raise
        raise InputError(f"a name must be text, a number or a tuple ({error})") from None


def _folded(text: str) -> str:
    """The same for texts that differ only in letter case, or in how their accents are composed."""
    return unicodedata.normalize("NFD", text).casefold()


def can_be_name(value: object) -> bool:
    """Whether it has a hash. Its type does not tell, since a tuple may hold a list."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


class Names:
    """Labels by position. They match exactly, as text, or in any case where that is unique."""

    def __init__(self, labels: Sequence[Hashable], noun: str) -> None:
        self.labels = labels
        self.noun = noun

    @cached_property
    def _exact(self) -> dict[Hashable, int]:
        return {label: place for place, label in enumerate(self.labels)}

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        folded: dict[str, list[int]] = {}
        for place, label in enumerate(self.labels):
            folded.setdefault(_folded(str(label)), []).append(place)
        return folded

    def matches(self, name: Hashable) -> list[int]:
        """The positions that the name could mean."""
        if not can_be_name(name):
            raise InputError(f"{name!r} is not the name of one {self.noun}")
        if name in self._exact and len(self._exact) == len(self.labels):
            return [self._exact[name]]
        text = str(name).strip()
        places = self._folded.get(_folded(text), [])
        return [place for place in places if str(self.labels[place]) == text] or places

    def find(self, name: Hashable, option: str) -> int:
        """The one position that the name means. Raises `InputError`, naming the option."""
        places = self.matches(name)
        if not places:
            raise InputError(f"{option}: no {self.noun} '{name}'; {suggestion(name, self.labels)}")
        if len(places) > 1:
            candidates = listed([self.labels[place] for place in places])
            raise InputError(f"{option}: '{name}' could be more than one {self.noun}: {candidates}")
        return places[0]

    def find_all(self, names: Selection, option: str) -> list[int]:
        """Positions, each once, in the order given."""
        names = self.each(names)
        if len(self._exact) == len(self.labels):
            with suppress(KeyError, TypeError):  # Names are nearly always typed just as they are.
                return list(dict.fromkeys(map(self._exact.__getitem__, names)))
        return list(dict.fromkeys(self.find(name, option) for name in names))

    def each(self, names: Selection) -> list[Hashable]:
        """A selection as a list, which unlike an iterator can be gone through twice."""
        if names is None:
            return []
        if isinstance(names, list):
            return names.copy()
        is_label = isinstance(names, tuple) and can_be_name(names) and names in self._exact
        if is_label or not is_collection(names):
            return [cast(Hashable, names)]
        return list(names)

    def require_distinct(self) -> None:
        """Raise `InputError` if two labels are equal."""
        if len(self._exact) == len(self.labels):
            return
        for place, label in enumerate(self.labels):
            if (last := self._exact[label]) != place:
                raise InputError(
                    f"{self.noun}s {place + 1} and {last + 1} are both named '{label}'"
                )
