"""The options that say how data is read and what its reducts mean, declared once.

The keywords of `read`, the command line's options and the `[read]` table of a job are all made
from this one dataclass, so a new option is one new field. `--help` shows them in the order of the
fields, so those that most people need come first.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, Literal, NamedTuple, get_args, get_origin

from reducta.common.choices import DecimalMark, Discretize, InputFormat, Missing, Preserve
from reducta.common.names import Selection, can_be_name, one_of
from reducta_encodings.runtime.errors import InputError

# What a value looks like where it is typed as text, if it is not a Literal's choice.
Form = Literal["flag", "yes or no", "number", "share", "word", "name", "names", "words", "widths"]
BlockShape = Literal["balls", "intervals"]


class About(NamedTuple):
    """What is said of an option wherever it is offered.

    Attributes:
        form: What its value looks like: a `Form`, or a `Literal` of its choices.
        metavar: The word that stands for the value in `--help`.
        help: What it does, in whole sentences.
        of_file: Whether it is about the file. The others are about the data, whatever its format.
    """

    form: Any
    metavar: str | None
    help: str
    of_file: bool

    @property
    def choices(self) -> tuple[Any, ...]:
        """The values that it may have; empty if it may have any."""
        return get_args(self.form) if get_origin(self.form) is Literal else ()


def _about(form: Any, metavar: str | None, help: str, *, of_file: bool = False) -> dict[str, About]:
    return {"about": About(form, metavar, help, of_file)}


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How to read data. None, or False for a flag, leaves the choice to the data or the default."""

    decision: Hashable = field(
        default=None,
        metadata=_about(
            "name",
            "COLUMN",
            "This column holds the outcome, such as a diagnosis (the decision). By default it is "
            "the one that the file or a saved model declares, or else the last.",
        ),
    )
    no_decision: bool = field(
        default=False,
        metadata=_about(
            "flag",
            None,
            "Treat no column as the outcome, so that every row must be told from every other (a "
            "reduct is then a key).",
        ),
    )
    index: Hashable = field(
        default=None, metadata=_about("name", "COLUMN", "Take the rows' names from this column.")
    )
    drop: Selection = field(
        default=None,
        metadata=_about(
            "names", "COLUMNS", "Leave these columns out, as if the file did not have them."
        ),
    )
    missing: Missing | None = field(
        default=None,
        metadata=_about(
            Missing,
            "RULE",
            "Say what a missing value matches. With 'value', the default, it matches only other "
            "missing values. With 'any', it matches all.",
        ),
    )
    preserve: Preserve | None = field(
        default=None,
        metadata=_about(
            Preserve,
            "WHAT",
            "Say what to keep where rows look alike but differ in outcome. The default, "
            "'positive-region', keeps every certain row certain. 'generalized-decision' keeps "
            "each row's possible outcomes, and 'pairs' keeps apart all rows that differ in "
            "outcome and in some column.",
        ),
    )
    tolerance: Mapping[Any, Any] | float | None = field(
        default=None,
        metadata=_about(
            "widths",
            "[COLUMN=]EPS",
            "Let numbers match if they differ by at most EPS. Repeat it for each column, or name "
            "no column to mean them all.",
        ),
    )
    radius: float | str | None = field(
        default=None,
        metadata=_about(
            "share",
            "SHARE",
            "Let numbers match if they differ by at most this share of their column's range, such "
            "as 0.05 or 5% (a neighbourhood rough set).",
        ),
    )
    discretize: Discretize | None = field(
        default=None,
        metadata=_about(
            Discretize,
            "METHOD",
            "Cut numbers into intervals: of equal counts ('quantile'), of equal length ('width'), "
            "where the outcome changes ('mdl'), or at few places that lose nothing ('cuts'). For "
            "measurements in a table with an outcome, 'auto' is the default: 'mdl', and more cuts "
            "until nothing is lost.",
        ),
    )
    bins: int | None = field(
        default=None,
        metadata=_about(
            "number",
            "N",
            "Make N intervals, and cut only columns with more than N values. The default is 3. "
            "For 'auto' it is 20, and says only which columns are cut.",
        ),
    )
    as_is: bool = field(
        default=False,
        metadata=_about(
            "flag",
            None,
            "Cut no measurement into intervals, and set no column of names or serial numbers "
            "aside (an identifier).",
        ),
    )
    text: Selection = field(
        default=None,
        metadata=_about(
            "names", "COLUMNS", "Treat these columns as categories, even if they hold numbers."
        ),
    )
    type: int | None = field(
        default=None,
        metadata=_about(
            "number",
            "1..7",
            "Choose the pair of approximation operators that a covering's reduct keeps. The "
            "default is 5.",
        ),
    )
    blocks: BlockShape | None = field(
        default=None,
        metadata=_about(
            BlockShape,
            "SHAPE",
            "Turn a table's numbers into overlapping groups of rows (a covering): 'balls' around "
            "each row, or 'intervals' of each column.",
        ),
    )
    bin_overlap: float | str | None = field(
        default=None,
        metadata=_about(
            "share",
            "SHARE",
            "Let each of those intervals have this share of its length in common with the next. "
            "The default is 0.25.",
        ),
    )
    as_: str | None = field(
        default=None,
        metadata=_about(
            "word",
            "KIND",
            "Read the file as a 'table' of values, a 'set-cover' (which columns cover which "
            "rows), a 'covering' (overlapping groups of rows), a 'family' of coverings, or "
            "'clauses' (sets that must each be met). By default the file decides. "
            "select and rules need a table.",
            of_file=True,
        ),
    )
    sheet: str | None = field(
        default=None,
        metadata=_about(
            "name",
            "NAME",
            "Read this sheet of a workbook. By default it is the first with a table.",
            of_file=True,
        ),
    )
    header: bool | None = field(
        default=None,
        metadata=_about(
            "yes or no",
            None,
            "Say whether the first row names the columns. By default its cells decide.",
            of_file=True,
        ),
    )
    skip: int | None = field(
        default=None, metadata=_about("number", "N", "Pass over N lines at the top.", of_file=True)
    )
    skip_footer: int | None = field(
        default=None,
        metadata=_about("number", "N", "Pass over N lines at the bottom.", of_file=True),
    )
    transpose: bool = field(
        default=False,
        metadata=_about(
            "flag",
            None,
            "Swap rows and columns, for a file that has a column for each sample.",
            of_file=True,
        ),
    )
    long: Selection = field(
        default=None,
        metadata=_about(
            "names",
            "OBJECT,ITEM",
            "Read a list of pairs from these two columns: what is covered, and what covers it. It "
            "is a set cover unless you ask for a covering. Join columns that name an object "
            "together with a plus sign, as in file+line,test.",
        ),
    )
    na: str | Iterable[Any] | None = field(
        default=None,
        metadata=_about(
            "words", "TEXT", "Take this text for a missing value too. Repeat it for several."
        ),
    )
    separator: str | None = field(
        default=None,
        metadata=_about(
            "word",
            "CHARACTER",
            "Split cells at this character, or at 'tab' or 'space'. By default the file decides.",
            of_file=True,
        ),
    )
    decimal: DecimalMark | None = field(
        default=None,
        metadata=_about(
            DecimalMark, "MARK", "Take '.' or ',' for the decimal mark, where that is in doubt."
        ),
    )
    encoding: str | None = field(
        default=None,
        metadata=_about(
            "word",
            "NAME",
            "Read text in this encoding, if it is not Unicode or Windows-1252.",
            of_file=True,
        ),
    )
    input_format: InputFormat | None = field(
        default=None,
        metadata=_about(
            "word",
            "FORMAT",
            "Read this format, if the file's content and name mislead. It is one of "
            f"{', '.join(get_args(InputFormat))}.",
            of_file=True,
        ),
    )

    def given(self) -> dict[str, Any]:
        """The options that do not have their default, by keyword."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: value for each, value in values if value is not each.default}

    def check(self) -> None:
        """Refuse a value of the wrong form. Whether it suits the data shows only on reading."""
        for keyword, value in self.given().items():
            about, name = ABOUT[keyword], keyword.rstrip("_")
            if value is None:
                continue
            if about.choices:
                one_of(value, about.choices, name)
            elif about.form in ("flag", "yes or no") and not _is_boolean(value):
                raise InputError(f"{name} must be True or False, not {value!r}")
            elif about.form == "number" and (
                isinstance(value, bool) or not isinstance(value, Integral)
            ):
                raise InputError(f"{name} must be a whole number, not {value!r}")
            elif about.form == "word" and (not isinstance(value, str) or "\0" in value):
                raise InputError(f"{name} must be text, not {value!r}")


def _is_boolean(value: object) -> bool:
    """NumPy's Booleans count too, and so do 0 and 1."""
    return can_be_name(value) and value in {True, False}


ABOUT: dict[str, About] = {each.name: each.metadata["about"] for each in fields(ReadingOptions)}

# Rows that are only to be decided have no meaning to choose, since their model has fixed it.
FOR_NEW_ROWS = (
    *(keyword for keyword, about in ABOUT.items() if about.of_file and keyword != "as_"),
    *("index", "decimal", "na", "decision"),
)
