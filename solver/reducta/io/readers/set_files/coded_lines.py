"""Lines of words as arrays, so that a file of millions of entries makes no Python object for each.

Every word is a code into the distinct words. A reader checks and converts each distinct word once,
and looks the results up by code.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reducta.common.limits import require_sets, require_words
from reducta.data.incidence import Incidence, usual_order
from reducta.io.readers.numerals import MOST_DIGITS
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets.lists import starts_of

# Patterns for `CodedLines.numbers`.
COUNT = rf"0*[0-9]{{1,{MOST_DIGITS}}}"
POSITIVE = rf"[1-9][0-9]{{0,{MOST_DIGITS - 1}}}"
# What `numbers` gives for a word that is no number. It lies below every number that is read.
NO_NUMBER = -(10**MOST_DIGITS)
# So many characters are split between two looks at the clock and at the limit.
_PIECE = 1 << 22
LISTS_OF_WORDS = pa.large_list(pa.large_string())


@dataclass(frozen=True)
class CodedLines:
    """Line i has the words `distinct[codes[starts[i]:starts[i + 1]]]`.

    Attributes:
        line_numbers: The number of each line in its text, from 1.
        starts: Where each line's words begin and, last, where they all end.
        codes: For each word, its place in `distinct`.
        distinct: An Arrow array of the words, in order of first appearance.

    Example:
        >>> lines = CodedLines.of_text("# note\\n7 a\\n\\na\\n", comments=("#",))
        >>> lines.first(2), lines.line_numbers.tolist(), lines.codes.tolist()
        ([['7', 'a'], ['a']], [2, 4], [0, 1, 1])
    """

    line_numbers: Array
    starts: Array
    codes: Array
    distinct: Any

    @classmethod
    def of_text(cls, text: str, separator: str = " ", comments: Sequence[str] = ()) -> "CodedLines":
        """Split the lines that hold a word and are no comment. Quotes mean nothing here.

        Args:
            text: The text, with line feeds as its line endings.
            separator: What stands between words. A space stands for any white space.
            comments: What a line of comment may start with.

        Raises:
            InputError: If there are more words than the limit.
        """
        sizes, words, count = [], [], 0
        for piece in _pieces(text):
            poll()
            lines = pc.split_pattern(pa.array([piece], pa.large_string()), "\n").flatten()
            piece_sizes, piece_words = _split(lines, separator, comments)
            sizes.append(piece_sizes)
            words.append(piece_words)
            count += len(piece_words)
            require_words(count)
        all_sizes = np.concatenate(sizes)
        filled = np.flatnonzero(all_sizes)
        return cls._coded(filled + 1, all_sizes[filled], words)

    @classmethod
    def of_lists(cls, lists: Sequence[Sequence[str]]) -> "CodedLines":
        """From the words of each line. An empty list is a line too."""
        return cls.of_arrays([pa.array(lists, LISTS_OF_WORDS)])

    @classmethod
    def of_arrays(cls, arrays: Sequence[Any]) -> "CodedLines":
        """The same from one or more Arrow arrays of the type `LISTS_OF_WORDS`."""
        sizes = np.concatenate([np.asarray(pc.list_value_length(each)) for each in arrays])
        return cls._coded(np.arange(1, len(sizes) + 1), sizes, [each.flatten() for each in arrays])

    @classmethod
    def _coded(cls, line_numbers: Array, sizes: Array, words: Iterable[Any]) -> "CodedLines":
        coded = pa.chunked_array(words, pa.large_string()).dictionary_encode().combine_chunks()
        return cls(line_numbers, starts_of(sizes), np.asarray(coded.indices), coded.dictionary)

    def __len__(self) -> int:
        """How many lines there are."""
        return len(self.line_numbers)

    def sizes(self) -> Array:
        """How many words each line has."""
        return np.diff(self.starts)

    def between(self, first: int, end: int) -> "CodedLines":
        """The lines at the places from `first` up to `end`. The distinct words stay as they are."""
        starts = self.starts[first : end + 1]
        codes = self.codes[starts[0] : starts[-1]]
        return CodedLines(self.line_numbers[first:end], starts - starts[0], codes, self.distinct)

    def words(self, line: int) -> list[str]:
        """The words of the line at this place."""
        codes = self.codes[self.starts[line] : self.starts[line + 1]]
        words: list[str] = self.distinct.take(codes).tolist()
        return words

    def first(self, count: int) -> list[list[str]]:
        """The words of the first so many lines."""
        return [self.words(line) for line in range(min(count, len(self)))]

    def word(self, place: int) -> str:
        """The word at this place among all the words."""
        return str(self.distinct[self.codes[place]].as_py())

    def line_of(self, place: int) -> int:
        """The number of the line that holds the word at this place."""
        return int(self.line_numbers[np.searchsorted(self.starts, place, "right") - 1])

    def _fitting(self, pattern: str) -> Any:
        return pc.match_substring_regex(self.distinct, f"^(?:{pattern})$")

    def matching(self, pattern: str) -> Array:
        """For each word, whether all of it fits a pattern."""
        flags: Array = np.asarray(self._fitting(pattern))[self.codes]
        return flags

    def numbers(self, pattern: str) -> Array:
        """For each word, its value if it fits this pattern of whole numbers, else `NO_NUMBER`."""
        texts = pc.if_else(self._fitting(pattern), self.distinct, str(NO_NUMBER))
        values: Array = np.asarray(texts.cast(pa.int64()))[self.codes]
        return values

    def counts(self, flags: Array) -> Array:
        """For each line, how many of its words are flagged."""
        return np.diff(starts_of(flags)[self.starts])

    def as_incidence(self) -> Incidence:
        """Each line as an object, and its words as its items.

        Raises:
            InputError: If there are more items, lines or words than the limits.
        """
        require_sets(len(self), len(self.distinct))
        names = self.distinct.tolist()
        items = usual_order(names)
        places = pc.index_in(self.distinct, pa.array(items, pa.large_string()))
        return Incidence.of_runs(self.sizes(), np.asarray(places)[self.codes], items)


def _pieces(text: str) -> Iterator[str]:
    """The text in runs of whole lines, without the line feed between one run and the next."""
    start = 0
    while (end := text.find("\n", start + _PIECE)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _split(lines: Any, separator: str, comments: Sequence[str]) -> tuple[Array, Any]:
    """How many words each line has, and all the words."""
    lines = pc.utf8_trim_whitespace(lines)
    for mark in comments:
        lines = pc.if_else(pc.starts_with(lines, mark), "", lines)
    if separator == " ":
        cells = pc.utf8_split_whitespace(lines)
        words = cells.flatten()
    else:
        cells = pc.split_pattern(lines, separator)
        words = pc.utf8_trim_whitespace(cells.flatten())
    filled = np.asarray(pc.binary_length(words)) > 0
    return np.diff(starts_of(filled)[np.asarray(cells.offsets)]), words.filter(filled)
