"""What traces add to the time of a class: `traces.py [SPEC SUBMISSIONS]`.

By default the class is an invented one. The same command is timed with traces and without, in turn.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import measured, run
from python import write_class

ROUNDS = 5
STUDENTS = 1000
WITH_TRACES = "from grader.cli import main; main()"
# Jobs are forked from this process, so they lose their traces too. That is checked below.
WITHOUT_TRACES = (
    "from grader.feedback.traces import Tracer;"
    "Tracer.with_trace = lambda self, failure, *others: failure;" + WITH_TRACES
)


def seconds_to_grade(program: str, spec: Path, submissions: Path, out: Path) -> float:
    command = sys.executable, "-c", program, "grade", spec, submissions, "--out", out
    return measured(lambda: run(*command))[0].wall_seconds


def traced_and_failing(out: Path) -> tuple[int, int]:
    """How many students have a trace, and how many are shown any failure."""
    results = json.loads((out / "results.json").read_bytes())["submissions"]
    failures = [[f for o in result["objectives"] for f in o["failures"]] for result in results]
    return sum(any(f["trace"] for f in own) for own in failures), sum(map(bool, failures))


def main(scratch: Path, given: list[str]) -> int:
    if given:
        spec, submissions = map(Path, given)
    else:
        write_class(scratch, STUDENTS)
        spec, submissions = scratch / "shields.yaml", scratch / "class"
    seconds_to_grade(WITH_TRACES, spec, submissions, scratch / "warm")
    ratios = []
    for number in range(ROUNDS):
        plain = seconds_to_grade(WITHOUT_TRACES, spec, submissions, scratch / f"plain{number}")
        traced = seconds_to_grade(WITH_TRACES, spec, submissions, scratch / f"traced{number}")
        ratios.append(traced / plain)
        print(f"Without traces {plain:.2f} s, and with them {traced:.2f} s.", flush=True)
    assert traced_and_failing(scratch / "plain0")[0] == 0
    with_trace, failing = traced_and_failing(scratch / "traced0")
    sizes = [(scratch / name / "results.json").stat().st_size for name in ("plain0", "traced0")]
    added = statistics.median(ratios) - 1
    print(f"{with_trace:,} of {failing:,} failing programs have a trace.")
    print(f"results.json grows from {sizes[0] / 1e6:.2f} MB to {sizes[1] / 1e6:.2f} MB.")
    print(f"Traces add {added:.0%} to the time (at most 20%).")
    return int(added > 0.2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary), sys.argv[1:]))
