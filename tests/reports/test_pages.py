"""The two pages, opened as files in Chromium."""

import pytest
from browser import accessibility_faults, new_page
from made_results import MISSION, OUTPUT, RAISED, WRONG, objective, result, results
from msgspec.structs import replace

from grader.model.results import Excerpt, Failure, Flag, Note, Staff
from grader.reports import page_name
from grader.reports.classroom import class_page
from grader.reports.student import student_page

pytestmark = pytest.mark.slow

pytest_plugins = ["browser"]

PHONE = {"width": 320, "height": 640}
OPEN_ALL = "document.querySelectorAll('details').forEach(d => d.open = true)"
SOURCE = {"lab.py": "# Docks.\ndef dock(n):\n    return 'a#b' * 3\n"}
BUSY = result(
    objective(0, RAISED, WRONG, comment="See me.", checked=3, passed=1),
    objective(1, OUTPUT, replace(WRONG, actual="9" * 300)),
    warnings=(Note("Line 9 stopped.", Excerpt("lab.py", 9, "input()", 1)),),
    advice=(Note("Name this 60."),),
    adjustments=("One day late.",),
)
UNMARKED = result(
    objective(0, Failure("grader_fault", "The disk is full."), score=None),
    objective(1, Failure("not_started", "Nothing yet.")),
    objective(2, Failure("gated", "This waits.")),
    id="blank",
    staff=Staff(flags=(Flag("grader_fault", "The disk is full."),)),
)
ROUNDS = Staff(fault="rounds_up", sources=SOURCE)
SECRET = Staff(hidden_failures={"third": (replace(WRONG, call="dock(4711)"),)})
CLASS = results(
    result(objective(2, met=False, score=0, hidden_failed=1), id="s10", staff=SECRET),
    result(objective(0, WRONG), objective(1, RAISED), id="s9", staff=ROUNDS),
    result(objective(0, WRONG), objective(1, RAISED), id="s2", staff=ROUNDS),
    result(id="Zoë #1 50%", name="Zoë Quill"),
    UNMARKED,
    unplaced=("stray.txt",),
)


@pytest.fixture(scope="module")
def shared_tab(chromium):
    with new_page(chromium) as tab:
        yield tab


@pytest.fixture
def page(shared_tab):
    """These pages store nothing, and a new tab costs more than most of these tests do."""
    viewport = shared_tab.viewport_size
    yield shared_tab
    shared_tab.goto("about:blank")
    shared_tab.set_viewport_size(viewport)
    shared_tab.emulate_media(media="screen")


@pytest.fixture
def show(tmp_path):
    def show(tab, html):
        (tmp_path / "index.html").write_text(html, "utf-8")
        tab.goto((tmp_path / "index.html").as_uri())
        return tab

    return show


def listed(tab):
    return tab.locator("tbody a").all_text_contents()


@pytest.mark.parametrize(
    "render",
    [
        pytest.param(lambda: student_page(MISSION, BUSY.view()), id="failing"),
        pytest.param(lambda: student_page(MISSION, UNMARKED.view()), id="unmarked"),
        pytest.param(lambda: student_page(MISSION, result().view()), id="met"),
        pytest.param(lambda: student_page(MISSION, None), id="mission"),
        pytest.param(lambda: class_page(CLASS), id="class"),
    ],
)
def test_a_page_meets_wcag_aa_and_fits_a_phone(page, show, render):
    show(page, render()).evaluate(OPEN_ALL)
    assert accessibility_faults(page) == []
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert accessibility_faults(page) == []
    page.emulate_media(media="print")
    assert accessibility_faults(page) == []


def test_the_accessibility_check_sees_faint_text(page, show):
    show(page, student_page(MISSION, BUSY.view()).replace("--dim: #a3b1cd", "--dim: #445"))
    page.set_viewport_size(PHONE)
    assert {rule for rule, _ in accessibility_faults(page)} == {"color-contrast"}


def test_a_hint_must_be_asked_for_and_the_keyboard_can_ask(page, show):
    show(page, student_page(MISSION, result(objective(0, WRONG)).view()))
    assert not page.get_by_text("Mind the gap.").is_visible()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.get_by_text("Mind the gap.").is_visible()


def test_a_difference_is_marked_without_colour(page, show):
    marks = show(page, student_page(MISSION, result(objective(0, WRONG)).view())).locator("mark")
    assert marks.all_text_contents() == ["66", "67"]
    assert marks.last.evaluate("m => getComputedStyle(m).textDecorationLine") == "underline"


def test_a_flood_of_output_is_folded_and_a_compilers_carets_stay_in_line(page, show):
    error = "error: no\n" + "let x = 1; " * 20 + "\n" + " " * 200 + "^"
    page.set_viewport_size(PHONE)
    flood = replace(RAISED, printed="hi\n" * 300, error=error)
    show(page, student_page(MISSION, result(objective(0, flood)).view()))
    assert page.locator("#objective-first").bounding_box()["height"] < 800
    assert page.locator(".unwrapped").bounding_box()["height"] < 100
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.locator(".lamps span").all_inner_texts() == page.locator(".sign").all_inner_texts()


