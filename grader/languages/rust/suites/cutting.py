"""A suite without its hidden tests, and without the helpers and data that only they use."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from tree_sitter import Node

from grader.languages.rust import syntax
from grader.languages.rust.suites.outline import (
    SourceItem,
    leaves,
    module_files,
    outline,
    without_items,
    words,
)
from grader.languages.suites import Unsuitable
from grader.model.spec import Files
from grader.model.suites import Suite, SuiteTest

_VALUES = ("const_item", "static_item", "function_item")


def without_tests(suite: Suite, hidden: Sequence[SuiteTest]) -> Suite:
    modules = module_files(suite.files, suite.file)
    sources = {file: suite.files[file] for file in modules}
    doomed = _items_of_tests(sources, modules, hidden)
    # What a shared module offers may be there for a hidden suite in another file.
    offered = (item for file in sources if file != suite.file for item in outline(sources[file]))
    their_words = {item.name for item in offered} - {""}
    while True:
        their_words.update(*(words(item.node) for items in doomed.values() for item in items))
        sources = {file: without_items(sources[file], doomed[file]) for file in sources}
        sources = _without_idle_imports(sources)
        unused = their_words - _words_in_use(sources)
        doomed = {file: list(_orphans(sources[file], unused)) for file in sources}
        if not any(doomed.values()):
            return replace(suite, files=_still_named(suite, sources))


def _without_idle_imports(sources: Files) -> Files:
    """`use common::{SHOWN, HIDDEN};` would otherwise keep both in their module."""
    items = [item for source in sources.values() for item in outline(source)]
    idle = {item.name for item in items if item.node.type in _VALUES and not item.is_test}
    for item in items:
        if not item.is_module and item.node.type != "use_declaration":
            idle -= words(item.node) - {item.name}
    return {file: _without_imports(source, idle) for file, source in sources.items()}


def _without_imports(source: bytes, names: set[str]) -> bytes:
    text = bytearray(source)
    for item in outline(source):
        if item.node.type != "use_declaration":
            continue
        for leaf in leaves(item.node):
            if syntax.text(leaf) in names and (span := _span_of_import(leaf, item)):
                text[span] = re.sub(rb"[^\n]", b"\0", source[span])
    return bytes(text).replace(b"\0", b"") if text != source else source


def _span_of_import(name: Node, declaration: SourceItem) -> slice | None:
    """There is none if the name is only a step of a path, or is given another."""
    entry = name
    if name.parent and name.parent.type == "scoped_identifier" and not name.next_sibling:
        entry = name.parent
    if entry.parent == declaration.node:
        return slice(declaration.start, declaration.end)
    if not entry.parent or entry.parent.type != "use_list":
        return None
    comma = entry.next_sibling
    return slice(entry.start_byte, (comma if comma and comma.type == "," else entry).end_byte)


def _items_of_tests(
    sources: Files, modules: dict[str, tuple[str, ...]], hidden: Sequence[SuiteTest]
) -> dict[str, list[SourceItem]]:
    everything = [(file, item) for file in sources for item in outline(sources[file])]
    by_name = {"::".join([*modules[file], item.path]): (file, item) for file, item in everything}
    root = next(iter(modules))
    by_line = {item.line: (file, item) for file, item in everything if file == root}
    doomed: dict[str, list[SourceItem]] = {file: [] for file in sources}
    for test in hidden:
        found = by_name.get(test.name) or by_line.get(test.line)
        if not found:
            raise Unsuitable(f"I cannot see where `{test.name}` is written")
        doomed[found[0]].append(found[1])
    return doomed


def _subject(item: SourceItem) -> str:
    """The name whose use keeps an item: for an `impl`, its type's."""
    if item.node.type == "impl_item":
        return syntax.written_type(item.node.child_by_field_name("type")).name
    return item.name


def _words_in_use(sources: Files) -> set[str]:
    items = [item for source in sources.values() for item in outline(source)]
    users = (item for item in items if not item.is_module)
    return set().union(*(words(item.node) - {_subject(item)} for item in users))


def _orphans(source: bytes, unused: set[str]) -> Iterator[SourceItem]:
    items = outline(source)
    own_types = {item.name for item in items}
    for item in items:
        if item.is_module:
            if _is_emptied(item):
                yield item
        elif _subject(item) in unused & own_types and not _acts_unnamed(item):
            yield item


def _acts_unnamed(item: SourceItem) -> bool:
    return item.is_test or any("global_allocator" in each for each in item.attributes)


def _is_emptied(module: SourceItem) -> bool:
    body = module.node.child_by_field_name("body")
    idle = ("use_declaration", "inner_attribute_item", *syntax.COMMENTS)
    if body is None or "pub" in words(module.node):
        return False
    return all(part.type in idle for part in body.named_children)


def _still_named(suite: Suite, sources: Files) -> Files:
    kept = {file: sources[file] for file in module_files(sources, suite.file)}
    text = b"\n".join(kept.values())
    for file, data in suite.files.items():
        if file not in sources and posixpath.basename(file).encode() + b'"' in text:
            kept[file] = data
    return kept
