"""Spellings that may have been meant otherwise than they were read, and what to say of them."""

import re
import warnings
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from reducta.common.dialect import option
from reducta.data import numerals

Doubt = Literal[
    "merged", "word", "mixed", "stray", "error", "star", "comma taken", "case", "date", "comma"
]
# For each kind of doubt that a column raises, an example.
Doubts = dict[Doubt, str]

_DATE = (
    r"^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}"
    r"|\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d{1,2},? \d{4})"
)
# With fewer numbers than this, a word among them is just another category, as in 1, 2, more.
_FEWEST_NUMBERS = 3
# Parsing dates is slow, and one example is enough.
_MOST_DATES, _MOST_TWINS = 5000, 100


def explained(doubt: Doubt, example: str) -> str:
    """What was done about a doubt, and the option that does otherwise."""
    return {
        "merged": f"spellings such as {example} are one number; {option('text')} keeps them apart",
        "word": f"{example} is read as a word; {option('na', example)} makes it missing",
        "mixed": f"numbers, but compared as text because of a cell such as '{example}'; "
        f"{option('na')} makes that missing",
        "stray": f"a measurement, in which a word such as '{example}' is its own value",
        "error": f"a spreadsheet's error such as {example} is read as missing",
        "star": f"a lone * is read as missing; {option('as_is', True)} keeps it as a value",
        "comma taken": f"{example} is taken to have a decimal comma, which moves no cut; "
        f"{option('decimal')} says otherwise",
        "case": f"values such as {example} differ only in letter case, width or a full stop, "
        "and stay distinct",
        "date": f"{example} look like one date in two spellings, and stay distinct",
        "comma": f"{example} may have a decimal comma or thousands, so it is read as text; "
        f"{option('decimal')} says which",
    }[doubt]


def doubts_about_words(words: Any, numeric_gaps: Sequence[str], as_text: bool) -> Doubts:
    """The doubts about a column that is read as text.

    Args:
        words: Its distinct values, as Arrow text.
        numeric_gaps: The spellings that would be missing among numbers.
        as_text: Whether the user or the file said that it is text.
    """
    doubts: Doubts = {}
    gaps = words.filter(pc.is_in(words, pc.cast([*numeric_gaps, "None"], words.type)))
    if len(gaps):
        doubts["word"] = str(gaps[0])
    if not as_text and (strays := [each for each in _strays(words) if each not in numeric_gaps]):
        doubts["mixed"] = strays[0]
    folded = pc.utf8_lower(numerals.normalized(words, "NFKC"))
    folded = pc.utf8_rtrim(folded, ".").dictionary_encode()
    if len(folded.dictionary) < len(words):
        doubts["case"] = " and ".join(_twins(words, pd.Series(folded.indices.to_numpy()))[0])
    if twins := _date_in_two_spellings(words[:_MOST_DATES]):
        doubts["date"] = twins
    return doubts


def _strays(words: Any) -> list[str]:
    """The one or two words that keep a column from being numbers, if that is so."""
    numeric = pc.match_substring_regex(words, f"^({numerals.NUMBER.pattern})$")
    if (pc.sum(numeric).as_py() or 0) < max(_FEWEST_NUMBERS, len(words) - 2):
        return []
    return list(words.filter(pc.invert(numeric)).tolist())


def _twins(words: Any, keys: "pd.Series[Any]") -> list[tuple[str, str]]:
    """Some pairs of words that have the same key."""
    later = np.flatnonzero(keys.duplicated() & keys.notna())[:_MOST_TWINS]
    return [(str(words[int(np.argmax(keys == keys[at]))]), str(words[at])) for at in later]


def _date_in_two_spellings(words: Any) -> str | None:
    dates = words.filter(pc.match_substring_regex(words, _DATE))
    if len(dates) < 2:
        return None

    def parsed(form: str, day_first: bool) -> "pd.Series[Any]":
        with warnings.catch_warnings(action="ignore"):
            times = pd.to_datetime(
                dates.tolist(), format=form, dayfirst=day_first, errors="coerce", utc=True
            )
        return pd.Series(times)

    standard = parsed("ISO8601", day_first=False)
    for day_first in (True, False):
        for twins in _twins(dates, standard.fillna(parsed("mixed", day_first))):
            # 13/01/2024 and 2024-01-13 differ in spelling; 01/02/2024 and 02/01/2024 are two dates.
            if len({re.sub(r"\d", "0", twin) for twin in twins}) > 1:
                return " and ".join(twins)
    return None
