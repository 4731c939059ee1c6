"""From a save to its result on the live page in Chromium, against a cold `archie diagnose`.

Both check the same Python programs in the Shield Generator's kit, a wrong and a right one by turns.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measuring import ARCHIE, ROOT, measured, run
from playwright.sync_api import sync_playwright

# Before our own folder, whose browser.py is a benchmark.
sys.path.insert(0, str(ROOT / "tests"))
from browser import FLAGS
from watching import save_by_rename, shows, watching

ROUNDS = 20
REFERENCE = ROOT / "reference/shields"
# The page notes the time itself, so that driving the browser is not counted.
STOPWATCH = """() => {
  window.shown = new Promise((done) => new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => done(Date.now()));
  }).observe(document.querySelector("main"), { childList: true }));
}"""


def main(kit: Path) -> int:
    run(ARCHIE, "kit", ROOT / "assignments/shields.yaml", "--out", kit)
    programs = [(REFERENCE / n).read_bytes() for n in ("faults/forgets_hits.py", "shields.py")]
    live, cold = [], []
    with sync_playwright() as playwright, watching(kit, command=[ARCHIE]) as (url, _):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page()
        page.goto(url)
        shows(page, "#activity", "whenever you save")
        for number in range(ROUNDS):
            is_right = number % 2
            page.evaluate(STOPWATCH)
            saved = time.time()
            save_by_rename(kit / "shields.py", programs[is_right])
            live.append(page.evaluate("window.shown") / 1000 - saved)
            assert page.locator("#debrief").count() == is_right
            statuses = (1 - is_right,)
            cost, _ = measured(lambda s=statuses: run(ARCHIE, "diagnose", cwd=kit, statuses=s))
            cold.append(cost.wall_seconds)
    ratio = statistics.median(a / b for a, b in zip(live, cold, strict=True))
    print(f"Medians of {ROUNDS} saves\n\n| Save to page, s | Cold `diagnose`, s | Ratio | Must |")
    print("|---" * 4 + "|")
    print(f"| {statistics.median(live):.3f} | {statistics.median(cold):.3f} | {ratio:.2f} | 1.0 |")
    return int(ratio >= 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARCHIE_CACHE"] = os.path.join(scratch, "cache")
        sys.exit(main(Path(scratch, "kit")))
