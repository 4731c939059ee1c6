"""The definitions that a Racket reference has only to judge its own `check-satisfied` forms.

They are no part of the solution, so an example may borrow them, as if they were under `constants`.
"""

from collections.abc import Sequence

from grader.spec.racket_forms import Form
from grader.spec.racket_scopes import defined_by, free_names


def only_for_predicates(forms: Sequence[Form]) -> list[Form]:
    """Those that a predicate needs, at any remove, and that nothing else in the file names."""
    definitions = {
        name: form for form in forms if form.head == "define" for name in defined_by(form)
    }
    in_predicates: set[str] = set()
    elsewhere: set[str] = set()
    for form in forms:
        if form.head == "check-satisfied" and len(form.items) == 3:
            elsewhere.update(free_names(form.items[1]))
            in_predicates.update(free_names(form.items[2]))
        elif form.head != "define":
            elsewhere.update(free_names(form))
    if not in_predicates:
        return []
    needed = _reached(in_predicates, definitions)
    shared = _reached(elsewhere | (definitions.keys() - needed), definitions)
    return [form for name, form in definitions.items() if name in needed - shared]


def _reached(starts: set[str], definitions: dict[str, Form]) -> set[str]:
    found: set[str] = set()
    pending = list(starts)
    while pending:
        name = pending.pop()
        if name in definitions and name not in found:
            found.add(name)
            pending += free_names(definitions[name])
    return found
