"""Tell a line of prose, above a table or below it, from a row of data that is short or has gaps."""

from enum import Enum, auto

from reducta.io.readers.layout import wording
from reducta.io.readers.layout.body import Body, ColumnSample
from reducta.io.readers.layout.header import SURELY_NAMES
from reducta.io.readers.layout.rows import Row, filled, has_width

# How many words a line must have beyond the longest value of its column to be taken for prose,
_SENTENCE = 4
_PHRASE = 2  # and how many are enough if an empty line sets it apart.
_SHORTEST_WORD = 3  # fewer letters may be what is left of "NaN" in a file that was cut off


class Verdict(Enum):
    """What a line is."""

    DATA = auto()  # Some of it is like the table's rows.
    UNKNOWN = auto()  # Nothing speaks for it or against it.
    DOUBTFUL = auto()  # Only the user can tell.
    REMARK = auto()


def verdict(row: Row, body: Body, apart: bool) -> Verdict:
    """Judge a trimmed row that is not blank.

    Args:
        row: The row.
        body: The table's rows.
        apart: Whether an empty line lies between the row and the table.
    """
    cells = row[1]
    text = wording.opening(cells, body.spaced)
    place = next(place for place, cell in enumerate(cells) if cell)
    if place >= body.width:
        return Verdict.UNKNOWN
    if wording.is_remark(text) and not _has_remarks(body, row, place):
        return Verdict.DOUBTFUL if _goes_on_as_data(row, body) and not apart else Verdict.REMARK
    if any(body.fits(row, place) for place, _ in body.judged(row)) or body.width == 1:
        return Verdict.DATA
    if has_width(cells, body.width) and len(filled(cells)) > 1:
        return _of_several_cells(row, body, apart)
    if body.spaced:
        is_sentence = apart or text.endswith(".") or wording.is_labelled(text)
        return Verdict.REMARK if len(cells) > 1 and is_sentence else Verdict.UNKNOWN
    if any(any(body.column(before).counts) for before in range(place)):
        return Verdict.DATA  # Prose starts in the table's first column.
    return _of_text(row, place, body, apart)


def is_prose(row: Row, body: Body, apart: bool) -> bool:
    """Judge a line by its wording alone, in a table whose rows need not be like each other.

    Args:
        row: A trimmed row that is short, or has only one filled cell.
        body: The table's rows, whose first cells are names.
        apart: Whether an empty line lies between the row and the table.
    """
    cells = row[1]
    text = wording.opening(cells, body.spaced)
    if wording.is_remark(text) or wording.is_labelled(text):
        return True
    if body.spaced:
        return apart or text.endswith(".")
    excess = len(text.split()) - body.column(0).most_words
    if has_width(cells, body.width):  # It may be an item with no value, or a block with no mark.
        return excess >= (1 if apart else _PHRASE)
    return excess > 0 or (apart and len(cells) == 1)


def _goes_on_as_data(row: Row, body: Body) -> bool:
    """Whether the cells after the first fit the table, beyond the year in "Source: Smith, 2020"."""
    others = [place for place, _ in body.judged(row)[1:]]
    if not others or not has_width(row[1], body.width):
        return False
    if not all(body.fits(row, place) for place in others):
        return False
    return len(others) > 1 or body.width == 2 or body.recurs(row, others[0])


def _has_remarks(body: Body, row: Row, place: int) -> bool:
    """Whether other rows are worded so too, as in a column of links."""
    if body.spaced:
        openings = [wording.opening(cells, True) for cells in body.rows if cells != row[1]]
    else:
        openings = [cells[place] for cells in body.rows if cells != row[1]]
    return any(map(wording.is_remark, openings))


def _of_several_cells(row: Row, body: Body, apart: bool) -> Verdict:
    """A row of the table's length in which nothing fits is never dropped unasked."""
    words = body.words_among_numbers(row)
    if len(set(words)) > 1:
        return Verdict.DOUBTFUL
    if _is_like_sentence(row, body):
        return Verdict.DOUBTFUL
    has_gaps = len(filled(row[1])) < body.width
    if apart and (words or has_gaps or body.chance_of_data(row) < SURELY_NAMES):
        return Verdict.DOUBTFUL
    return Verdict.DATA


def _is_long(text: str, column: ColumnSample) -> bool:
    """Whether a text has far more words than any value of the column."""
    return len(text.split()) - column.most_words >= max(_SENTENCE, column.most_words)


def _is_like_sentence(row: Row, body: Body) -> bool:
    """Whether a row reads as a sentence that its spaces or commas have cut into cells."""
    if not body.spaced:
        others = ColumnSample([cells[0] for cells in body.rows if cells != row[1]])
        return _is_long(row[1][0], others)
    others_are = any(_has_form_of_sentence(cells) for cells in body.rows if cells != row[1])
    return _has_form_of_sentence(row[1]) and not others_are


def _has_form_of_sentence(words: list[str]) -> bool:
    has_capital = words[0].isalpha() and words[0].istitle() and words[1].islower()
    return has_capital or words[-1].endswith(".") or wording.is_labelled(" ".join(words))


def _of_text(row: Row, place: int, body: Body, apart: bool) -> Verdict:
    text, column = row[1][place], body.column(place)
    words = len(text.split())
    excess = words - column.most_words
    if _is_long(text, column):
        return Verdict.REMARK
    if column.most_words == 1 and wording.is_labelled(text):
        return Verdict.REMARK
    if len(filled(row[1])) > 1:  # It may be a header, or a row, with a cell too few or too many.
        return Verdict.REMARK if apart and excess >= _PHRASE else Verdict.UNKNOWN
    if len(text) >= _SHORTEST_WORD and body.words_among_numbers(row):
        is_padded_word = words == 1 and has_width(row[1], body.width)
        return Verdict.DOUBTFUL if is_padded_word and not apart else Verdict.REMARK
    if apart and excess >= _PHRASE:
        return Verdict.REMARK
    if excess >= _PHRASE or (apart and words > 1):
        return Verdict.DOUBTFUL
    return Verdict.UNKNOWN
