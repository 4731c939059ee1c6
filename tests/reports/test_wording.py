"""What a student's report says. Each fact is checked on the page and in the terminal alike."""

import html
import os
import re
import subprocess
import sys

import pytest
from made_results import MISSION, OUTPUT, RAISED, WRONG, objective, result
from msgspec.structs import replace

from grader.model.results import Excerpt, Failure, Note
from grader.reports.student import page_context, student_page
from grader.reports.templating import environment
from grader.reports.terminal import failure_text, terminal_report


def on_page(view):
    body = student_page(MISSION, view).partition("<body>")[2]
    return html.unescape(re.sub(r"<[^>]*>", "", body))


def in_terminal(view):
    return terminal_report(MISSION, view, colour=False)


@pytest.fixture(params=[on_page, in_terminal])
def read(request):
    return lambda *objectives, **fields: request.param(result(*objectives, **fields).view())


def test_a_failure_comes_before_what_is_met(read):
    text = read(objective(2, WRONG))
    assert text.index("Third aim") < text.index(WRONG.message) < text.index("First aim")
    assert "docking" in text


def test_a_failed_bonus_comes_after_a_required_failure(read):
    text = read(objective(0, WRONG, bonus=True), objective(2, RAISED))
    assert text.index("Third aim") < text.index("First aim") < text.index("Second aim")


def test_a_file_that_does_not_load_is_said_once(read):
    failure = Failure("does_not_load", "I cannot read it.", source=Excerpt("lab.py", 4, "def f(:"))
    text = read(*(objective(n, failure) for n in range(3)))
    assert text.count(failure.message) == text.count("def f(:") == 1
    assert "lab.py, line 4" in text and "Here is what stopped me" in text
    assert all(aim.title in text for aim in MISSION.objectives)


def test_not_started_is_calm(read):
    failure = Failure("not_started", "lab.py is still the starter.")
    text = read(*(objective(n, failure) for n in range(3)))
    assert "standing by" in text
    assert text.count("Not started") == 3
    assert "Not met" not in text and "✗" not in text


def test_part_marks_read_as_such(read):
    text = read(objective(0, WRONG, score=0.5), objective(1, met=False, score=0.9))
    assert text.count("Partly met") == 2 and "◐" in text
    assert "Not met" not in text and "✗" not in text


def test_a_final_report_counts_what_was_met_in_part():
    view = result(objective(0, WRONG, score=0.5), objective(1, WRONG)).view()
    page = student_page(MISSION, view, is_final=True)
    assert "You met 1 of 3 objectives in full, and 1 in part." in page


def test_only_the_first_hint_on_evidence_is_shown(read):
    text = read(objective(0, WRONG, RAISED), objective(1, WRONG))
    assert text.count(WRONG.hint) == 1
    assert RAISED.hint not in text


def test_one_error_at_one_line_is_shown_once(read):
    text = read(objective(0, *(replace(RAISED, call=f"dock({n})") for n in range(7)), WRONG))
    assert text.count(RAISED.error) == text.count(WRONG.message) == 1
    assert "The same happened in 6 more calls." in text


def test_a_missing_bonus_file_does_not_head_the_report(read):
    absent = Failure("missing", "I could not find extra.py.")
    text = read(*(objective(n, absent, bonus=True) for n in (0, 1)), objective(2, WRONG))
    assert text.index(WRONG.message) < text.index("First aim") < text.index(absent.message)
    assert text.count(absent.message) == 1


def test_the_terminal_counts_a_long_run_of_failures():
    failures = (replace(WRONG, message=f"Miss {n}.") for n in range(7))
    text = in_terminal(result(objective(0, *failures)).view())
    assert "Miss 2." in text and "Miss 3." not in text and "And 4 more failures." in text


def test_rule_findings_stay_with_their_objectives(read):
    rule = Failure("broke_rule", "This uses sorted.", source=Excerpt("a.ipynb", 2, "x", cell=3))
    gate = Failure("gated", "This waits for the first.")
    text = read(objective(0, rule), objective(1, gate))
    places = [text.index(part) for part in ("First aim", rule.message, "Second aim", gate.message)]
    assert places == sorted(places)
    assert "a.ipynb, cell 3, line 2" in text and "Waiting" in text


