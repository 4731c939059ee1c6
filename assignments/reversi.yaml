title: Counting Flips
dateline: Stardate 55261.9 · UES Magnanimous, officers' lounge
briefing: |
  Commander Raghunathan has challenged me to Reversi. I can plot a course through a nebula, but
  nobody has taught me how many pieces a move would flip. The match is tonight.
task:
  racket: |
    In `reversi.rkt`, in Beginning Student, count the pieces that a move would flip.

    A board is a list of pieces, in any order†, with no square used twice. A
    `(make-piece team loc)`† has the team `"red"` or `"blue"`, and a posn with both parts from 0
    to 7; `y` grows downward. A direction is one of the eight posns that lead to a neighbouring
    square. The square played is empty†. Opposing pieces flip only when one of the player's closes
    the line.

    † Our own choice, where the original lesson is silent.
  python: |
    In `reversi.py`, count the pieces that a move would flip.

    A board is a list of pieces, in any order†, with no square used twice. A `Piece(team, loc)`†
    has the team `"red"` or `"blue"`, and a `Posn(x, y)` with both parts from 0 to 7; `y` grows
    downward. A direction is one of the eight `Posn`s that lead to a neighbouring square. The
    square played is empty†. Opposing pieces flip only when one of the player's closes the line.

    † Our own choice, where the original lesson is silent.
hint: Draw the board first. For each case of the helper, ask what the rest of the line can change.
debrief: |
  I lost, 40 pieces to 24, but I counted every flip correctly. The Commander says that strategy is
  a separate assignment.
languages: [racket, python]
file: reversi
interface: |
  Team = Literal["red", "blue"]

  class Posn:
      x: int
      y: int

  class Piece:
      team: Team
      loc: Posn
      requires(0 <= loc.x <= 7, 0 <= loc.y <= 7)

  def count_flips_help(board: list[Piece], player: Team, next: Posn, direction: Posn, flips_so_far: Nat) -> Nat:
      requires(len({piece.loc for piece in board}) == len(board))
      requires(-1 <= direction.x <= 1, -1 <= direction.y <= 1, direction != Posn(0, 0))

  def count_flips_one(board: list[Piece], player: Team, current: Posn, direction: Posn) -> Nat:
      requires(len({piece.loc for piece in board}) == len(board))
      requires(0 <= current.x <= 7, 0 <= current.y <= 7, all(piece.loc != current for piece in board))
      requires(-1 <= direction.x <= 1, -1 <= direction.y <= 1, direction != Posn(0, 0))

  def count_flips_all(board: list[Piece], player: Team, current: Posn) -> Nat:
      requires(len({piece.loc for piece in board}) == len(board))
      requires(0 <= current.x <= 7, 0 <= current.y <= 7, all(piece.loc != current for piece in board))
constants: |
  (define worked
    (list (make-piece "blue" (make-posn 3 5)) (make-piece "blue" (make-posn 2 4))
          (make-piece "blue" (make-posn 4 3)) (make-piece "blue" (make-posn 5 2))
          (make-piece "red" (make-posn 3 6)) (make-piece "red" (make-posn 6 1))))
objectives:
  - id: count_flips_help
    title: Following one line
    task: |
      The helper takes a board, a player, the `next` square, a direction and the flips so far.
      If that square is empty or off the board, the answer is 0. If it holds the player's own
      piece, it is the flips so far. If it holds an opposing piece, go on, with one more.
    points: 2
    examples: |
      count_flips_help([], "red", Posn(4, 4), Posn(1, 0), 2) == 0
      count_flips_help([Piece("red", Posn(3, 6))], "red", Posn(3, 6), Posn(0, 1), 1) == 1
      count_flips_help([Piece("blue", Posn(7, 0))], "red", Posn(7, 0), Posn(1, 0), 0) == 0
      (check-expect (count-flips-help worked "red" (make-posn 4 3) (make-posn 1 -1) 0) 2)
    hidden: |
      count_flips_help(worked, "blue", Posn(3, 6), Posn(0, -1), 3)
    explore: [count_flips_help]
  - id: count_flips_one
    title: Flips in one direction
    task: |
      Given a board, a player, the square played and a direction, call the helper at the next
      square, with 0 flips so far.
    examples: |
      (check-expect (count-flips-one worked "red" (make-posn 3 4) (make-posn 1 0)) 0)
      (check-expect (count-flips-one worked "red" (make-posn 3 4) (make-posn 0 1)) 1)
      (check-expect (count-flips-one worked "red" (make-posn 3 4) (make-posn -1 0)) 0)
      (check-expect (count-flips-one worked "red" (make-posn 3 4) (make-posn 1 -1)) 2)
    explore: [count_flips_one]
  - id: count_flips_all
    title: Flips in all eight directions
    task: |
      Given a board, a player and the square played, add up the flips in the eight directions,
      by way of your function for one direction.
    examples: |
      (check-expect (count-flips-all worked "red" (make-posn 3 4)) 3)
    hidden: |
      count_flips_all([Piece("red", Posn(1, 1)), Piece("blue", Posn(0, 0))], "blue", Posn(2, 2))
    explore: [count_flips_all]
  - id: wrappers
    title: Each function builds on the one before
    task: One direction calls the helper, and all eight directions go by way of one direction.
    uses:
      count_flips_one: [count_flips_help]
      count_flips_all: [count_flips_one]
  - id: own_examples
    title: Your own examples of the helper
    task: |
      Write an example of the helper for each of its three cases. I try your examples on a correct
      helper and on three wrong ones, so you can earn this before you write the helper.
    student_tests: [count_flips_help]
    faults: [empty_square, own_piece, opposing_piece]
