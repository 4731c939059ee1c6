"""JUnit XML, GitHub's annotations and summary, and the ready jobs of the manual."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt
from support import ROOT, archie, grade, write

import grader

SPEC = """
    title: Lab <1> & | co
    objectives:
      - title: "Doubles: 100%, or not"
        id: doubles
        examples: [double(2) == 4]
      - title: Halves
        examples: [half(4) == 2]
      - title: Greets
        examples: ['greet() == prints("hi")']
      - title: Secret
        hidden: [echo(70707) == 0]
      - title: Extra
        bonus: true
        examples: [extra() == 1]
      - title: Style
        manual: true
"""
HOSTILE = r"""
    # def double(n): is below
    def double(n):
        return "##[error]a ``` <b>b</b> ]]> \0"
    def half(n):
        raise ValueError("c\n::error::d\r::add-mask::e\n  ::stop-commands::f ###[g]%0A\x1b[31m")
    def greet():
        print("\n::warning::h\n```\n# i")
    def echo(n):
        raise ValueError(n)
    input()
"""
RIGHT = """
    def double(n): return n * 2
    def half(n): return n // 2
    def greet(): print("hi", end="")
    def echo(n): return 0
"""


def commands(log):
    """What GitHub's runner would take for commands: (name, properties, text)."""
    assert "##[" not in log and "\x1b" not in log and "70707" not in log
    found = []
    for line in re.split(r"[\r\n]", log):
        if line.lstrip().startswith("::"):
            name, properties, text = re.fullmatch(r"::(\S+) (.*?)::(.*)", line).groups()
            pairs = (pair.split("=", 1) for pair in properties.split(","))
            found.append((name, {key: unquote(value) for key, value in pairs}, unquote(text)))
    return found


def verdicts(suite):
    return {c.get("name"): c[0].tag if len(c) else "passed" for c in suite.iter("testcase")}


def test_diagnose_tells_github_and_writes_junit(tmp_path):
    write(tmp_path, {"lab.yaml": SPEC, "week 1/src/LAB (1).py": HOSTILE, "summary.md": "Before\n"})
    environment = {"GITHUB_WORKSPACE": str(tmp_path), "GITHUB_STEP_SUMMARY": "../summary.md"}
    options = "../lab.yaml", ".", "--github", "--junit", "../out/junit.xml"
    done = archie("diagnose", *options, cwd=tmp_path / "week 1", env=environment, status=1)

    found = commands(done.stdout + done.stderr)
    assert [(name, where["title"], where.get("line")) for name, where, _ in found] == [
        ("error", "Doubles: 100%, or not", "2"),
        ("error", "Halves", "5"),
        ("error", "Greets", "6"),
        ("error", "Secret", None),
        ("warning", "ARCHIE", "10"),
    ]
    assert {where.get("file") for _, where, _ in found} == {"week 1/src/LAB (1).py", None}
    assert found[0][2].startswith("double(2) should return 4")

    summary = (tmp_path / "summary.md").read_text("utf-8")
    page = MarkdownIt("commonmark", {"html": True}).enable("table").render(summary)
    assert summary.startswith("Before\n") and "70707" not in summary
    assert "<h2>Lab &lt;1&gt; &amp; | co</h2>" in page and page.count("<tr>") == 7
    assert "&lt;b&gt;b" in page and "<b>" not in page and "<h1>" not in page

    xml = (tmp_path / "out/junit.xml").read_text("utf-8")
    [suite] = root = ElementTree.fromstring(xml)
    failed = dict.fromkeys(["doubles", "halves", "greets", "secret"], "failure")
    assert verdicts(suite) == failed | {"extra": "skipped", "style": "skipped"}
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["6", "4", "2"]
    assert "##[error]a" in suite[0][0].text and not commands(xml)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_with_no_option_a_students_text_is_still_no_command(tmp_path, options):
    write(tmp_path, {"lab.yaml": SPEC, "lab.py": HOSTILE})
    done = archie("diagnose", "lab.yaml", *options, cwd=tmp_path, env={"GITHUB_ACTIONS": "true"})
    assert done.returncode == 1 and not commands(done.stdout + done.stderr)
    assert not options or "##[error]a" in str(json.loads(done.stdout))


