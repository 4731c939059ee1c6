"""`archie audit`, on the shipped specs, on weakened copies of them, and on awkward faults."""

import re
import shutil

import pytest
import yaml
from support import ROOT, archie, need, write

import grader
from grader import sandbox
from grader.bank.build import build_bank
from grader.bank.mutants import told_apart
from grader.run.runner import Runner
from grader.spec.load import load_spec
from grader.tools.audit.deeper_search import DeeperSearch
from grader.tools.audit.examples import as_example
from grader.tools.audit.report import audit_report

pytestmark = pytest.mark.slow

NAMES = ["shields", "adventure", "reversi"]
PASTE = re.compile(r"add this to the examples of (\w+):\n +(.*)")
KEPT = ("id", "title", "file", "points", "bonus", "needs", "within", "numbers", "examples")


@pytest.fixture(scope="module", params=NAMES)
def shipped(request):
    return request.param, grader.audit_spec(ROOT / "assignments" / f"{request.param}.yaml")


def survivors(audit):
    return {(each.name, each.after) for each in audit.suspects if each.survives}


def survives(fault, audit):
    return any(
        name == fault.name and fault.description.startswith(f"`{after}` in place of")
        for name, after in survivors(audit)
    )


def test_a_shipped_spec_is_good_enough(shipped):
    _, audit = shipped
    said = audit_report(audit)
    assert audit.is_sound and " 0 wrong with full marks" in said
    assert "Branches that no case reaches" not in said
    assert "My search was incomplete" not in said


def test_a_weakened_spec_is_mended_by_the_examples_that_it_is_given(tmp_path, monkeypatch, shipped):
    name, of_whole_spec = shipped
    whole = yaml.safe_load((ROOT / "assignments" / f"{name}.yaml").read_text(encoding="utf-8"))
    document = {
        key: whole[key] for key in ("title", "file", "interface", "constants") if key in whole
    }
    document["reference"] = str(ROOT / "reference" / name)
    objectives = {
        each["id"]: {key: each[key] for key in KEPT if key in each}
        for each in whole["objectives"]
        if "examples" in each
    }
    document["objectives"] = list(objectives.values())
    spec = write(tmp_path, {"weak.yaml": yaml.safe_dump(document)}) / "weak.yaml"
    # What survives the whole spec has had its search, which is the longest since it finds nothing.
    search = DeeperSearch.search
    monkeypatch.setattr(
        DeeperSearch,
        "search",
        lambda self, faults: search(self, [f for f in faults if not survives(f, of_whole_spec)]),
    )
    weak = grader.audit_spec(spec)
    for id, example in PASTE.findall(audit_report(weak)):
        objectives[id]["examples"] += example + "\n"
    assert not weak.is_sound
    write(tmp_path, {"weak.yaml": yaml.safe_dump(document)})
    assert survivors(grader.audit_spec(spec)) <= survivors(of_whole_spec)


