"""What a sandbox adds to the CPU time of one Python worker. Run: python benchmarks/sandbox.py

Each worker starts, loads a file, answers one call and ends, through the real runner. The time is
that of ARCHIE and all its descendants, and includes opening and closing the sandbox. At the limits
level a worker is spawned, which costs more than any sandbox. So the fair baseline for confinement
itself is a fork of the same warm server with no guard at all, and that is measured too.
"""

import os
import statistics
import sys
from contextlib import ExitStack
from unittest.mock import patch

from measuring import measured

from grader import languages, sandbox
from grader.model.cases import Call, Constant, Step
from grader.model.interface import Interface
from grader.model.observations import Returned
from grader.model.spec import Limits
from grader.run.batch import Batch
from grader.run.program import Program
from grader.run.runner import Runner
from grader.sandbox import plan
from grader.sandbox.base import LEVELS, Level

WORKERS = 100
ROUNDS = 5
MOST_ADDED_MS = 6
FILES = {"lab.py": b"def double(n):\n    return 2 * n\n"}
UNGUARDED = "unguarded fork"


def run_workers(level: Level) -> None:
    steps = (Step(Call("double", (Constant(21),)), observed=True),)
    cases = Batch.of([steps], languages.get("python"), Interface())
    with Runner(level) as runner:
        for _ in range(WORKERS):
            program = Program(languages.get("python"), FILES, "lab.py", Interface())
            [[observation]] = runner.run(program, cases, Limits())
            assert observation.event == Returned(42), observation


def run_unguarded() -> None:
    """The Landlock level's sandbox, with its uid, rules and filters left out."""
    real = plan.instructions
    off = "enter.drop_privileges = enter.restrict_files = enter.load_filter = lambda *_: 0"
    no_listener = (
        "send = enter.send; enter.send = lambda to, *m: m[0] == b'listener' or send(to, *m)"
    )

    def instructions(*given):
        command, settings = real(*given)
        command[-1] = command[-1].replace("enter.main()", f"{off}; {no_listener}; enter.main()")
        return command, settings

    with ExitStack() as stack:
        stack.enter_context(patch.object(plan, "instructions", instructions))
        stack.enter_context(patch.object(plan, "spare_uid", lambda: 0))
        run_workers("landlock")


def main() -> int:
    default = sandbox.strongest()
    if default == "limits":
        sys.exit(sandbox.shortfall())
    ways = {n: lambda n=n: run_workers(n) for n in LEVELS if not sandbox.obstacle(n)}
    if "landlock" in ways:
        ways[UNGUARDED] = run_unguarded
    samples: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, way in ways.items():
            samples[name].append(1000 * measured(way)[0].cpu_seconds / WORKERS)
    cost = {name: statistics.median(times) for name, times in samples.items()}
    print(f"CPU ms a worker, median of {ROUNDS} rounds of {WORKERS}, as uid {os.getuid()}")
    for name, times in samples.items():
        print(f"  {name:<16}{cost[name]:6.1f}   ({min(times):.1f} to {max(times):.1f})")
    added = {name: cost[default] - cost[name] for name in ("limits", UNGUARDED) if name in cost}
    for name, difference in added.items():
        print(f"{default} over {name}: {difference:+.1f} ms (at most {MOST_ADDED_MS})")
    return int(max(added.values()) > MOST_ADDED_MS)


if __name__ == "__main__":
    sys.exit(main())
