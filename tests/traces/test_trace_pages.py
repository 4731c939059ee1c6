"""A trace as its student meets it: in the terminal, the report and the live page."""

import msgspec
import pytest
from browser import accessibility_faults, new_page
from support import archie, write

from grader.model.results import Diagnosis
from grader.reports.student import Pages
from grader.reports.terminal import terminal_report
from grader.web.live.page import live_page

pytest_plugins = ["browser"]
pytestmark = pytest.mark.slow

SPEC = """
    title: Sums
    file: lab
    objectives:
      - {title: Adds up, examples: "total([3, 1]) == 8"}
"""
PROGRAM = """
    def twice(n):
        print("</script><u>\\x1b[2J", n)
        return 2 * n

    def total(xs):
        for x in xs:
            sum = twice(x)
        return sum
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("trace"), {"lab.yaml": SPEC, "work/lab.py": PROGRAM})
    done = archie("diagnose", "lab.yaml", "work", "--json", "--html", "report.html", cwd=folder)
    return write(folder, {"diagnosis.json": done.stdout})


@pytest.fixture(scope="module")
def diagnosis(folder):
    return msgspec.json.decode((folder / "diagnosis.json").read_bytes(), type=Diagnosis)


def test_the_terminal_shows_it_on_request(folder, diagnosis):
    unasked = terminal_report(diagnosis.mission, diagnosis.submissions[0], colour=False)
    assert "Step by step" not in unasked
    printed = archie("diagnose", "lab.yaml", "work", "--trace", cwd=folder, status=1).stdout
    lines = [" ".join(line.split()) for line in printed.partition("Step by step:\n")[2].split("\n")]
    assert lines[:8] == [
        "5 call total(xs=[3, 1])",
        "6 for x in xs: │ x = 3",
        "7 sum = twice(x)",
        "1 call twice(n=3)",
        '2 print("</script><u>\\x1b[2J", n) │ printed </script><u>\\x1b[2J 3',
        "3 return 2 * n",
        "3 returned 6",
        "7 sum = twice(x) │ back on this line; sum = 6",
    ]


def test_a_student_steps_both_ways_by_keyboard_on_a_phone(chromium, folder):
    with new_page(chromium, viewport={"width": 360, "height": 640}, offline=True) as page:
        page.goto((folder / "report.html").as_uri())
        state, line = page.locator(".state"), page.locator("[aria-current]")
        page.get_by_role("button", name="Next").focus()
        for _ in range(4):
            page.keyboard.press("Enter")
        assert line.text_content().strip().startswith("print(")
        assert "n = 3" in state.text_content()
        assert "</script><u>\\x1b[2J 3" in state.text_content()
        page.keyboard.press("End")
        assert "should return 8" in page.locator(".now").text_content()
        page.keyboard.press("ArrowLeft")
        assert "returned 2" in page.locator(".now").text_content()
        assert "sum = 2" in state.text_content()
        page.keyboard.press("Home")
        assert "sum" not in state.text_content()
        page.get_by_text("All the steps").click()
        assert page.locator("u").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert accessibility_faults(page) == []


def test_without_javascript_a_graded_page_has_a_table(chromium, diagnosis, tmp_path):
    path = tmp_path / "graded.html"
    path.write_bytes(Pages(diagnosis.mission).of(diagnosis.submissions[0]))
    with new_page(chromium, java_script_enabled=False) as page:
        page.goto(path.as_uri())
        cells = page.get_by_role("row").nth(2).get_by_role("cell")
        assert cells.all_inner_texts() == ["6", "for x in xs:", "x = 3"]


def test_a_trace_that_comes_later_wakes_in_the_live_page(page, diagnosis):
    mission, [view] = diagnosis.mission, diagnosis.submissions
    update = {"page": live_page(mission, view, ""), "running": False, "runs": 1}
    events = b"data: " + msgspec.json.encode(update) + b"\n\n"
    empty = live_page(mission, None, "")
    page.route("**/*", lambda route: route.fulfill(body=empty, content_type="text/html"))
    page.route("**/events*", lambda r: r.fulfill(body=events, content_type="text/event-stream"))
    page.goto("http://localhost/")
    page.get_by_role("button", name="Next").click()
    assert "x = 3" in page.locator(".state").text_content()
