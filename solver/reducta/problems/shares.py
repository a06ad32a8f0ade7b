"""The share that is kept, in words. Every line about a loss rounds it in the same way."""


def percent_kept(loss: int, total: int) -> str:
    """The share of `total` that is not lost. It is rounded down, so that 100% means every one.

    >>> percent_kept(2, 24), percent_kept(1, 10**6), percent_kept(0, 0)
    ('91.66%', '99.99%', '100%')
    """
    hundredths = 10_000 * (total - loss) // total if total else 10_000
    return f"{hundredths / 100:g}%"
