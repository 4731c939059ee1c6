"""From YAML's text to a document.

The tree is built from the parser's events, which lets a spec that is huge, deeply nested or full
of aliases be refused before it costs anything.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from grader.model.errors import Place, Problem, SpecError, spec_error
from grader.spec.document import MAX_BYTES, Items, Keys, Node, Text

MAX_DEPTH = 20
MAX_EXPANDED = 2 * MAX_BYTES
_NODE_WEIGHT = 20
_QUOTING = (
    "text with `: ` in it, or that opens with a quote, backtick or bracket, must be quoted, as in "
    "- 'f({\"a\": 1}) == 2'; under `examples: |` no line needs quoting"
)


def compose(source: str, file: str) -> Node:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        return _Composer(source, file, yaml.parse(source, Loader=loader)).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = Place(file, mark.line + 1, mark.column + 1) if mark else Place(file, 1, 1)
        line = source.split("\n")[min(place.line - 1, source.count("\n"))]
        help = "indent with spaces, not tabs" if "\t" in line else f"check the indents; {_QUOTING}"
        raise spec_error(place, f"this is not valid YAML: {error.problem}", help) from None
    except yaml.YAMLError as error:
        offset = next((i for i, c in enumerate(source) if not (c.isprintable() or c.isspace())), 0)
        place = Text(source, Place(file, 1, 1), "|").place_at(offset)
        message = f"this is not valid YAML: {str(error).splitlines()[0]}"
        raise spec_error(place, message, "remove the character, or write its escape") from None


class _Composer:
    def __init__(self, source: str, file: str, events: Iterator[Any]) -> None:
        self.lines = source.split("\n")
        self.file = file
        self.events = events
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.weight = 0

    def document(self) -> Node:
        found = [
            self.node(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        found = [node for node in found if not (isinstance(node, Text) and not node.text)]
        if len(found) > 1:
            raise spec_error(found[1].place, "a spec is one YAML document", "remove the `---`")
        return found[0] if found else Keys([], Place(self.file, 1, 1))

    def line(self, index: int) -> str:
        return self.lines[index] if index < len(self.lines) else ""

    def node(self, event: Any, depth: int) -> Node:
        place = Place(self.file, event.start_mark.line + 1, event.start_mark.column + 1)
        if depth > MAX_DEPTH:
            raise spec_error(place, f"this is nested over {MAX_DEPTH} deep", "flatten it")
        before = self.weight
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise spec_error(place, f"no anchor `&{event.anchor}` comes before", _QUOTING)
            node, weight = self.anchors[event.anchor]
            self.weigh(weight, place)
            return node
        if event.tag and not event.tag.endswith(":str"):
            raise spec_error(place, f"a spec takes no YAML tag (`{event.tag}`)", "quote the text")
        self.weigh(_NODE_WEIGHT + len(getattr(event, "value", "")), place)
        if isinstance(event, yaml.ScalarEvent):
            node = self.text(event, place)
        else:
            inner = []
            while not isinstance(following := next(self.events), yaml.CollectionEndEvent):
                inner.append(self.node(following, depth + 1))
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Items(inner, place) if is_list else self.keys(inner, place)
        if event.anchor:
            self.anchors[event.anchor] = node, self.weight - before
        return node

    def weigh(self, weight: int, place: Place) -> None:
        self.weight += weight
        if self.weight > MAX_EXPANDED:
            help = "use fewer aliases, and `explore` in place of very many examples"
            raise spec_error(place, "the spec is too large once its aliases are opened", help)

    def text(self, event: Any, place: Place) -> Text:
        style = event.style or ""
        if style in ("|", ">"):
            first, row = next(
                ((line, row) for row, line in enumerate(event.value.split("\n")) if line), ("", 0)
            )
            indent = max(self.line(place.line + row).find(first[:20]), 0)
            return Text(event.value, Place(self.file, place.line + 1, indent + 1), style)
        rest = self.line(event.end_mark.line)[event.end_mark.column :]
        return Text(
            event.value, Place(self.file, place.line, place.column + len(style)), style, rest
        )

    def keys(self, inner: list[Node], place: Place) -> Keys:
        pairs: list[tuple[Text, Node]] = []
        merged: list[tuple[Text, Node]] = []
        for key, value in zip(inner[::2], inner[1::2], strict=True):
            if not isinstance(key, Text):
                raise SpecError([Problem(key.place, "a key must be a word", _QUOTING)])
            if key.text != "<<":
                pairs.append((key, value))
                continue
            for source in value.items if isinstance(value, Items) else [value]:
                if not isinstance(source, Keys):
                    raise spec_error(key.place, "`<<` merges only keys", "give it `*an_anchor`")
                merged += source.pairs
        taken = {key.text for key, _ in pairs}
        for key, value in merged:
            if key.text not in taken:
                taken.add(key.text)
                pairs.append((key, value))
        one_line = len(pairs) == 1 and pairs[0][1].place.line == place.line
        return Keys(pairs, place, self.line(place.line - 1)[place.column - 1 :] if one_line else "")
