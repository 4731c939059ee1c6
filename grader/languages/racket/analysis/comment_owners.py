"""Which function each comment in a file is about.

As a rule, it is the next one. But a recipe that opens with a function's name is that function's
wherever it stands, and an `@htdf` tag says which functions the recipe under it is for.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from grader.languages.racket.analysis.contracts import opens_with
from grader.languages.racket.analysis.forms import Module, SourceForm
from grader.languages.racket.analysis.syntax import as_definition, is_tag, statements

COMMENT_BOX = "\ufffc"
"""What stands for a comment box or an image in DrRacket's binary format."""

_MAX_LINES = 120
_MAX_NAMED_LINES = 30
_MAX_LINE_CHARACTERS = 400
_COMMENTED_SIGNATURE = re.compile(r"\s*\(@signature\s(.*)\)")
_TOKEN = re.compile(r';[^\n]*|#\|.*?\|#|"(?:\\.|[^"\\])*"|#\\.|#;|[^\s()\[\]{};"]+|\S', re.DOTALL)


class CommentOwners:
    def __init__(self, modules: Iterable[Module]) -> None:
        self.designed_with: dict[str, tuple[str, ...]] = {}
        """The other functions that are in one `@htdf` tag with each."""
        self._before: dict[str, list[str]] = {}
        self._tagged: dict[str, list[str]] = {}
        for module in modules:
            self._read_by_position(module)
            self._read_tags(module)

    def lines_about(self, name: str, helpers: Collection[str]) -> list[str]:
        """`helpers` are the names of the function's local definitions."""
        if name in self._tagged:
            return self._tagged[name]
        own = _without_recipes_of(helpers, name, self._before.get(name, []))
        return [*self._named_elsewhere(name)[:_MAX_NAMED_LINES], "", *own]

    def _read_by_position(self, module: Module) -> None:
        """Each function gets the lines since the function before, and those under its header."""
        end = module.start
        lines: list[str] = []
        for form in statements(module.forms):
            lines += _comment_lines(module.text(end, form.start))
            end = form.end
            name, parameters, body = as_definition(form)
            if form.name == COMMENT_BOX:
                lines.append(COMMENT_BOX)
            elif form.head == ":":
                lines.append(": ".join(map(str, form.rest)))
            elif form.head == "@signature":
                lines.append(_signature(form))
            elif parameters is not None and body:
                lines += _comment_lines(module.text(form.rest[0].end, body[0].start))
                self._before[name] = lines[-_MAX_LINES:]
                lines = []
        self._before[f"<after {module.file}>"] = lines + _comment_lines(module.text(end))

    def _read_tags(self, module: Module) -> None:
        forms = statements(module.forms)
        for number, form in enumerate(forms):
            if form.head.lower() != "@htdf":
                continue
            names = [each.name for each in form.rest]
            signatures, comments = _under_tag(module, forms[number : number + _MAX_LINES])
            for position, name in enumerate(names):
                self.designed_with[name] = tuple(other for other in names if other != name)
                # With no signature there, its recipe is not under its tag.
                if signatures:
                    own = signatures[position : position + 1]
                    self._tagged[name] = [*(f"{name}: {each}" for each in own), "", *comments]

    def _named_elsewhere(self, name: str) -> list[str]:
        """Paragraphs that open with this function's name, among the comments of others."""
        found = []
        is_open = False
        for holder, lines in self._before.items():
            if holder == name:
                continue
            for line in lines:
                if is_open or (name in line and opens_with(name, line)):
                    first_word = line.split(":")[0].replace("(", " ").split()[:1]
                    is_open = bool(line.strip()) and first_word != [holder]
                    if is_open:
                        found.append(line)
        return found


def _signature(tag: SourceForm) -> str:
    return " ".join(map(str, tag.rest))


def _under_tag(module: Module, forms: Sequence[SourceForm]) -> tuple[list[str], list[str]]:
    """The signatures and the comments between the first form and the next function or design."""
    signatures, comments = [], []
    for earlier, form in pairwise(forms):
        lines = _comment_lines(module.text(earlier.end, form.start))
        # What shares a line with a tag is a remark on the tag.
        comments += lines[1:] if is_tag(earlier) else lines
        if form.head.lower() == "@htdf" or as_definition(form).parameters is not None:
            break
        if form.head == "@signature":
            signatures.append(_signature(form))
        elif form.name == COMMENT_BOX:
            comments.append(COMMENT_BOX)
    return signatures, comments[:_MAX_LINES]


def _without_recipes_of(helpers: Collection[str], name: str, lines: Sequence[str]) -> list[str]:
    """A helper's recipe opens with its header or `helper:`, and ends with the paragraph."""
    kept = []
    is_helpers = False
    for line in lines:
        if not line.strip() or opens_with(name, line):
            is_helpers = False
        elif any(_heads_recipe_of(helper, line) for helper in helpers):
            is_helpers = True
        if not is_helpers:
            kept.append(line)
    return kept


def _heads_recipe_of(name: str, line: str) -> bool:
    """A purpose may well begin with a word that is also a helper's name."""
    if name not in line or not opens_with(name, line):
        return False
    return bool(re.search(rf"\({re.escape(name)}[\s)]|{re.escape(name)}\s*:", line))


def _comment_lines(gap: str) -> list[str]:
    """The comments between two forms, each line with its indent but without its `;`."""
    text = _without_hidden_forms(gap) if "#;" in gap else gap
    lines = []
    for line in text.replace("#|", "\n").replace("|#", "\n").split("\n"):
        bare = re.sub(r"^\s*;[; ]*;|^\s*;", "", line[:_MAX_LINE_CHARACTERS]).rstrip(" ;\t")
        if tag := _COMMENTED_SIGNATURE.match(bare):
            bare = tag[1]
        lines.append(re.sub(r"^(\s*)\* ", r"\1", bare))
    return lines


def _without_hidden_forms(gap: str) -> str:
    """All in a gap that is in no comment is code that a `#;` hides, such as a stub."""
    kept: list[str] = []
    depth = end = 0
    for found in _TOKEN.finditer(gap):
        token = found[0]
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
        elif depth == 0 and token.startswith((";", "#|")):
            kept += "\n" * gap.count("\n", end, found.start()), token
            end = found.end()
    return "".join(kept) + "\n"
