"""What a kit holds, what it keeps back, and how it stands up to its users."""

import json
import shutil
import zipfile

import pytest
from support import ROOT, archie, by_id, grade_class, outcomes, write

import grader
from grader.spec import load, objectives
from grader.tools.kit.public import PRIVATE_KEYS, PRIVATE_OBJECTIVE_KEYS

pytest_plugins = ["browser"]
SPEC = """
    # SECRET: the hidden cases try 70707.
    title: "Lab: 'two' #1"
    seed: 90909
    provided: [words.txt, data]
    lists: course.yaml
    interface: |
      def double(n: int) -> int: ...  # SECRET
      def join(items: list[str]) -> str: ...
      def pick(n: int) -> int: ...
      def word(n: int) -> str: ...
    constants: |
      base = 2; SECRET_number = 60606  # SECRET
      small = base + 1
      items = ["SECRET"]
      (define pair ; SECRET
        (list "a;b" #| SECRET |# "# c"))
    objectives:
      - title: Doubles
        forbid: $banned
        examples: |
          # double(50505) == 101010 is SECRET now
          double(small)  # SECRET
          (check-expect (double 4) ; SECRET
                        8)
          for n in range(2):  # SECRET
              double(0) == 0
        hidden: &SECRET_anchor
          - double(70707)
          - double(SECRET_number)
          - double(1)
        explore: [double]
      - title: Joins
        examples:
          - join(["a #b"]) == "a #b" # SECRET
          - join(["k: v"])
          - items = ["x"]; join(items) == "x"
          - (check-expect (join pair) "a;b# c")
        hidden:
          - join(items)
      - title: Only hidden
        hidden: *SECRET_anchor
      - title: Own check
        check: hooks.py:SECRET_check
        examples: [pick(1)]
      - title: Own inputs
        needs: [only_hidden, own_check]
        inputs: hooks.py:SECRET_inputs
        explore: [word]
      - title: Own tests
        student_tests: [double]
        faults: [SECRET_fault]
      - title: Style
        manual: true
"""
RIGHT = """
    def double(n):
        return n + n
    def join(items):
        return "".join(items)
    def pick(n):
        return n
    def word(n):
        return open("words.txt").read().split()[n]
"""
COURSE = {
    "assignments/lab.yaml": SPEC,
    "assignments/words.txt": "zero one two\n",
    "assignments/data/more.txt": "more\n",
    "assignments/course.yaml": "banned: eval exec\nlater: SECRET_name\n",
    "assignments/hooks.py": """
        def SECRET_check(arguments, actual, expected):
            return True
        def SECRET_inputs(random):
            return {"n": random.randrange(3)}
    """,
    "reference/lab/lab.py": RIGHT + "    # SECRET\n",
    "reference/lab/faults/SECRET_fault.py": RIGHT.replace("n + n", "n") + "    # SECRET\n",
}
SMALL = "title: Lab\nobjectives:\n  - title: One\n    examples: [one() == 1]\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("course"), COURSE)
    archie("kit", "assignments/lab.yaml", "--out", "kit", cwd=folder, status=0)
    return folder


@pytest.fixture
def kit(course, tmp_path):
    return write(shutil.copytree(course / "kit", tmp_path / "my kit é"), {"lab.py": RIGHT})


def diagnosed(*arguments, cwd, status):
    done = archie("diagnose", *arguments, "--json", cwd=cwd, status=status)
    [result] = by_id(json.loads(done.stdout)).values()
    return result


def test_nothing_private_comes_along(course):
    for path in (course / "kit").rglob("*"):
        if path.is_file() and path.suffix != ".whl":
            text = path.read_text("utf-8") + path.name
            secrets = ["SECRET", "n + n", "hooks.py", str(course)]
            secrets += ["50505", "60606", "70707", "90909"]
            assert not [secret for secret in secrets if secret in text], path
    bank = json.loads((course / "kit/.archie/bank.json").read_bytes())
    assert list(bank["sections"]) == ["doubles", "joins", "own_inputs"]
    cases = [case for item in bank["sections"]["doubles"]["items"] for case in item["cases"]]
    tried = {case[0][0][0][2][0][1] for case in cases}
    assert {0, 2, -1} <= tried and 1 not in tried


