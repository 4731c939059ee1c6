"""Telling whether a spec has changed in a way that could change a mark."""

import hashlib
import re

import msgspec
from msgspec.structs import replace

from grader.model.spec import Spec
from grader.version import installation

_PLACE = re.compile(rb'"place":\{"file":"(?:[^"\\]|\\.)*","line":\d+,"column":\d+\}')


def identity(spec: Spec) -> str:
    """A hash of this ARCHIE and of the spec, less its prose and the lines that it stands on."""
    objectives = tuple(replace(objective, task={}, hint={}) for objective in spec.objectives)
    bare = replace(spec, path="", name="", title="", dateline="", briefing="", debrief="")
    bare = replace(bare, task={}, hint={}, objectives=objectives)
    content = _PLACE.sub(b"", msgspec.json.encode([installation(), bare]))
    return hashlib.sha256(content).hexdigest()[:32]
