"""Running `archie diagnose --watch` for a test, and reading its page."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def watching(folder, *arguments, command=(sys.executable, "-m", "grader"), browser="true"):
    """Gives the page's address, and what was printed up to it. Ctrl+C must then end it cleanly."""
    process = subprocess.Popen(
        [*command, "diagnose", "--watch", *map(str, arguments)],
        cwd=folder,
        env={**os.environ, "BROWSER": browser},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        # A test run that was started in the background would hand down an ignored Ctrl+C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        printed = ""
        while not (url := re.search(r"http://\S+", printed)):
            line = process.stdout.readline()
            assert line, printed
            printed += line
        yield url[0], printed
        process.send_signal(signal.SIGINT)
        rest = process.communicate(timeout=60)[0]
        assert process.returncode == 0 and "Traceback" not in rest, rest
    finally:
        process.kill()
        process.wait()


def save_by_rename(path, data):
    draft = path.with_name(f"{path.name}.tmp")
    draft.write_bytes(data if isinstance(data, bytes) else data.encode())
    draft.replace(path)


def shows(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for(timeout=90_000)


def press(page):
    """Press the button, and wait for the run that follows."""
    shows(page, "#activity", "whenever you save")
    runs = int(page.get_attribute("#diagnostics", "data-runs"))
    page.get_by_role("button", name="Run Diagnostics").click()
    page.wait_for_selector(f'#diagnostics:not([data-runs="{runs}"])', timeout=90_000)