def test_the_students_spec_means_what_the_instructors_does(course):
    theirs = load.load_spec(course / "assignments/lab.yaml")
    ours = load.load_spec(course / "kit/assignment.yaml", in_kit=True)
    assert (ours.name, ours.title, ours.provided) == (theirs.name, theirs.title, theirs.provided)
    for a, b in zip(ours.objectives, theirs.objectives, strict=True):
        assert [example.case for example in a.examples] == [e.case for e in b.examples]
        assert (a.id, a.file, a.needs, a.has_hidden) == (b.id, b.file, b.needs, b.has_hidden)
    assert ours.objectives[0].review == theirs.objectives[0].review


def test_each_key_of_a_spec_was_judged_public_or_private():
    """A kit copies the keys that it does not know. Decide on a new one, and list it."""
    public = """title format dateline briefing task hint debrief languages file limits interface
        constants packages objectives id points partial bonus needs within numbers manual examples
        explore forbid allow level uses recipe recipe_style tests doctests signatures"""
    private = {*PRIVATE_KEYS, *PRIVATE_OBJECTIVE_KEYS}
    assert {*load.KEYS, *objectives.KEYS} - private == set(public.split())


def test_what_needs_staff_is_not_checked_and_closes_no_gate(kit):
    write(kit, {"words.txt": "edited by the student"})
    result = diagnosed(cwd=kit, status=0)
    staff = dict.fromkeys(["only_hidden", "own_check", "own_tests", "style"], "not_checked")
    assert outcomes(result) == dict.fromkeys(["doubles", "joins", "own_inputs"], "met") | staff
    assert (result["score"], result["max_score"]) == (3, 3)


def test_it_finds_bugs_and_broken_rules_without_the_reference(kit):
    wrong = RIGHT.replace("n + n", "abs(n + n)").replace("[n]", "[n % 2]")
    write(kit, {"lab.py": wrong})
    found = diagnosed(cwd=kit, status=1)["objectives"]
    assert [f["call"] for f in found["doubles"]["failures"]] == ["double(-1)"]
    assert [f["call"] for f in found["own_inputs"]["failures"]] == ["word(2)"]
    write(kit, {"lab.py": RIGHT.replace("n + n", "eval('n + n')")})
    assert outcomes(diagnosed(cwd=kit, status=1))["doubles"] == "broke_rule"


def test_its_practice_cases_are_not_the_ones_that_are_marked(course):
    from grader.grading.diagnostics import Diagnostics

    def explored(path):
        with Diagnostics(path) as diagnostics:
            return diagnostics.assignment.bank.sections["doubles"].items[-1].cases

    assert explored(course / "kit/assignment.yaml") != explored(course / "assignments/lab.yaml")


@pytest.mark.slow
def test_the_kit_and_the_work_are_found_from_anywhere(kit, tmp_path, monkeypatch):
    write(kit, {"notes/a.txt": "", "env/pyvenv.cfg": "", "env/lib/lab.py": "wrong"})
    write(tmp_path, {"elsewhere/lab.py": RIGHT.replace("n + n", "0")})
    for cwd, arguments, is_right in [
        (kit / "notes", [], True),
        (kit, ["lab.py"], True),
        (tmp_path, [kit.name], True),
        (tmp_path, [kit / "lab.py"], True),
        (tmp_path, [kit / "assignment.yaml"], True),
        (tmp_path, [kit / "assignment.yaml", "elsewhere"], False),
        (kit, ["../elsewhere/lab.py"], False),
    ]:
        monkeypatch.chdir(cwd)
        [view] = grader.diagnose(*arguments).submissions
        assert (view.all_met, view.notes) == (is_right, ()), arguments
    assert f"change to the folder {kit.name}" in archie("diagnose", cwd=tmp_path, status=2).stderr
    (kit / "lab.py").unlink()
    message = grader.diagnose(kit).submissions[0].objectives[0].failures[0].message
    assert "could not find lab.py" in message and "assignment.yaml" not in message


