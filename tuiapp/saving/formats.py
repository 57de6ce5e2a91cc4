"""A run as JSON, as CSV and as a web page."""

import json
import re
from collections.abc import Iterable, Iterator
from html import escape

from engine.data.writing import csv_text
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from engine.labs.common.lab import plain as plain_values
from tuiapp.command import command
from tuiapp.drawing.inks import THEMES, Look
from tuiapp.drawing.markup import blocks, inline
from tuiapp.drawing.text import Line, plain
from tuiapp.glossary import glossary
from tuiapp.printout import Section, about_run, pages_to_print, sections
from tuiapp.views import find_view

_PAGE_WIDTH, _LOOK = 96, Look(theme="light")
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
figcaption {{ padding: .4rem .7rem; border-bottom: 1px solid {ghost}; display: flex; gap: 0 2rem;
  flex-wrap: wrap; justify-content: space-between }} figcaption small {{ white-space: pre-wrap }}
figure div {{ max-height: 720px; overflow: auto }}
figure p {{ margin: .6rem .7rem; white-space: pre-wrap }}
svg {{ display: block; max-width: 100% }} .chart {{ margin: .5rem 0 }}
table {{ margin: .5rem .7rem; border-collapse: collapse; font-size: .93rem }}
th {{ color: {faint}; font-weight: 400; border-bottom: 1px solid {ghost}; text-align: left }}
th, td {{ padding: .15rem .7rem; white-space: pre; font-variant-numeric: tabular-nums }}
tr:nth-child(odd) td {{ background: #00000008 }}
.right {{ text-align: right }} .centre {{ text-align: center }} .cells {{ font-family: monospace }}
dt {{ font-weight: 600 }} dd {{ margin: 0 0 .6rem }} summary {{ cursor: pointer; margin: 1rem 0 }}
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
    return csv_text(plain_values(run.table()))


def as_html(lab: str, asked: Settings, run: Snapshot) -> str:
    view = find_view(lab)
    if not view.web_pages:
        title, body = f"overfit-tui {lab}", html_of_run(lab, asked, run)
    else:
        pages = [page for page in view.web_pages if page.when(run)]
        parts = _parts(sections(lab, run, _LOOK, _PAGE_WIDTH, pages), about=[])
        title, body = plain(view.title(run)), "\n".join([*parts, _again(lab, asked)])
    return web_page(title, [body, _terms(body)])


def web_page(title: str, sections: Iterable[str]) -> str:
    """One file, with no script and nothing to fetch. The sections are HTML."""
    return _PAGE.format(title=escape(title), body="\n".join(sections), **THEMES["light"])


def html_of_run(lab: str, asked: Settings, run: Snapshot, page: str | None = "") -> str:
    """Every page by default; None means the first."""
    pages = pages_to_print(lab, run, find_view(lab).pages[0].name if page is None else page)
    parts = _parts(sections(lab, run, _LOOK, _PAGE_WIDTH, pages), about_run(lab, run))
    return "\n".join([*parts, _again(lab, asked)])


def _parts(every: Iterable[Section], about: list[Line]) -> Iterator[str]:
    for index, section in enumerate(every):
        sentence = inline(section.sentence, _LOOK)
        pictures = [picture for picture in section.pictures if picture.lines]
        if index == 0:
            yield f'<p class="lead">{sentence}</p>'
            yield from (f"<p>{inline(line, _LOOK)}</p>" for line in about)
        elif sentence or pictures:
            yield f"<h2>{escape(section.name.capitalize())}</h2>"
            yield f"<p>{sentence}</p>" if sentence else ""
        for picture in pictures:
            title, legend = inline(picture.title, _LOOK), inline(picture.legend, _LOOK)
            caption = f"<figcaption><b>{title}</b> <small>{legend}</small></figcaption>"
            body = "\n".join(blocks(picture.lines, _PAGE_WIDTH, _LOOK))
            yield f"<figure>{caption}<div>{body}</div></figure>"


def _again(lab: str, asked: Settings) -> str:
    return f"<p>To run this again: <code>{escape(plain(command(lab, asked)))}</code></p>"


def _terms(body: str) -> str:
    """What the field's words on the page mean."""
    text = re.sub("<[^>]*>", " ", body)
    terms = (term for term in glossary() if term.is_in(text))
    entries = "".join(f"<dt>{escape(t.name)}</dt><dd>{escape(t.meaning)}</dd>" for t in terms)
    return f"<details><summary>What the words mean</summary><dl>{entries}</dl></details>"
