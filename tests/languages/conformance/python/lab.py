import sys
from dataclasses import dataclass


@dataclass
class Point:
    x: int
    y: int


@dataclass
class Node:
    item: int
    rest: object


def echo(value):
    return value


echo_int = echo_nat = echo_wide = echo_float = echo_bool = echo_str = echo_symbol = echo
echo_optional = echo_list = echo_tuple = echo_sequence = echo_dict = echo_set = echo
echo_literal = echo_record = echo_recursive = echo_union = echo
calls = 0


def add(a, b=10):
    return a + b


def is_even(n):
    return n % 2 == 0


def half(x):
    return x / 2


def size(text):
    return len(text)


def flip(point):
    return Point(point.y, point.x)


def backwards(items):
    return items[::-1]


def checked(n):
    if n < 0:
        raise ValueError("it is negative")
    return n


def greet(name):
    print(f"Hello, {name}")


def shout():
    print(input().upper())


def count():
    global calls
    calls += 1
    return calls


def wrong(n):
    print("thinking")
    return n + 1


def unwritten(n):
    raise NotImplementedError


def divide(n):
    return 1 // n


def spin(n):
    while True:
        pass


def grow(n):
    kept = []
    while True:
        kept.append([n] * 10_000)


def chatter(n):
    while True:
        print("spam" * 100)


def descend(n):
    return 1 + descend(n)


def leave(n):
    sys.exit(n)
