"""Racket's three ratios: a class, tight loops, and building a bank.

    python benchmarks/racket.py [STUDENTS]

A Beginning Student class is set against `raco test` on each program, which runs the same 13 checks
with no sandbox and no reports. Loops in a worker are set against plain `racket`, and the bank from
Reversi's Racket reference against that from its Python reference.
"""

import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measuring import CHECKS, CORES, ROOT, Check, Cost, grade, measured, on_all_cores, run
from msgspec.structs import replace

from grader import languages, sandbox
from grader.bank.build import build_bank
from grader.model.cases import RunProgram, Step
from grader.model.interface import Interface
from grader.model.spec import Limits
from grader.run.program import Program
from grader.run.runner import Runner
from grader.spec.load import load_spec

CLASS_TARGET = 0.15
LOOPS_TARGET = 2
BANK_TARGET = 3
LOOPS = Path(__file__).with_name("loops.rkt")
RUNS_OF_LOOPS = 5
PROGRAM = """\
#lang htdp/bsl

(define-struct shields (capacity charge-{number}))

(define (full capacity)
  (make-shields capacity capacity))

(define (with-charge s charge)
  (make-shields (shields-capacity s) charge))

(define (hit s damage)
  (with-charge s (max {floor} (- (shields-charge-{number} s) damage))))

(define (recharge s amount)
  (with-charge s (min {ceiling} (+ (shields-charge-{number} s) amount))))

(define (percent s)
  (quotient (* 100 (shields-charge-{number} s)) (shields-capacity s)))

(define (down? s)
  (cond [(= (shields-charge-{number} s) 0) true]
        [else false]))

(define sample (hit (full (+ {number} 100)) 30))
"""


def program(number: int) -> tuple[str, set[str]]:
    """A program like no other, and the objectives that it should lose. Two in five are wrong."""
    sinks, overcharges = number % 5 == 3, number % 5 == 4
    ceiling = "1000000" if overcharges else "(shields-capacity s)"
    source = PROGRAM.format(number=number, floor=-1000 if sinks else 0, ceiling=ceiling)
    faults = {"never_below_zero": sinks, "never_above_capacity": overcharges}
    return source, {objective for objective, is_lost in faults.items() if is_lost}


def check_expect(check: Check) -> str:
    shields = f"(full {check.capacity})"
    for function, number in check.calls:
        shields = f"({function} {shields} {number})"
    question = "down?" if check.question == "is_down" else check.question
    return f"(check-expect ({question} {shields}) {str(check.answer).lower()})\n"


def compare(folder: Path, students: int = 40) -> tuple[Cost, Cost]:
    """What ARCHIE and `raco test` take, once both have been seen to give the right marks."""
    programs = {f"s{number:03}": program(number) for number in range(students)}
    tests = [(id, check_expect(check)) for id, checks in CHECKS.items() for check in checks]
    text = "title: Shields\nlanguages: [racket]\nfile: shields\nobjectives:\n"
    for id, checks in CHECKS.items():
        text += f"  - title: {id}\n    examples: |\n"
        text += "".join(f"      {check_expect(check)}" for check in checks)
    files = {"shields.yaml": text, "first/one/shields.rkt": program(students)[0]}
    for id, (source, _) in programs.items():
        files[f"class/{id}/shields.rkt"] = source
        files[f"tested/{id}/shields.rkt"] = source + "".join(test for _, test in tests)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

    def tested(id: str) -> set[str]:
        said = run("raco", "test", "shields.rkt", cwd=folder / "tested" / id).stdout
        assert re.search(rf"\b{len(tests)} tests", said), said
        first_line = programs[id][0].count("\n") + 1
        return {tests[int(line) - first_line][0] for line in re.findall(r"line (\d+),", said)}

    # Another student's run leaves the bank and the compiled worker in the cache, and nothing else.
    spec, cache = folder / "shields.yaml", {"ARCHIE_CACHE": str(folder / "cache")}
    grade(spec, folder / "first", folder / "first-out", env=cache)
    ours, our_marks = grade(spec, folder / "class", folder / "out", env=cache)
    theirs, their_marks = measured(lambda: on_all_cores(tested, programs))
    right = {id: lost for id, (_, lost) in programs.items()}
    if not right == our_marks == dict(zip(programs, their_marks, strict=True)):
        raise SystemExit(f"wrong marks: ARCHIE gave {our_marks}, and raco test {their_marks}")
    return ours, theirs


