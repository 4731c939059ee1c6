"""Free text, dialogues, arguments and files, as `docs/spec.md` has them."""

import json
import shutil
import subprocess
import sys

import pytest
from support import archie, grade, lost, need, outcomes, write

import grader
from grader.judge import patterns
from grader.model.cases import Call, TextPattern
from grader.spec.load import load_spec

COINS = {
    "dialogue": 'program() == dialogue(expect("Coin"), send("25"), expect("Due: 25"), '
    'expect("Coin"), send("25"), expect(matches(r"Due: 0\\b")), expect("Thanks"))',
    "waits": 'program() == dialogue(send("3"), expect("due:  50", ignore_case=True, '
    "ignore_space=True), waits())",
    "waits_twice": 'for _ in range(2): program() == dialogue(send("3"), waits())',
    "contains": 'program(stdin="25\\n25\\n") == contains("Due: 25.01", within=0.1)',
}
COPIES = {
    "copy": 'program(args=["in a.txt", "out.txt"], files={"in a.txt": "é\\n"}); '
    'file_text("out.txt") == "é\\n!"',
    "part": 'program(args=["d/in", "out.txt"], files={"d/in": "abc"}); '
    'file_text("out.txt") == contains("bc!")',
    "length": 'program(args=["i", "o"], files={"i": "abc"}); len(file_text("o")) == 4',
}
# The later example would pass if the earlier one's files were still there.
LEFT_OVER = [COPIES["copy"], 'program(args=["in a.txt", "o"]); file_text("o") == "é\\n!"']

PYTHON = """
import sys
if sys.argv[1:]:
    text = open(sys.argv[1]).read()
    open(sys.argv[2], "w").write(text + "{ending}")
    sys.exit()
{before}
due = 50
while due > 0:
    try:
        coin = int({read})
    except:
        continue
    if coin == 25 or {takes_any}:
        due -= 25 if coin == 25 else 50
    print("Due:", due)
print("Thanks")
"""
RACKET = """#lang racket
(match (current-command-line-arguments)
  [(vector from to) (display-to-file (string-append (file->string from) "{ending}") to) (exit)]
  [_ (void)])
{before}
(let ask ([due 50])
  (when (> due 0)
    (define coin {read})
    (define left (cond [(= coin 25) (- due 25)] [{takes_any} 0] [else due]))
    (printf "Due: ~a\\n" left)
    (ask left)))
(displayln "Thanks")
"""
RUST = """
fn line() -> String {{ let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap(); s }}
fn main() {{
    if let [_, from, to] = &std::env::args().collect::<Vec<_>>()[..] {{
        return std::fs::write(to, std::fs::read_to_string(from).unwrap() + "{ending}").unwrap();
    }}
    {before}
    let mut due = 50;
    while due > 0 {{
        let coin: i32 = {read}.trim().parse().unwrap();
        if coin == 25 {{ due -= 25 }} else if {takes_any} {{ due = 0 }}
        println!("Due: {{due}}");
    }}
    println!("Thanks");
}}
"""


def students(source, *, yes, no, read, reads_first, prints_first):
    usual = {"ending": "!", "before": "", "read": read, "takes_any": no}
    return {
        "right": source.format(**usual),
        "reads_first": source.format(**usual | reads_first | {"ending": "?"}),
        "prints_first": source.format(**usual | {"before": prints_first, "takes_any": yes}),
    }


CLASSES = {
    "lab.py": students(
        PYTHON,
        yes="True",
        no="False",
        read='input("Coin: ")',
        reads_first={
            "before": "lines = sys.stdin.readlines()",
            "read": 'print("Coin") or lines.pop(0)',
        },
        prints_first='print(end="Coin Due: 25 Coin Due: 0 Thanks"); input(); input(); exit()',
    ),
    "lab.rkt": students(
        RACKET,
        yes="#t",
        no="#f",
        read='(begin (display "Coin: ") (read))',
        reads_first={
            "before": "(define all (open-input-string (port->string)))",
            "read": '(begin (display "Coin: ") (read all))',
        },
        prints_first='(display "Coin Due: 25 Coin Due: 0 Thanks") (void (read) (read)) (exit)',
    ),
    "lab.rs": students(
        RUST,
        yes="true",
        no="false",
        read='{ print!("Coin: "); line() }',
        reads_first={
            "before": "let mut all = Vec::from_iter(std::io::stdin().lines().flatten());",
            "read": '{ print!("Coin: "); all.remove(0) }',
        },
        prints_first='print!("Coin Due: 25 Coin Due: 0 Thanks"); line(); line(); return;',
    ),
}
TOOLS = {"lab.py": ("python", sys.executable), "lab.rkt": ("racket", "racket"),
         "lab.rs": ("rust", "rustc")}  # fmt: skip


