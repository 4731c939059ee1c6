"""Plain `rustc` says what a program does, and ARCHIE must then give that program full marks."""

import ast
import json
import random
import shutil
import subprocess

import pytest
from support import grade, lost, need, write

pytestmark = pytest.mark.slow

SEED = 20
FUNCTIONS = 12
CALLS_EACH = 6
# Each may overflow, divide by zero or run off the end, and a panic must be the same panic.
NUMBERS = ["a", "b", "3", "xs[1]", "xs.iter().sum::<T>()", "(s.len() as T)"]
OPERATIONS = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "T::wrapping_mul({}, {})"]
RESULTS = [
    ("T", "int", "{}"),
    ("f64", "float", "(({}) as f64 / 7.0).abs().sqrt()"),
    ("Vec<T>", "list[int]", "xs.iter().map(|x| x ^ {}).collect()"),
    ("String", "str", 'format!("{{:>4}}{{}}", {}, s.to_uppercase())'),
    ("T", "int", "std::thread::scope(|t| t.spawn(|| 1).join().unwrap()) | {}"),
]
TEXTS = ["", "a b", "straße", 'q"\\', "\n\t"]
# With no argument it is a program for `program()`. With one, it makes the calls and prints them.
MAIN = """
fn attempt<R: std::fmt::Debug>(call: fn() -> R) {
    match std::panic::catch_unwind(call) {
        Ok(value) => println!("[None, {value:?}]"),
        Err(error) => {
            let owned = error.downcast_ref::<String>().map(String::as_str);
            println!("[{:?}, None]", owned.or(error.downcast_ref::<&str>().copied()).unwrap())
        }
    }
}
struct Noisy(usize);
impl Drop for Noisy { fn drop(&mut self) { print!("drop {} ", self.0) } }
fn main() {
    if std::env::args().len() > 1 { CALLS return; }
    let _kept: Vec<_> = std::io::stdin().lines().map(|line| Noisy(line.unwrap().len())).collect();
    let big = std::thread::Builder::new().stack_size(512 << 20);
    print!("{} {} ", cfg!(debug_assertions), big.spawn(|| line!()).unwrap().join().unwrap());
    if _kept.len() > 2 { std::process::exit(0) }
}
"""
INPUTS = ["", "a\r\nbc", "1\n2\n3\n"]


def expression(source, depth):
    if depth == 0:
        return source.choice(NUMBERS[:2] + NUMBERS)
    return source.choice(OPERATIONS).format(*(expression(source, depth - 1) for _ in range(2)))


def function(source, name):
    """Its Rust, and its line of the interface."""
    rust_type, declared, body = source.choice(RESULTS)
    body = body.format(expression(source, 2))
    heading = f"fn {name}(a: T, b: T, xs: &[T], s: &str) -> {rust_type}"
    rust = f"{heading} {{ {body} }}".replace("T", source.choice(["u8", "i8", "i32", "usize"]))
    return rust, f"def {name}(a: int, b: int, xs: list[int], s: str) -> {declared}: ..."


def arguments(source):
    a, b, *xs = (source.choice([0, 1, 2, 5, 9, 127]) for _ in range(source.randint(3, 6)))
    return a, b, xs, json.dumps(source.choice(TEXTS), ensure_ascii=False)


def expectation(line):
    panic, value = ast.literal_eval(line)
    return f"raises(match={f'^{panic}$'!r})" if panic else repr(value)


def run(folder, *command, stdin=""):
    done = subprocess.run(command, cwd=folder, input=stdin.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_archie_sees_what_plain_rustc_does(tmp_path):
    need(shutil.which("rustc"), "rustc")
    source = random.Random(SEED)
    names = [f"f{number}" for number in range(FUNCTIONS)]
    functions, interface = zip(*(function(source, name) for name in names), strict=True)
    calls = [(name, *arguments(source)) for name in names for _ in range(CALLS_EACH)]
    attempts = (f"attempt(|| {name}({a}, {b}, &{xs}, {s}));" for name, a, b, xs, s in calls)
    program = "\n".join(functions) + MAIN.replace("CALLS", " ".join(attempts))
    write(tmp_path, {"lab.rs": program})
    run(tmp_path, "rustc", "--edition=2021", "-Awarnings", "lab.rs")
    answers = [expectation(line) for line in run(tmp_path, "./lab", "calls").splitlines()]
    assert 5 < sum(answer.startswith("raises") for answer in answers) < len(answers) - 20

    examples = [
        f"{name}({a}, {b}, {xs}, {s}) == {answer}"
        for (name, a, b, xs, s), answer in zip(calls, answers, strict=True)
    ]
    for stdin in INPUTS:
        printed = run(tmp_path, "./lab", stdin=stdin)
        examples.append(f"program(stdin={stdin!r}) == prints({printed!r})")
    spec = {
        "title": "Differential",
        "file": "lab",
        "languages": ["rust"],
        "interface": "\n".join(interface),
        "objectives": [{"title": "same", "examples": examples}],
    }
    text = json.dumps(spec, ensure_ascii=False)
    [result] = grade(tmp_path, text, {"a": program}, file="lab.rs").values()
    assert result["objectives"]["same"]["failures"] == []
    assert lost(result) == set()
