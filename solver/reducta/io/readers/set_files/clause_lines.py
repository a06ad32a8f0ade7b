"""A clause on each line. Any text splits into such lines, so a guess at this format is checked."""

from reducta.io.readers.set_files.lookalikes import require_clauses
from reducta.io.readers.set_files.sets import sets_in
from reducta.io.readers.source import Source
from reducta.problems.clauses import Clauses


def read(source: Source) -> Clauses:
    """Read the names on each line as a clause.

    Raises:
        InputError: If the text looks like something else, and the user has not named its format.
    """
    clauses = sets_in(source)
    if source.options.input_format is None:
        require_clauses(source, clauses)
    if source.options.as_ == "set-cover":
        source.notes.append("each line is read as an object, and lists the items that cover it")
    return Clauses(clauses.as_incidence())