def test_a_spec_that_an_editor_saved_works_and_a_changed_one_is_refused(kit):
    path = kit / "assignment.yaml"
    text = path.read_text("utf-8")
    path.write_bytes(f"# mine\n{text}".replace("\n", "\r\n").encode("utf-16"))
    assert grader.diagnose(path).submissions[0].all_met
    line = text[: text.index("double(small)")].count("\n") + 1
    for changed in (text.replace("double(small)", "double(9)"), text + "  - [", text[:200], ""):
        path.write_text(changed, "utf-8")
        with pytest.raises(grader.SpecError, match=r"copy \.archie/original\.yaml") as raised:
            grader.diagnose(path)
        assert "double(9)" not in changed or raised.value.problems[0].place.line == line
    shutil.copy(kit / ".archie/original.yaml", path)
    assert grader.diagnose(path).submissions[0].all_met


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("kit.json", '{"format": 99}', "a newer ARCHIE"),
        ("bank.json", '{"format": 1, "sec', "download the kit again"),
        ("original.yaml", None, "download the kit again"),
        ("starter/python/lab.py", None, "download the kit again"),
    ],
)
def test_a_damaged_or_newer_kit_says_so(kit, name, content, words):
    path = kit / ".archie" / name
    path.write_text(content) if content else path.unlink()
    with pytest.raises(grader.InputError, match=words):
        grader.diagnose(kit)


def test_a_class_is_never_marked_by_a_kit(kit, tmp_path):
    done = archie("grade", kit / "assignment.yaml", kit, "--out", tmp_path / "out", status=2)
    assert "the student's copy" in done.stderr
    shutil.rmtree(kit / ".archie")
    assert "hidden .archie folder" in archie("diagnose", cwd=kit, status=2).stderr


def test_a_kit_of_the_first_format_still_opens():
    [view] = grader.diagnose(ROOT / "tests/samples/kit-1").submissions
    found = {o.id: o.met or o.failures[0].call or o.failures[0].outcome for o in view.objectives}
    assert found == {"doubles": True, "signs": "sign(-1)", "secret": "not_checked"}


def test_a_stored_kit_with_code_values_dialogues_and_a_suite_still_opens():
    [view] = grader.diagnose(ROOT / "tests/samples/kit-1-full").submissions
    assert [o.id for o in view.objectives if o.met] == ["code", "kinds", "programs", "suite"]


def test_stored_results_with_traces_dialogues_and_tests_still_open():
    [result] = grader.read_results(ROOT / "tests/samples/results-1-full.json").submissions
    first = {o.id: o.failures[0] for o in result.objectives if o.failures}
    assert first["code"].trace and first["programs"].dialogue
    assert (first["suite"].outcome, first["suite"].test) == ("failed_test", "test_doubles")


def test_without_an_interface_starters_come_from_the_visible_examples(tmp_path):
    spec = """
        title: Lab
        languages: [python, racket]
        objectives:
          - title: Plain
            examples: |
              (check-expect (far? (make-posn 1 2) 3) true)
            hidden: [SECRET(1) == 1]
          - title: Objects
            languages: [python]
            examples: |
              s = Stack(); s.push(1); s.pop() == 1; s.peek(default=0) == 0
              area(1) == 1; area(2, height=3) == 6
          - title: Later
            level: beginner
            hidden: [SECRET(2) == 2]
          - title: Program
            file: main
            examples: [program() == "hi"]
    """
    grader.make_kit(write(tmp_path, {"lab.yaml": spec}) / "lab.yaml", kit := tmp_path / "class/s")
    python, racket = (kit / "lab.py").read_text(), (kit / "lab.rkt").read_text()
    for header in ("def push(self, input_1", "def peek(self, default", "height: object = None"):
        assert header in python
    assert "(define (far? input-1 input-2)" in racket and "secret" not in (python + racket).lower()
    assert (kit / "main.py").read_text() == "# Write your program here.\n"
    # Handed in whole, the other language's starters are not taken for work.
    write(kit, {"main.py": "print('hi', end='')"})
    [result] = grade_class(tmp_path / "lab.yaml", tmp_path / "class", tmp_path / "out").values()
    idle = dict.fromkeys(["plain", "objects", "later"], "not_started")
    assert outcomes(result) == idle | {"program": "met"}


