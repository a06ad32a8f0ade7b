"""Ctrl-C during a compile, which never polls and so can only be cut off."""

from reducta_encodings.runtime.errors import Stopped


class CompileCut(KeyboardInterrupt):
    """The command line's first Ctrl-C came during a compile. The watch has been cancelled too.

    It is no `Stopped`, because Numba would take any ordinary exception for a fault in the kernel.
    """


# A kernel may be compiled in the middle of a run, so work that has something to keep catches both.
STOPS = (Stopped, CompileCut)
