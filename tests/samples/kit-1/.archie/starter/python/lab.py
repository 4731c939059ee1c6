from typing import Literal


def double(n: int) -> int:
    raise NotImplementedError


def sign(n: Literal[-1, 0, 1]) -> int:
    raise NotImplementedError
