"""A verdict as plain text or HTML. Whatever a student wrote stays text."""

import html
import re
import textwrap

from mlbyhand.marking.records import Status, Verdict

HEADINGS = {
    Status.PASSED: "passed",
    Status.FAILED: "not yet",
    Status.NOT_ATTEMPTED: "not attempted",
}
SYMBOLS = {Status.PASSED: "✓", Status.FAILED: "✗", Status.NOT_ATTEMPTED: "○"}
COLOURS = {Status.PASSED: "#009e73", Status.FAILED: "#d55e00", Status.NOT_ATTEMPTED: "#999999"}

_PROSE_ROWS = ("Question", "You chose")
_CELL = "text-align:left;vertical-align:top;padding:.15em 1em .15em 0"


def verdict_text(verdict: Verdict) -> str:
    lines = [f"{verdict.name}: {HEADINGS[verdict.status]}", *verdict.notes, verdict.message]
    lines += [f"{label}:\n{textwrap.indent(text, '    ')}" for label, text in verdict.evidence]
    return "\n".join(lines)


def verdict_html(verdict: Verdict, heading: str = "") -> str:
    title = f"{SYMBOLS[verdict.status]} `{verdict.name}`: {heading or HEADINGS[verdict.status]}"
    body = f"<strong>{prose(title)}</strong>"
    body += "".join(f"<div>{prose(text)}</div>" for text in [*verdict.notes, verdict.message])
    if verdict.evidence:
        rows = "".join(
            f'<tr style="background:none"><th style="{_CELL};white-space:nowrap">{label}</th>'
            f'<td style="{_CELL}">{_cell(label, text)}</td></tr>'
            for label, text in verdict.evidence
        )
        body += f'<table style="margin:.5em 0 0;table-layout:auto;font-size:inherit">{rows}</table>'
    return panel(body, COLOURS[verdict.status])


def _cell(label: str, text: str) -> str:
    if label in _PROSE_ROWS:
        return f'<div style="white-space:pre-wrap">{prose(text)}</div>'
    return f'<pre style="margin:0;background:none;white-space:pre-wrap">{html.escape(text)}</pre>'


def panel(body: str, colour: str) -> str:
    # The tint is translucent so that it suits light and dark themes.
    style = f"border-left:4px solid {colour};background:{colour}14;padding:.5em .9em;margin:.3em 0"
    return f'<div class="mlbyhand-panel mathjax_ignore" style="{style}">{body}</div>'


def prose(text: str) -> str:
    """Escape `text`, and set what is between backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def as_code(names: list[str]) -> str:
    """Names in backticks, for `prose`."""
    return ", ".join(f"`{name}`" for name in names)
