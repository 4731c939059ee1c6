"""A Beginning Student class graded by ARCHIE, against `raco test` on each program.

    python benchmarks/racket.py [STUDENTS]

The other side runs the same 13 checks, with no sandbox and no reports.
"""

import re
import sys
import tempfile
from pathlib import Path

from measuring import CHECKS, CORES, Check, Cost, grade, measured, on_all_cores, run

TARGET = 0.3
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
    source = PROGRAM.format(number=number, floor=-1000 * sinks, ceiling=ceiling)
    return source, {*["never_below_zero"] * sinks, *["never_above_capacity"] * overcharges}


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


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 40
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = (cost.wall_seconds for cost in compare(Path(folder), students))
    print(f"{students} Racket programs on {CORES} cores")
    print(f"ARCHIE {ours:.2f} s, raco test {theirs:.2f} s: {ours / theirs:.2f} (target {TARGET})")
    sys.exit(ours / theirs > TARGET)


if __name__ == "__main__":
    main()
