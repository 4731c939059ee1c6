"""Signs in a program's source that it means to fool a suite. Each is a flag, and costs no mark."""

import posixpath
import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from grader.languages.rust import syntax
from grader.languages.rust.suites.outline import leaves, words
from grader.model.spec import Files

_ASSERTION = r"(?:debug_)?assert(?:_eq|_ne)?"
# Each is sought in the tokens of a file, joined by spaces, with no comments.
_SIGNS = {
    rf"macro_rules! {_ASSERTION} |\bas {_ASSERTION} [;,}}]": "replaces an assertion macro",
    r"\bfn (?:Some|Ok|Err) |\b(?:const|static) None :": "replaces `Some`, `None`, `Ok` or `Err`",
    r"\bextern crate self as (?:std|core)\b": "replaces the standard library",
    r"\.init_array|\.ctors|__mod_init_func|\.CRT\$X": "runs code before the tests begin",
    r"/proc/(?:self|thread-self|\d|\{)|/dev/fd/|archie-program": "looks into the tests' process",
    r"test result: ok": "prints what the test runner would",
}
_WORTH_READING = re.compile(
    rb"PartialEq\b[^;{]*\bfor\b|include|macro_rules|\bas\s+(debug_)?assert|extern|link_section"
    rb"|\bfn\s+[A-Z]|\bNone\s*:[^:]|/proc/|/dev/fd/|archie-program|test result"
)
_INCLUSION = re.compile(r'\binclude(?:_str|_bytes)? ! [(\[{] (?:" (\S*) " [)\]}])?')
_UNWRITTEN = {"todo", "unimplemented", "panic", "unreachable"}


def suspicion(sources: Files, suite_files: Collection[str]) -> str:
    """Of the student's own `sources`, or nothing."""
    for file, source in sources.items():
        if _WORTH_READING.search(source):
            root = syntax.parse(source)
            if sign := next(_signs(root, file, suite_files), ""):
                return f"{file} {sign}"
    return ""


def _signs(root: Node, file: str, suite_files: Collection[str]) -> Iterator[str]:
    tokens = " ".join(map(syntax.text, leaves(root)))
    yield from (sign for pattern, sign in _SIGNS.items() if re.search(pattern, tokens))
    for found in _INCLUSION.finditer(tokens):
        if found[1] is None:
            if any(posixpath.basename(name) in tokens for name in suite_files):
                yield "takes in a file of the suite"
        elif posixpath.basename(found[1]) in map(posixpath.basename, suite_files):
            yield "takes in a file of the suite"
    for block in _all_of_kind(root, "impl_item"):
        if _equals_everything(block, root):
            line = block.start_point[0] + 1
            yield f"has a `PartialEq` at line {line} that finds unlike values equal"


def _all_of_kind(root: Node, kind: str) -> Iterator[Node]:
    return (node for node in syntax.descendants(root) if node.type == kind)


def _equals_everything(block: Node, root: Node) -> bool:
    trait = syntax.written_type(block.child_by_field_name("trait"))
    if trait.name != "PartialEq":
        return False
    own_type = syntax.written_type(block.child_by_field_name("type")).name
    if not trait.arguments and _has_one_value(own_type, root):
        return False
    methods = (part for part in syntax.inside(block, "body") if syntax.name_of(part) == "eq")
    return any(map(_cannot_be_false, methods))


def _has_one_value(name: str, root: Node) -> bool:
    """All values of such a type are rightly equal."""
    for declared in (*_all_of_kind(root, "struct_item"), *_all_of_kind(root, "enum_item")):
        if syntax.name_of(declared) == name:
            parts = syntax.inside(declared, "body")
            if declared.type == "enum_item":
                return len(parts) == 1 and not parts[0].child_by_field_name("body")
            return all("PhantomData" in words(part) for part in parts)
    return False


def _cannot_be_false(method: Node) -> bool:
    body, parameters = method.child_by_field_name("body"), syntax.inside(method, "parameters")
    if not body or len(parameters) != 2 or words(body) & _UNWRITTEN:
        return False
    tokens = " ".join(map(syntax.text, leaves(body)))
    if re.search(r"^\{ (true \|\||return true\b)|\|\| true \}$", tokens):
        return True
    has_way_out = re.search(r"\breturn (?!true\b)", tokens)
    if re.search(r"[{;}] true \}$", tokens) and not has_way_out:
        return True
    other = words(parameters[1].child_by_field_name("pattern") or parameters[1])
    return "false" not in words(body) and other.isdisjoint(words(body) - {"_"})
