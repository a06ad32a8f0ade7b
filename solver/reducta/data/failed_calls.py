"""Notice the code by which a table of genotypes marks a failed call, such as `NN`, `--` or `-1`.

Read as a value, it tells two samples apart where nothing is known, so a panel of markers would
rest on failures. The same spellings are real values elsewhere: -1 beside 0 and 1, and NN beside MM
and MN. So the table's other values must be those of genotypes, in a notation that has the code.

One genotype that is written both as `AG` and as `GA` misleads in the same way, and is noticed too.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from reducta.common.dialect import option
from reducta.common.names import counted
from reducta.data.cells import Cells, WideColumns, text_of
from reducta.data.column import Column
from reducta.data.values import among


class _Notation(NamedTuple):
    """One way to write genotypes.

    Attributes:
        call: What a genotype looks like.
        needed: The genotypes that must occur, to tell it from other data.
        failures: The codes of a failed call that go with it.
    """

    call: re.Pattern[str]
    needed: tuple[str, ...]
    failures: tuple[str, ...]


_ANYWHERE = ("-", "--", "---", ".", "NC", "NoCall", "No Call", "failed")
_PAIRS = ("NN", "N", "N/N", "N:N", "-/-", "./.", "00", "0 0", "??", "-1", "-9")
_NOTATIONS = [
    # How many copies of an allele there are.
    _Notation(re.compile("[012]"), ("0", "1", "2"), ("-1", "-9", "-99", "-999", "N", *_ANYWHERE)),
    # Two bases, an insertion and a deletion, or the alleles A and B.
    _Notation(re.compile("[ACGT][/|: ]?[ACGT]|[ID]{2}|[AB]/?[AB]"), (), (*_PAIRS, *_ANYWHERE)),
    # The numbers of two alleles, as in VCF.
    _Notation(re.compile(r"\d[/|]\d"), (), ("./.", ".|.", *_ANYWHERE)),
    # The offspring of a cross: as parent A or B, heterozygous, or (C and D) only not as one parent.
    _Notation(re.compile("[ABHCD]"), ("A", "H"), ("U", "N", *_ANYWHERE)),
    # One base, or the IUPAC letter for two different ones.
    _Notation(re.compile("[ACGTRYSWKM]"), ("R", "Y"), ("N", *_ANYWHERE)),
]
_COLUMNS_JUDGED = 100  # enough to show a table's notation
_FEWEST_COLUMNS = 3  # fewer may look like genotypes by chance
_MOST_VALUES = 16  # of one marker, with every pair of bases
_NEARLY_ALL = 0.9  # a few markers may have a stray cell, and a few columns may be no markers
_MOST_FAILED = 0.25  # a code that is commoner than this is more likely a value


def about_failed_calls(columns: Sequence[Column], cells: Sequence[Cells]) -> list[str]:
    """Notes on any such codes that are not yet read as missing, and on alleles in both orders.

    Args:
        columns: The items.
        cells: The cells that they were read from.
    """
    judged = columns[:: max(1, len(columns) // _COLUMNS_JUDGED)]
    notation = _notation_of(judged)
    if notation is None:
        return []
    return [*_about_codes(notation, judged, cells), *_about_order(notation, judged)]


def _about_order(notation: _Notation, judged: Sequence[Column]) -> list[str]:
    """A note on the first marker that has the same two alleles in both orders."""
    for column in judged:
        if column.distinct > _MOST_VALUES:
            continue
        # A bar between two alleles says that they are phased, so their order is meant.
        calls = {text for text in _texts(column) if notation.call.fullmatch(text)}
        for call in sorted(calls):
            if "|" not in call and call < call[::-1] and call[::-1] in calls:
                return [
                    f"column '{column.name}' has both '{call}' and '{call[::-1]}', which tell "
                    "objects apart; if they are one genotype, write each call in one order"
                ]
    return []


def _texts(column: Column) -> set[str]:
    return {text_of(value).strip() for value in column.values.tolist()}


def _about_codes(
    notation: _Notation, judged: Sequence[Column], cells: Sequence[Cells]
) -> list[str]:
    """A note on the notation's codes of failure that occur, unless they are too common for that."""
    gaps = {gap for column in judged for gap in column.gaps}
    counts = _counts(cells, [code for code in notation.failures if code not in gaps])
    total = len(cells) * len(cells[0].codes)
    if not counts or counts.total() > _MOST_FAILED * total:
        return []
    found = counts.most_common()
    named = " and ".join(f"'{code}' ({counted(count, 'cell')})" for code, count in found)
    options = [option("na", code) for code, _ in found]
    if len(found) > 1 and not options[0].startswith("-"):  # A keyword can be given only once.
        options = [option("na", [code for code, _ in found])]
    return [
        f"{named} may mark a failed call, but tells objects apart as any value does; "
        f"if so, give {' '.join(options)} and {option('missing', 'any')}"
    ]


def _notation_of(columns: Sequence[Column]) -> _Notation | None:
    """The notation that nearly all the columns are in, if there is one."""
    few = [column for column in columns if column.distinct <= _MOST_VALUES]
    if len(few) < max(_FEWEST_COLUMNS, _NEARLY_ALL * len(columns)):
        return None
    values = [_texts(column) for column in few]
    for notation in _NOTATIONS:
        calls = {text for text in set().union(*values) if notation.call.fullmatch(text)}
        allowed = calls.union(notation.failures)
        fitting = sum(own <= allowed and not own.isdisjoint(calls) for own in values)
        if fitting >= _NEARLY_ALL * len(columns) and calls.issuperset(notation.needed):
            return notation
    return None


def _counts(columns: Sequence[Cells], codes: list[str]) -> Counter[str]:
    """How many cells hold each of those codes that occur."""
    parts = columns.in_use() if isinstance(columns, WideColumns) else columns
    counts: Counter[str] = Counter()
    for part in parts:
        texts = pc.utf8_trim_whitespace(Cells(*part).texts())
        for place in np.flatnonzero(among(texts, codes)).tolist():
            counts[str(texts[place])] += int(np.count_nonzero(part.codes == place))
    return +counts
