"""Name an option as the user writes it: `--as-is` on the command line, `as_is=True` in Python."""

import keyword as python
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_flags: ContextVar[bool] = ContextVar("flags", default=False)


@contextmanager
def naming_options(*, as_flags: bool) -> Iterator[None]:
    """Within the block, messages name options as flags or, as by default, as keywords."""
    token = _flags.set(as_flags)
    try:
        yield
    finally:
        _flags.reset(token)


def option(name: str, value: object = None, *, flag: str | None = None) -> str:
    """An option, and any value for it, for a message.

    Call this when the message is made, never at import: the spelling depends on who is asking.

    Args:
        name: The option's keyword, such as `max_size`, or `as` for `as_`.
        value: The value to suggest. True and False stand for a flag and its `--no-` form.
        flag: Its name on the command line, if that is another.

    >>> option("max_size"), option("as", "table"), option("header", False)
    ('max_size=', "as_='table'", 'header=False')
    >>> with naming_options(as_flags=True):
    ...     option("max_size"), option("as", "table"), option("header", False)
    ('--max-size', '--as table', '--no-header')
    >>> with naming_options(as_flags=True):
    ...     print(option("na", "No Call"))
    --na 'No Call'
    """
    if not _flags.get():
        keyword = f"{name}_" if python.iskeyword(name) else name
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    flag = (flag or name).replace("_", "-")
    if value is None or value is True:
        return f"--{flag}"
    return f"--no-{flag}" if value is False else f"--{flag} {shlex.quote(str(value))}"
