import math
from typing import NamedTuple


class Posn(NamedTuple):
    x: int
    y: int


def distance(start: Posn, end: Posn) -> float:
    """The straight-line distance from start to end."""
    return math.hypot(end.x - start.x, end.y - start.y)


def path_length(a: Posn, b: Posn, c: Posn) -> float:
    """The length of the path from a to b and on to c."""
    return distance(a, b) + distance(b, c)


def shortest_path_length(a: Posn, b: Posn, c: Posn) -> float:
    """The shortest path that visits all three points, in any order, from a, b and c."""
    return min(path_length(a, b, c), path_length(b, a, c), path_length(a, c, b))


assert distance(Posn(0, 0), Posn(3, 4)) == 5
assert path_length(Posn(0, 0), Posn(1, 0), Posn(2, 0)) == 2
assert shortest_path_length(Posn(2, 0), Posn(0, 0), Posn(1, 0)) == 2