def test_hidden_cases_are_promised_and_then_only_counted(read):
    assert "More will be checked" in read(objective(0, has_hidden=True))
    checked = {"has_hidden": True, "hidden_checked": 4}
    assert "More will be checked" not in read(objective(0, **checked))
    text = read(objective(0, met=False, score=0, hidden_failed=1, **checked))
    assert "1 of 4 hidden cases failed" in text and "Not met" in text


def test_our_fault_is_a_blank_and_no_failure_of_the_student(read):
    text = read(objective(0, Failure("grader_fault", "The disk is full."), score=None))
    assert "on my side" in text and "blank" in text and "–/1" in text
    assert "Not met" not in text and MISSION.debrief not in text


def test_a_total_set_by_hand_is_not_called_blank(read):
    fault = objective(0, Failure("grader_fault", "The disk is full."), score=None)
    assert "blank" not in read(fault, score=3, adjustments=("Your total is 3.",))


def test_staff_words_and_notes_are_all_shown(read):
    text = read(
        objective(0, met=False, score=None),
        objective(1, comment="Neat work."),
        adjustments=("One day late.",),
        warnings=(Note("Line 9 stopped.", error="EOFError"),),
        notes=(Note("I took lab (1).py."),),
        advice=(Note("Name this 60."),),
    )
    wanted = ["marked by hand", "Neat work.", "One day late.", "Line 9 stopped.", "EOFError"]
    assert [w for w in [*wanted, "lab (1).py", "Name this 60."] if w not in text] == []


def test_an_excusal_is_not_a_zero(read):
    text = read(objective(0, WRONG), score=None, adjustments=("You are excused.",))
    assert "Your mark is blank" in text and "You are excused." in text


def test_the_debrief_waits_for_every_required_objective(read):
    assert MISSION.debrief not in read(objective(0, WRONG))
    assert MISSION.debrief in read(objective(0, WRONG, bonus=True))
    unchecked = Failure("not_checked", "Staff check this.")
    assert MISSION.debrief in read(objective(0, unchecked, score=None))
    assert MISSION.debrief not in read(*(objective(n, unchecked, score=None) for n in range(3)))


def graded(*objectives, **fields):
    page = student_page(MISSION, result(*objectives, **fields).view(), is_final=True)
    return html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2]))


def test_a_final_mark_reads_as_a_mark_and_promises_nothing():
    text = graded(objective(0, has_hidden=True), objective(1, WRONG, bonus=True, has_hidden=True))
    assert "Your mark is 2 of 2. You met every required objective" in text
    assert "will be checked" not in text and "archie diagnose" not in text
    assert "Your mark is 2 of 3. You met 2 of 3 objectives." in graded(objective(0, WRONG))
    assert "blank until staff" in graded(objective(0, met=False, score=None))


def test_hidden_cases_of_a_failed_bonus_are_not_promised(read):
    assert "More will be" not in read(objective(0, WRONG, bonus=True, has_hidden=True))


def test_a_bonus_is_shown_apart_and_cannot_fill_the_ring(read):
    objectives = objective(0, WRONG), objective(1, bonus=True)
    assert "1 of 2 required points, plus 1 bonus" in read(*objectives)
    assert "--share:50%" in student_page(MISSION, result(*objectives).view())


def test_a_total_set_by_staff_is_what_the_report_opens_with(read):
    text = read(*(objective(n, WRONG) for n in range(3)), score=3, adjustments=("It is 3.",))
    assert "Your mark is 3 of 3, as staff adjusted it." in text and "I suggest" not in text


def test_points_that_a_kit_cannot_check_are_named(read):
    text = read(objective(0, Failure("not_checked", "Staff check this."), score=None))
    assert "marked out of 3: 1 more point is checked when you hand in" in text


def test_a_function_to_write_comes_before_a_rule_about_it(read):
    unwritten = Failure("not_started", "dock(0) is not written.", call="dock(0)")
    text = read(
        objective(0, Failure("broke_rule", "dock must use clamp.")), objective(2, unwritten)
    )
    assert text.index("Third aim") < text.index("First aim")


