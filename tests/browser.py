"""Real Chromium for tests of pages: set `pytest_plugins = ["browser"]`, and ask for `page`.

PYTEST_DONT_REWRITE, since tests import this before pytest takes it as a plugin.
"""

import os
import shutil
from contextlib import contextmanager

import pytest

# Without these, Chromium calls home at every start.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The shell has the same engine and no window. Each window of the others costs over a second.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: while Playwright runs, no other test can start an event loop."""
    from playwright.sync_api import sync_playwright

    executable = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not executable:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        yield browser
        browser.close()


@contextmanager
def new_page(browser, **options):
    """A page in a context of its own. A script error or a breach of its policy fails the test."""
    errors = []
    with browser.new_context(**options) as context:
        context.set_default_timeout(20_000)
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(str(error)))
        tab.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        yield tab
    assert not errors, errors


@pytest.fixture
def page(chromium):
    with new_page(chromium) as tab:
        yield tab


def accessibility_faults(tab):
    """What axe-core finds against WCAG 2.2 AA, as (rule, element) pairs."""
    from axe_playwright_python.sync_playwright import Axe

    if tab.evaluate("typeof axe === 'undefined'"):
        tab.evaluate(Axe().axe_script)
    # The whole result is large, and carrying it here would cost more than finding it.
    found = tab.evaluate(
        """async (options) => (await axe.run(options)).violations.flatMap(
             (rule) => rule.nodes.map((node) => [rule.id, node.html]))""",
        {"runOnly": WCAG_AA, "resultTypes": ["violations"]},
    )
    return [(rule, element) for rule, element in found]
