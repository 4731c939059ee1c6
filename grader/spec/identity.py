"""Telling whether a spec has changed in a way that could change a mark."""

import hashlib
import re

import msgspec
from msgspec.structs import replace

from grader.model.spec import Hook, Objective, Spec
from grader.version import installation

_PLACE = re.compile(rb'"place":\{"file":"(?:[^"\\]|\\.)*","line":\d+,"column":\d+\}')


def identity(spec: Spec) -> str:
    """A hash of this ARCHIE, of the spec and of the files that its hooks read.

    It leaves out the spec's prose, its folder and the lines that it stands on. It leaves out the
    rubrics too, which are applied afterwards.
    """
    hooks = [hook for each in spec.objectives for hook in (each.check, each.inputs) if hook]
    objectives = tuple(map(_without_prose, spec.objectives))
    bare = replace(spec, path="", name="", title="", dateline="", briefing="", debrief="")
    bare = replace(bare, task={}, hint={}, objectives=objectives)
    content = msgspec.json.encode([installation(), bare, list(map(_opened_by, hooks))])
    return hashlib.sha256(_PLACE.sub(b"", content)).hexdigest()[:32]


def _without_prose(objective: Objective) -> Objective:
    check, inputs = _without_folder(objective.check), _without_folder(objective.inputs)
    return replace(objective, task={}, hint={}, check=check, inputs=inputs, rubric=None)


def _without_folder(hook: Hook | None) -> Hook | None:
    return replace(hook, folder="") if hook else None


def _opened_by(hook: Hook) -> list[str]:
    from grader.spec.hook_files import opened_digests

    return opened_digests(hook)
