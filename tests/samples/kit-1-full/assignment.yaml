# Your copy of the assignment. Read it, but do not change it.
# Staff check more where it says `has_hidden`, and only staff can check what is `withheld`.
kit: lab
title: Everything that a bank can hold
file: lab
constants: |
  from datetime import date
starter:
  python: .archie/starter/python
objectives:
  - id: code
    examples: |
      twice(lambda n: n + 1, 0) == 2
      twice(abs, -3) < 4
      g = count_up(); next(g); next(g) == 1
  - id: kinds
    examples: |
      tomorrow(date(2031, 2, 28)) == date(2031, 3, 1)
      price() == Decimal("1.10")
  - id: programs
    examples: |
      program() == dialogue(expect("Name"), send("Ada"), expect("Hello, Ada"))
      program(stdin="Bo\n") == contains("Hello, Bo")
      program(stdin="Bo\n") == matches(r"Hello, \w+")
      program(stdin="Bo\n", files={"log.txt": "Al\n"}); file_text("log.txt") == "Al\nBo\n"
  - id: suite
    partial: true
    tests: see the kit's files
  - id: style
    manual: true
    withheld: true
