# What every language must do alike. test_conformance.py adds `languages`.
title: Conformance
file: lab
limits: {seconds: 0.3, memory_mb: 64}
interface: |
  class Point:
      x: int
      y: int
  class Node:
      item: int
      rest: Node | None
  Prize = Nat | Point
  Team = Literal["red", "blue"]

  def echo_int(value: int) -> int: ...
  def echo_nat(value: Nat) -> Nat: ...
  def echo_wide(value: tuple[u8, i8, u64, i64]) -> tuple[u8, i8, u64, i64]: ...
  def echo_float(value: float) -> float: ...
  def echo_bool(value: bool) -> bool: ...
  def echo_str(value: str) -> str: ...
  def echo_symbol(value: Symbol) -> Symbol: ...
  def echo_optional(value: int | None) -> int | None: ...
  def echo_list(value: list[list[int]]) -> list[list[int]]: ...
  def echo_tuple(value: tuple[str, float]) -> tuple[str, float]: ...
  def echo_sequence(value: tuple[int, ...]) -> tuple[int, ...]: ...
  def echo_dict(value: dict[str, list[int]]) -> dict[str, list[int]]: ...
  def echo_set(value: set[int]) -> set[int]: ...
  def echo_literal(value: Team) -> Team: ...
  def echo_record(value: Point) -> Point: ...
  def echo_recursive(value: Node | None) -> Node | None: ...
  def echo_union(value: list[Prize]) -> list[Prize]: ...

  def add(a: int, b: int = 10) -> int: ...
  def is_even(n: int) -> bool: ...
  def half(x: float) -> float: ...
  def size(text: str) -> Nat: ...
  def flip(point: Point) -> Point: ...
  def backwards(items: list[int]) -> list[int]: ...
  def checked(n: int) -> int:
      raises(ValueError)
  def greet(name: str): ...
  def shout(): ...
  def count() -> int: ...
  def wrong(n: int) -> int: ...
  def absent(n: int) -> int: ...
  def unwritten(n: int) -> int:
      raises(ValueError)
  def divide(n: int) -> int: ...
  def spin(n: int) -> int: ...
  def grow(n: int) -> int: ...
  def chatter(n: int) -> int: ...
  def descend(n: int) -> int: ...
  def leave(n: int) -> int: ...
objectives:
  - title: numbers
    examples: |
      add(2, -5) == -3
      add(b=1, a=2) == 3
      add(1) == 11
      (check-expect (even? 4) true)
      half(3) == 1.5
      half(1.0) == approx(0.51, abs=0.02)
  - title: text
    examples: |
      size("é日\n") == 3
  - title: records
    examples: |
      flip(Point(1, 2)) == Point(2, 1)
      (check-expect (point-x (flip (make-point 1 2))) 2)
      p = flip(Point(1, 2)); flip(Point(p.y, add(1, 2))) == Point(3, 1)
  - title: lists
    examples: |
      backwards([1, 2, 3]) == [3, 2, 1]
      backwards([1, 2, 3]) == unordered([2, 1, 3])
      xs = backwards([add(1, 1), 7]); xs[0] == 7; len(xs) == 2
  - title: errors
    examples: |
      checked(-1) == raises(ValueError, match="negative")
      checked(1) == 1
  - title: wrong
    examples: wrong(1) == 1
  - title: no error
    examples: checked(1) == raises(ValueError)
  - title: absent
    examples: absent(1) == 1
  - title: unwritten
    examples: unwritten(1) == raises(ValueError)
  - title: divide
    examples: divide(0) == 1
  - title: spin
    examples: spin(1) == 1
  - title: grow
    limits: {seconds: 10, memory_mb: 64}
    examples: grow(1) == 1
  - title: chatter
    limits: {seconds: 10}
    examples: chatter(1) == 1
  - title: descend
    limits: {seconds: 10, memory_mb: 64}
    examples: descend(1) == 1
  - title: leave
    examples: leave(0) == 0
  - title: prints
    examples: |
      greet("Ada") == prints("Hello, Ada\n")
      shout() == prints("ONE\n", stdin="one\nleft over\n")
      shout() == prints("TWO\n", stdin="two\n")
  - title: remembers
    examples: |
      count() == 1
      add(1, 1) == 2
      count() == 1
  - title: starts afresh
    examples: count() == 1
    hidden: count() == 1
  - title: hidden
    examples: add(1, 1) == 2
    hidden: greet("Zaphod") == prints("")
  - title: program
    file: sum
    examples: |
      program(stdin="3\n4\n") == "7\n"
      program(stdin="10\n-4\n") == "6\n"
  - title: program fails
    file: sum
    examples: program(stdin="3\nfour\n") == ""
  - title: program exits
    file: sum
    examples: program(stdin="0\n0\n") == "0\n"
  - title: broken
    file: broken
    examples: add(1, 1) == 2