def timed_loops(printed: list[str]) -> dict[str, tuple[Cost, str]]:
    """Each loop's quickest round and its result, from what some runs of the program printed."""
    rounds: dict[str, list[tuple[Cost, str]]] = {}
    for line in "".join(printed).splitlines():
        name, wall_ms, cpu_ms, result = line.split()
        cost = Cost(float(wall_ms) / 1000, float(cpu_ms) / 1000)
        rounds.setdefault(name, []).append((cost, result))
    return {name: min(each) for name, each in rounds.items()}


def loop_costs(folder: Path) -> dict[str, tuple[Cost, Cost]]:
    """Each loop in a worker and in plain `racket`. It times itself, so no start-up counts."""
    source = LOOPS.read_bytes()
    (folder / LOOPS.name).write_bytes(source)
    whole = Program(languages.get("racket"), {LOOPS.name: source}, LOOPS.name, Interface())
    in_worker, plain = [], []
    with Runner(sandbox.strongest()) as runner:
        for _ in range(RUNS_OF_LOOPS):
            [[seen]] = runner.run_cases(whole, [(Step(RunProgram()),)], Limits(seconds=60))
            in_worker.append(seen.printed)
            plain.append(run("racket", LOOPS.name, cwd=folder).stdout)
    ours, theirs = timed_loops(in_worker), timed_loops(plain)
    if [result for _, result in ours.values()] != [result for _, result in theirs.values()]:
        raise SystemExit(f"wrong results: the worker gave {ours}, and racket {theirs}")
    return {name: (ours[name][0], theirs[name][0]) for name in theirs}


def ratio(costs: tuple[Cost, Cost]) -> float:
    return costs[0].wall_seconds / costs[1].wall_seconds


def compare_loops(folder: Path) -> tuple[Cost, Cost]:
    """What all the loops take in a worker, and in plain `racket`. Each is of a like size."""
    ours, theirs = zip(*loop_costs(folder).values(), strict=True)
    return total(ours), total(theirs)


def total(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.wall_seconds for cost in costs), sum(cost.cpu_seconds for cost in costs))


def compare_bank(folder: Path) -> tuple[Cost, Cost]:
    """What Reversi's bank takes from each reference alone, with the start of its sandbox."""
    spec = load_spec(ROOT / "assignments/reversi.yaml")

    def count_cases(language: str) -> int:
        with Runner(sandbox.strongest()) as runner:
            bank = build_bank(
                replace(spec, references={language: spec.references[language]}), runner
            )
        return sum(len(item.cases) for section in bank.sections.values() for item in section.items)

    languages.get("racket").runtime(())  # The worker is compiled once for a machine.
    ours, our_cases = measured(lambda: count_cases("racket"))
    theirs, their_cases = measured(lambda: count_cases("python"))
    if our_cases < their_cases:
        raise SystemExit(
            f"the bank has {our_cases} cases from Racket, but {their_cases} from Python"
        )
    return ours, theirs


def report(work: str, costs: tuple[Cost, Cost], target: float) -> bool:
    """Whether the target is met."""
    ours, theirs = (cost.wall_seconds for cost in costs)
    print(f"{work:26} {ours:6.3f} s {theirs:6.3f} s {ratio(costs):6.2f} {target:7}", flush=True)
    return ratio(costs) <= target


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 40
    print(f"{f'On {CORES} cores':26}     ours   theirs  ratio  target")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        met = [report(f"{students} programs", compare(folder, students), CLASS_TARGET)]
        met += [report(name, costs, LOOPS_TARGET) for name, costs in loop_costs(folder).items()]
        met.append(report("Reversi's bank", compare_bank(folder), BANK_TARGET))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