LAB = {
    "lab.yaml": """
    title: Lab
    reference: reference
    interface: |
      def digits(n: Nat) -> Nat: ...
    objectives:
      - id: gate
        points: 0
        examples: ["digits(5) == 1"]
      - id: long
        needs: [gate]
        examples: ["digits(25) == 2"]
      - id: same
        examples: ["digits(26) == 2"]
    """,
    "reference/lab.py": """
    def digits(n):
        if n == 0:
            return 1
        count = 0
        while n > 0:
            n //= 10
            count += 1
        return count
    """,
    "reference/faults/zero.py": "# Always 0.\ndef digits(n): return 0",
    "reference/faults/misspelt.py": "# Has another name.\ndef digit(n): return 0",
    "reference/faults/odd_one.py": "# Wrong once.\ndef digits(n): return len(str(n)) + (n == 7919)",
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return write(tmp_path_factory.mktemp("lab"), LAB) / "lab.yaml"


def test_what_an_audit_finds(lab):
    audit = grader.audit_spec(lab)
    named = {each.name: each for each in audit.suspects if each.is_named}
    changed = {each.after: each for each in audit.suspects}
    assert named["zero"].caught_by == ("gate", "long", "same")
    assert named["misspelt"].survives and not named["misspelt"].example
    assert named["odd_one"].example == "digits(7919) == 4"
    assert changed["return 2"].example == "digits(0) == 1"
    assert changed["return 2"].name == "lab.py:3"
    assert changed["while n >= 0:"].caught_by
    assert audit.unreached == ("lab.py:2: no case makes `n == 0` true",)
    assert audit.never_alone == ("long", "same")
    assert not audit.is_sound
    assert ("long", "digits(0) == 1") in PASTE.findall(archie("audit", lab, status=1).stdout)


def test_the_mutants_for_student_tests_are_wrong_and_never_loop(lab):
    spec = load_spec(lab)
    with Runner(sandbox.strongest()) as runner:
        faults = told_apart(spec, build_bank(spec, runner).sections, runner)
    assert any("while n >= 0" in fault.description for fault in faults)
    for fault in faults:
        names = {}
        exec(fault.source, names)
        try:
            answers = [names["digits"](n) for n in (5, 25, 26)]
        except RecursionError:
            continue
        assert repr(answers) != "[1, 2, 2]"


def test_a_sample_of_the_bank_is_shown(tmp_path):
    spec = "title: Lab\nreference: r\ninterface: 'def f(n: Nat) -> Nat: ...'\n"
    spec += "objectives: [{id: it, explore: [f]}]"
    write(tmp_path, {"lab.yaml": spec, "r/lab.py": "def f(n):\n    return max(n, 0) + 1"})
    said = archie("audit", "lab.yaml", "--sample", "3", cwd=tmp_path, status=0).stdout
    assert re.search(r"3 of the \d+ explored cases of it:\n  f\(0\) == 1\n", said)
    assert "+ return n + 1" in said.partition("nothing that I tried tells them")[2]


def test_there_is_no_audit_without_a_reference(tmp_path):
    write(tmp_path, {"lab.yaml": "title: Lab\nobjectives: [{title: A, examples: ['f(1) == 1']}]"})
    assert "no reference" in archie("audit", "lab.yaml", cwd=tmp_path, status=2).stderr


def test_a_function_that_only_the_program_calls_is_not_called_unreached(tmp_path):
    files = {
        "lab.yaml": "title: T\nreference: ref\nobjectives: [{id: a, examples: [f(1), program()]}]",
        "ref/lab.py": """
            def f(n):
                if n == 77:
                    return 0
                return n
            def main():
                print(f(2))
            if __name__ == "__main__":
                main()
        """,
    }
    said = archie("audit", write(tmp_path, files) / "lab.yaml").stdout
    assert re.findall(r"lab.py:(\d+): no case", said) == ["2"]


def test_what_was_not_searched_is_said(tmp_path):
    files = {
        "lab.yaml": """
            title: T
            reference: ref
            interface: |
              def inc(x: int) -> int: ...
              class Box:
                  def __init__(self): ...
                  def one(self) -> int: ...
            objectives:
              - id: a
                examples: |
                  inc(1) == 2
                  biggest([3, 1]) == 3
                  Box().one() == 1
                  Box().twice(0) == 0
                  program() == ""
        """,
        "ref/lab.py": """
            def inc(x):
                return x + 1
            def biggest(items):
                return max(items[0], items[1])
            class Box:
                def one(self):
                    return 1
                def twice(self, n):
                    return n * 2
        """,
    }
    said = archie("audit", write(tmp_path, files) / "lab.yaml", status=0).stdout
    assert said.partition("could not search deeper:\n")[2].split("\n\n")[0].splitlines() == [
        "  lab: `interface` does not declare `biggest`",
        "  lab: `interface` does not declare the method `twice`",
        "  lab: I cannot make up input for `program()`",
    ]
    assert "My search was incomplete" in said


def test_a_reference_that_cannot_be_mutated_is_not_called_sound_in_silence(tmp_path):
    need(shutil.which("racket"), "Racket")
    files = {
        "lab.yaml": "title: T\nreference: ref\nlanguages: [racket]\n"
        "objectives: [{id: a, examples: [f(1) == 2]}]",
        "ref/lab.rkt": "#lang racket\n(define (f n) (+ n 1))",
        "ref/faults/zero.rkt": "#lang racket\n(define (f n) 0)",
    }
    audit = grader.audit_spec(write(tmp_path, files) / "lab.yaml")
    assert audit.unsearched == ("lab: I cannot make mutants in Racket, or see its branches",)


@pytest.mark.parametrize(
    "example",
    [
        "f(1) == prints('Hi', stdin='a', ignore_case=True, ignore_trailing_space=True)",
        "f(1) == approx([0.5], abs=0.1)",
        "f(1) == approx(2.5, rel=0.1)",
    ],
)
def test_an_example_to_paste_is_no_stricter_than_its_case(tmp_path, example):
    text = yaml.safe_dump({"title": "T", "objectives": [{"id": "a", "examples": example}]})
    spec = load_spec(write(tmp_path, {"lab.yaml": text}) / "lab.yaml")
    assert as_example(spec.objectives[0].examples[0].case, spec.interface) == example


def test_an_unchanged_file_beside_a_faults_own_is_no_fault(tmp_path):
    right = {"one.py": "def one(): return 1\n", "two.py": "def two(): return 2\n"}
    wrong = right | {"one.py": "def one(): return 0\n"}
    write(tmp_path / "answers", right)
    write(tmp_path / "answers/faults/gives_zero", wrong)
    spec = """
    title: Lab
    reference: answers
    objectives:
      - {id: one, file: one, examples: one() == 1}
      - {id: two, file: two, examples: two() == 2}
    """
    write(tmp_path, {"lab.yaml": spec})
    assert archie("audit", tmp_path / "lab.yaml", status=0).stdout.count("gives_zero") == 1
