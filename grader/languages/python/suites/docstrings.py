"""The examples in a reference's docstrings, as a file that holds nothing else of it."""

import ast
import hashlib
import posixpath
from collections.abc import Iterator, Sequence

from grader.languages.python.suites import sources
from grader.languages.suites import Unsuitable
from grader.model.suites import Suite

_FILE = """\
{mark}{program}.
EXAMPLES = {{
{entries}}}

if __name__ == "__main__":
    import doctest
    import importlib
    import sys

    names = vars(importlib.import_module({module!r}))
    runner = doctest.DocTestRunner(verbose=False)
    for name in sys.argv[1:] or EXAMPLES:
        runner.run(doctest.DocTestParser().get_doctest(EXAMPLES[name], names, name, None, 0))
    sys.exit(runner.summarize(verbose=True).failed > 0)
"""


def suite_of(reference: bytes, names: Sequence[str], program: str) -> Suite:
    stem = posixpath.basename(program).removesuffix(".py")
    tree = sources.parse(reference, program)
    written = dict(_docstrings(tree, ""))
    if not names:
        written = {f"{stem}.py": ast.get_docstring(tree) or ""} | written
    chosen = {
        name: _examples(name, text)
        for name, text in written.items()
        if ">>>" in text and (not names or any(_covers(each, name) for each in names))
    }
    for wanted in names:
        if not any(_covers(wanted, name) for name in chosen):
            having = ", ".join(name for name, text in written.items() if ">>>" in text)
            help = f"these have examples: {having}" if having else "write some, after `>>>`"
            raise Unsuitable(f"the reference has no docstring with examples for `{wanted}`", help)
    if not chosen:
        raise Unsuitable("the reference's docstrings have no examples", "write some, after `>>>`")
    entries = "".join(f'{name!r}: """\n{_escaped(text)}""",\n' for name, text in chosen.items())
    text = _FILE.format(
        mark=sources.DOCTESTS_MARK.decode(),
        program=program,
        entries=entries,
        module=sources.module_name(program),
    )
    file = f"doctests_{_label(stem, names)}.py"
    return Suite("python", file, {file: text.encode(errors="backslashreplace")})


def _label(stem: str, names: Sequence[str]) -> str:
    """A kit may hold several such files for one program."""
    label = "_".join([stem, *names]).replace(".", "_")
    if len(label) <= 60:
        return label
    return f"{label[:50]}_{hashlib.sha256(label.encode()).hexdigest()[:6]}"


def _covers(wanted: str, name: str) -> bool:
    return name == wanted or name.startswith(f"{wanted}.")


def _docstrings(parent: ast.Module | ast.ClassDef, prefix: str) -> Iterator[tuple[str, str]]:
    for node in parent.body:
        # A property's setter has the name of its getter, and no docstring.
        if isinstance(node, sources.Function | ast.ClassDef) and (text := ast.get_docstring(node)):
            yield prefix + node.name, text
        if isinstance(node, ast.ClassDef):
            yield from _docstrings(node, f"{prefix}{node.name}.")


def _examples(name: str, docstring: str) -> str:
    """Without the prose, which may tell how the reference works."""
    import doctest

    try:
        examples = doctest.DocTestParser().get_examples(docstring, name)
    except ValueError as error:
        raise Unsuitable(str(error), "run `python -m doctest` on the reference") from None
    lines = []
    for example in examples:
        first, *rest = example.source.removesuffix("\n").split("\n")
        lines += [f">>> {first}\n", *(f"... {line}\n" for line in rest), example.want]
    return "".join(lines)


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return text.replace("\r", "\\r").replace("\0", "\\x00")


def read_back(source: bytes) -> dict[str, tuple[str, int, int]]:
    """Each docstring's examples, with the first and last of their lines in the file."""
    assignment = sources.parse(source, "").body[0]
    assert isinstance(assignment, ast.Assign) and isinstance(assignment.value, ast.Dict)
    found = {}
    for key, value in zip(assignment.value.keys, assignment.value.values, strict=True):
        assert key and value.end_lineno
        text = ast.literal_eval(value).removeprefix("\n")
        found[ast.literal_eval(key)] = text, value.lineno + 1, value.end_lineno - 1
    return found
