"""What the benchmarks share: timing commands, and the Shield Generator's 13 written checks."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")
R = TypeVar("R")
ROOT = Path(__file__).resolve().parent.parent
CORES = len(os.sched_getaffinity(0))
ARCHIE = str(Path(sys.executable).with_name("archie"))


class Check(NamedTuple):
    """New shields of a capacity, the calls made on them, the question asked, and its answer."""

    capacity: int
    calls: tuple[tuple[str, int], ...]
    question: str
    answer: int | bool


CHECKS = {
    "starts_full": [Check(100, (), "percent", 100), Check(250, (), "percent", 100)],
    "hits_add_up": [
        Check(100, (("hit", 25), ("hit", 25)), "percent", 50),
        Check(200, (("hit", 20), ("hit", 60), ("hit", 100)), "percent", 10),
    ],
    "never_below_zero": [
        Check(100, (("hit", 150),), "percent", 0),
        Check(100, (("hit", 100),), "is_down", True),
        Check(1000, (("hit", 999),), "is_down", False),
        Check(100, (("hit", 150), ("recharge", 50)), "percent", 50),
    ],
    "never_above_capacity": [
        Check(100, (("hit", 75), ("recharge", 25)), "percent", 50),
        Check(100, (("hit", 10), ("recharge", 50)), "percent", 100),
        Check(200, (("recharge", 80), ("hit", 100)), "percent", 50),
    ],
    "rounds_down": [
        Check(3, (("hit", 1),), "percent", 66),
        Check(1000, (("hit", 999),), "percent", 0),
    ],
}
INTERFACE = """\
interface: |
  class Shields:
      def __init__(self, capacity: u32): ...
      def hit(self, damage: u32): ...
      def recharge(self, amount: u32): ...
      def percent(self) -> u32: ...
      def is_down(self) -> bool: ...
"""


def python_steps(check: Check) -> list[str]:
    """The steps of a check, the last of which is the question."""
    calls = [f"s.{method}({number})" for method, number in check.calls]
    return [f"s = Shields({check.capacity})", *calls, f"s.{check.question}()"]


def shields_spec(language: str) -> str:
    lines = [f"title: Shields\nlanguages: [{language}]\nfile: shields\n{INTERFACE}objectives:"]
    for id, checks in CHECKS.items():
        lines += [f"  - title: {id}", "    examples: |"]
        lines += [f"      {'; '.join(python_steps(check))} == {check.answer}" for check in checks]
    return "\n".join(lines) + "\n"


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float


def measured(work: Callable[[], T]) -> tuple[Cost, T]:
    """CPU time counts only the processes that were waited for."""

    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + usage.ru_utime + usage.ru_stime

    wall, cpu = time.perf_counter(), cpu_seconds()
    outcome = work()
    return Cost(time.perf_counter() - wall, cpu_seconds() - cpu), outcome


def run(
    *command: str | Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    if done.returncode not in statuses:
        raise SystemExit(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


def on_all_cores(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


def grade(
    spec: Path, submissions: Path, out: Path, *options: str, env: Mapping[str, str] | None = None
) -> tuple[Cost, dict[str, set[str]]]:
    """Time `archie grade` into a new folder, and give the objectives that each student lost."""
    assert not out.exists(), "results would be reused"
    command = ARCHIE, "grade", spec, submissions, "--out", out, *options
    cost, _ = measured(lambda: run(*command, env=env))
    results = json.loads((out / "results.json").read_bytes())["submissions"]
    return cost, {r["id"]: {o["id"] for o in r["objectives"] if not o["met"]} for r in results}
