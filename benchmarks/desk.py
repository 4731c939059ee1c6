"""Saving a judgement and moving to the next student, in a class of 10,000 against one of 100.

Both classes are copies of a few graded programs, and half of each is marked already. Each round
asks a real `archie mark` what the page asks for `1` and `d`: two saves, then the next student.
The classes take turns, so that a busy machine slows both.
"""

import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
from measuring import ARCHIE
from msgspec.structs import replace

import grader
from grader.marks.edits import MARKS_FORMAT, Edit, Judgement

SIZES = (100, 10_000)
ROUNDS = 40
MOST_RATIO = 2
SPEC = """\
title: Doubling
file: lab
objectives:
  - {id: doubles, examples: [double(2) == 4, double(5) == 10]}
  - id: style
    manual: true
    points: 3
    rubric: [{id: names, text: Names say too little, points: -1}]
"""


def graded_sample(folder: Path) -> grader.Results:
    (folder / "lab.yaml").write_text(SPEC)
    (folder / "class").mkdir()
    for number, answer in enumerate(("n + n", "n * 3", "None")):
        (folder / f"class/s{number}.py").write_text(f"def double(n):\n    return {answer}\n")
    return grader.grade(folder / "lab.yaml", folder / "class", folder / "sample", jobs=1)


def write_class(sample: grader.Results, size: int, out: Path) -> None:
    students, edits = [], []
    for number in range(size):
        model = sample.submissions[number % len(sample.submissions)]
        # No two files are the same, or highlighting them would be remembered.
        sources = {name: f"# {number}\n{text}" for name, text in model.staff.sources.items()}
        student = replace(model, id=f"s{number}", staff=replace(model.staff, sources=sources))
        students.append(student)
        if number % 2:
            digest = student.staff.digest
            done = Judgement(student=student.id, digest=digest, objective="style", done=True)
            now = datetime.now(timezone.utc)
            edits.append(
                Edit(format=MARKS_FORMAT, id=student.id, by="ann", at=now, changes=(done,))
            )
    (out / "marks").mkdir(parents=True)
    (out / "marks/ann.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(edits))
    results = replace(sample, submissions=tuple(students))
    (out / "results.json").write_bytes(msgspec.json.encode(results))


class Page:
    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        self._path = address.path
        self._connection = http.client.HTTPConnection(address.netloc)
        self.shown = self._ask("student")

    def _ask(self, name: str, body: object = None) -> Any:
        data = json.dumps(body).encode() if body else None
        self._connection.request("POST" if body else "GET", self._path + name, data)
        response = self._connection.getresponse()
        answer = json.loads(response.read())
        assert response.status == 200, answer
        return answer

    def mark_and_move_on(self) -> None:
        left, handle = self.shown["progress"]["left"], self.shown["student"]["target"]["handle"]
        for action in (
            {"do": "item", "objective": "style", "item": "names", "on": True},
            {"do": "done", "objectives": ["style"]},
        ):
            targets = [self.shown["student"]["target"]]
            self.shown = self._ask("act", {"shown": handle, "action": action, "targets": targets})
        self.shown = self._ask(f"student?shown={handle}&move=unmarked")
        assert self.shown["progress"]["left"] == left - 1


@contextmanager
def desk(out: Path) -> Iterator[str]:
    command = ARCHIE, "mark", out, "--as", "ann"
    environment = {**os.environ, "BROWSER": "true"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def main(folder: Path) -> int:
    sample = graded_sample(folder)
    seconds: dict[int, list[float]] = {size: [] for size in SIZES}
    with ExitStack() as stack:
        urls = {}
        for size in SIZES:
            write_class(sample, size, folder / str(size))
            urls[size] = stack.enter_context(desk(folder / str(size)))
        pages = {size: Page(url) for size, url in urls.items()}
        for _ in range(ROUNDS):
            for size, page in pages.items():
                started = time.perf_counter()
                page.mark_and_move_on()
                seconds[size].append(time.perf_counter() - started)
    small, large = (1000 * statistics.median(seconds[size]) for size in SIZES)
    print(f"Medians of {ROUNDS} students\n")
    print(f"| Class of {SIZES[0]:,}, ms | Class of {SIZES[1]:,}, ms | Ratio | Must |")
    print("|---" * 4 + "|")
    print(f"| {small:.1f} | {large:.1f} | {large / small:.2f} | {MOST_RATIO} |")
    return int(large / small > MOST_RATIO)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARCHIE_CACHE"] = os.path.join(scratch, "cache")
        sys.exit(main(Path(scratch)))
