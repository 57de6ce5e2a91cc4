"""What each cure is called, why it works, and what the run says of it."""

from collections import Counter

from engine.evaluation.intervals import Interval
from engine.evaluation.overfitting import SLIGHT
from engine.labs.cures.measuring import Outcome
from engine.labs.cures.remedies import BAGGED, BAGGING, MORE, MORE_DATA, NONE
from engine.labs.cures.snapshot import Run
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.view import Scene
from tuiapp.views.common.words import capitalised, error_figure, first_that_fits

CURE = "cure"
NAMES = {
    NONE: "no cure",
    "early-stopping": "early stopping",
    "l2": "L2 penalty",
    "l1": "L1 penalty",
    "dropout": "dropout",
    "input-noise": "input noise",
    BAGGING: "bagging",
    "smaller": "fewer units",
    MORE_DATA: f"{MORE}× the data",
}
WHY = {
    NONE: "The network is free to fit the noise.",
    "early-stopping": "The pattern is learned first, and the noise only later.",
    "l2": "Small weights cannot bend sharply to reach a noisy example.",
    "l1": "Weights that earn too little are set to exactly zero.",
    "dropout": "Any unit may be missing, so none can stand for one example.",
    "input-noise": "An example that keeps moving cannot be learned by heart.",
    BAGGING: f"{BAGGED} networks fit different noise, which their mean cancels.",
    "smaller": "Few units have no room to spare for the noise.",
    MORE_DATA: "Each noisy example is outvoted by its neighbours.",
}
INKS = {"helps": "good", "cannot-tell": "", "hurts": "bad"}
_SETTINGS = {
    "steps": "step",
    "lam": "lambda",
    "hidden": "hidden",
    "dropout": "share",
    "input_noise": "deviation",
}
_PLACES = 0.05, 10  # squared errors between these are written to three places


def selected(scene: Scene[Run]) -> Outcome:
    return scene.run.ranking[scene.at[CURE]]


def capital(cure: Outcome) -> str:
    return capitalised(NAMES[cure.name])


def figure(run: Run, value: float, sign: str = "") -> str:
    """To three places, unless the errors are so large or so small that those would not suit."""
    return error_figure(
        value,
        bool(run.sketch.train.classes) or _PLACES[0] < run.outcomes[0].error < _PLACES[1],
        sign,
    )


def span_of(run: Run, gain: Interval) -> str:
    return f"{figure(run, gain.low)} to {figure(run, gain.high)}"


def strength(cure: Outcome, value: float | None = None) -> str:
    """As most samples chose it, unless a value is given."""
    if not cure.setting:
        return ""
    usual = Counter(cure.strengths).most_common(1)[0][0]
    return f"{_SETTINGS[cure.setting]} {usual if value is None else value:g}"


def listed(cures: list[Outcome], last: str, most: int) -> str:
    *first, final = [NAMES[each.name] for each in cures]
    if len(cures) > most:
        first, final = first[: most - 1], f"{len(cures) - most + 1} others"
    return f"{', '.join(first)} {last} {final}" if first else final


def ranking_sentence(scene: Scene[Run]) -> Line:
    run = scene.run
    if len(run.outcomes) < len(run.names) or not run.best:
        return f"Trying {NAMES[run.names[len(run.outcomes)]]}, on the same rows as the others…"
    return first_that_fits([_ranking(run, run.best, most) for most in (8, 3, 2, 1)])


def _ranking(run: Run, best: Outcome, most: int) -> Line:
    """Lists name at most so many cures."""
    given = [each for each in run.ranking if each.name not in (NONE, MORE_DATA)]
    if best.error > SLIGHT * run.guess.mean() and not any(map(run.beats_guessing, given)):
        guess, lowest = figure(run, run.guess.mean()), figure(run, best.error)
        luck = ", which could be luck" if best.error < run.guess.mean() and lowest != guess else ""
        return [
            Span("No cure clearly beats guessing ", "bad bold"),
            f"({guess}). The lowest error is {lowest}, with {NAMES[best.name]}{luck}.",
        ]
    helping, hurting = (
        [each for each in given if run.effect(each) == e] for e in ("helps", "hurts")
    )
    hurt = listed(hurting, "and", max(most, 2)) if hurting else ""
    harm: Line = (
        Span(f" {capitalised(hurt)} {'hurt' if hurting[1:] else 'hurts'}.", "bad") if hurt else ""
    )
    gain, ahead = run.gain(best), run.ranking[: run.ranking.index(best)]
    among = "Without more data, " if MORE_DATA in [each.name for each in ahead] else ""
    if not helping:
        why = f". The best is {NAMES[best.name]}, whose gain lies from {span_of(run, gain)}."
        if run.has_little_to_cure:
            why = f": the uncured error hardly rises. The best is {NAMES[best.name]}."
        return [Span(capitalised(f"{among}no cure clearly helps"), "bold"), why, harm]
    ties = [each for each in run.ties(best) if each in given]
    if run.effect(best) != "helps":
        lead = f", maybe by luck. The gain is clear for {listed(helping, 'and', max(most, 2))}."
    elif ties:
        lead = f", but cannot be told from {listed(ties, 'or', most)}."
    else:
        lead = ", clearly ahead of every other cure."
    name = NAMES[best.name] if among else capital(best)
    return [
        among,
        Span(f"{name} saves most", "good bold"),
        f" ({figure(run, gain.error)}){lead}",
        harm,
    ]


def cure_sentence(scene: Scene[Run]) -> Line:
    run, cure = scene.run, selected(scene)
    error = "true error" if run.sketch.world else "held-out error"
    over = f"over {len(cure.errors)} samples" if run.sketch.world else "by nested folds"
    if cure.name == NONE:
        return [
            Span("No cure: ", "bold"),
            f"{over} the {error} is {figure(run, cure.error)}, and the training error ",
            f"{figure(run, cure.train_curve[-1])}. Press ↑ or ↓ for a cure.",
        ]
    errors = f"{figure(run, cure.error)}, from {figure(run, run.outcomes[0].error)},"
    return [head(run, cure), f"{error} {errors} {over}. {why(run, cure)}"]


def head(run: Run, cure: Outcome) -> Line:
    effect = run.effect(cure)
    verb = "is unclear" if effect == "cannot-tell" else effect
    return Span(f"{capital(cure)} {verb}: ", f"{INKS[effect]} bold")


def why(run: Run, cure: Outcome) -> str:
    """Only of a cure that has worked here is the reason given as a fact."""
    reason = WHY[cure.name]
    return reason if run.effect(cure) == "helps" else f"The idea: {reason[0].lower()}{reason[1:]}"
