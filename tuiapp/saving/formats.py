"""A run as JSON, as CSV and as a web page."""

import csv
import io
import json
import re
from collections.abc import Iterable
from html import escape
from typing import Any

from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from engine.labs.common.lab import plain as plain_values
from tuiapp.drawing.inks import THEMES, Look
from tuiapp.drawing.svg import svg
from tuiapp.drawing.text import fit, plain, spans
from tuiapp.printout import printout
from tuiapp.saving.command import command
from tuiapp.views import find_view

_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!(\d+\.?\d*)?$)|[\t\r]")  # a sign or a number is not one
_PAGE_WIDTH = 96
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ max-width: 882px; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif;
  color: {text}; background: {paper}; overflow-wrap: anywhere }}
h1, h2 {{ line-height: 1.2 }} h2 {{ margin-top: 3rem; color: {accent} }}
figure {{ margin: 1.5rem 0; border: 1px solid {ghost}; border-radius: 6px; break-inside: avoid }}
figcaption {{ padding: .4rem .7rem; border-bottom: 1px solid {ghost}; font-weight: 600 }}
figure div {{ max-height: 640px; overflow-y: auto }} svg {{ display: block; max-width: 100% }}
code {{ color: {accent} }} .lead {{ font-size: 1.15rem }}
blockquote {{ margin: 1rem 0; padding-left: 1rem; border-left: 3px solid {accent} }}
@media print {{ figure div {{ max-height: none }} }}
</style>
<h1>{title}</h1>
{body}
</html>
"""


def as_json(lab: str, run: Snapshot) -> str:
    return json.dumps(find_lab(lab).as_json(run), allow_nan=False)


def as_csv(run: Snapshot) -> str:
    columns, text = plain_values(run.table()), io.StringIO()
    rows = [columns, *zip(*columns.values(), strict=True)]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: Any) -> Any:
    """A cell that a spreadsheet would run as a formula stays text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def as_html(lab: str, asked: Settings, run: Snapshot) -> str:
    return web_page(f"overfit-tui {lab}", [html_of_run(lab, asked, run)])


def web_page(title: str, sections: Iterable[str]) -> str:
    """One file, with no script and nothing to fetch. The sections are HTML."""
    return _PAGE.format(title=escape(title), body="\n".join(sections), **THEMES["light"])


def html_of_run(lab: str, asked: Settings, run: Snapshot, page: str | None = "") -> str:
    """Every page by default; None means the first."""
    parts, page = [], find_view(lab).pages[0].name if page is None else page
    for index, part in enumerate(printout(lab, run, Look(theme="light"), _PAGE_WIDTH, page)):
        if isinstance(part, str):
            parts.append(f"""<p{' class="lead"' * (index == 0)}>{escape(part)}</p>""")
            continue
        legend = [fit(part.legend, _PAGE_WIDTH, ">")] if spans(part.legend) else []
        caption, picture = escape(plain(part.title)), svg([*legend, *part.lines], "light")
        parts.append(f"<figure><figcaption>{caption}</figcaption><div>{picture}</div></figure>")
    again = f"<p>To run this again: <code>{escape(plain(command(lab, asked)))}</code></p>"
    return "\n".join([*parts, again])
