"""A kit's site in Chromium. Starting Python there is dear, so each test does much on one page."""

import shutil

import pytest
from browser import accessibility_faults, new_page
from support import ROOT, archie, need, write
from web_site import code, load, run, serving, states, type_over

from grader.grading.diagnostics import Diagnostics
from grader.model.submissions import Submission
from grader.reports.outline import outline

pytestmark = pytest.mark.slow
pytest_plugins = ["browser"]

RIGHT = (ROOT / "reference/shields/shields.py").read_text()
FORGETFUL = (ROOT / "reference/shields/faults/forgets_hits.py").read_text()
ENDLESS = RIGHT + "\n    def is_down(self):\n        while True:\n            pass\n"
PHONE = {"viewport": {"width": 360, "height": 640}}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """It builds a spec's site in a folder below the server's root, as GitHub Pages has it."""
    need(shutil.which("npm"), "npm")
    root = tmp_path_factory.mktemp("host")

    def publish(spec):
        if not (root / spec.stem).exists():
            archie("kit", spec, "--web", "--out", root / spec.stem, status=0)
        return f"{address}{spec.stem}/", root / spec.stem

    with serving(root) as address:
        yield publish


def assert_same_as_local_kit(page, site, name, folder):
    shutil.unpack_archive(next(site.glob("*/kit.zip")), folder)
    students = [s for s in sorted((ROOT / "submissions" / name).iterdir()) if any(s.glob("*.py"))]
    assert len(students) >= 10
    with Diagnostics(folder / name / "assignment.yaml") as local:
        starters = local.grader.starters["python"]
        for student in students:
            own = {
                path.name.replace(" (1)", ""): path.read_bytes() for path in student.glob("*.py")
            }
            [view] = local.examine(Submission(student.name, starters | own), "python").submissions
            assert "did not" not in load(page, starters | own)
            entries = outline(view).entries
            assert run(page) == {e.result.id: (e.state, e.mark.split()[-1]) for e in entries}
            for entry in entries:
                card = page.text_content(f"#objective-{entry.result.id}")
                assert all(failure.call in card for failure in entry.first), student.name


def test_from_the_starter_to_the_debrief_and_then_the_sample_students(page, host, tmp_path):
    address, site = host(ROOT / "assignments/shields.yaml")
    requested = []
    page.context.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    assert "raise NotImplementedError" in page.inner_text(".cm-content")
    assert set(states(run(page)).values()) == {"idle"}

    type_over(page, ENDLESS)
    verdicts = states(run(page, lambda: page.keyboard.press("Control+Enter")))
    assert [id for id, state in verdicts.items() if state != "met"] == ["never_below_zero"]
    card = page.inner_text("#objective-never_below_zero")
    assert "still running after 1 second" in card and "shields.py, line" in card

    type_over(page, FORGETFUL)
    run(page)
    assert "should return 50, but it returned 75" in page.inner_text("#objective-hits_add_up")
    assert page.evaluate("customElements.get('archie-trace') !== undefined")
    assert page.locator("archie-trace button").count() > 0
    page.click("#hint summary")
    assert "multiply before you divide" in page.inner_text("#hint")
    assert not accessibility_faults(page) and not page.locator("#debrief").count()

    # A newer run takes the place of one that is waiting out a loop.
    type_over(page, ENDLESS)
    page.click("#run")
    type_over(page, RIGHT)
    assert set(states(run(page)).values()) == {"met"}
    assert "I have logged the nod" in page.inner_text("#debrief")
    assert page.inner_text("#news") == "5 of 5. Mended “Hits add up”."
    assert all(url.startswith((address, "blob:")) for url in requested)

    assert_same_as_local_kit(page, site, "shields", tmp_path)

    # This comes last, so that nothing waits for Python to start again.
    type_over(page, ENDLESS)
    page.click("#run")
    page.reload()
    assert code(page) == ("shields.py", ENDLESS)


@pytest.mark.parametrize("name", ["reversi", "adventure"])
def test_the_sample_students_get_the_local_kits_verdicts(page, host, tmp_path, name):
    address, site = host(ROOT / f"assignments/{name}.yaml")
    page.goto(address)
    assert_same_as_local_kit(page, site, name, tmp_path)


MISBEHAVING = {
    "loops_in_c": ("return 10**10**8", "still running"),
    "floods": ("while True: print('hi')", "printed over 1 MB"),
    "dies": ("import os; os.abort()", "crashed"),
    "exits": ("import os; os._exit(3)", "with status 3"),
    "allocates": ("return len('a' * 10**9)", "ran out of memory"),
    "fills_the_disk": ("open('big', 'wb').write(bytes(10**8))", "more to disk"),
    "makes_a_socket": ("import socket; socket.socket()", "tried to use the network"),
    "reaches_the_page": ("import js", "Not checked here"),
    "recurses_through_c": ("return repr(Endless())", "deeper than a browser allows"),
    "starts_a_thread": ("import threading; threading.Thread().start()", "it needs threads"),
    "imports_a_package": ("import click", "it needs the module click"),
    "leaves_traces": ("import math; math.pi = open('left', 'w').write('3'); return 1", "Met"),
    "finds_none": (
        "import math, os; return int(math.pi > 3 and not os.path.exists('left'))",
        "Met",
    ),
    "reads_what_is_provided": ("return int(open('one.txt').read())", "Met"),
}


