import itertools
from datetime import timedelta
from decimal import Decimal


def twice(function, value):
    return function(function(value))


def count_up():
    return itertools.count()


def tomorrow(day):
    return day + timedelta(days=1)


def price():
    return Decimal("1.10")


if __name__ == "__main__":
    name = input("Name? ")
    print(f"Hello, {name}")
    with open("log.txt", "a") as log:
        print(name, file=log)
