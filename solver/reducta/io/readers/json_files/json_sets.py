"""Clauses in JSON, parsed some thousands at a time, so that memory follows the entries.

Only lists of texts and whole numbers are taken here. Whatever else the text is, the general parser
reads it, or says what is wrong and where. Arrow's own parser refuses a large JSON document.
"""

import json
import re

import pyarrow as pa

from reducta.io.readers.set_files.coded_lines import LISTS_OF_WORDS, CodedLines
from reducta_encodings.runtime.watch import poll

_LISTS_AT_ONCE = 10_000  # These take a few megabytes as Python's objects.

_GAP = r"[ \t\n]*+"
_TEXT = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_NAME = rf"(?:{_TEXT}|0|[1-9][0-9]*+)"
_COMMA = rf"{_GAP},{_GAP}"
_LIST = rf"\[{_GAP}(?:{_NAME}(?:{_COMMA}{_NAME})*+)?+{_GAP}\]"
_LISTS = rf"\[{_GAP}{_LIST}(?:{_COMMA}{_LIST})*+{_GAP}\]"
_OWN_OBJECT = re.compile(
    rf'{_GAP}\{{{_GAP}"clauses"{_GAP}:{_GAP}({_LISTS})'
    rf'(?:{_COMMA}"pairs"{_GAP}:{_GAP}{_LISTS})?+(?:{_COMMA}"core"{_GAP}:{_GAP}{_LIST})?+'
    rf"{_GAP}\}}{_GAP}"
)
_ONE_LIST = re.compile(rf"{_GAP}({_LISTS}){_GAP}")
_JSON_LINES = re.compile(rf"{_GAP}(?:{_LIST}{_GAP})++")
_EACH = re.compile(_LIST)
_BATCH = re.compile(rf"{_LIST}(?:[ \t\n,]*+{_LIST}){{0,{_LISTS_AT_ONCE}}}+")


def own_clauses(text: str) -> CodedLines | None:
    """The clauses of an object as `matrix` writes it. None for any other text."""
    found = _OWN_OBJECT.fullmatch(text)
    return _parsed(text, found.start(1) + 1, found.end(1)) if found else None


def bare_lists(text: str) -> CodedLines | None:
    """The lists of names in one list, or in JSON Lines. None for any other text."""
    if found := _ONE_LIST.fullmatch(text):
        return _parsed(text, found.start(1) + 1, found.end(1))
    return _parsed(text, 0, len(text)) if _JSON_LINES.fullmatch(text) else None


def _parsed(text: str, start: int, end: int) -> CodedLines | None:
    """The lists in a stretch of text that is known to hold only those, and perhaps commas."""
    batches = []
    for batch in _BATCH.finditer(text, start, end):
        poll()
        lists = json.loads(f"[{','.join(_EACH.findall(batch[0]))}]", parse_int=str)
        try:
            batches.append(pa.array(lists, LISTS_OF_WORDS))
        except UnicodeEncodeError:  # JSON can spell half of a character.
            return None
    return CodedLines.of_arrays(batches)
