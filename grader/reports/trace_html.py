"""A trace as a table, which `trace.js` makes into something to step through.

It is built here and not in a template, which would take longer than the call took to trace.
"""

from functools import cache

from markupsafe import Markup
from msgspec import Struct

from grader.model.results import Failure
from grader.model.traces import TraceSource
from grader.reports.templating import asset, html_text, script_digest
from grader.reports.trace_rows import TraceRow, trace_rows

_HEAD = (
    '<thead><tr><th scope="col">Line</th><th scope="col">Code</th>'
    '<th scope="col">What happened</th></tr></thead>'
)


class TraceAssets(Struct, frozen=True):
    """What a page with traces needs. `permit` names the script in its content policy."""

    style: Markup
    script: Markup
    permit: Markup


@cache
def trace_assets() -> TraceAssets:
    script = asset("trace.js")
    return TraceAssets(asset("trace.css"), script, Markup(f"'sha256-{script_digest(script)}'"))


def trace_html(failure: Failure) -> Markup:
    sources = "".join(map(_source, failure.trace_source))
    rows = "\n".join(map(_row, trace_rows(failure)))
    table = f"<table>{_HEAD}<tbody>\n{rows}</tbody></table>"
    return Markup(f"<archie-trace>{sources}{table}</archie-trace>")


def _source(source: TraceSource) -> str:
    title = f"{source.file} cell {source.cell}" if source.cell else source.file
    number = source.line_in_cell if source.cell else source.line
    return (
        f'<pre hidden data-file="{html_text(source.file)}" data-line="{source.line}" '
        f'data-number="{number}" data-title="{html_text(title)}">\n{html_text(source.text)}</pre>'
    )


def _row(row: TraceRow) -> str:
    step = row.step
    if row.kind in ("gap", "end"):
        return f'<tr class="{row.kind}"><td colspan="3"><p>{html_text(step.text)}</p></td></tr>'
    events = ""
    if step.variables is not None:
        events += f'<p class="held">{_values(step.variables)}</p>'
    if step.text:
        events += f'<p class="said">{html_text(step.text)}</p>'
    if step.changed:
        # A call's own text has its arguments already.
        hidden = " hidden" if row.kind == "call" else ""
        events += f'<p class="changed"{hidden}>{_values(step.changed)}</p>'
    if step.printed:
        events += f'<p class="printed">printed <samp>{html_text(step.printed)}</samp></p>'
    if step.note:
        events += f'<p class="aside">{html_text(step.note)}</p>'
    code = html_text(row.code) if row.kind == "line" else f"<i>{row.kind}</i>"
    file = html_text(step.file) if step.file else ""
    return (
        f'<tr class="{row.kind}" data-at="{file}:{step.line}" style="--depth:{step.depth}">'
        f"<td>{html_text(row.number)}</td><td>{code}</td><td>{events}</td></tr>"
    )


def _values(values: dict[str, str]) -> str:
    pairs = [
        f"<var>{html_text(name)}</var> = <code>{html_text(v)}</code>" for name, v in values.items()
    ]
    return ", ".join(pairs)
