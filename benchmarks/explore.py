"""What `explore` costs: building each shipped bank once, and then each student's run.

    python benchmarks/explore.py
    python benchmarks/explore.py SPEC SUBMISSIONS

The second form grades a class with the spec and with a copy that has no `explore`, by turns.

A student's run is the whole `archie diagnose` command on the Python reference, with the bank
cached. It is timed with the shipped spec and with a copy that has no `explore`, by turns, and the
difference of the fastest runs is what exploring adds.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import yaml
from measuring import grade

from grader import sandbox
from grader.bank.build import build_bank
from grader.run.runner import Runner
from grader.spec.load import load_spec

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 9
CLASS_ROUNDS = 3
MOST_CLASS_RATIO = 2
MOST_BUILD_SECONDS = 5
MOST_ADDED_MS = 100


def without_explore(path: Path, folder: Path) -> tuple[Path, Path]:
    """Two copies of a spec that differ in nothing else."""
    document = yaml.safe_load(path.read_text(encoding="utf-8"))
    reference = document.get("reference", f"../reference/{path.stem}")
    document["reference"] = str((path.parent / reference).resolve())
    shutil.copytree(path.parent, folder, dirs_exist_ok=True)
    copies = folder / "explored.yaml", folder / "written.yaml"
    for copy in copies:
        copy.write_text(yaml.safe_dump(document), encoding="utf-8")
        for objective in document["objectives"]:
            objective.pop("explore", None)
    return copies


def diagnose_seconds(spec: Path, submission: Path) -> float:
    command = [sys.executable, "-m", "grader", "diagnose", str(spec), str(submission)]
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def measure(path: Path, folder: Path) -> bool:
    spec = load_spec(path)
    started = time.perf_counter()
    with Runner(sandbox.strongest()) as runner:
        bank = build_bank(spec, runner)
    build_seconds = time.perf_counter() - started
    items = [item for section in bank.sections.values() for item in section.items]
    cases = sum(len(item.cases) for item in items if item.kind == "explore")
    (submission := folder / "submission").mkdir(parents=True)
    for source in (ROOT / "reference" / path.stem).glob("*.py"):
        shutil.copy(source, submission)
    copies = without_explore(path, folder)
    rounds = [[diagnose_seconds(copy, submission) for copy in copies] for _ in range(ROUNDS + 1)]
    explored_ms, written_ms = (1000 * min(times) for times in zip(*rounds[1:], strict=True))
    added_ms = explored_ms - written_ms
    print(
        f"{path.stem:10} {cases:6,} {build_seconds:8.2f} {written_ms:11.0f} {explored_ms:12.0f}"
        f" {added_ms:9.0f} {explored_ms / written_ms:6.2f}"
    )
    return build_seconds < MOST_BUILD_SECONDS and added_ms < MOST_ADDED_MS


def measure_shipped(scratch: Path) -> bool:
    print("spec        cases  build s  written ms  explored ms  added ms  ratio")
    paths = sorted((ROOT / "assignments").glob("*.yaml"))
    met = [measure(path, scratch / path.stem) for path in paths]
    print(f"Targets: a build under {MOST_BUILD_SECONDS} s, and under {MOST_ADDED_MS} ms added.")
    return all(met)


def measure_class(path: Path, submissions: Path, scratch: Path) -> bool:
    """The first round builds the banks, and is not counted."""
    copies = without_explore(path, scratch / "specs")
    ratios = []
    for number in range(CLASS_ROUNDS + 1):
        runs = [grade(copy, submissions, scratch / f"{copy.stem}{number}") for copy in copies]
        explored, written = (cost.wall_seconds for cost, _ in runs)
        caught = [sum(map(bool, lost.values())) for _, lost in runs]
        if number:
            ratios.append(explored / written)
            print(f"{explored:.1f} s to fail {caught[0]}, and {written:.1f} s to fail {caught[1]}")
    print(f"Exploring takes {median(ratios):.2f} times as long (at most {MOST_CLASS_RATIO}).")
    return median(ratios) <= MOST_CLASS_RATIO


def main(scratch: Path, given: list[str]) -> bool:
    os.environ["ARCHIE_CACHE"] = str(scratch / "cache")
    if given:
        return measure_class(Path(given[0]), Path(given[1]), scratch)
    return measure_shipped(scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(temporary), sys.argv[1:]))
