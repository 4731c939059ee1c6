"""`diagnose --watch`, in real Chromium and over real sockets."""

import http.client
import socket
import time
from urllib.parse import urlsplit

import psutil
import pytest
from browser import accessibility_faults
from support import archie, write
from watching import press, save_by_rename, shows, watching

import grader

pytestmark = pytest.mark.slow

pytest_plugins = ["browser"]
SPEC = """
    title: Lab
    languages: [python, racket]
    limits: {seconds: 0.3}
    debrief: The end.
    hint: Think.
    task:
      python: |
        For snakes.
      racket: For schemers.
    objectives:
      - title: Doubles
        hint: Twice.
        examples: [double(2) == 4, double(3) == 6, double(4) == 8]
      - title: Halves
        examples: [half(4) == 2]
""".replace("For snakes.", "For snakes." + "\n\n        A line of the task." * 40)


def program(double="n * 2", half="n // 2"):
    return f"def double(n):\n    return {double}\ndef half(n):\n    return {half}\n"


@pytest.fixture
def kit(tmp_path):
    grader.make_kit(write(tmp_path, {"lab.yaml": SPEC}) / "lab.yaml", tmp_path / "kit")
    return tmp_path / "kit"


def test_the_page_follows_each_save_and_keeps_its_place(kit, page):
    file = kit / "lab.py"
    with watching(kit) as (url, _):
        page.goto(url)
        shows(page, "#voice", "standing by")
        assert "snakes" in page.inner_text("#task") and "schemers" in page.inner_text("#task")
        file.write_text(program("0", "0"))
        shows(page, "#objective-doubles", "Not met")
        assert "schemers" not in page.inner_text("#task")
        assert not accessibility_faults(page)

        page.click("#hint-doubles summary")
        page.click("#hint summary")
        page.evaluate("scrollTo(0, document.getElementById('task').offsetTop + 100)")
        place = page.locator("#task").bounding_box()["y"]
        save_by_rename(file, program("4"))
        shows(page, "#news", "Mended “Halves”. Closer on “Doubles”.")
        assert page.locator("#task").bounding_box()["y"] == pytest.approx(place, abs=1)
        assert page.locator("#hint-doubles[open], #hint[open]").count() == 2

        # As Vim saves: the old file is moved aside, and a new one is written.
        file.rename(kit / "lab.py~")
        file.write_text(program(half="'<img src=x>'"))
        shows(page, "#objective-halves", "<img src=x>")
        shows(page, "#news", "Mended “Doubles”. Broke “Halves”.")
        assert page.locator("#debrief, main img").count() == 0
        press(page)
        shows(page, "#news", "Nothing has changed")
        assert page.evaluate("document.activeElement.id") == "run"

        file.write_text(program("0"))
        shows(page, "#news", "Broke “Doubles”")
        assert page.locator("#hint-doubles[open]").count() == 1
        file.write_text(program())
        shows(page, "#debrief", "The end.")
    shows(page, "#activity", "lost contact")


def test_no_accident_stops_it(kit, page):
    file, spec = kit / "lab.py", kit / "assignment.yaml"
    with watching(kit) as (url, _):
        page.goto(url)
        file.write_text(program()[:10])
        shows(page, "#voice", "could not try your work")
        file.write_text(program(half="next(n for n in iter(int, 1) if n)"))
        shows(page, "#objective-doubles.met", "Met")
        shows(page, "#objective-halves", "0.3")
        file.unlink()
        shows(page, "#objectives", "lab.rkt is still")
        text = spec.read_bytes()
        spec.write_text("title: [")
        shows(page, "#news", "changed since the kit was made")
        spec.write_bytes(text)
        file.write_text(program())
        shows(page, "#debrief", "The end.")


def test_the_bar_tells_of_each_save_and_the_page_outlives_a_restart(tmp_path, page):
    patient = SPEC.replace("seconds: 0.3", "seconds: 200").replace(
        "python, racket", "racket, python"
    )
    grader.make_kit(write(tmp_path, {"lab.yaml": patient}) / "lab.yaml", tmp_path / "kit")
    file = tmp_path / "kit/lab.py"
    page.set_viewport_size({"width": 360, "height": 640})
    with watching(file.parent) as (url, _):
        page.goto(url)
        shows(page, "#task", "schemers")
        save_by_rename(file, file.read_text() + "\nbegun = True\n")
        page.locator("#task", has_not_text="schemers").wait_for()
        save_by_rename(file, "")
        shows(page, "#news", "lab.py is empty.")
        assert "Python" in page.inner_text("#masthead")
        save_by_rename(file, program(half="n +* 2"))
        shows(page, "#news", "lab.py, line 4: SyntaxError")
        assert page.locator("#diagnostics").bounding_box()["height"] < 120

        # Unless it is cancelled, this run outlasts the wait for the next.
        save_by_rename(file, program(half="__import__('time').sleep(500)"))
        shows(page, "#activity", "Running")
        save_by_rename(file, program())
        shows(page, "#to-debrief:visible", "Read the debrief")
        activity = page.inner_text("#activity")
        page.clock.set_fixed_time("2040-01-01T03:04:05")
        page.reload()
        shows(page, "#activity", activity)
    shows(page, "#activity", "lost contact")
    file.write_text(program("0"))
    with watching(file.parent):
        shows(page, "#objective-doubles", "Not met")


def test_it_answers_only_its_own_page_on_loopback(tmp_path):
    write(tmp_path, {"lab.yaml": SPEC, "work/lab.py": program(), "work/private.txt": "private"})
    opener = write(tmp_path, {"open.sh": '#!/bin/sh\necho "$1" > opened.tmp; mv opened.tmp opened'})
    (opener / "open.sh").chmod(0o755)
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        watching(
            tmp_path, "lab.yaml", "work", "--port", taken.getsockname()[1], browser="./open.sh"
        ) as (url, printed),
    ):
        port = urlsplit(url).port
        assert port != taken.getsockname()[1] and "taken another" in printed
        listening = [c.laddr for c in psutil.net_connections() if c.status == "LISTEN"]
        assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]

        def status(method, path, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
            connection.request(method, path, headers=headers)
            with connection.getresponse() as response:
                return response.status

        assert status("GET", "/") == status("GET", "/", Host=f"localhost:{port}") == 200
        assert status("POST", "/run", Origin=url.rstrip("/")) == 204
        assert status("GET", "/run") == 405
        for path in ("/lab.yaml", "/private.txt", "/work/lab.py", "/../lab.yaml"):
            assert status("GET", path) == 404
        for headers in (
            {"Host": f"rebound.invalid:{port}"},
            {"Host": f"localhost.rebound.invalid:{port}"},
            {"Origin": "http://other.invalid"},
            {"Origin": f"http://127.0.0.1:{port + 1}"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            for method, path in (("GET", "/"), ("GET", "/events"), ("POST", "/run")):
                assert status(method, path, **headers) == 403, headers
        for _ in range(300):
            if not (tmp_path / "opened").exists():
                time.sleep(0.1)
        assert (tmp_path / "opened").read_text().strip() == url


@pytest.mark.parametrize("arguments", [["--json"], ["--language", "rust"], ["nowhere"]])
def test_a_bad_call_ends_it_at_once(kit, arguments):
    archie("diagnose", "--watch", *arguments, cwd=kit, env={"BROWSER": "true"}, status=2)