def spec_of(examples, key="examples", **keys):
    objectives = [
        {"id": id, key: each if isinstance(each, list) else [each]} for id, each in examples.items()
    ]
    return json.dumps({"title": "T", "objectives": objectives, **keys}, ensure_ascii=False)


def failure_of(result, id):
    return result["objectives"][id]["failures"][0]


@pytest.mark.slow
@pytest.mark.parametrize("file", CLASSES)
def test_dialogues_and_files_in_each_language(tmp_path, file):
    language, tool = TOOLS[file]
    need(shutil.which(tool), tool)
    spec = spec_of(COINS | COPIES | {"left_over": LEFT_OVER}, languages=[language])
    results = grade(tmp_path, spec, CLASSES[file], file=file)

    assert lost(results["right"]) == {"left_over"}
    assert results["right"]["objectives"]["left_over"]["passed"] == 1
    assert lost(results["reads_first"]) == {"left_over", "dialogue", "waits", "copy", "part"}
    assert lost(results["prints_first"]) == {"left_over", "dialogue", "waits"}
    early = failure_of(results["reads_first"], "dialogue")
    assert early["message"] == (
        'Your program should print "Coin", but it asked for input without doing so.'
    )
    late = failure_of(results["prints_first"], "dialogue")
    assert late["dialogue"] == ["Coin Due: 25 Coin Due: 0 Thanks", "25\n", ""]
    assert "printf '25\\n25\\n' | " in late["call"]
    wrong_file = failure_of(results["reads_first"], "copy")
    assert (wrong_file["expected"], wrong_file["actual"]) == ("é\n!", "é\n?")
    if language == "python":
        folder = tmp_path / "class" / "reads_first"
        pasted = subprocess.check_output(["sh", "-c", wrong_file["call"]], cwd=folder, timeout=60)
        assert pasted.decode() == wrong_file["actual"]


GREETER = """
import sys
def greet(name: str) -> str: return {greeting}
def show(n: int) -> None: print("half  is", n / 2 + {error})
def save(name: str) -> None: open(name, "w", newline="").write({saved})
if __name__ == "__main__":
    {ask}
    print(greet(name))
"""
GREETERS = {
    "right": ('f"Hello, {name}!"', 0.001, '"a\\r\\n"', 'name = input("Name? ")'),
    "to_errors": ('f"Hello, {name}!"', 0, '"a\\n"',
                  'print("Name?", file=sys.stderr); name = open(0).readline().strip()'),
    "wrong": ('["Hello"]', 0.5, '"b"', 'name = input("Who? ")'),
}  # fmt: skip
GREETERS = {
    id: GREETER.format(**dict(zip(("greeting", "error", "saved", "ask"), parts, strict=True)))
    for id, parts in GREETERS.items()
}
FORMS = {
    "string": 'greet("Al") == contains("Hello")',
    "pattern": 'greet("Al") == matches("^hello, a", ignore_case=True)',
    "spaced": 'show(3) == prints("half is 1.5", ignore_space=True, within=0.01)',
    "part": 'show(3) == prints(contains("is 1.5"), within=0.01)',
    "from_reference": "show(3) == prints(within=0.01)",
    "saved": 'save("f"); file_text("f")',
    "arguments": 'for args in [["a"]]: program(args=args, stdin="Al") == contains("Hello, Al")',
    "turns": 'program() == dialogue(send("Al"))',
    "one_turn": 'program() == dialogue(expect("?"), send("Al"), expect())',
}
HOLES = {
    "string_hole": 'greet(name) == contains("Hello")',
    "output_hole": "show(n) == prints(within=0.01)",
}
INTERFACE = "def greet(name: str) -> str: ...\ndef show(n: int): ...\ndef save(name: str): ..."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "forms"), [("examples", FORMS), ("hidden", FORMS), ("explore", HOLES)]
)
def test_each_form_with_a_reference(tmp_path, key, forms):
    spec = spec_of(forms, key, reference="ref", interface=INTERFACE)
    results = grade(tmp_path, spec, GREETERS, files={"ref/lab.py": GREETERS["right"]})
    assert lost(results["right"]) == lost(results["to_errors"]) == set()
    assert lost(results["wrong"]) == forms.keys()
    if key == "examples":
        assert failure_of(results["wrong"], "saved")["call"] == "save('f')\nopen('f').read()"


