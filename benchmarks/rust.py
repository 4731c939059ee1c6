"""A Rust class graded by ARCHIE, against `rustc --test` and a run of each program.

    python benchmarks/rust.py [STUDENTS]

The other side calls the real rustc, not rustup's slower proxy, and has no sandbox and no reports.
"""

import re
import sys
import tempfile
from pathlib import Path

from measuring import CHECKS, CORES, Check, Cost, grade, measured, on_all_cores, run, shields_spec

TARGET = 0.5
PROGRAM = """\
struct Shields {{
    capacity: u32,
    charge_{number}: u32,
}}

impl Shields {{
    fn new(capacity: u32) -> Shields {{
        Shields {{ capacity, charge_{number}: capacity }}
    }}

    fn hit(&mut self, damage: u32) {{
        self.charge_{number} = self.charge_{number}{subtraction};
    }}

    fn recharge(&mut self, amount: u32) {{
        self.charge_{number} = (self.charge_{number} + amount){ceiling};
    }}

    fn percent(&self) -> u32 {{
        self.charge_{number} * 100 / self.capacity
    }}

    fn is_down(&self) -> bool {{
        self.charge_{number} == 0
    }}
}}

fn main() {{
    let mut shields = Shields::new({number} + 100);
    shields.hit(30);
    println!("Shields at {{}}%", shields.percent());
}}
"""


def program(number: int) -> tuple[str, set[str]]:
    """A program like no other, and the objectives that it should lose. Two in five are wrong."""
    overflows, overcharges = number % 5 == 3, number % 5 == 4
    source = PROGRAM.format(
        number=number,
        subtraction=" - damage" if overflows else ".saturating_sub(damage)",
        ceiling=".max(1)" if overcharges else ".min(self.capacity)",
    )
    return source, {*["never_below_zero"] * overflows, *["never_above_capacity"] * overcharges}


def test_of(name: str, check: Check) -> str:
    calls = "".join(f"s.{method}({number}); " for method, number in check.calls)
    question = f"assert_eq!(s.{check.question}(), {str(check.answer).lower()});"
    return (
        f"#[test] fn {name}() {{ let mut s = Shields::new({check.capacity}); {calls}{question} }}\n"
    )


def compare(folder: Path, students: int = 60) -> tuple[Cost, Cost]:
    """What ARCHIE and `rustc --test` take, once both have been seen to give the right marks."""
    programs = {f"s{number:03}": program(number) for number in range(students)}
    tests = "".join(
        test_of(f"{id}_{position}", check)
        for id, checks in CHECKS.items()
        for position, check in enumerate(checks)
    )
    files = {"shields.yaml": shields_spec("rust"), "first/one/shields.rs": program(students)[0]}
    for id, (source, _) in programs.items():
        files |= {f"class/{id}/shields.rs": source, f"tested/{id}/shields.rs": source + tests}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    rustc = Path(run("rustc", "--print", "sysroot").stdout.strip(), "bin", "rustc")

    def tested(id: str) -> set[str]:
        here = folder / "tested" / id
        run(rustc, "--edition=2021", "--test", "-Awarnings", "shields.rs", cwd=here)
        said = run(here / "shields", env={"RUST_BACKTRACE": "0"}, statuses=(0, 101)).stdout
        return set(re.findall(r"^test (\w+)_\d+ \.\.\. FAILED$", said, re.MULTILINE))

    # Another student's run leaves the bank and the runtime in the cache, and nothing else.
    spec, cache = folder / "shields.yaml", {"ARCHIE_CACHE": str(folder / "cache")}
    grade(spec, folder / "first", folder / "first-out", env=cache)
    ours, our_marks = grade(spec, folder / "class", folder / "out", env=cache)
    theirs, their_marks = measured(lambda: on_all_cores(tested, programs))
    right = {id: lost for id, (_, lost) in programs.items()}
    if not right == our_marks == dict(zip(programs, their_marks, strict=True)):
        raise SystemExit(f"wrong marks: ARCHIE gave {our_marks}, and rustc --test {their_marks}")
    return ours, theirs


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 60
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = (cost.wall_seconds for cost in compare(Path(folder), students))
    print(f"{students} Rust programs on {CORES} cores")
    print(
        f"ARCHIE {ours:.2f} s, rustc --test {theirs:.2f} s: {ours / theirs:.2f} (target {TARGET})"
    )
    sys.exit(ours / theirs > TARGET)


if __name__ == "__main__":
    main()
