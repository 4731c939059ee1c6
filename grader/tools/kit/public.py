"""The student's part of a spec, written out afresh.

It is made from the parsed tree, so no YAML comment or anchor comes along. Comments inside code
are dropped too, and so is every constant that no visible example uses, and every helper that no
visible step runs.
"""

import textwrap
from collections.abc import Collection, Iterator
from typing import Any

import yaml

from grader.model.cases import Code, Example, Expression, expressions
from grader.model.errors import Place
from grader.model.spec import EVERY_LANGUAGE, Objective, Spec
from grader.spec import python_lines, racket_forms
from grader.spec.code import CodeContext
from grader.spec.document import Items, Keys, Node, Text
from grader.spec.examples import ExampleReader, opens_with_form, sources_of
from grader.spec.fields import Problems
from grader.spec.interface import FROM_REFERENCE
from grader.spec.reference_interface import stub_of
from grader.spec.rubric import RUBRIC_KEYS
from grader.spec.rules import REVIEW_KEYS
from grader.storage.formats import KIT_STORE

PRIVATE_KEYS = ("reference", "seed", "lists", "provided", "starter")
PRIVATE_OBJECTIVE_KEYS = (
    *RUBRIC_KEYS,
    "hidden",
    "inputs",
    "functions",
    "check",
    "student_tests",
    "faults",
    "hidden_tests",
)
_VISIBLE = ("examples", "explore")
_HEADER = """\
# Your copy of the assignment. Read it, but do not change it.
# Staff check more where it says `has_hidden`, and only staff can check what is `withheld`.
"""


def public_yaml(spec: Spec, document: Node, starters: Collection[str]) -> str:
    """`starters` are the languages whose starter files are in the kit's store."""
    nodes = _nodes(document)
    objectives = nodes.pop("objectives")
    assert isinstance(objectives, Items)
    listed = [_nodes(item) for item in objectives.items]
    top = {"kit": spec.name} | {k: _plain(n) for k, n in nodes.items() if k not in PRIVATE_KEYS}
    # The default is the name of the spec's own file, which is another here.
    top.setdefault("file", spec.objectives[0].file)
    if top.get("interface", "").strip() == FROM_REFERENCE:
        top["interface"] = stub_of(spec.interface)
    elif "interface" in top:
        top["interface"] = python_lines.without_comments(top["interface"]) + "\n"
    if "signatures" in top:
        top["signatures"] = spec.interface.exact_signatures
    if "constants" in top:
        top["constants"] = "".join(_used_constants(spec, nodes["constants"], listed))
    tops = dict.fromkeys(name.partition("/")[0] for name in spec.provided)
    top["provided"] = [f"{KIT_STORE}/provided/{name}" for name in tops]
    top["starter"] = {language: f"{KIT_STORE}/starter/{language}" for language in starters}
    top["objectives"] = [
        _objective(objective, its, top["file"])
        for objective, its in zip(spec.objectives, listed, strict=True)
    ]
    top = {key: value for key, value in top.items() if value}
    return _HEADER + yaml.dump(
        top, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9
    )


def _objective(objective: Objective, nodes: dict[str, Node], file: str) -> dict[str, Any]:
    public: dict[str, Any] = {"id": objective.id}
    # Rules that bind one language would leave this objective checking nothing in another.
    is_bare = objective.withheld and not (objective.examples or objective.explore)
    for key, node in nodes.items():
        if key in REVIEW_KEYS and is_bare:
            continue
        if key in _VISIBLE:
            lines = [_without_comments(source) for source in sources_of(node)]
            public[key] = lines if isinstance(node, Items) else "\n".join(lines) + "\n"
        elif key in ("tests", "doctests"):
            # The tests themselves are in the bank, without whatever was hidden among them.
            if not objective.withheld:
                public[key] = "see the kit's files"
        elif key in ("allow", "forbid"):
            # Named lists are opened, since the files that hold them stay behind.
            names = {k: _wrapped(v) for k, v in getattr(objective.review, key).items()}
            public[key] = names.get(EVERY_LANGUAGE, names)
        elif key not in PRIVATE_OBJECTIVE_KEYS:
            public[key] = _plain(node)
    if objective.file != file:
        public["file"] = objective.file
    flags = {"has_hidden": objective.has_hidden, "withheld": objective.withheld}
    return public | {key: "true" for key, value in flags.items() if value}