def test_a_file_that_does_not_load_heads_the_report_beside_other_kinds_of_objective(read):
    text = read(
        objective(0, Failure("does_not_load", "A bracket is never closed.")),
        objective(1, Failure("gated", "This waits.")),
        objective(2, Failure("not_checked", "Staff check this."), score=None),
    )
    assert "Here is what stopped me" in text


def test_a_line_that_does_not_load_keeps_its_indent(read):
    source = Excerpt("lab.py", 2, "       return 1", 8)
    failure = Failure("does_not_load", "No.", error="IndentationError", source=source)
    assert re.search(r"line 2(\n {12})? {7}return 1", read(objective(0, failure)))


def test_backticks_become_code_unless_they_are_in_a_value():
    rule = Failure("broke_rule", "This uses `<b>`.")
    value = replace(WRONG, message="It returned '`a`'.", actual="'`a`'")
    page = student_page(MISSION, result(objective(0, rule), objective(1, value)).view())
    assert "This uses <code>&lt;b&gt;</code>." in page and "returned &#39;`a`&#39;." in page


def test_a_mark_just_short_never_looks_whole(read):
    assert "0.999/1" in read(objective(0, WRONG, score=0.999))
    assert "0.33/1" in read(objective(0, WRONG, score=1 / 3))


def test_the_terminal_gives_the_instructors_hints_only_on_request():
    view = result(objective(0, WRONG)).view()
    asked = terminal_report(MISSION, view, colour=False, hints=True)
    assert "Mind the gap." in asked and "Count from zero." in asked
    assert "--hints" in in_terminal(view)
    assert "Mind the gap." not in in_terminal(view) and "Count from" not in in_terminal(view)


def test_colour_adds_nothing_but_colour():
    view = result(objective(0, WRONG), objective(1, OUTPUT)).view()
    coloured = terminal_report(MISSION, view, colour=True)
    assert coloured != in_terminal(view) == re.sub(r"\x1b\[[\d;]*m", "", coloured)


def test_one_failure_as_text():
    assert failure_text(RAISED).splitlines() == [
        "dock(0) raised an error.",
        "  call      dock(0)",
        "  at        lab.py, line 2",
        "            return clmap + 1",
        "                   ^^^^^",
        "  error     NameError: name 'clmap' is not defined",
        "Hint: Check the spelling.",
    ]


def test_carets_stay_under_wide_characters():
    text = failure_text(replace(WRONG, expected="['日本', 1]", actual="['日本', 2]"))
    assert "  actual    ['日本', 2]\n" + " " * (12 + 9) + "^\n" in text


def test_the_task_is_in_the_students_language_or_else_in_all():
    text = on_page(result(language="racket").view())
    assert "Define dock" in text and "Write dock" not in text
    text = on_page(None)
    assert "In Racket" in text and "Write dock" in text and "Then undock." in text
    assert MISSION.debrief not in text


def test_another_template_can_extend_the_page():
    source = '{% extends "student.html" %}{% block diagnostics %}<button>Go</button>{% endblock %}'
    page = environment().from_string(source).render(page_context(MISSION, None))
    assert "<button>Go</button>" in page and "archie diagnose" not in page


def run(code, cache):
    environ = os.environ | {"ARCHIE_CACHE": str(cache), "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-X", "utf8", "-c", f"import sys, made_results as m; {code}"]
    return subprocess.check_output(command, env=environ, encoding="utf-8")


def test_the_terminal_imports_nothing_heavy(tmp_path):
    loaded = run("import grader.reports.terminal; print(*sys.modules)", tmp_path).split()
    assert "grader.reports.outline" in loaded
    assert not {"jinja2", "markdown_it", "pygments"} & set(loaded)


@pytest.mark.slow
def test_the_cache_spares_markdown_and_is_never_needed(tmp_path):
    code = (
        "from grader.reports.student import student_page as page; "
        "print(page(m.MISSION, None), 'markdown_it' in sys.modules)"
    )
    cold = run(code, tmp_path)
    assert cold.endswith("True\n")
    assert run(code, tmp_path) == cold.removesuffix("True\n") + "False\n"
    for file in (tmp_path / "pages").iterdir():
        file.write_bytes(file.read_bytes()[:70] + b"\xff")
    assert run(code, tmp_path) == cold
    assert run(code, file / "beneath a file") == cold
