"""Whatever a suite's worker sends is a verdict or a plain failure, and never a traceback."""

import random

import pytest
from suites import fuzzing

from grader import languages
from grader.languages.suites import Unsuitable


@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_mutations(tmp_path, target):
    for seed in range(200):
        target(random.Random(seed), tmp_path)


def test_a_suite_too_deep_for_pythons_parser_does_not_compile():
    with pytest.raises(Unsuitable, match="does not compile"):
        languages.get("python").suites().from_block("x = " + "-" * 50_000 + "1", "a", "lab.py")
