"""Parse JSON and JSON Lines so that numbers keep their spelling and errors name their line."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import MAX_EMAX, MIN_EMIN, Context
from typing import Any

from reducta.data.numerals import exact
from reducta.io.readers.opening import line_at
from reducta.io.readers.pasted import trace_of_pasting
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import poll

_SPACE = re.compile(r"\s*+")
_BETWEEN_ELEMENTS = re.compile(r"[\s,]*+")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_SCALAR = r'(?:"|-?\d|true|false|null|NaN)'
# An object's first key, or a list of lists, or a list that fills its line and is followed by more.
_OPENING = re.compile(
    rf"\s*+(?:(?:\[\s*+)?\{{\s*+{_STRING}\s*+:|\[\s*+\[\s*+(?:{_SCALAR}|\])"
    rf"|\[[ \t]*+{_SCALAR}.*\][ \t]*+(?:\n\s*+(?:\[|\Z)|\Z))"
)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_DOCUMENTS_BETWEEN_POLLS = 10_000
_LONGEST_PLAIN_NUMBER = 30  # digits; a longer number keeps its exponent

# Says where the entry at some place is, for the start of a complaint.
Place = Callable[[int], str]


class Number(str):
    """A JSON number as it is spelled, since a float would round long ones."""

    __slots__ = ()


class _RepeatedKeyError(Exception):
    """An object has a key twice, so one of its values would be lost."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return found


def _constant(word: str) -> Number | None:
    """Python writes NaN and Infinity, although JSON does not have them."""
    return None if word == "NaN" else Number(word)


_DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=_constant, object_pairs_hook=_object
)


def opens_as_json(text: str) -> bool:
    """Whether the text opens as JSON does. A table's first cell may be JSON too, but not alone."""
    if not _OPENING.match(text):
        return False
    start = _after(_SPACE, text, 0)
    line_end = text.find("\n", start)
    if line_end < 0 or _after(_SPACE, text, line_end) == len(text):
        return True
    line = text[start:line_end].rstrip()
    try:
        _, end = _DECODER.raw_decode(line)
    except (ValueError, RecursionError, _RepeatedKeyError):
        return line.startswith(("{", "[{", "[[")) or not line.endswith("]")
    return end == len(line)


def _after(pattern: re.Pattern[str], text: str, place: int) -> int:
    found = pattern.match(text, place)
    return found.end() if found else place


def _cause(error: json.JSONDecodeError) -> str:
    """What was typed that JSON forbids, or else what the parser expected in its place."""
    text, place = error.doc, error.pos
    if advice := trace_of_pasting(text, place):
        return advice
    if text.startswith(("//", "/*", "#"), place):
        return "it cannot hold a comment; remove it"
    if text.startswith("'", place):
        return 'text needs straight double quotes (")'
    if text.startswith(("]", "}"), place) and text[:place].rstrip().endswith(","):
        return f"remove the trailing comma before this {text[place]}"
    expected = error.msg.removesuffix(" at").removesuffix(" starting")
    return expected[0].lower() + expected[1:]


class Json:
    """The documents of a text: one for JSON, and one a line for JSON Lines.

    Attributes:
        documents: The parsed values, in which each number is a `Number`.

    Raises:
        InputError: If the text is not valid, naming the line.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts: list[int] = []
        self.documents: list[Any] = []
        place = _after(_SPACE, text, 0)
        while place < len(text):
            self._starts.append(place)
            document, end = self._decode(place)
            self.documents.append(document)
            place = _after(_SPACE, text, end)
            if not len(self.documents) % _DOCUMENTS_BETWEEN_POLLS:
                poll()
        if not self.documents:
            raise InputError("there are no rows")

    def _decode(self, place: int) -> tuple[Any, int]:
        try:
            return _DECODER.raw_decode(self._text, place)
        except json.JSONDecodeError as error:
            raise InputError(
                f"line {error.lineno}, column {error.colno}: not valid JSON: {_cause(error)}"
            ) from None
        except RecursionError:
            complaint = "the JSON is nested too deeply"
        except _RepeatedKeyError as error:
            complaint = f"a JSON object has the key '{error}' twice"
            place = self._faulty_element(place)
        raise InputError(f"line {line_at(self._text, place)}: {complaint}")

    def _faulty_element(self, start: int) -> int:
        """Where the element of a list starts that repeats a key, or else `start`."""
        if self._text[start] != "[":
            return start
        place = start + 1
        while True:
            place = _after(_BETWEEN_ELEMENTS, self._text, place)
            try:
                _, place = _DECODER.raw_decode(self._text, place)
            except _RepeatedKeyError:
                return place

    @property
    def is_one_list(self) -> bool:
        """Whether the text is one list of lists or objects, which are then its entries."""
        first = self.documents[0]
        if len(self.documents) > 1 or not isinstance(first, list):
            return False
        return not first or isinstance(first[0], list | dict)

    @property
    def entries(self) -> list[Any]:
        """The elements of the one list, or else the documents."""
        entries: list[Any] = self.documents[0] if self.is_one_list else self.documents
        return entries

    def place_of(self, entry: int) -> str:
        """The line on which the entry at this place starts, for the start of a complaint."""
        return f"line {self._line_of(entry)}"

    def _line_of(self, entry: int) -> int:
        if not self.is_one_list:
            return line_at(self._text, self._starts[entry])
        place = _after(_SPACE, self._text, self._starts[0] + 1)
        for _ in range(entry):
            _, end = _DECODER.raw_decode(self._text, place)
            place = _after(_BETWEEN_ELEMENTS, self._text, end)
        return line_at(self._text, place)


def within(key: str) -> Place:
    """Names the entries of the list under a key."""
    return lambda entry: f"entry {entry + 1} of '{key}'"


def all_are(kind: type, values: Iterable[Any]) -> bool:
    """Whether each value has this type."""
    return all(isinstance(value, kind) for value in values)


def lists_of_names(entries: list[Any], place: Place) -> list[list[str]]:
    """Check that each entry is a list of texts or numbers, and give those as plain text.

    Raises:
        InputError: If one is not, saying where by `place`.
    """
    for entry, names in enumerate(entries):
        if not isinstance(names, list) or not all_are(str, names):
            raise InputError(f"{place(entry)}: expected a JSON list of names or numbers")
    return [list(map(cell_of, names)) for names in entries]


def cell_of(value: Any) -> str:
    """A JSON value as a cell's text. Null is empty, and equal nested values are spelled alike.

    Raises:
        InputError: If the value is nested too deeply.
    """
    if isinstance(value, str):
        return str(value) if value.isascii() else _encodable(value)
    try:
        return "" if value is None else _encodable(_canonical(value))
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None


def _encodable(text: str) -> str:
    """JSON can spell half of a character, which no file can hold. That stays an escape."""
    return _LONE_SURROGATE.sub(lambda half: f"\\u{ord(half[0]):04x}", text)


def _canonical(value: Any) -> str:
    """JSON with sorted keys, and one spelling for each number."""
    if isinstance(value, dict):
        members = (f"{_canonical(key)}: {_canonical(value[key])}" for key in sorted(value))
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_canonical, value)) + "]"
    if isinstance(value, Number):
        number = exact(value).normalize(Context(len(value), Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[]))
        if not number:
            return "0"
        return f"{number:f}" if abs(number.adjusted()) < _LONGEST_PLAIN_NUMBER else str(number)
    return json.dumps(value, ensure_ascii=False)