def _wrapped(names: tuple[str, ...]) -> str | list[str]:
    lines = textwrap.wrap(" ".join(names), 90, break_long_words=False, break_on_hyphens=False)
    if not lines:
        return []
    return lines[0] if len(lines) == 1 else "\n".join(lines) + "\n"


def _nodes(node: Node) -> dict[str, Node]:
    assert isinstance(node, Keys)
    return {key.text: value for key, value in node.pairs}


def _plain(node: Node) -> Any:
    if isinstance(node, Text):
        return node.text
    if isinstance(node, Items):
        return [_plain(item) for item in node.items]
    return {key: _plain(value) for key, value in _nodes(node).items()}


def _without_comments(source: str) -> str:
    if opens_with_form(source):
        return racket_forms.without_comments(source)
    return python_lines.without_comments(source)


class _TrackedConstants(dict[str, Expression]):
    """Constants that tell which of them were read, and which were set."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.set: set[str] = set()

    def __getitem__(self, name: str) -> Expression:
        self.read.add(name)
        return super().__getitem__(name)

    def __setitem__(self, name: str, value: Expression) -> None:
        self.set.add(name)
        super().__setitem__(name, value)


def _used_constants(spec: Spec, node: Node, objectives: list[dict[str, Node]]) -> list[str]:
    """The real reader says what is used: a name alone may be an example's own variable."""
    reader = ExampleReader(spec.interface, Problems(), CodeContext(in_kit=True))
    helpers, public = reader.context.helpers, set(_helpers_of_visible_steps(spec))
    reader.constants = tracked = _TrackedConstants()
    definitions = []
    for source in _definitions(node):
        count = len(helpers)
        reader.read_constants(Text(source, Place(), "|"), spec.languages)
        is_public = any(helper.source in public for helper in helpers[count:])
        definitions.append((source, tracked.set, tracked.read, is_public))
        tracked.set, tracked.read = set(), set()
    # What only an answer's helper uses must stay behind with it.
    helpers[:] = [helper for helper in helpers if helper.source in public]
    for objective, nodes in zip(spec.objectives, objectives, strict=True):
        for key in nodes.keys() & _VISIBLE:
            reader.explore(nodes[key], objective.languages)
    needed = tracked.read
    kept = []
    for source, sets, reads, is_public in reversed(definitions):
        if is_public or sets & needed:
            needed = (needed - sets) | reads
            kept.append(source + "\n")
    return kept[::-1]


def _helpers_of_visible_steps(spec: Spec) -> Iterator[str]:
    for objective in spec.objectives:
        for example in (*objective.examples, *objective.explore):
            if isinstance(example, Example):
                parts = expressions(example.case.steps)
                yield from (h for part in parts if isinstance(part, Code) for h in part.helpers)


def _definitions(node: Node) -> Iterator[str]:
    for source in map(_without_comments, sources_of(node)):
        if opens_with_form(source):
            spans = [(f.start, f.end) for f in racket_forms.forms_of(Text(source, Place()))]
        else:
            spans = [span for line in python_lines.lines_of(source) for span in line.spans]
        parts = [source[start:end].strip() for start, end in spans]
        is_block = any(part.endswith(":") or part.startswith("@") for part in parts)
        yield from [source] if is_block else parts


class _Dumper(yaml.SafeDumper):
    """Every scalar of a spec is text, so none is quoted merely for looking like a number."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = None
    if "\n" in text:
        style = "|"
    elif text in ("", "~", "null"):
        style = "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)
