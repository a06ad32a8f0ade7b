"""Whether the user has asked for sets of items. Text that declares nothing is then no table."""

from reducta.common.dialect import option
from reducta.common.reading_options import ReadingOptions


def wants_sets(options: ReadingOptions) -> bool:
    """Whether each row should be a set: a clause, or the items that cover an object."""
    return options.as_ in ("clauses", "set-cover") and options.long is None


def other_forms_of_cover() -> str:
    """What to try with a file that should hold a set cover, and is no cross table."""
    return (
        f"If each row is a pair, name the column of the objects and that of the items in "
        f"{option('long')}; if each line lists the items that cover one object, give "
        f"{option('input_format', 'sets')}"
    )
