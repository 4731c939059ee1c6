from typing import NamedTuple


class Posn(NamedTuple):
    x: int
    y: int


class Piece(NamedTuple):
    team: str
    loc: Posn


def count_flips_help(board, player, next, direction, flips_so_far):
    teams = {piece.loc: piece.team for piece in board}
    x, y = next
    while (x, y) in teams:
        if teams[x, y] == player:
            return flips_so_far
        x, y, flips_so_far = x + direction.x, y + direction.y, flips_so_far + 1
    return 0


def count_flips_one(board, player, current, direction):
    start = Posn(current.x + direction.x, current.y + direction.y)
    return count_flips_help(board, player, start, direction, 0)


def count_flips_all(board, player, current):
    total = 0
    for dx, dy in [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]:
        total += count_flips_one(board, player, current, Posn(dx, dy))
    return total


LINE = [Piece("blue", Posn(1, 0)), Piece("red", Posn(2, 0))]
EAST = Posn(1, 0)
assert count_flips_help(LINE, "red", Posn(3, 0), EAST, 2) == 0
assert count_flips_help(LINE, "red", Posn(2, 0), EAST, 1) == 1
assert count_flips_help(LINE, "red", Posn(1, 0), EAST, 0) == 1