def test_print_unfolds_failures_but_not_hints(page, show):
    show(page, student_page(MISSION, BUSY.view()))
    seen = "text => document.body.innerText.includes(text)"
    assert not page.evaluate(seen, WRONG.message)
    page.emulate_media(media="print")
    assert page.evaluate(seen, WRONG.message)
    assert not page.evaluate(seen, "Mind the gap.")


def test_text_stays_text_and_nothing_is_fetched(page, show):
    text = '</script></pre><u id="x">&amp;\0\u202e\udcff'
    shown = '</script></pre><u id="x">&amp;\\x00\\u202e\\udcff'
    source = Excerpt(text, 1, text, 2)
    failure = Failure("wrong_value", text, text, text, text + "!", text, text, text, source, text)
    staff = Staff(
        hidden_failures={"first": (failure,)},
        flags=(Flag("files", text),),
        sources={text: text},
        fault=text,
    )
    student = result(objective(0, failure, comment=text), id=text, name=text, staff=staff)
    mission = replace(MISSION, title=text, briefing=f"{text} ![chart](chart.png) [a](javascript:b)")
    requests = []
    page.on("request", lambda request: requests.append(request.url.rpartition("/")[2]))

    show(page, student_page(mission, student.view()))
    assert page.locator("h1").inner_text() == page.locator(".call").first.inner_text() == shown
    assert page.locator("u, img, script, [href^=javascript]").count() == 0
    show(page, class_page(results(student, mission=mission, unplaced=(text,))))
    page.locator("tbody button").click()
    assert page.locator("dialog .source").inner_text() == listed(page)[0] == shown
    assert page.locator("u").count() == 0
    assert requests == ["index.html"] * 2


def test_the_class_page_tells_what_to_teach(page, show):
    show(page, class_page(CLASS))
    titles = page.locator(".group h3").all_inner_texts()
    assert titles[0] == "2 students rounds_up"
    assert "1 student dock(4711) gives [1, 67]" in titles
    assert WRONG.message in page.locator(".group").first.inner_text()
    assert page.locator("#rates li > b").all_inner_texts() == ["50% 2/4", "40% 2/5", "60% 3/5"]
    assert "".join(page.locator("#distribution b").all_inner_texts()) == "00020010001"
    assert page.locator("#figures b").all_inner_texts() == ["5", "1", "1.5", "1.75", "1"]
    assert "blank: The disk is full." in page.inner_text("#humans")
    assert "stray.txt" in page.inner_text("#humans")
    assert "landlock" in page.inner_text("header")


def test_the_table_sorts_searches_and_filters(page, show):
    show(page, class_page(CLASS))
    page.get_by_role("button", name="Student", exact=True).press("Enter")
    assert listed(page) == ["blank", "s2", "s9", "s10", "Zoë #1 50%"]
    page.get_by_role("button", name="Score").dblclick()
    assert listed(page) == ["Zoë #1 50%", "s10", "s9", "s2", "blank"]
    page.fill("#search", "quill ZOE")
    assert listed(page) == ["Zoë #1 50%"]
    page.click(".group button")
    assert listed(page) == ["s9", "s2"]
    page.select_option("#filter", label="Not met: Third aim")
    assert listed(page) == ["s10", "blank"]
    page.select_option("#filter", label="Needs a human")
    assert listed(page) == ["blank"]


def test_staff_can_inspect_source_and_hidden_failures(page, show):
    show(page, class_page(CLASS)).get_by_label("Inspect s9").click()
    assert page.inner_text("dialog .comment") == "# Docks."
    assert page.inner_text("dialog .string") == "'a#b'"
    assert page.locator("dialog .keyword").all_inner_texts() == ["def", "return"]
    assert accessibility_faults(page) == []
    page.keyboard.press("Escape")
    page.get_by_label("Inspect s10").click()
    assert "dock(4711)" in page.inner_text("dialog")


def test_without_javascript_the_table_is_whole_and_its_links_work(chromium, show, tmp_path):
    student = CLASS.submissions[3]
    (tmp_path / "students").mkdir()
    report = student_page(MISSION, student.view())
    (tmp_path / "students" / page_name(student.id)).write_text(report, "utf-8")
    with new_page(chromium, java_script_enabled=False) as tab:
        show(tab, class_page(CLASS))
        assert listed(tab) == [each.id for each in CLASS.submissions]
        assert tab.locator("button:visible").count() == 0
        tab.get_by_role("link", name=student.id).click()
        assert tab.title() == "Docking · Zoë Quill · ARCHIE"


