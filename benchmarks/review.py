"""What `forbid`, `allow` and `uses` add to the time that a Python class takes.

    python benchmarks/review.py [--students N] [--rounds N]

One invented class is graded with and without the rules, by turns, on one core. Each side's best
round counts. CPU time covers ARCHIE's own process and whichever children it has waited for.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SPEC = """\
title: Top marks
file: lab
objectives:
  - title: Finds the largest
    examples: |
      largest([3, 9, 2]) == 9
      largest([-4]) == -4
      largest([1, 1, 0]) == 1
  - title: Finds the top few
    examples: |
      top([3, 9, 2, 7], 2) == [9, 7]
      top([5], 0) == []
      top([1, 2, 3], 3) == [3, 2, 1]
  - title: Takes their mean
    examples: |
      mean_of_top([3, 9, 2, 7], 2) == 8
      mean_of_top([4], 1) == 4
"""
RULES = """\
  - title: Does its own sorting
    forbid: sorted sort max heapq recursion
    allow: len range list append remove for while
    uses: {top: [largest], mean_of_top: [top]}
"""
PROGRAM = '''\
"""Student {number}."""


def largest(items):
    best_{number} = items[0]
    for item in items:
        if item > best_{number}:
            best_{number} = item
    return best_{number}


def top(items, count):
    left = list(items)
    found = []
    while len(found) < count:
        best = {largest}(left)
        left.remove(best)
        found.append(best)
    return found


def mean_of_top(items, count):
    chosen = top(items, count)
    total = 0
    for index in range(len(chosen)):
        total = total + chosen[index]
    return total / count
'''


def seconds(spec, students, out):
    """The wall and CPU time of one run of `archie grade`."""
    command = [sys.executable, "-m", "grader", "grade", spec, students, "--out", out, "--jobs", "1"]
    used, started = sum(os.times()[2:4]), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["ARCHIE_CACHE"] = str(folder / "cache")
        for number in range(options.students):
            path = folder / "class" / f"s{number:04}" / "lab.py"
            path.parent.mkdir(parents=True)
            # One in ten breaks the rules.
            largest = "largest" if number % 10 else "max"
            path.write_text(PROGRAM.format(number=number, largest=largest), encoding="utf-8")
        times = {"plain": [], "rules": []}
        for turn in range(options.rounds):
            for name, found in times.items():
                spec = folder / f"{name}.yaml"
                spec.write_text(SPEC + RULES * (name == "rules"), encoding="utf-8")
                found.append(seconds(spec, folder / "class", folder / f"{name}{turn}"))
    for index, kind in enumerate(("wall", "CPU")):
        plain, rules = (min(each[index] for each in found) for found in times.values())
        print(f"{kind}: {plain:.2f} s without rules, {rules:.2f} s with: {rules / plain - 1:+.0%}")


if __name__ == "__main__":
    main()
