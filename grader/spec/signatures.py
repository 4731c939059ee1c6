"""`signatures`: the exact headings that a program's functions must have."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader import languages
from grader.languages.base import BadSignature
from grader.model.errors import Problem, spec_error
from grader.model.spec import Objective, Spec, Subject
from grader.spec.document import Text
from grader.spec.rules import called_by


def with_signatures(spec: Spec, text: Text) -> Spec:
    for language in spec.languages:
        try:
            found = languages.get(language).read_signatures(text.text, spec.interface)
        except BadSignature as bad:
            raise spec_error(text.place_at(bad.offset), bad.reason, bad.help) from None
        if found:
            idle = _idle_signatures(found.offsets, spec.objectives_in(language), text)
            interface = replace(spec.interface, exact_signatures=found.source)
            return replace(spec, interface=interface, warnings=(*spec.warnings, *idle))
    help = "add `rust` to `languages`, or remove this key"
    raise spec_error(text.place, "only Rust has `signatures`", help)


def _idle_signatures(
    offsets: dict[str, int], objectives: list[Objective], text: Text
) -> Iterator[Problem]:
    """A signature is checked where its function is called."""
    called = set(called_by(objectives))
    explores = any(isinstance(item, Subject) for each in objectives for item in each.explore)
    for name, offset in offsets.items():
        _, is_method, own_name = name.rpartition(".")
        # To explore an object is to call its methods, and `len(...)` names none.
        may_be_called_unnamed = is_method and (explores or own_name == "__len__")
        if own_name not in called and not may_be_called_unnamed:
            message = f"this signature changes no mark: no example calls `{name}`"
            yield Problem(text.place_at(offset), message, "add one, or remove it", "idle_key")
