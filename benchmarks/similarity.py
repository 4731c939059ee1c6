"""How well `archie similarity` finds known copies, beside copydetect, and how its time grows.

    python benchmarks/similarity.py accuracy [FOLDER...] [--seed N]
    python benchmarks/similarity.py growth
    python benchmarks/similarity.py speed SPEC SUBMISSIONS

Copies are planted among the Python programs of each FOLDER. The Java classes are generated.
copydetect is not a dependency: install it anywhere on PYTHONPATH to get its column.
"""

import argparse
import importlib.util
import io
import os
import subprocess
import sys
import tempfile
import time
import warnings
from bisect import bisect_left, bisect_right
from pathlib import Path
from random import Random
from statistics import fmean

from copies import java
from copies.classes import java_family, planted

from grader.model.submissions import Submission
from grader.storage.text import decode_text
from grader.tools.similarity.compare import compare

JAVA_CLASSES, PLANTINGS = 10, 3
PEER_NOISE_THRESHOLDS = (1, 2, 3, 4, 6, 9, 13, 18, 25)


def area(labelled, scores):
    """The chance that a copied pair outscores an unrelated one. A pair not listed scores 0."""
    others = sorted(scores.get(pair, 0) for pair in labelled.unrelated)
    copied = [scores.get(pair, 0) for pair in labelled.copied]
    return fmean(bisect_left(others, s) + bisect_right(others, s) for s in copied) / 2 / len(others)


def our_scores(labelled, top):
    submissions = [
        Submission(id, {f"program{labelled.suffix}": text.encode()})
        for id, text in sorted(labelled.programs.items())
    ]
    return {(pair.a, pair.b): pair.score for pair in compare(submissions, top=top).pairs}


def peer_areas(labelled):
    """By setting. A window of 1 keeps every fingerprint, and no pair is cut from its list."""
    from copydetect import CodeFingerprint, compare_files

    areas = {}
    for noise in PEER_NOISE_THRESHOLDS:
        prints = {
            id: CodeFingerprint(id + labelled.suffix, noise, 1, fp=io.StringIO(text))
            for id, text in labelled.programs.items()
        }
        pairs = [*labelled.copied, *labelled.unrelated]
        both = {(a, b): compare_files(prints[a], prints[b])[1] for a, b in pairs}
        for join in (min, fmean, max):
            scores = {pair: join(two) for pair, two in both.items()}
            areas[f"noise {noise}, {join.__name__}"] = area(labelled, scores)
    return areas


def accuracy(options):
    warnings.simplefilter("ignore")  # Students' programs make the parser warn.
    random = Random(options.seed)
    sets = {"Java, one original": [java_family(random) for _ in range(JAVA_CLASSES)]}
    for folder in options.folders:
        sources = [decode_text(path.read_bytes()) for path in sorted(folder.rglob("*.py"))]
        sets[str(folder)] = [planted(sources, random) for _ in range(PLANTINGS)]
    print("| Set | Programs | Every pair | --top 100 | Default --top | copydetect | Shortfall |")
    print("|---|---|---|---|---|---|---|")
    for name, classes in sets.items():
        size = len(classes[0].programs)
        ours = [fmean(area(c, our_scores(c, top)) for c in classes) for top in (size, 100, None)]
        cells = [name, f"{size:,}", *(f"{each:.3f}" for each in ours)]
        if importlib.util.find_spec("copydetect"):
            areas = [peer_areas(each) for each in classes]
            best, setting = max((fmean(a[key] for a in areas), key) for key in areas[0])
            cells += [f"{best:.3f} ({setting})", f"{(1 - ours[0]) / max(1 - best, 1e-9):.2f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


def measured(*arguments):
    """Wall seconds, CPU seconds, and the megabytes of the largest process."""
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("archie"), *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"archie {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def growth(options):
    random, walls = Random(options.seed), []
    with tempfile.TemporaryDirectory() as folder:
        for thousands in (range(1), range(1, 10)):
            for batch in range(thousands.start * 20, thousands.stop * 20):
                original, copies, independent = java.family(random, copies=29, independent=20)
                for n, text in enumerate([original, *(text for text, _ in copies), *independent]):
                    Path(folder, f"s{batch}x{n}.java").write_text(text)
            wall, cpu, megabytes = measured("similarity", folder, "--top", "10", "--json")
            print(f"{thousands.stop},000: {wall:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB")
            walls.append(wall)
    print(f"Ten times the class takes {walls[1] / walls[0]:.1f} times as long.")


def speed(options):
    with tempfile.TemporaryDirectory() as out:
        grading, *_ = measured("grade", options.spec, options.submissions, "--out", out)
    comparing, *_ = measured("similarity", options.submissions)
    print(f"grade {grading:.2f} s, similarity {comparing:.2f} s, ratio {comparing / grading:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (accuracy, growth, speed)}
    for run, each in parsers.items():
        each.set_defaults(run=run)
    parsers[accuracy].add_argument("folders", nargs="*", type=Path)
    parsers[speed].add_argument("spec")
    parsers[speed].add_argument("submissions")
    for run in (accuracy, growth):
        parsers[run].add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.run(options)
