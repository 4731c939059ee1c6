"""Cutting hidden tests out of a suite, with all that only they use.

A statement that the remaining tests cannot reach by name goes, if the hidden ones could. Names are
matched without regard to scope, so a doubt keeps it. Lines are blanked, and so keep their numbers.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from grader.languages.python.suites import reading, sources
from grader.languages.python.suites.parts import (
    SuitePart,
    hidden_parts,
    makers_by_name,
    top_parts,
    used_by,
)
from grader.languages.suites import Unsuitable
from grader.model.graphs import reachable
from grader.model.suites import Suite, SuiteTest


def without(suite: Suite, hidden: Sequence[SuiteTest]) -> Suite:
    tops = top_parts(suite)
    parts = [part for top in tops for part in top.with_descendants()]
    doomed = hidden_parts([top for top in tops if top.file == suite.file], hidden)
    # What a shared helper offers may be there for a hidden suite in another file.
    offered = [p for p in tops if p.file != suite.file and p.makes and not _is_import(p)]
    suspects = _reached([*doomed, *offered], parts)
    others = [part for part in parts if part not in doomed]
    kept = _reached([p for p in others if p not in suspects or _must_stay(p, suite)], others)
    _refuse_if_needed(doomed, kept)
    files = dict(suite.files)
    for file in {part.file for part in parts}:
        own = [part for part in parts if part.file == file]
        files[file] = _blanked(files[file], [part for part in own if part not in kept], kept)
    narrowed = _without_idle_imports(suite, files[suite.file])
    if narrowed != files[suite.file]:
        return without(replace(suite, files=files | {suite.file: narrowed}), [])
    return replace(suite, files=_still_imported(suite, files))


def _without_idle_imports(suite: Suite, cut: bytes) -> bytes:
    """`from data import SHOWN, HIDDEN` would otherwise keep both in their helper."""
    tree = sources.parse(cut, suite.file)
    idle = _names_in_use(sources.parse(suite.source, suite.file)) - _names_in_use(tree)
    lines = cut.splitlines(keepends=True)
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom | ast.Import)]
    for node in reversed(imports):
        needed = [alias for alias in node.names if (alias.asname or alias.name) not in idle]
        if needed and needed != node.names:
            node.names = needed
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            statement = before + ast.unparse(node).encode() + after
            lines[first : last + 1] = [statement, *[b"\n"] * (last - first)]
    return b"".join(lines)


def _names_in_use(tree: ast.Module) -> set[str]:
    users = (node for node in tree.body if not isinstance(node, ast.Import | ast.ImportFrom))
    return {name for node in users for name in used_by(node)}


def _is_import(part: SuitePart) -> bool:
    return isinstance(part.node, ast.Import | ast.ImportFrom)


def _must_stay(part: SuitePart, suite: Suite) -> bool:
    """A class that a framework would not collect by itself stays only for its heirs."""
    if part.parent:
        return False
    if isinstance(part.node, ast.ClassDef) and part.children:
        return bool(part.node.bases) or part.name.startswith("Test")
    return part.is_always_run or (part.is_test and part.file == suite.file)


def _reached(starts: Iterable[SuitePart], among: list[SuitePart]) -> set[SuitePart]:
    makers, allowed = makers_by_name(among), set(among)

    def needs(part: SuitePart) -> Iterator[SuitePart]:
        yield from (maker for name in part.uses for maker in makers.get(name, ()))
        yield from filter(None, [part.parent])
        for child in allowed.intersection(part.children):
            if child.is_test or child.is_always_run or not child.makes:
                yield child

    return reachable(starts, needs)


def _refuse_if_needed(doomed: set[SuitePart], kept: set[SuitePart]) -> None:
    made = {name for part in kept for name in part.makes}
    used = {name for part in kept for name in part.uses} - made
    for part in sorted(doomed, key=lambda part: part.lines.start):
        if part.name in used and (part.is_test or not part.parent):
            raise Unsuitable(f"the rest of it uses `{part.name}`")


def _blanked(source: bytes, cut: list[SuitePart], kept: set[SuitePart]) -> bytes:
    lines = source.splitlines(keepends=True)
    for part in cut:
        if part.parent and part.parent not in kept:
            continue
        _refuse_shared_lines(part, kept)
        for number in (*_comments_around(part, lines), *part.lines):
            lines[number - 1] = b"\n"
        is_last = part.parent and part is part.parent.children[-1]
        if is_last and part.parent and kept.isdisjoint(part.parent.children):
            indent = source.splitlines()[part.node.lineno - 1][: part.node.col_offset]
            lines[part.lines.start - 1] = indent + b"pass\n"
    return b"".join(lines).rstrip() + b"\n" if cut else source


def _refuse_shared_lines(part: SuitePart, kept: set[SuitePart]) -> None:
    for other in kept:
        last_line = other.node.lineno if other.children else other.lines[-1]
        is_shared = other.lines.start <= part.lines[-1] and part.lines.start <= last_line
        if other.file == part.file and is_shared:
            raise Unsuitable(
                f"line {part.lines.start} of {part.file} holds more than one statement"
            )


def _comments_around(part: SuitePart, lines: list[bytes]) -> Iterator[int]:
    """Those above it, and those below it that are indented as part of it."""
    for number in range(part.lines.start - 1, 0, -1):
        if lines[number - 1].strip()[:1] not in (b"#", b""):
            break
        yield number
    for number in range(part.lines[-1] + 1, len(lines) + 1):
        line = lines[number - 1]
        if line.strip() and not (
            line.strip()[:1] == b"#" and line.find(b"#") > part.node.col_offset
        ):
            break
        yield number


def _still_imported(suite: Suite, files: dict[str, bytes]) -> dict[str, bytes]:
    reached = sources.reached_from(files, [suite.file, *reading.conftests(suite.file, files)])
    folders = {folder for name in reached for folder in sources.folders_above(name)}
    needed = {*reached, reading.SETTINGS, *(f"{folder}/__init__.py" for folder in folders)}
    return {name: data for name, data in files.items() if name in needed}
