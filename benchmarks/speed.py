"""ARCHIE against its peers, as ratios of wall times in one run. `make benchmarks` runs this.

Each row is the round with the median ratio. The first round also fills ARCHIE's cache of
templates and runtimes, as any first use does.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import python
import racket
import rust
from measuring import CORES, ROOT, Cost, grade

# A single round of a class can be off by a third, where other machines share the processor.
ROUNDS = {
    python.compare_class: 21,
    rust.compare: 15,
    racket.compare: 3,
    racket.compare_bank: 3,
    racket.compare_loops: 1,
}
USUAL_ROUNDS = 7
Row = tuple[str, str, float | None, float | None]
WORK: list[tuple[Callable[[Path], Sequence[Cost]], list[Row]]] = [
    (
        python.compare_class,
        [
            ("400 Python hand-ins", "`pedal grade`", 0.45, 0.2),
            ("The same", "one `pedal grade` for each core", None, None),
        ],
    ),
    (python.compare_one, [("One Python student", "pytest", 0.7, 0.5)]),
    (racket.compare, [("40 Racket hand-ins", "`raco test` on each", racket.CLASS_TARGET, 0.07)]),
    (rust.compare, [("60 Rust hand-ins", "`rustc --test` and a run of each", 0.5, 0.35)]),
    (
        racket.compare_bank,
        [("Reversi's bank from its Racket reference", "from Python", racket.BANK_TARGET, 1.5)],
    ),
    (
        racket.compare_loops,
        [("16 tight loops in a Racket worker", "`racket`", racket.LOOPS_TARGET, 1.2)],
    ),
]


def main(folder: Path) -> int:
    print(
        f"{CORES} cores\n\n| Work | Against | Ours, s | Theirs, s | Ratio | Must | Aim "
        f"|\n{'|---' * 7}|"
    )
    missed = False
    for compare, rows in WORK:
        rounds = [
            compare(Path(tempfile.mkdtemp(dir=folder)))
            for _ in range(ROUNDS.get(compare, USUAL_ROUNDS))
        ]
        for peer, (work, against, must, aim) in enumerate(rows, 1):
            pairs = [(costs[0].wall_seconds, costs[peer].wall_seconds) for costs in rounds]
            ours, theirs = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
            missed |= must is not None and ours / theirs > must
            figures = (
                f"{ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} | {must or ''} | {aim or ''}"
            )
            print(f"| {work} | {against} | {figures} |", flush=True)
    print(
        "\n| Shipped spec | Sample students | First run, s | With its bank cached, s "
        f"|\n{'|---' * 4}|"
    )
    for spec in sorted((ROOT / "assignments").glob("*.yaml")):
        students = ROOT / "submissions" / spec.stem
        (first, marks), (again, _) = (
            grade(spec, students, folder / f"{spec.stem}{n}") for n in (1, 2)
        )
        print(
            f"| {spec.stem} | {len(marks)} | {first.wall_seconds:.1f} | {again.wall_seconds:.1f} |"
        )
    return int(missed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARCHIE_CACHE"] = os.path.join(scratch, "cache")
        sys.exit(main(Path(scratch)))
