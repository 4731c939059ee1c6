"""Large classes, and classes with endless loops."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from measuring import ARCHIE, CORES, grade
from python import write_class

LOOP = "\n    def is_down(self):\n        while True:\n            pass\n"


def peak_megabytes(folder: Path) -> float:
    """The most that the whole tree of processes held, counting shared pages once."""
    paths = folder / "shields.yaml", folder / "class", "--out", folder / "watched"
    run = psutil.Popen([ARCHIE, "grade", *paths], stdout=subprocess.DEVNULL)
    peak = 0
    while run.poll() is None:
        held = 0
        with suppress(psutil.NoSuchProcess):
            for process in (run, *run.children(recursive=True)):
                with suppress(psutil.Error):
                    held += process.memory_full_info().pss
        peak = max(peak, held)
        time.sleep(0.05)
    assert run.returncode == 0
    return peak / 2**20


def main(scratch: Path) -> int:
    seconds, megabytes = {}, {}
    for size in (1_000, 10_000):
        expected = write_class(folder := scratch / str(size), size)
        cost, lost = grade(folder / "shields.yaml", folder / "class", folder / "out")
        assert lost == expected
        seconds[size], megabytes[size] = cost.wall_seconds, peak_megabytes(folder)
        print(f"{size:,} hand-ins: {seconds[size]:.1f} s, {megabytes[size]:.0f} MB", flush=True)
    growth = seconds[10_000] / seconds[1_000]
    print(f"Ten times the class takes {growth:.1f} times as long (at most 11).")

    folder = scratch / "1000"
    looping = sorted((folder / "class").iterdir())[::10]
    for file in looping:
        file.write_text(file.read_text() + LOOP)
    cost, lost = grade(folder / "shields.yaml", folder / "class", folder / "loops")
    assert all(lost[file.stem] == {"never_below_zero"} for file in looping)
    limits = len(looping) / CORES
    extra = (cost.wall_seconds - seconds[1_000]) / limits
    print(f"With {len(looping)} endless loops: {cost.wall_seconds:.1f} s.", end=" ")
    print(f"They add {extra:.2f} times their limits of {limits:.0f} s for each core.")
    return int(growth > 11 or megabytes[10_000] > 500)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
