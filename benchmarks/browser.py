"""A run on a kit's site in Chromium, against a cold `archie diagnose`, and the site's size.

Both check the same Python programs in the Shield Generator's kit, a wrong and a right one by turns.
"""

import gzip
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measuring import ARCHIE, ROOT, measured, run
from playwright.sync_api import sync_playwright

# Before our own folder, where this file would hide the tests' module of its name.
sys.path.insert(0, str(ROOT / "tests"))
import web_site
from browser import FLAGS

ROUNDS = 20
MOST_RATIO = 2
SPEC = ROOT / "assignments/shields.yaml"
REFERENCE = ROOT / "reference/shields"
# The page notes the time itself, so that driving the browser is not counted.
TIMED_RUN = """() => new Promise((done) => {
  const started = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => done((performance.now() - started) / 1000));
  }).observe(document.querySelector("main"), { childList: true });
  document.getElementById("run").click();
})"""


def print_size(site: Path) -> None:
    files = [path.read_bytes() for path in site.rglob("*") if path.is_file()]
    plain, zipped = sum(map(len, files)), sum(len(gzip.compress(data, 6)) for data in files)
    print(f"The site is {plain / 1e6:.1f} MB, or {zipped / 1e6:.1f} MB from a host that uses gzip.")


def main(kit: Path, site: Path) -> int:
    run(ARCHIE, "kit", SPEC, "--out", kit)
    run(ARCHIE, "kit", SPEC, "--web", "--out", site)
    print_size(site)
    programs = [(REFERENCE / n).read_bytes() for n in ("faults/forgets_hits.py", "shields.py")]
    browser_seconds, cold_seconds = [], []
    with sync_playwright() as playwright, web_site.serving(site) as address:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page()
        started = time.perf_counter()
        page.goto(address)
        page.wait_for_selector("[data-runs]", timeout=web_site.PATIENCE_MILLISECONDS)
        print(f"It was ready to run {time.perf_counter() - started:.1f} s after it was opened.")
        for number in range(ROUNDS):
            is_right = number % 2
            web_site.load(page, {"shields.py": programs[is_right]})
            browser_seconds.append(page.evaluate(TIMED_RUN))
            assert page.locator("#debrief").count() == is_right
            (kit / "shields.py").write_bytes(programs[is_right])
            statuses = (1 - is_right,)
            cost, _ = measured(lambda s=statuses: run(ARCHIE, "diagnose", cwd=kit, statuses=s))
            cold_seconds.append(cost.wall_seconds)
    ratio = statistics.median(a / b for a, b in zip(browser_seconds, cold_seconds, strict=True))
    medians = " | ".join(f"{statistics.median(s):.3f}" for s in (browser_seconds, cold_seconds))
    print(f"The first run took {browser_seconds[0]:.3f} s. Medians of {ROUNDS} runs\n")
    print("| Click to report, s | Cold `diagnose`, s | Ratio | Must |")
    print("|---" * 4 + "|")
    print(f"| {medians} | {ratio:.2f} | {MOST_RATIO:.1f} |")
    return int(ratio > MOST_RATIO)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARCHIE_CACHE"] = os.path.join(scratch, "cache")
        sys.exit(main(Path(scratch, "kit"), Path(scratch, "site")))
