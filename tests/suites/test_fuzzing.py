"""Whatever a suite's worker sends is a verdict or a plain failure, and never a traceback."""

import random

import pytest
from suites import fuzzing


@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_mutations(tmp_path, target):
    for seed in range(200):
        target(random.Random(seed), tmp_path)
