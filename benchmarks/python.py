"""Python: a class against Pedal, and one student against pytest, on the same 13 checks."""

import os
import sys
from pathlib import Path
from statistics import median

from measuring import (
    ARCHIE,
    CHECKS,
    CORES,
    ROOT,
    Cost,
    grade,
    measured,
    on_all_cores,
    python_steps,
    run,
    shields_spec,
)

PEERS = Path(os.environ.get("PEERS", Path(sys.executable).parent))
"""The folder of `pedal` and `pytest`. In an environment of its own, pytest loads no plugins."""
MISTAKES = [
    ("", "", set()),
    ("max(self.charge - damage", "max(self.capacity - damage", {"hits_add_up"}),
    ("", "", set()),
    ("max(self.charge - damage, 0)", "self.charge - damage", {"never_below_zero"}),
    ("min(self.charge + amount, self.capacity)", "self.charge + amount", {"never_above_capacity"}),
]


def program(number: int) -> tuple[str, set[str]]:
    """A program unlike any other, and the objectives that it should lose."""
    right, wrong, lost = MISTAKES[number % len(MISTAKES)]
    source = (ROOT / "reference/shields/shields.py").read_text().replace(right, wrong)
    return source.replace("self.charge", f"self.charge_{number}"), lost


def write_class(folder: Path, students: int) -> dict[str, set[str]]:
    (folder / "class").mkdir(parents=True)
    (folder / "shields.yaml").write_text(shields_spec("python"))
    expected = {}
    for number in range(students):
        source, expected[f"s{number:05}"] = program(number)
        (folder / "class" / f"s{number:05}.py").write_text(source)
    return expected


def pedal_script() -> str:
    """One evaluation for each check, which is the fastest way to write them."""
    lines = ["from pedal import *"]
    for check in (check for checks in CHECKS.values() for check in checks):
        steps = ", ".join(python_steps(check)).replace("s = ", "s := ", 1)
        lines.append(f"assert_equal(evaluate({f'({steps})[-1]'!r}), {check.answer})")
    return "\n".join(lines)


def compare_class(folder: Path, students: int = 400) -> tuple[Cost, Cost, Cost]:
    """Ours, Pedal's, and that of one Pedal for each core with the class split between them."""
    expected = write_class(folder, students)
    (folder / "checks.py").write_text(pedal_script())
    for number, file in enumerate(sorted((folder / "class").iterdir())):
        (folder / f"part{number % CORES}").mkdir(exist_ok=True)
        (folder / f"part{number % CORES}" / file.name).write_bytes(file.read_bytes())

    def pedal(*parts: str) -> Cost:
        options = "--environment", "standard", "--skip_tifa"

        def one(part: str) -> str:
            return run(
                PEERS / "pedal", "grade", *options, folder / "checks.py", folder / part
            ).stdout

        cost, printed = measured(lambda: on_all_cores(one, parts))
        rows = [line.split(", ") for line in "".join(printed).splitlines() if ", " in line]
        marks = {Path(row[1]).stem: row[-1] == "1" for row in rows}
        assert marks == {id: not lost for id, lost in expected.items()}
        return cost

    ours, lost = grade(folder / "shields.yaml", folder / "class", folder / "out")
    assert lost == expected
    return ours, pedal("class"), pedal(*(f"part{number}" for number in range(CORES)))


def pytest_file() -> str:
    lines = ["from shields import Shields"]
    for id, checks in CHECKS.items():
        for number, check in enumerate(checks):
            *steps, question = python_steps(check)
            lines.append(
                f"def test_{id}_{number}(): {'; '.join(steps)}; assert {question} == {check.answer}"
            )
    return "\n".join(lines)


def compare_one(folder: Path, rounds: int = 10) -> tuple[Cost, Cost]:
    """The medians over distinct programs, some right and some wrong."""
    write_class(folder, 0)
    (folder / "test_shields.py").write_text(pytest_file())
    costs = []
    for number in range(rounds + 1):
        source, lost = program(number)
        (folder / "shields.py").write_text(source)
        # Python takes a file of the same size and second for the one that it has compiled.
        for stale in folder.glob("__pycache__/shields.*"):
            stale.unlink()
        status = [int(bool(lost))]
        commands = (
            (ARCHIE, "diagnose", "shields.yaml", "shields.py"),
            (PEERS / "pytest", "-q", "-p", "no:cacheprovider", "test_shields.py"),
        )
        costs.append(
            [measured(lambda c=c, s=status: run(*c, cwd=folder, statuses=s))[0] for c in commands]
        )
    ours, theirs = (
        Cost(*map(median, zip(*side, strict=True))) for side in zip(*costs[1:], strict=True)
    )
    return ours, theirs
