"""The names that Racket code binds, and those that it takes from outside."""

from collections.abc import Iterable, Iterator, Sequence

from grader.spec import racket_literals
from grader.spec.racket_forms import Form

STRUCTURES = ("define-struct", "struct")
_LETS = ("let", "let*", "letrec", "recur", "shared", "let-values", "let*-values", "do")


def is_name(atom: str) -> bool:
    if not atom or atom == "." or atom.startswith(("#", '"')):
        return False
    try:
        return racket_literals.literal(atom) is None
    except racket_literals.BadLiteral:
        return False


def defined_by(form: Form) -> list[str]:
    if len(form.items) < 2 or not (form.head.startswith("define") or form.head in STRUCTURES):
        return []
    target = form.items[1]
    if form.head == "define-values":
        return [item.atom for item in target.items]
    while target.items:
        target = target.items[0]
    name = target.atom
    if form.head not in STRUCTURES:
        return [name]
    fields = next((part.items for part in form.items[2:] if not part.atom), ())
    selectors = [f"{name}-{field.atom or field.head}" for field in fields]
    mutators = [f"set-{selector}!" for selector in selectors]
    return [name, f"make-{name}", f"{name}?", *selectors, *mutators]


def free_names(form: Form) -> list[str]:
    """In the order of their first use."""
    return list(dict.fromkeys(_free(form)))


def _free(form: Form) -> Iterator[str]:
    if is_name(form.atom):
        yield form.atom
    if form.atom or form.is_vector_or_table:
        return
    head, rest = form.head, form.items[1:]
    match head, rest:
        case "quote" | "require" | "define-struct" | "struct", _:
            pass
        case "quasiquote", _:
            for part in form.walk():
                if part.head in ("unquote", "unquote-splicing"):
                    yield from _within(part.items[1:])
        case "define", [Form(atom=name), *body] if name:
            yield from _within(body)
        case "lambda" | "λ" | "define" | "define-syntax-rule", [header, *body]:
            yield from _within(body, _parameters(header))
        case "local", [definitions, *body]:
            yield from _within([*definitions.items, *body])
        case "case", [subject, *clauses]:
            yield from _within([subject, *(part for each in clauses for part in each.items[1:])])
        case "match", [subject, *clauses]:
            yield from _free(subject)
            for clause in filter(lambda each: each.items, clauses):
                yield from _within(clause.items[1:], _parameters(clause.items[0]))
        case _, [_, _, *_] if head in _LETS or head.partition("/")[0] in ("for", "for*"):
            yield from _free_in_bindings(head, rest)
        case _:
            yield from _within(form.items)


def _within(forms: Sequence[Form], bound: Iterable[str] = ()) -> Iterator[str]:
    own = {*bound, *(name for form in forms for name in defined_by(form))}
    return (name for form in forms for name in _free(form) if name not in own)


def _parameters(header: Form) -> list[str]:
    return [part.atom for part in header.walk()]


def _free_in_bindings(head: str, rest: Sequence[Form]) -> Iterator[str]:
    """Of a `let` or a loop, which may open with its own name or with accumulators."""
    bound = [rest[0].atom]
    if rest[0].atom:
        rest = rest[1:]
    count = 2 if head.endswith("/fold") else 1
    clauses = [clause for group in rest[:count] for clause in group.items]
    bindings = [clause.items for clause in clauses if clause.items]
    if head in ("letrec", "shared", "do"):
        bound += [binding[0].atom for binding in bindings]
    is_condition = False
    for clause in clauses:
        if is_condition:
            yield from _within([clause], bound)
        elif clause.items:
            yield from _within(clause.items[1:], () if head in ("let", "recur") else bound)
            bound += _parameters(clause.items[0])
        is_condition = clause.atom.startswith("#:")
    yield from _within(rest[count:], bound)
