from dataclasses import dataclass


@dataclass
class Posn:
    x: int
    y: int


@dataclass
class Piece:
    team: str
    loc: Posn


DIRECTIONS = [Posn(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


def step(square: Posn, direction: Posn) -> Posn:
    """The neighbour of square in direction."""
    return Posn(square.x + direction.x, square.y + direction.y)


def team_at(board: list[Piece], square: Posn) -> str | None:
    """The team that holds square on board, if any does."""
    for piece in board:
        if piece.loc == square:
            return piece.team
    return None


def count_flips_help(
    board: list[Piece], player: str, next: Posn, direction: Posn, flips_so_far: int
) -> int:
    """The flips for player on the line from next in direction, counting on from flips_so_far."""
    team = team_at(board, next)
    if team is None:
        return 0
    if team == player:
        return flips_so_far
    return count_flips_help(board, player, step(next, direction), direction, flips_so_far + 1)


def count_flips_one(board: list[Piece], player: str, current: Posn, direction: Posn) -> int:
    """The flips on board in one direction, if player plays at current."""
    return count_flips_help(board, player, step(current, direction), direction, 0)


def count_flips_all(board: list[Piece], player: str, current: Posn) -> int:
    """All the flips on board, if player plays at current."""
    flips = 0
    for way in DIRECTIONS:
        flips += count_flips_help(board, player, step(current, way), way, 0)
    return flips


LINE = [Piece("blue", Posn(1, 0)), Piece("red", Posn(2, 0))]
EAST = Posn(1, 0)
assert count_flips_help(LINE, "red", Posn(3, 0), EAST, 2) == 2
assert count_flips_help(LINE, "red", Posn(2, 0), EAST, 1) == 1
assert count_flips_help(LINE, "red", Posn(1, 0), EAST, 0) == 1
