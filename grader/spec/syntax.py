"""Python's own parser over a stretch of a spec, with errors placed in the spec."""

import ast
import re

from grader.model.errors import Place, SpecError, spec_error
from grader.spec.document import Text
from grader.storage.text import parse_python


class Snippet:
    """The part of `text` that starts at `offset`, parsed but never run."""

    def __init__(self, text: Text, offset: int, source: str, help: str) -> None:
        self.text = text
        self.offset = offset
        self.source = source
        try:
            self.body = parse_python(source).body
        except SyntaxError as error:
            place = text.place_at(self._offset(error.lineno or 1, (error.offset or 1) - 1))
            if path := re.search(r"\b([A-Z]\w*)::(\w+)\(", source):
                help = f"write `{path[1]}.{path[2]}(...)`, as in Python"
            raise spec_error(place, f"this does not parse: {error.msg}", help) from None
        except (RecursionError, MemoryError, ValueError):
            raise spec_error(text.place_at(offset), "this is too involved to read", help) from None

    def _offset(self, line: int, column: int) -> int:
        before = sum(len(row) + 1 for row in self.source.split("\n")[: line - 1])
        return self.offset + before + max(column, 0)

    def offset_of(self, node: ast.AST) -> int:
        line, byte = getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
        row = "".join(self.source.split("\n")[line - 1 : line])
        return self._offset(line, len(row.encode()[:byte].decode(errors="ignore")))

    def place(self, node: ast.AST) -> Place:
        return self.text.place_at(self.offset_of(node))

    def written(self, node: ast.AST) -> str:
        return ast.get_source_segment(self.source, node) or ""

    def error(self, node: ast.AST, message: str, help: str) -> SpecError:
        return spec_error(self.place(node), message, help)


def is_call_to(node: ast.AST, *names: str) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) in names