@pytest.mark.slow
def test_a_failed_dialogue_is_shown_as_a_terminal(tmp_path):
    example = 'program() == dialogue(expect("Name"), send("<Al>"), expect("Hi"), waits())'
    source = 'print("Hi", input("Name? "))'
    results = grade(tmp_path, spec_of({"asks": example}), {"ann": source})
    assert outcomes(results["ann"]) == {"asks": "wrong_output"}
    pages = "".join(page.read_text() for page in (tmp_path / "out").rglob("*ann*.html"))
    assert "Name? <kbd><u><b>&lt;Al&gt;\n</b></u></kbd>Hi &lt;Al&gt;" in pages
    said = archie("diagnose", tmp_path / "lab.yaml", tmp_path / "class" / "ann").stdout
    assert 'After I typed "<Al>", your program should ask for more input, but it ended.' in said
    assert "Name? <Al>\n" in said


@pytest.mark.parametrize(
    ("pattern", "text", "end"),
    [
        (TextPattern("a b", ignore_space=True), "x\n a \t b  c", 8),
        (TextPattern("a.b"), "axb", None),
        (TextPattern("25", within=0.1), "125 25.9 -25 0.25", None),
        (TextPattern("25 kg", within=0.1), "30 kg, 25.05 kg.", 15),
        (TextPattern("is 1", within=0.1), "is 1e9", None),
        (TextPattern(r"b\s\w", is_regex=True, ignore_space=True), "a   b   c d", 9),
    ],
)
def test_where_a_pattern_ends(pattern, text, end):
    assert patterns.end_of(pattern, text) == end


def test_a_pattern_that_backtracks_is_given_up_and_flagged(tmp_path, monkeypatch):
    monkeypatch.setattr(patterns, "SEARCH_SECONDS", 0.05)
    spec = spec_of({"slow": 'program() == matches("(a|aa)+$")'})
    write(tmp_path, {"lab.yaml": spec, "class/ann/lab.py": 'print("a" * 200 + "!")'})
    results = grader.grade(tmp_path / "lab.yaml", tmp_path / "class", tmp_path / "out", jobs=1)
    [result] = results.submissions
    assert "I gave up" in result.objectives[0].failures[0].message
    assert "a `matches` of `slow`" in (tmp_path / "out" / "results.json").read_text()


@pytest.mark.parametrize(
    ("example", "help"),
    [
        ('program() == matches("(")', "not a regular expression"),
        ('program() == contains("")', "anything would pass"),
        ("program(args=[1]) == ''", "list of strings"),
        ("program(files={'../x': ''}) == ''", "within the program's folder"),
        ("program(); file_text('/x') == ''", "within the program's folder"),
        ("program() == dialogue(waits(), send('a'))", "may end with"),
        ("program(stdin='a') == dialogue(waits())", "send"),
        ("program() == dialogue(send('a\\nb'), waits())", "one line"),
        ("f() == dialogue(waits())", "program() == dialogue"),
    ],
)
def test_a_misuse_is_refused_with_the_way_out(tmp_path, example, help):
    write(tmp_path, {"lab.yaml": spec_of({"one": example})})
    with pytest.raises(grader.SpecError) as refusal:
        load_spec(tmp_path / "lab.yaml")
    assert help in refusal.value.problems[0].help


def test_a_function_of_the_students_keeps_one_of_our_names(tmp_path):
    spec = spec_of(
        {"right": 'f("a") == contains("a")', "left": 'file_text("a") == "b"'},
        languages=["racket"],
        reference="ref",
    )
    write(tmp_path, {"lab.yaml": spec, "ref/lab.rkt": "#lang racket\n(define (contains s) s)"})
    right, left = (o.examples[0].case for o in load_spec(tmp_path / "lab.yaml").objectives)
    assert right.expectations[0].expression.name == "contains"
    assert isinstance(left.steps[0].expression, Call)
