"""How a piece of work ended."""

from enum import Enum


class Status(Enum):
    """How far an answer can be trusted. Every result has one, and the exit status follows from it.

    Attributes:
        COMPLETE: The answer is whole: a full list or count, a proved minimum, a check that holds.
        NO: The answer is no, for certain: no reduct meets the options, or a check fails.
        LIMITED: The list has more entries than were asked for, or than have been read so far.
            Or an estimate is too rough to have an interval.
        STOPPED: A time limit or Ctrl-C cut the work short. What there is, is true.
        FAILED: Some of the work ended with an error.

    Example:
        >>> import reducta
        >>> reducta.minimum_reduct(reducta.Clauses([["a"]]), without="a").status
        <Status.NO: 'no'>
    """

    COMPLETE = "complete"
    NO = "no"
    LIMITED = "limited"
    STOPPED = "stopped"
    FAILED = "failed"
