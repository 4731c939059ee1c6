"""Jinja and Markdown, with whatever is slow to make kept in the cache folder."""

import base64
import hashlib
import re
from collections.abc import MutableMapping
from contextlib import suppress
from functools import cache, lru_cache
from html import escape as escape_html
from pathlib import Path
from typing import Any

from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from grader.reports.difference import LEGEND, compare
from grader.reports.states import LABELS, UNMET_STATES
from grader.reports.text import count, place, points, safe, signed, split_at_column, split_lines
from grader.storage.cache import cache_folder
from grader.storage.files import write_atomically
from grader.version import __version__

_TEMPLATES = Path(__file__).with_name("templates")
_INDENT_OR_COMMENT = re.compile(r"(?m)^ +|^/\*.*\*/\n")
_BACKTICKED = re.compile(r"`([^`\n]+)`")
_HEADING_TAG = re.compile(r"<(/?)h([1-6])>")
_FETCHED_PICTURE = re.compile(r'<img src="(?!data:)([^"]*)" alt="([^"]*)"[^>]*>')


def _cache_file(key: str) -> Path:
    name = hashlib.sha256(f"{__version__} {key}".encode()).hexdigest()[:32]
    return cache_folder() / "pages" / name


class _TolerantBytecodeCache(BytecodeCache):
    """Unlike Jinja's own, this does without a cache that is damaged or cannot be written."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):
            bucket.bytecode_from_string(_cache_file(bucket.key).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, RuntimeError):
            write_atomically(_cache_file(bucket.key), bucket.bytecode_to_string())


class _FlatGlobalsEnvironment(Environment):
    """Jinja chains a template's globals to ours, and walks that chain slowly for every page.

    Ours never change once a template is loaded, so a copy serves.
    """

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}


@cache
def environment() -> Environment:
    """Every string that a template prints is escaped, and its control characters made visible."""
    jinja = _FlatGlobalsEnvironment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=lambda value: safe(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_TolerantBytecodeCache(),
    )
    jinja.filters.update(
        points=points,
        signed=signed,
        place=place,
        counted=count,
        compare=compare,
        prose=prose,
        with_code=with_code,
        split_at_column=split_at_column,
        split_lines=split_lines,
    )
    jinja.globals.update(asset=asset, LABELS=LABELS, UNMET_STATES=UNMET_STATES, LEGEND=LEGEND)
    return jinja


@cache
def asset(name: str) -> Markup:
    """A style sheet or script of ours, to go inside a page."""
    text = (_TEMPLATES / name).read_text("utf-8")
    return Markup(_INDENT_OR_COMMENT.sub("", text))


def script_digest(script: str) -> Markup:
    """By which a page's content policy permits a script."""
    return Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode())


@lru_cache(maxsize=1024)
def html_text(text: str) -> str:
    """For HTML that is built without a template, which would escape it."""
    return escape_html(safe(text))


def with_code(sentence: str, *values: str | None) -> Markup:
    """Our `backticks` become code, unless they may be part of one of the program's `values`."""
    escaped = escape(safe(sentence))
    if "`" not in sentence or any("`" in value for value in values if value):
        return escaped
    return Markup(_BACKTICKED.sub(r"<code>\1</code>", str(escaped)))


@lru_cache(maxsize=4096)
def prose(markdown: str) -> Markup:
    """The instructor's Markdown. Reading it back is far quicker than importing the renderer."""
    markdown = safe(markdown)
    with suppress(OSError, RuntimeError, UnicodeError):
        if html := _cache_file(f"prose {markdown}").read_text("utf-8"):
            return Markup(html)
    html = _render_markdown(markdown)
    with suppress(OSError, RuntimeError):
        write_atomically(_cache_file(f"prose {markdown}"), html.encode())
    return Markup(html)


def _render_markdown(markdown: str) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    html: str = parser.render(markdown)
    # With raw HTML off, every tag here is the renderer's own, so patterns are enough.
    # Headings go beneath the page's, and a picture that would have to be fetched becomes a link.
    html = _HEADING_TAG.sub(lambda tag: f"<{tag[1]}h{max(3, int(tag[2]))}>", html)
    return _FETCHED_PICTURE.sub(lambda tag: f'<a href="{tag[1]}">{tag[2] or tag[1]}</a>', html)
