"""Write bitsets as lines of names, without making a Python object for any of them."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import BinaryIO, get_args

import numpy as np

from reducta.common.choices import OutputFormat
from reducta.common.names import one_of
from reducta.io import formulas
from reducta.results.base import quoted
from reducta_encodings.runtime.kernels import ONE, Array, at, copy_block, kernel, lowest_bit, sized

# The bytes that `copy_block` moves at once.
_BLOCK = 16
# A piece of this size stays in the cache, and makes the cost of a system call small.
_BUFFER_BYTES = 1 << 18
# About how many interpreted steps the names in one word of a set take.
_STEPS_PER_WORD = 40

_as_json = partial(json.dumps, ensure_ascii=False)
# How to write a name, and what goes before, between and after the names of a line.
_STYLES: dict[str, tuple[Callable[[str], str], str, str, str]] = {
    "text": (quoted, "", ",", "\n"),
    "csv": (lambda name: quoted(formulas.escape(name)), "", ",", "\n"),
    "jsonl": (_as_json, "[", ", ", "]\n"),
    "json": (_as_json, ",\n  [", ", ", "]"),
}
_JSON_START = b'{"reducts": ['


@kernel
def _append(out: Array, filled: int, pieces: Array, starts: Array, piece: int) -> int:
    """Copy one piece to `out` at `filled`, and return the place after it.

    It copies whole blocks, so `out` and `pieces` each need a block of room past the piece's end.
    What runs over is overwritten by the next piece.
    """
    start, length = starts[at(piece)], starts[at(piece + 1)] - starts[at(piece)]
    copy_block(out, filled, pieces, start)
    for offset in range(_BLOCK, length, _BLOCK):
        copy_block(out, filled + offset, pieces, start + offset)
    return int(filled + length)


@kernel
def _spell(
    sets: Array, first: int, pieces: Array, starts: Array, separator: int, out: Array
) -> tuple[int, int]:
    """Write a line for each of the sets from row `first` on, for as long as `out` has room.

    Args:
        sets: Bitsets, as rows of words.
        first: The first row to write.
        pieces: The bytes of each name with its separator, then of a line's opening and closing,
            and then a block of padding.
        starts: Where each of those pieces starts, and where the last one ends.
        separator: The length of the separator, which is taken off after a line's last name.
        out: The buffer. It must be at least as long as `pieces`, which no line is longer than.

    Returns:
        The first row that was not written, and how many bytes were.
    """
    opening, longest = len(starts) - 3, len(pieces)
    filled = 0
    for row in range(first, len(sets)):
        if filled + longest > len(out):
            return row, filled
        filled = bare = _append(out, filled, pieces, starts, opening)
        for word in range(sets.shape[1]):
            rest = sets[at(row), word]
            while rest:
                filled = _append(out, filled, pieces, starts, word * 64 + lowest_bit(rest))
                rest &= rest - ONE
        filled = _append(out, max(bare, filled - separator), pieces, starts, opening + 1)
    return len(sets), filled


class LineWriter:
    """Writes sets of these names to a stream.

    Attributes:
        count: How many have been written.
        name_bytes: What the average name takes, with its separator.
    """

    def __init__(self, names: Sequence[str], format: OutputFormat, stream: BinaryIO) -> None:
        spell, opening, separator, closing = _STYLES[
            one_of(format, get_args(OutputFormat), "format")
        ]
        texts = [*(spell(name) + separator for name in names), opening, closing]
        pieces = [text.encode(errors="replace") for text in texts]
        self._pieces = np.frombuffer(bytearray().join([*pieces, bytes(_BLOCK)]), np.uint8)
        self._starts = np.cumsum([0, *map(len, pieces)])
        self._separator = len(separator)
        self._out = np.empty(_BUFFER_BYTES + len(self._pieces), np.uint8)
        self._json, self._stream = format == "json", stream
        self.count = 0
        self.name_bytes = int(self._starts[len(names)]) / max(1, len(names))

    def pieces(self, sets: Array) -> Iterator[tuple[int, memoryview]]:
        """Some lines at a time, and how many. Each piece takes the memory of the one before."""
        done = 0
        while done < len(sets):
            spell = sized(_spell, _STEPS_PER_WORD * sets.size)
            end, filled = spell(sets, done, self._pieces, self._starts, self._separator, self._out)
            yield end - done, self._out[:filled].data
            done = end

    def write(self, piece: tuple[int, memoryview]) -> None:
        """Write the latest of `pieces`."""
        lines, text = piece
        if self._json and not self.count:
            self._stream.write(_JSON_START)
            text = text[len(",") :]
        self._stream.write(text)
        self.count += lines

    def finish(self, facts: str) -> None:
        """End a JSON document with the keys of another, which are known only at the end."""
        opening = b"\n" if self.count else _JSON_START
        self._stream.write(opening + b"], " + facts[1:].encode(errors="replace") + b"\n")