def test_export_gives_the_same_for_a_class(tmp_path):
    grade(tmp_path, SPEC, {"ada": RIGHT, "bo": HOSTILE, "cy": "def double(n)\n"})

    def exported(to):
        return archie("export", tmp_path / "out", "--to", to, status=0).stdout

    suites = {s.get("name"): verdicts(s) for s in ElementTree.fromstring(exported("junit"))}
    assert set(suites["lab.ada"].values()) == {"passed", "skipped"}
    assert suites["lab.bo"]["halves"] == suites["lab.cy"]["halves"] == "failure"
    places = [
        (where.get("file"), where.get("line")) for _, where, _ in commands(exported("github"))
    ]
    assert places[:2] == [("bo/lab.py", "2"), ("bo/lab.py", "5")]
    assert places.count(("cy/lab.py", "1")) == 1
    summary = exported("github-summary")
    assert "1 of 3 submissions" in summary and not commands(summary)


def test_our_own_fault_is_an_error_and_not_a_failure(tmp_path):
    spec = "title: Lab\nlanguages: [racket]\nobjectives: [{title: One, examples: [f(1) == 1]}]"
    write(tmp_path, {"lab.yaml": spec, "lab.rkt": "#lang racket\n(define (f x) x)"})
    environment = {"ARCHIE_RACKET": str(tmp_path / "absent")}
    archie("diagnose", "lab.yaml", "--junit", "j.xml", cwd=tmp_path, env=environment, status=3)
    assert verdicts(ElementTree.parse(tmp_path / "j.xml").getroot()) == {"one": "error"}


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_a_terminal_that_wants_it(tmp_path, environment, coloured):
    write(tmp_path, {"lab.yaml": SPEC, "lab.py": RIGHT})
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    command = [sys.executable, "-m", "grader", "diagnose", "lab.yaml"]
    subprocess.run(command, cwd=tmp_path, env=environment, stdout=theirs, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours), os.close(theirs)


def jobs():
    manual = (ROOT / "docs/ci.md").read_text("utf-8")
    found = re.findall(r"(?s)```yaml\n(# (\S+), in a (\w+)'s repository\n.*?)```", manual)
    assert len(found) == 4
    return [
        ("github" if "github" in file else "gitlab", owner, text) for text, file, owner in found
    ]


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_the_ready_jobs_fit_their_systems_schema(tmp_path, system):
    files = {f"{owner}.yml": text for each, owner, text in jobs() if each == system}
    schema = {"github": "vendor.github-workflows", "gitlab": "vendor.gitlab-ci"}[system]
    checkers = [[sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema]]
    checkers += [["actionlint"]] * bool(system == "github" and shutil.which("actionlint"))
    for checker in checkers:
        subprocess.run([*checker, *files], cwd=write(tmp_path, files), check=True)


@pytest.mark.slow
def test_the_ready_jobs_commands_pass_right_work_and_fail_wrong(tmp_path):
    grader.new("lab", folder=tmp_path / "course")
    grader.make_kit(tmp_path / "course/assignments/lab.yaml", tmp_path / "student")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    scripts = {"course": set(), "student": set()}
    for system, owner, text in jobs():
        job = yaml.safe_load(text)
        steps = job["jobs"]["archie"]["steps"] if system == "github" else job["archie"]["script"]
        lines = [step.get("run", "") if system == "github" else step for step in steps]
        scripts[owner].add("\n".join(line for line in lines if "pip install" not in line).strip())

    def statuses(owner):
        options = {"cwd": tmp_path / owner, "env": {**os.environ, "PATH": path}}
        return {subprocess.run(["sh", "-ec", s], **options).returncode for s in scripts[owner]}

    right, wrong = (tmp_path / f"course/submissions/lab/{id}/lab.py" for id in ("s01", "s02"))
    for owner, file in (("student", "lab.py"), ("course", "../course/reference/lab/lab.py")):
        assert statuses(owner) == ({1} if owner == "student" else {0})
        shutil.copy(right if owner == "student" else wrong, tmp_path / owner / file)
        assert statuses(owner) == ({0} if owner == "student" else {1})
