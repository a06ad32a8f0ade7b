"""Clauses whose reducts are too many to list in a test, but whose number is known."""


def ring(length, first=0):
    """The edges of a cycle. Its minimal vertex covers are counted by the Perrin numbers."""
    return [[first + place, first + (place + 1) % length] for place in range(length)]


def perrin(length):
    numbers = [3, 0, 2]
    while len(numbers) <= length:
        numbers.append(numbers[-2] + numbers[-3])
    return numbers[length]


def grid(rows, columns):
    """The closed neighbourhoods of a grid, whose reducts are its minimal dominating sets."""
    steps = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)]
    return [
        [
            (row + down) * columns + column + across
            for down, across in steps
            if 0 <= row + down < rows and 0 <= column + across < columns
        ]
        for row in range(rows)
        for column in range(columns)
    ]


# From OEIS A290382 and A286848.
GRID_COUNTS = {(7, 7): 40_307_167, (8, 8): 8_863_408_138, (3, 28): 6_404_684_091_893}


def with_twins(clauses, copies):
    """The clauses with `copies[item]` interchangeable items in the place of each such item."""
    return [
        [f"{item}.{twin}" for item in clause for twin in range(copies.get(item, 1))]
        for clause in clauses
    ]
