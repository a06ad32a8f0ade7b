"""`read`: open a file as a table, a covering or clauses."""

import inspect
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ParamSpec, Protocol

from reducta.api.kinds import problem_of, require_kind
from reducta.common.names import suggestion
from reducta.common.reading_options import ABOUT, ReadingOptions
from reducta.data.sheet import Sheet
from reducta.io.files import require_file_name
from reducta.io.readers import formats, orientation
from reducta.io.readers.naming import naming
from reducta.io.readers.source import Source
from reducta.problems.problem import Problem
from reducta_encodings.runtime.errors import InputError

File = str | os.PathLike[str]
Keywords = ParamSpec("Keywords")


class _Reading(Protocol[Keywords]):
    """The type of `read`. `Concatenate` would say the same, but would forbid `read(path=...)`."""

    def __call__(
        self, path: File, *args: Keywords.args, **keywords: Keywords.kwargs
    ) -> Problem: ...


def _with_keywords_of(
    options: Callable[Keywords, ReadingOptions],
) -> Callable[[Callable[..., Problem]], _Reading[Keywords]]:
    """Show `help`, editors and type checkers the options' fields in place of `**keywords`."""

    def decorate(function: Any) -> Any:
        own = inspect.signature(function)
        keywords = inspect.signature(options).parameters.values()
        function.__signature__ = own.replace(parameters=[own.parameters["path"], *keywords])
        return function

    return decorate


@_with_keywords_of(ReadingOptions)
def read(path: File, **keywords: Any) -> Problem:
    """Read a file as a table, a covering or clauses. The keywords are the command line's options.

    Args:
        path: The file, which may be gzipped, or "-" for standard input.
        as_: "table", "covering", "family", "set-cover" or "clauses". By default the file decides.
        input_format: The file's format. By default its content and its name decide.
        header: Whether the first row names the columns. By default its cells decide.
        skip: How many lines to pass over at the top.
        skip_footer: How many lines to pass over at the bottom.
        transpose: Whether the file has the items in its rows. Its first column then becomes the
            header, and its header names the objects. `drop` may then name the file's own columns.
        separator: The character between cells or names, or the word "tab" or "space".
        encoding: The text's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        sheet: The sheet of a workbook. By default it is the first that holds a table.
        index: The column that names the objects.
        drop: Columns or blocks to leave out.
        long: For a set cover or a covering with a pair on each row, the column of the objects and
            then that of the items. The first may be several, as in `"file+line"`.
        decimal: The decimal mark, "." or ",", where it is in doubt.
        na: Further spellings of a missing value.
        text: Columns to compare as text, not as numbers.
        decision: The column to decide. By default it is the one that the file declares, or else
            the last.
        no_decision: Whether to have no decision, so that a reduct tells all the rows apart.
        preserve: What a reduct keeps of the decision, as for `Table`.
        missing: "value" if a missing value is a value of its own, or "any" if it matches any.
        tolerance: How close numbers must be to match: one width, or a mapping by column.
        radius: The same for all numeric columns, as a share of each one's range: 0.05, or "5%".
        as_is: Whether to cut no measurement, and set no identifier aside.
        discretize: How to cut numeric columns, as for `Table`.
        bins: Only columns with more values than this are cut, as for `Table`. With `blocks`, the
            number of intervals.
        blocks: "balls" or "intervals", to make a covering or a family from a table's numbers, as
            `covering_from` and `family_from` do.
        bin_overlap: The share of each such interval that the next one has too.
        type: From 1 to 7, the operators that a covering's reduct keeps. The default is 5.

    Returns:
        A `Table`, a `Covering`, a `CoveringFamily`, a `SetCover` or `Clauses`. Its `notes` say what
        was skipped or assumed.

    Raises:
        InputError: If the file cannot be read as asked, or a keyword is unknown or does not apply.

    Example:
        >>> import pathlib, tempfile, reducta
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "flu.csv")
        ...     _ = path.write_text("fever,cough,flu\\nyes,no,yes\\nno,no,no\\nno,yes,no\\n")
        ...     table = reducta.read(path)
        >>> table.items, table.dependency
        (('fever', 'cough'), 1.0)
    """
    require_file_name(path, "read")
    options = options_of(keywords)
    source = Source(path, options)
    with naming(path):
        require_kind(options.as_)
        name = formats.format_of(source)
        content = formats.content_of(source, name)
        if isinstance(content, Sheet):
            content.notes += orientation.hints(content, options)
            if content.transposition:
                options = replace(options, drop=content.transposition.drop or None)
        problem = problem_of(content, options)
    if isinstance(content, Sheet) and problem.decision_column:
        problem.note(orientation.about_decision(content, problem.decision_column.name, options))
    problem.note(source.notes)
    problem.source = {"file": str(path), "format": name, **problem.source}
    return problem


def options_for_frame(keywords: dict[str, Any], function: str) -> ReadingOptions:
    """As `options_of`, for a function that takes a frame, and so nothing that is about files."""
    known = [keyword for keyword, about in ABOUT.items() if not about.of_file]
    known = [keyword for keyword in known if keyword not in ("long", "no_decision")]
    for keyword in keywords:
        if keyword not in known:
            raise InputError(f"{function} has no keyword '{keyword}'; {suggestion(keyword, known)}")
    return options_of(keywords)


def options_of(keywords: dict[str, Any]) -> ReadingOptions:
    """A caller's keywords as options. Raises `InputError` if one is unknown or unusable."""
    given: dict[str, Any] = {}
    for keyword, value in keywords.items():
        if keyword not in ABOUT:
            raise InputError(f"read has no keyword '{keyword}'; {suggestion(keyword, [*ABOUT])}")
        if value is not None:
            # Both the reader and the table go through an option's values.
            given[keyword] = list(value) if isinstance(value, Iterator) else value
    options = ReadingOptions(**given)
    options.check()
    return options