def test_an_empty_class_has_a_page(page, show):
    assert show(page, class_page(results())).inner_text("#shown") == "Nobody matches"


def test_ten_thousand_students_come_a_page_at_a_time(page, show):
    students = (
        result(id=f"s{n}", staff=Staff(sources={"lab.py": f"number = {n}"})) for n in range(10_000)
    )
    show(page, class_page(results(*students)))
    assert len(listed(page)) == 100
    page.click("#next")
    assert listed(page)[0] == "s100"
    page.fill("#search", "s9876")
    page.click("tbody button")
    assert page.inner_text("dialog .source") == "number = 9876"


def test_a_view_has_an_address_that_outlives_a_reload_and_going_back(page, show, tmp_path):
    failures = [(), (WRONG,)]
    students = (result(objective(0, *failures[n % 2]), id=f"s{n}") for n in range(600))
    (tmp_path / "students").mkdir()
    (tmp_path / "students/s399.html").write_text("<title>Report</title>")
    show(page, class_page(results(*students)))
    page.select_option("#filter", "unmet")
    page.get_by_role("button", name="Student", exact=True).dblclick()
    page.click("#next")
    rows = listed(page)
    assert rows[:2] == ["s399", "s397"]
    page.get_by_role("link", name="s399").click()
    page.wait_for_url("**/s399.html")
    page.go_back()
    assert listed(page) == rows
    page.reload()
    assert listed(page) == rows and page.input_value("#filter") == "unmet"

    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert len(listed(page)) == 300 and page.locator("#shown:visible").inner_text().endswith("300")


def test_search_finds_names_as_people_type_them_and_nothing_else(page, show):
    names = ["Søren Ek", "Ann O’Brien", "Bo Bell", "Ted Łuk"]
    students = (result(id=f"s{n}", name=x, adjustments=("Late.",)) for n, x in enumerate(names))
    show(page, class_page(results(*students)))
    for number, typed in enumerate(["soren", "o'brien", "bell, bo", "ted"]):
        page.fill("#search", typed)
        assert listed(page) == [f"s{number}"]
    page.fill("#search", "")
    page.get_by_role("button", name="Name", exact=True).click()
    assert listed(page) == ["s1", "s2", "s0", "s3"]


def test_filters_tell_who_waits_who_is_settled_and_who_handed_in_nothing(page, show):
    by_hand, flags = objective(2, met=False, score=None), (Flag("files", "Which file?"),)
    nothing = objective(0, Failure("missing", "Nothing was handed in."))
    students = results(
        result(by_hand, id="waits"),
        result(by_hand, objective(0, WRONG), id="fails"),
        result(
            objective(0, WRONG), id="excused", score=None, staff=Staff(flags=flags, excused=True)
        ),
        result(id="overridden", staff=Staff(flags=flags, overridden=True)),
        result(nothing, id="absent", staff=Staff(absent=True)),
    )
    show(page, class_page(students))
    assert "2 students on “Third aim”" in page.inner_text("#humans")
    assert page.locator("#figures li").first.inner_text().split() == ["4", "submissions"]
    for label, ids in {
        "Waiting for a mark by hand": ["waits", "fails"],
        "Something required not met": ["fails", "absent"],
        "All required met": ["overridden"],
        "Not met: First aim": ["fails", "absent"],
        "Not met: Third aim": [],
        "Needs a human": [],
        "No hand-in": ["absent"],
    }.items():
        page.select_option("#filter", label=label)
        assert listed(page) == ids, label


def test_even_the_rarest_mistake_can_be_listed(page, show):
    failures = [replace(WRONG, actual=str(n)) for n in range(40)]
    students = (result(objective(0, each), id=f"s{each.actual}") for each in failures)
    show(page, class_page(results(*students))).evaluate(OPEN_ALL)
    rarest = page.locator("#rare-groups li").last
    rarest.get_by_role("button").click()
    (student,) = listed(page)
    assert f"gives {student[1:]} " in rarest.inner_text()


def test_names_and_the_dialogs_heading_stay_in_view(page, show):
    flag = Flag("grader_fault", "I failed.", "Traceback: line 7")
    staff = Staff(flags=(flag,), other_files={"lab.txt": "x = 1\n" * 200})
    student = result(objective(0, WRONG), notes=(Note("I found lab.txt."),), staff=staff)
    page.set_viewport_size(PHONE)
    show(page, class_page(results(student))).evaluate(
        "document.querySelector('.scroll').scrollLeft = 999"
    )
    assert page.locator("tbody a").bounding_box()["x"] > 0
    page.click("tbody button")
    page.locator("dialog .line").last.scroll_into_view_if_needed()
    assert page.locator("#close").bounding_box()["y"] > 0
    wanted = ["lab.txt (not graded)", "I found lab.txt.", "Traceback: line 7", "call      dock(3)"]
    assert [text for text in wanted if text not in page.inner_text("dialog")] == []
