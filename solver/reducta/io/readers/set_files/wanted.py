"""Whether the user has asked for sets of items. Text that declares nothing is then no table."""

from reducta.common.reading_options import ReadingOptions


def wants_sets(options: ReadingOptions) -> bool:
    """Whether each row should be a set: a clause, or the items that cover an object."""
    return options.as_ in ("clauses", "set-cover") and options.long is None
