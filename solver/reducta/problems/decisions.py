"""What the items can say of a decision, and what an answer must keep of that, in plain words.

A table and a family of coverings say the same things, of rows or of objects.
"""

from collections.abc import Hashable

from reducta.common.choices import Preserve
from reducta.common.names import counted
from reducta.problems.problem import Purpose

# With four digits, a share above this would be shown as the whole, which means no exception.
_JUST_UNDER_ONE = 0.9999


def dependency_in_words(dependency: float) -> str:
    """γ to four digits, which is shown as 1 only if it is."""
    return f"γ = {min(dependency, _JUST_UNDER_ONE):.4g}" if dependency < 1 else "γ = 1"


def about_dependency(decision: Hashable, decided: int, total: int, noun: str, thing: str) -> str:
    """For how many objects the items settle the decision.

    Args:
        decision: Its name.
        decided: How many objects lie in the positive region.
        total: How many objects there are.
        noun: What an item is called.
        thing: What an object is called.
    """
    share = "every " + thing if total == 1 else f"all {counted(total, thing)}"
    if decided < total:
        share = f"{decided:,} of the {counted(total, thing)}"
    gamma = dependency_in_words(decided / total)
    return f"the {noun}s decide '{decision}' for {share} (dependency {gamma})"


def about_conflicts(
    preserve: Preserve, dependency: float | None, noun: str, thing: str
) -> list[str]:
    """A line on what a reduct does about the objects that conflict, if there are any.

    Without them every choice of `preserve` asks the same, so none is named.
    """
    if dependency is None or dependency == 1:
        return []
    kept = {
        "positive-region": "a reduct need not decide them",
        "generalized-decision": f"a reduct must add no possible decision to any {thing}",
        "pairs": f"a reduct must still tell decisions apart wherever the {noun}s do",
    }
    rest = "the rest look" if dependency else "they all look"
    conflict = f"{rest} just like {thing}s with another decision"
    return [f"{conflict}; {kept[preserve]} (preserve {preserve})"]


def purpose_of(decision: Hashable, preserve: Preserve, noun: str, thing: str) -> Purpose:
    """What a reduct is enough for, where there is a decision. See `about_dependency`."""
    whole = f"all the {noun}s do"
    if preserve == "positive-region":
        words = f"decide '{decision}' for as many {thing}s as {whole}"
    elif preserve == "generalized-decision":
        words = f"narrow '{decision}' down for each {thing} as far as {whole}"
    else:
        return Purpose(f"tell apart {thing}s that differ in '{decision}' as well as {whole}")
    return Purpose(words, f"{preserve} reduct")
