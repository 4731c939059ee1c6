"""Cutting a visible suite's helper files down to what it uses, since the rest may be hidden."""

from collections.abc import Iterator

from grader.languages.racket.analysis.forms import SourceForm
from grader.languages.racket.analysis.syntax import symbols_in
from grader.languages.racket.suites.cutting import without_forms
from grader.languages.racket.suites.names import SUBMODULES, defined_by
from grader.languages.racket.suites.text import read_forms
from grader.model.spec import Files
from grader.model.suites import Suite

# Other forms make names that their text does not show.
_PLAIN_DEFINITIONS = (
    "define", "define-values", "define/contract", "define-syntax-rule", "define-test-suite",
    "define-check", "define-simple-check", "define-binary-check",
)  # fmt: skip
_LISTS_OF_NAMES = ("provide", "provide/contract", "contract-out", "only-in")
_PREFIXES = {"prefix-in", "prefix-out"}


def without_unused_helpers(suite: Suite) -> Files:
    if len(suite.files) == 1:
        return suite.files
    forms = {file: read_forms(source) for file, source in suite.files.items()}
    helpers = [form for file in forms if file != suite.file for form in forms[file]]
    definitions = [form for form in helpers if form.head in _PLAIN_DEFINITIONS]
    own_tests = [form for form in helpers if form.head in SUBMODULES and _is_never_run(form, forms)]
    others = [form for form in helpers if form not in (*definitions, *own_tests)]
    idle = _unreached(definitions, [*forms[suite.file], *others])
    gone = {name for form in idle for name in defined_by(form)}
    files = {}
    for file, source in suite.files.items():
        cut = [form for form in forms[file] if file != suite.file and form in (*idle, *own_tests)]
        cut += [entry for form in forms[file] for entry in _entries(form) if _name(entry) in gone]
        files[file] = without_forms(source, cut)
    return files


def _is_never_run(submodule: SourceForm, forms: dict[str, list[SourceForm]]) -> bool:
    """Requiring a file does not run its `test` or `main`."""
    is_named = any("submod" in symbols_in(each) for each in forms.values())
    return not is_named and submodule.rest[0].name in ("test", "main")


def _unreached(definitions: list[SourceForm], users: list[SourceForm]) -> list[SourceForm]:
    has_prefixes = not _PREFIXES.isdisjoint(symbols_in(users))
    used: set[str] = set()

    def is_used(name: str) -> bool:
        return name in used or (has_prefixes and any(each.endswith(name) for each in used))

    while users:
        used.update(name for form in users for name in _uses(form))
        users = [form for form in definitions if any(map(is_used, defined_by(form)))]
        definitions = [form for form in definitions if form not in users]
    return definitions


def _uses(form: SourceForm) -> Iterator[str]:
    """To be listed for export or import is no use."""
    listed = {(entry.items or [entry])[0].start for entry in _entries(form)}
    return (part.name for part in form.walk() if part.name and part.start not in listed)


def _entries(form: SourceForm) -> Iterator[SourceForm]:
    for part in form.walk():
        if part.head in _LISTS_OF_NAMES:
            has_contracts = "contract" in part.head
            yield from (each for each in part.rest if each.name or has_contracts)


def _name(entry: SourceForm) -> str:
    return entry.name or entry.head
