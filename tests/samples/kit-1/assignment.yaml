# Your copy of the assignment. Read it, but do not change it.
# Staff check more where it says `has_hidden`, and only staff can check what is `withheld`.
kit: lab
title: Lab
interface: |
  def double(n: int) -> int: ...
  def sign(n: Literal[-1, 0, 1]) -> int: ...
file: lab
starter:
  python: .archie/starter/python
objectives:
  - id: doubles
    title: Doubles
    examples:
      - double(2)
    has_hidden: true
  - id: signs
    title: Signs
    explore:
      - sign
  - id: secret
    title: Secret
    has_hidden: true
    withheld: true
