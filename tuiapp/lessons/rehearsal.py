"""Running a lesson before any student does, to find the mistakes that only running can."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.lab import Snapshot
from tuiapp.lessons.lesson import Lesson, Sight, Step
from tuiapp.lessons.quoting import filled, quotes
from tuiapp.lessons.reading import prefixing
from tuiapp.lessons.trial import Compute, Trial, can_be_met, finish
from tuiapp.views import find_view

_KEPT_RUNS = 8  # steps that share a run are near each other


def remembering() -> Compute:
    return lru_cache(_KEPT_RUNS)(finish)


def rehearse(lesson: Lesson, only: Callable[[Step], bool] = lambda step: True) -> list[str]:
    """Raises InputError at the first mistake. Returns what is amiss in a lesson of format 1."""
    remarks, compute = list(lesson.remarks), remembering()
    for number, step in enumerate(lesson.steps, 1):
        with prefixing(f"{Path(lesson.source).name}: step {number}"):
            false = ", ".join(_rehearse(step, lesson.has_key, compute)) if only(step) else ""
            if false and step.format > 1:
                raise InputError(f"A claim is false for its own settings: {false}.")
        if false:
            remarks.append(f"Step {number}: this version does not bear out its claim {false}.")
    return remarks


def _rehearse(step: Step, has_key: bool, compute: Compute) -> list[str]:
    """Returns the claims that are false."""
    opening, solved = Trial.opening(step, compute), Trial.of(step, None, compute)
    for settings, sight in ((solved.first, step.sight), (solved.last, step.reveal)):
        _check_sight(step.lab, next(find_lab(step.lab).run(settings)), sight)
    if not has_key:  # the students' copy was rehearsed as it was made
        return []
    if step.format > 1:
        filled(" ".join([step.text, step.question, *step.hints, step.sight.meter]), opening.figures)
        filled(step.reveal.meter, solved.figures)
    if step.goal and not solved.meets_goal:
        raise InputError(f"The solution does not meet the goal: {', '.join(step.goal)}.")
    if step.goal and _is_met_at_once(step, compute):
        raise InputError("The goal is met before the student has done anything.")
    if step.kind == "number":
        _ = solved.number
    filled(" ".join(quotes(step.explanation)), solved.figures)
    return solved.false_claims


def _is_met_at_once(step: Step, compute: Compute) -> bool:
    return Trial(step, step.settings, step.settings, compute).meets_goal


def _check_sight(lab: str, run: Snapshot, sight: Sight) -> None:
    pages = [page for page in find_view(lab).pages_of(run) if sight.page in ("", page.name)]
    if not pages:
        raise InputError(f"With these settings the lab has no page {sight.page!r}.")
    if max(sight.panes, default=0) > sum(len(row.panes) for row in pages[0].rows):
        raise InputError(f"The page {pages[0].name} has no pane {max(sight.panes)}.")


@dataclass
class Survey:
    """On how many seeds a step works as it should."""

    seeds: int = 0
    as_claimed: int = 0
    reachable: int = 0
    met_at_once: int = 0


def survey(step: Step, seeds: Iterable[int], compute: Compute) -> Survey:
    """A step that no seed changes is tried once."""
    found = Survey()
    for seed in seeds:
        seeded = step.with_seed(seed)
        found.seeds += 1
        if Trial.of(seeded, None, compute).as_claimed:
            found.as_claimed += 1
        if step.goal and can_be_met(seeded, compute):
            found.reachable += 1
        if step.goal and _is_met_at_once(seeded, compute):
            found.met_at_once += 1
        if seeded is step:
            break
    return found
