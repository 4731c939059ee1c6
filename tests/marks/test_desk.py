"""`archie mark`, in real Chromium and over real sockets."""

import http.client
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import pytest
from browser import accessibility_faults, new_page
from marking import Marker, exported, marks_in, regrade
from support import archie, write

pytestmark = pytest.mark.slow

pytest_plugins = ["browser", "marking"]


@contextmanager
def desk(course, marker):
    """Gives the address and the process. Unless it was killed, Ctrl+C must then end it cleanly."""
    process = subprocess.Popen(
        [sys.executable, "-m", "grader", "mark", course / "out", "--as", marker],
        env={**os.environ, "BROWSER": "true"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        printed = process.stdout.readline()
        assert "http://" in printed, printed + process.stdout.read()
        yield re.search(r"http://\S+", printed)[0], process
        if process.poll() is None:
            process.send_signal(signal.SIGINT)
            rest = process.communicate(timeout=60)[0]
            assert process.returncode == 0 and "Traceback" not in rest, rest
    finally:
        process.kill()
        process.wait()


def keys(page, *presses):
    """Press each key, or type each tuple's text, and wait until the desk has dealt with it."""
    for press in presses:
        if isinstance(press, tuple):
            page.keyboard.type(*press)
        else:
            page.keyboard.press(press)
        page.wait_for_selector("main[aria-busy=false]", state="attached")


def visit(page, url):
    page.goto(url)
    page.wait_for_selector(".line")


def find(page, student):
    keys(page, "/", (student,), "Enter")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_two_markers_by_keyboard_and_the_same_marks_everywhere(course, chromium):
    with (
        desk(course, "ann") as (anns_url, _),
        desk(course, "ben") as (bens_url, _),
        new_page(chromium) as ann,
        new_page(chromium) as ben,
    ):
        visit(ann, anns_url)
        keys(ann, "t", ("ann, ben",), "Enter")
        visit(ben, bens_url)
        # Typed in one go, faster than the saves: done, then the first item of style, and done.
        for page in (ann, ben):
            keys(page, ("d1d" + "d1d",), "N")
            assert "2 of 2 marked" in page.inner_text("#progress")
        find(ann, "dee")
        keys(ann, "]", "r", "a", "d")
        find(ben, "ada")
        keys(ben, "J", "c", ("A neat sum.",), "Enter", "C", ("Ask Ann.",), "Tab", "Space", "Enter")
        keys(ben, "]", "e", "Tab", "Tab", ("-0,25",), "Enter")
        assert ben.inner_text("#problem") == "" and not ben.locator("dialog").count()

        expected = {"ada": "6.75", "bob": "2.75", "cyd": "2.75", "dee": "0.25"}
        assert exported(course) == expected
        archie("grade", "lab.yaml", "class", "--out", "out", "--jobs", 1, cwd=course, status=0)
        assert marks_in((course / "out/grades.csv").read_bytes()) == expected
        write(course, {"book.csv": "id,Doubling\nada,\nbob,\ncyd,\ndee,\n"})
        book = archie("export", "out", "--to", "csv", "--gradebook", "book.csv", cwd=course)
        assert marks_in(book.stdout.encode(), "Doubling") == expected
        for student, mark in expected.items():
            find(ann, student)
            assert student in ann.inner_text("h1") and ann.inner_text("#total b") == mark
            ben.goto((course / f"out/students/{student}.html").as_uri())
            assert ben.inner_text("#score b") == mark
            assert "Names say too little" in ben.inner_text("#objective-style")
        assert ann.inner_text("#unpublished") == ""
        ben.goto((course / "out/students/ada.html").as_uri())
        assert re.search(r"line 4\s+return n \+ n\s+A neat sum", ben.inner_text("#comments"))
        assert "Ask Ann" not in ben.content() and accessibility_faults(ben) == []


def test_many_at_once_a_disagreement_and_every_view_is_accessible(course, page):
    Marker(course, "ben").mark("cyd", "names")
    before = contents(course)
    with desk(course, "ann") as (url, _):
        visit(page, url)
        find(page, "cyd")
        assert "<img src=x>" in page.inner_text("#code") and not page.locator("img").count()
        for key in "?thoe":
            keys(page, key)
            assert accessibility_faults(page) == [], key
            keys(page, "Escape")
        assert contents(course) == before, "looking writes nothing"

        keys(page, "]", "2")
        assert re.search(r"ben: 2/3.*ann: 0/3", page.inner_text(".sides"), re.DOTALL)
        page.click('.line[data-line="6"]')
        keys(page, ("<img src=y> Not three.",), "Enter")
        assert accessibility_faults(page) == [] and not page.locator("img").count()
        keys(page, "v", "ArrowDown", "Tab", "Enter")
        assert exported(course)["cyd"] == "2"
        keys(page, "k", "c", ("three",), "ArrowDown")
        assert page.input_value("textarea") == "<img src=y> Not three."
        assert accessibility_faults(page) == []

        keys(page, "Escape", "[", "m", "Tab", "ArrowDown")
        page.get_by_role("button", name="Apply to 2 students").wait_for()
        assert accessibility_faults(page) == []
        page.get_by_label(f"Touch {page.inner_text('h1')}").press("Space")
        keys(page, "Control+Enter")
        assert exported(course, "doubles") == {"ada": "4", "bob": "1", "cyd": "0", "dee": "0"}
        keys(page, "u", "w")
        assert exported(course, "doubles")["bob"] == "0"
        assert marks_in((course / "out/grades.csv").read_bytes())["cyd"] == "2"


def test_a_failed_save_is_seen_and_a_kill_loses_nothing(course, page):
    with desk(course, "ann") as (url, process):
        visit(page, url)
        find(page, "ada")
        first = page.inner_text("h1")
        write(course, {"out/marks": "in the way"})
        keys(page, "D")
        assert "Not saved" in page.inner_text("#problem") and page.inner_text("h1") == first
        (course / "out/marks").unlink()
        keys(page, "D")
        assert page.inner_text("#problem") == "" and page.inner_text("h1") != first
        process.kill()
        process.wait()
        keys(page, "c", ("A long thought.",), "Enter")
        assert "Not saved" in page.inner_text("dialog .error")
        assert page.input_value("textarea") == "A long thought."
    assert regrade(course)["ada"].score == 7


def test_it_answers_only_its_own_page_with_its_token(course):
    with desk(course, "ann") as (url, process):
        address = urlsplit(url)
        sockets = psutil.Process(process.pid).net_connections()
        assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]

        def status(method, path, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", address.port, timeout=30)
            connection.request(method, path, headers=headers)
            with connection.getresponse() as response:
                return response.status

        assert status("GET", f"{address.path}student") == 200
        assert status("POST", f"{address.path}act") == 400
        for path in ("/", "/student", f"/{'0' * 32}/student", "/%C3%A9"):
            assert status("GET", path) == 403
        for name in ("results.json", "../lab.yaml", "marks/ann.jsonl"):
            assert status("GET", address.path + name) == 404
        for headers in ({"Host": "rebound.invalid"}, {"Origin": "http://other.invalid"}):
            assert status("GET", f"{address.path}student", **headers) == 403
            assert status("POST", f"{address.path}act", **headers) == 403


def test_a_folder_that_was_not_graded_is_refused(tmp_path):
    assert "`archie grade` writes it" in archie("mark", tmp_path, "--as", "ann", status=2).stderr
