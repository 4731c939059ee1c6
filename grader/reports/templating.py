"""Jinja and Markdown, with whatever is slow to make kept in the cache folder."""

import hashlib
import re
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from grader.reports.difference import LEGEND, compare
from grader.reports.outline import STATES
from grader.reports.text import count, place, pointed, points, safe
from grader.storage.cache import cache_folder
from grader.storage.files import write_atomically
from grader.version import __version__

_TEMPLATES = Path(__file__).with_name("templates")


def _cached(key: str) -> Path:
    name = hashlib.sha256(f"{__version__} {key}".encode()).hexdigest()[:32]
    return cache_folder() / "pages" / name


class _Bytecode(BytecodeCache):
    """Unlike Jinja's own, this does without a cache that is damaged or cannot be written."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):
            bucket.bytecode_from_string(_cached(bucket.key).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, RuntimeError):
            write_atomically(_cached(bucket.key), bucket.bytecode_to_string())


@cache
def environment() -> Environment:
    """Every string that a template prints is escaped, and its control characters made visible."""
    made = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=lambda value: safe(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_Bytecode(),
    )
    made.filters.update(points=points, place=place, pointed=pointed, counted=count)
    made.filters.update(prose=prose, compare=compare)
    made.globals.update(asset=asset, STATES=STATES, LEGEND=LEGEND)
    return made


@cache
def asset(name: str) -> Markup:
    """A style sheet or script of ours, to go inside a page."""
    return Markup(re.sub(r"(?m)^ +|^/\*.*\*/\n", "", (_TEMPLATES / name).read_text("utf-8")))


@lru_cache(maxsize=4096)
def prose(markdown: str) -> Markup:
    """The instructor's Markdown. Reading it back is far quicker than importing the renderer."""
    markdown = safe(markdown)
    with suppress(OSError, RuntimeError, UnicodeError):
        if html := _cached(f"prose {markdown}").read_text("utf-8"):
            return Markup(html)
    html = _render(markdown)
    with suppress(OSError, RuntimeError):
        write_atomically(_cached(f"prose {markdown}"), html.encode())
    return Markup(html)


def _render(markdown: str) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    html: str = parser.render(markdown)
    # With raw HTML off, every tag here is the renderer's own, so patterns are enough.
    # Headings go beneath the page's, and a picture that would have to be fetched becomes a link.
    html = re.sub(r"<(/?)h([1-6])>", lambda tag: f"<{tag[1]}h{max(3, int(tag[2]))}>", html)
    picture = r'<img src="(?!data:)([^"]*)" alt="([^"]*)"[^>]*>'
    return re.sub(picture, lambda tag: f'<a href="{tag[1]}">{tag[2] or tag[1]}</a>', html)
