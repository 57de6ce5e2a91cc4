"""The first page: each model's scores, and the findings."""

import math
from dataclasses import replace

from engine.evaluation.intervals import Interval
from engine.labs.report.outcome import ModelScores
from engine.labs.report.snapshot import Report
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, measure, number, paragraphs
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.report.words import amount

_FITS = {
    "overfit": Span("overfits", "bad bold"),
    "underfit": Span("underfits", "validation"),
    "guessing": Span("guesses", "faint"),
    "fits": Span("fits", "good"),
    "cannot-tell": Span("unclear", "faint"),
}
_GIVE_WAY = ("won", "step", "95% interval", "true", "lambda")  # in a narrow window, in this order
_LEAST_PLOT = 14  # columns, for drawing the intervals
_ROOMY = 110  # columns that leave room to name the model that does better
_KEY = "Best CV picks the luckiest of many tries. Nested corrects for that luck."
_LEAKS, _REPEATS = {"leak", "unused-leak"}, {"duplicates", "near-duplicates"}


def models(scene: Scene[Report]) -> Picture:
    run, outcome = scene.run, scene.run.outcome
    entries = list(run.entries)
    rows = [_cells(run, entry, scene.width >= _ROOMY) for entry in entries]
    if outcome:
        whole = replace(run.chosen, best_cv=outcome.best_cv, nested=outcome.estimate)
        scores = _cells(run, whole, False)
        rows.append({name: scores[name] for name in ("best CV", "95% interval", "true")})
        rows[-1] |= {
            "model": Span("  best of all", "bold"),
            "nested": Span(amount(run, outcome.estimate.error), "validation bold"),
        }
        entries.append(whole)
    rows += [{"model": Span(f"  {name}", "faint")} for name in run.names[len(run.entries) :]]
    heads = ["model", "train", "best CV", "nested", "95% interval", "true"]
    heads += ["lambda", "step", "won", "fit"]
    if run.floor is None:
        heads.remove("true")

    def spare() -> int:
        widths = (max(measure(h), *(measure(row.get(h, "")) for row in rows)) for h in heads)
        return scene.width - sum(widths) - 2 * (len(heads) - 1)

    for head in _GIVE_WAY:
        if spare() < 0 and head in heads:
            heads.remove(head)
    if entries and (room := spare() - 2) >= _LEAST_PLOT:
        top = max((e.nested.high for e in entries if math.isfinite(e.nested.high)), default=0)
        heads.append(axis := f"0{amount(run, top):>{room - 1}}")
        for row, entry in zip(rows, entries, strict=False):
            row[axis] = _range(entry.nested, top or 1, room)
    align = "".join("<" if head in ("model", "fit") else ">" for head in heads)
    header, *lines = table(heads, [[r.get(h, "") for h in heads] for r in rows], scene.width, align)
    title = "Errors" if run.labels.classes else "Mean squared errors"
    if (free := scene.height - len(lines) - 1) > 0 and scene.width >= len(_KEY):
        if free > 1:
            lines.append("")
        lines.append(Span(_KEY, "faint"))
    return Picture(title, lines, [header], Span("* chosen", "faint"))


def _cells(run: Report, entry: ModelScores, roomy: bool) -> dict[str, Line]:
    chosen = run.outcome and run.outcome.model == entry.name
    error, low, high = (amount(run, each) for each in entry.nested)
    fit: Line = "" if entry.name == "baseline" else "…"
    if entry.fit:
        fit = _FITS[entry.fit.kind]
        if roomy and entry.fit.kind in ("overfit", "underfit"):
            fit = [fit, Span(f": {entry.rival} does better", "faint")]
    return {
        "model": Span(f"* {entry.name}", "bold") if chosen else f"  {entry.name}",
        "train": Span(amount(run, entry.train), "train"),
        "best CV": amount(run, entry.best_cv),
        "nested": Span(error, "validation"),
        "95% interval": f"{low.rstrip('%')}–{high}",
        "true": Span(amount(run, entry.true), "true"),
        "lambda": "" if entry.lam is None else number(entry.lam),
        "step": str(entry.step or ""),
        "won": "" if entry.folds_won is None else str(entry.folds_won),
        "fit": fit,
    }


def _range(interval: Interval, top: float, width: int) -> Line:
    at, low, high = (round(min(each / top, 1) * (width - 1)) for each in interval)
    return [
        " " * low,
        Span("─" * (at - low) + "●" + "─" * (high - at), "validation"),
        " " * (width - 1 - high),
    ]


def findings(scene: Scene[Report]) -> Picture:
    run = scene.run
    parts: list[Line] = [
        [
            Span(f"! {each.kind}: ", "bad bold")
            if each.suspect
            else Span(f"• {each.kind}: ", "accent"),
            each.message,
        ]
        for each in sorted(run.findings, key=lambda each: not each.suspect)
    ]
    parts += _passed(run) if run.floor is None else _about_world(run)
    legend = Span("! may make the estimate too good", "faint") if run.suspects else ""
    return Picture("Findings", paragraphs(parts, scene.width, 2), legend=legend)


def _passed(run: Report) -> list[Line]:
    """The checks that were made and found nothing."""
    settings, found = run.settings, {finding.kind for finding in run.findings}
    if settings.group or settings.time:
        found.add("group")
    if settings.time:
        found.add("date")
    if not run.labels.classes:
        found.add("tiny-class")
    other = "other " if settings.trust else ""
    checks = {
        f"No {other}column gives the target away, by value or by being missing.": _LEAKS,
        "Rows repeat no more than the columns' variety explains.": _REPEATS,
        f"No {other}column looks like an identifier that repeats.": {"group"},
        f"No {other}column of dates calls for folds in time order.": {"date"},
        "No class is tiny.": {"tiny-class"},
    }
    passed = (line for line, kinds in checks.items() if not kinds & found)
    return [[Span("✓ ", "good"), Span(line, "faint")] for line in passed]


def _about_world(run: Report) -> list[Line]:
    return [
        [
            Span("• world: ", "accent"),
            "These rows are drawn from a built-in world, so each model's true error is known. "
            f"None can get below {amount(run, run.floor)}. Press S for another sample, and see how "
            "often the interval holds the truth.",
        ],
        [
            Span("• your table: ", "accent"),
            "Press o, or run overfit-tui report FILE --target COLUMN. A file is also checked for "
            "leaks, copied rows, identifiers and dates.",
        ],
    ]
