"""A document from the cache is the one that the parser would give."""

from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from grader.spec.composing import compose
from grader.spec.document import read_document

AWKWARD = """
a: &shared ['"file":""', {file: ""}, {"file": "lab.yaml"}]
b: *shared
c: |
  "file":"lab.yaml"
"""
SOURCES = [AWKWARD, *(path.read_text() for path in sorted(ROOT.glob("assignments/*.yaml")))]
FILES = st.sampled_from(["lab.yaml", "", '"file":""', "week 1\\\\läb.yaml"])


@given(st.sampled_from(SOURCES), FILES, FILES)
def test_a_text_that_was_read_under_another_name_has_its_own_places(source, first, second):
    read_document(source, first)
    assert read_document(source, second) == compose(source, second)
