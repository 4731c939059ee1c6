"""Finding the text of a hidden test in a file that students can read."""

import re
from collections.abc import Iterable, Iterator, Sequence

from grader.model.errors import Problem
from grader.model.spec import Spec
from grader.model.suites import Selection, Suite, SuiteTest
from grader.storage.text import decode_text

# A shorter one only calls a helper, and reads the same as that helper's heading.
_FEWEST_WORDS = 4


def copies_of_hidden(
    spec: Spec, hidden: Iterable[tuple[Selection, Sequence[SuiteTest]]], visible: Sequence[Suite]
) -> Iterator[Problem]:
    """One problem for each such file. A test that a visible suite has too is no secret."""
    shown = [_squeezed(decode_text(suite.source)) for suite in visible]
    for selection, tests in hidden:
        suite = selection.suite
        texts = _texts(suite, tests)
        secrets = {name: text for name, text in texts if not any(text in each for each in shown)}
        for described, data, help in _readable_files(spec, suite, visible) if secrets else ():
            text = _squeezed(decode_text(data))
            if name := next((name for name in secrets if secrets[name] in text), None):
                message = f"students can read {described}, which holds the hidden {name}"
                yield Problem(selection.place, message, help)


def _texts(suite: Suite, tests: Sequence[SuiteTest]) -> Iterator[tuple[str, str]]:
    source = decode_text(suite.source)
    lines = source.split("\n")
    for test in tests:
        own = "\n".join(lines[test.line - 1 : test.last_line]) if test.line else ""
        if len(own.split()) >= _FEWEST_WORDS:
            # Its last line may also close the group that it stands in.
            yield f"test `{test.name}`", re.sub(r"\)+$", ")", _squeezed(own))
    yield f"tests of {suite.file}", _squeezed(source)


def _readable_files(
    spec: Spec, suite: Suite, visible: Sequence[Suite]
) -> Iterator[tuple[str, bytes, str]]:
    way_out = "take it out of that file, or name the test under `tests` and not `hidden_tests`"
    for name, data in spec.provided.items():
        yield f"the provided {name}", data, "point `provided` only at what students may read"
    for name, data in spec.starter.get(suite.language, {}).items():
        yield f"the starter's {name}", data, way_out
    for other in visible:
        for name, data in other.files.items():
            if name != other.file:
                help = "move what the two suites share to a file with no tests"
                yield f"{name}, a helper of {other.file}", data, help


def _squeezed(text: str) -> str:
    return "".join(text.split())
