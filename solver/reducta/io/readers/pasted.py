"""Name what came along when text was copied from a page or a word processor."""

_TRACES = {
    "```": "remove the Markdown fences (```) around it",
    "\N{NO-BREAK SPACE}": "replace the no-break space with a plain one",
    "\N{LEFT DOUBLE QUOTATION MARK}": 'text needs straight double quotes (")',
    "\N{LEFT SINGLE QUOTATION MARK}": 'text needs straight double quotes (")',
}


def trace_of_pasting(text: str, place: int) -> str | None:
    """What to do about the characters at which a parser failed, if they are such a trace.

    >>> trace_of_pasting("```toml", 0), trace_of_pasting("a = ", 2)
    ('remove the Markdown fences (```) around it', None)
    """
    return next(
        (advice for trace, advice in _TRACES.items() if text.startswith(trace, place)), None
    )
