"""Damaged specs and replies get a clear error or a plain failure, and never a traceback."""

import random

import pytest
from spec import fuzzing


def test_what_is_mutated_starts_out_good(tmp_path):
    spec = fuzzing.read(fuzzing.spec_of(fuzzing.INTERFACE, fuzzing.EXAMPLES), tmp_path)
    assert len(spec.objectives[0].examples) == 9
    racket = fuzzing.racket_spec_of(fuzzing.RACKET_HELPERS, fuzzing.RACKET_CODE)
    assert len(fuzzing.read(racket, tmp_path).objectives[0].examples) == 8


@pytest.mark.slow
@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_mutations(tmp_path, target):
    for seed in range(300):
        target(random.Random(seed), tmp_path)