def test_a_program_that_misbehaves_costs_one_objective_even_in_an_older_browser(page, tmp_path):
    need(shutil.which("npm"), "npm")
    spec = "title: Lab\npackages: [click]\nprovided: [one.txt]\nobjectives:\n"
    for id in MISBEHAVING:
        # A busy machine must not turn another accident into a timeout.
        seconds = 1 if id == "loops_in_c" else 30
        spec += f"  - {{title: {id}, examples: {id}() == 1, limits: {{seconds: {seconds}}}}}\n"
    spec += "  - {title: as_code, examples: '(lambda f: f())(finds_none) == 1'}\n"
    spec += "  - {title: fits, examples: 'word() == matches(\"a.c\")'}\n"
    spec += "  - {title: unfit, examples: 'word() == matches(\"b.c\")'}\n"
    spec += "  - {title: repeats, examples: 'word() == matches(\"(abc)+\")'}\n"
    spec += "  - title: talks\n"
    spec += "    examples: program() == dialogue(send('a'), expect('aa'), waits())\n"
    spec += "  - {title: suite, tests: test_lab.py}\n"
    suite = "import lab\ndef test_it(): assert lab.finds_none()\n"
    write(tmp_path, {"lab.yaml": spec, "one.txt": "1", "test_lab.py": suite})
    done = archie("kit", "lab.yaml", "--web", "--out", "site", cwd=tmp_path, status=0)
    assert "imports its `packages`: click" in done.stderr and "check: suite" in done.stderr
    program = "class Endless:\n    def __repr__(self): return repr(self)\n"
    program += "".join(f"def {id}():\n    {body}\n" for id, (body, _) in MISBEHAVING.items())
    program += "def word():\n    return 'abc'\n"
    program += "while __name__ == '__main__':\n    print(input() * 2)\n"
    page.add_init_script("delete WebAssembly.Suspending")
    with serving(tmp_path / "site", is_old=True) as address:
        page.goto(address)
        type_over(page, program)
        verdicts = states(run(page))
        assert (verdicts["as_code"], verdicts["suite"]) == ("met", "unchecked")
        assert (verdicts["fits"], verdicts["repeats"]) == ("met", "unchecked")
        assert verdicts["talks"] == "met" and "b.c" in page.inner_text("#objective-unfit")
        assert page.evaluate("navigator.serviceWorker.controller !== null")
        for id, (_, said) in MISBEHAVING.items():
            assert said in page.inner_text(f"#objective-{id}")
        assert "6 objectives not checked here" in page.inner_text("#news")
        assert code(page) == ("lab.py", program)


@pytest.fixture
def phone(chromium, host):
    """The Shield Generator on a small screen, where Python cannot be loaded."""
    with new_page(chromium, **PHONE) as page:
        page.context.route("**/*.wasm", lambda route: route.fulfill(status=503))
        page.goto(host(ROOT / "assignments/shields.yaml")[0])
        yield page


def test_the_editor_serves_a_phone_and_a_keyboard_even_if_python_does_not_start(phone):
    type_over(phone, "x = 1")
    assert "Your code is safe" in phone.wait_for_selector("#news:not(:empty)").inner_text()
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    assert not accessibility_faults(phone)
    for key in ("Tab", "Escape", "Tab"):
        phone.keyboard.press(key)
    assert phone.evaluate("document.activeElement.id") == "run"
    assert code(phone) == ("shields.py", "    x = 1")


def test_load_and_reset_lose_nothing(phone):
    text = "# Zoë’s\nx = 1\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        type_over(phone, encoding)
        load(phone, {"Shields (2).py": text.replace("\n", "\r\n").encode(encoding)})
        assert code(phone) == ("shields.py", text)
    assert "it is not plain text" in load(phone, {"shields.zip": b"PK\3\4\0\0"})
    assert "it is a notebook" in load(phone, {"shields.ipynb": b"{}"})
    phone.click("#reset")
    phone.click("#reset")
    phone.reload()
    assert "raise NotImplementedError" in code(phone)[1]
    phone.click("#undo")
    assert code(phone)[1] == text

    other = phone.context.new_page()
    other.goto(phone.url)
    type_over(other, "in_another_tab = 1")
    phone.wait_for_selector(".cm-content:has-text('in_another_tab')")


def test_saved_work_does_not_mask_a_new_starter(phone):
    def reload_with(record):
        key = "archie /shields/ shields shields.py"
        phone.evaluate("([key, record]) => localStorage.setItem(key, record)", [key, record])
        phone.reload()

    reload_with('{"format": 1, "text": "# Untouched.", "starter": "# Untouched."}')
    assert "raise NotImplementedError" in code(phone)[1] and phone.is_hidden("#new-starter")

    sample = (ROOT / "tests/samples/saved-file-1.json").read_text()
    reload_with(sample)
    assert code(phone)[1] == "# My own work.\n" and phone.is_visible("#new-starter")
    phone.click("text=shields.py (new starter)")
    assert "raise NotImplementedError" in phone.inner_text(".cm-content")
    phone.click("#files button")
    phone.click("#keep-mine")
    phone.reload()
    assert code(phone)[1] == "# My own work.\n" and phone.is_hidden("#new-starter")

    reload_with(sample)
    phone.click("#take-starter")
    assert "raise NotImplementedError" in code(phone)[1]
    phone.click("#undo")
    assert code(phone)[1] == "# My own work.\n"


def test_a_browser_that_saves_nothing_is_told_of(phone):
    phone.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    type_over(phone, "x = 1")
    assert phone.is_visible("#unsaved") and code(phone)[1] == "x = 1"