def test_it_replaces_only_its_own_untouched_files(tmp_path):
    spec = write(tmp_path, {"lab.yaml": SMALL + "provided: old.txt", "old.txt": ""}) / "lab.yaml"
    out = write(tmp_path / "kit", {"syllabus.txt": "mine"})
    assert "also holds syllabus.txt" in grader.make_kit(spec, out)[0]
    spec.write_text(SMALL.replace("one()", "uno()"))
    grader.make_kit(spec, out)
    assert "def uno" in (out / "lab.py").read_text() and not list(out.rglob("old.txt"))
    assert (out / "syllabus.txt").read_text() == "mine"

    write(out, {"lab.py": "a night's work"})
    spec.write_text(SMALL)
    with pytest.raises(grader.InputError, match=r"will not write over .*: lab\.py"):
        grader.make_kit(spec, out)
    assert (out / "lab.py").read_text() == "a night's work"
    assert "uno" in (out / "assignment.yaml").read_text()
    for taken in (tmp_path, tmp_path / "old.txt", write(tmp_path / "b", {"HOW-TO.md": "mine"})):
        with pytest.raises(grader.InputError):
            grader.make_kit(spec, taken)


def test_a_zip_is_the_same_each_time_and_replaces_only_itself(tmp_path):
    spec, out = write(tmp_path, {"lab.yaml": SMALL}) / "lab.yaml", tmp_path / "lab.zip"
    grader.make_kit(spec, out)
    first = out.read_bytes()
    grader.make_kit(spec, out)
    assert out.read_bytes() == first
    with zipfile.ZipFile(out, "a") as archive:
        archive.writestr("lab/mine.py", "mine")
    for content in (out.read_bytes(), b"not a zip"):
        out.write_bytes(content)
        with pytest.raises(grader.InputError, match="will not write over"):
            grader.make_kit(spec, out)
        assert out.read_bytes() == content


@pytest.mark.parametrize(
    "key", ["starter: ../reference/lab", "provided: ../reference", "provided: lab.yaml"]
)
def test_a_reference_or_the_spec_is_not_handed_out_by_a_slip(tmp_path, key):
    write(tmp_path, {"a/lab.yaml": SMALL + key, "reference/lab/lab.py": "def one(): return 1"})
    with pytest.raises(grader.InputError, match="students would get"):
        grader.make_kit(tmp_path / "a/lab.yaml", tmp_path / "kit")
    assert not (tmp_path / "kit").exists()


def test_the_students_guide_is_the_kits_and_fits_one_page(course):
    guide = (ROOT / "docs/students.md").read_text("utf-8")
    assert guide == (course / "kit/HOW-TO.md").read_text("utf-8")
    assert len(guide.splitlines()) <= 50 and len(guide.split()) <= 400


@pytest.mark.slow
def test_the_librarys_result_displays_as_the_report(kit, page):
    write(kit, {"lab.py": RIGHT.replace('"".join(items)', """'"><script>alert(1)</script>'""")})
    diagnosis = grader.diagnose(kit)
    assert isinstance(diagnosis, grader.Diagnosis)
    page.set_content(f"<h1>Notebook</h1>{diagnosis._repr_html_()}")
    report = page.frame_locator("iframe")
    assert report.locator("h1").inner_text() == "Lab: 'two' #1"
    assert "<script>alert(1)</script>" in report.locator("#objective-joins").inner_text()
    assert page.locator("script").count() == report.locator("script").count() == 0
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(0, 0, 0)"
