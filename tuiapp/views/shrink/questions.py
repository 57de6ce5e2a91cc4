"""The lecture's seven questions, each with its answer for the numbers at hand."""

from dataclasses import dataclass

from engine.labs.shrink.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.inks import CLASS_MARKERS, class_ink
from tuiapp.drawing.text import Line, Span, fit, inked, paragraphs
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Cursor, Picture, Scene
from tuiapp.views.common.words import asked
from tuiapp.views.shrink.versions import figure


@dataclass(frozen=True)
class Question:
    """`answer` is filled in with the answer's facts, and with lam and lam1."""

    asks: str
    answer: str
    title: str
    y: Axis
    moral: str


QUESTIONS = {
    "out_of_the_sum": Question(
        "Can λ come out of the sum?",
        "Yes, as n×λ. Version 1 with λ = {lam} is version 0 with λ = {summed_lambda}: "
        "both give {estimate}.",
        "The same curve, shifted",
        Axis("estimate p"),
        "Yes. Charging the penalty for each of n values is charging it once, n times as hard.",
    ),
    "more_data": Question(
        "What does more data do?",
        "Version 0 gives m the weight λ/(λ + n) = {version0}, and {version0_at_10n} with ten times "
        "the data. Version 1 always gives it λ/(1 + λ) = {version1}.",
        "How much of p comes from m",
        Axis("weight of m", 0, 1),
        "In version 0 the guess m counts as λ values, so real ones soon outnumber it. In version 1 "
        "they never do.",
    ),
    "best_lambdas": Question(
        "How do the two λs differ?",
        "λ₀ = n×λ₁. For values like these the best λ₀ is {version0} at any n, so the best λ₁ is "
        "{version1} now: the same, divided by n.",
        "The best lambda",
        Axis("best lambda", log=True),
        "A version 0 lambda carries over to more data. A version 1 lambda must be tuned again.",
    ),
    "when_each": Question(
        "When would you use each?",
        "Version 0 for a prior that data should outweigh. Version 1 for a stream of unknown "
        "length, or lasting distrust of the data: it stays {lasting_bias} off for ever.",
        "How far p is from the true mean",
        Axis("squared distance", log=True),
        "Version 0 finds the true mean in the end. Version 1 does so only if m is right.",
    ),
    "both": Question(
        "Can you use both?",
        "Yes. λ₀ = {lam} and λ₁ = {lam1} act as λ₀ + nλ₁ = {summed_lambda}, which gives "
        "{estimate}. At one n they cannot be told apart.",
        "Both penalties",
        Axis("estimate p"),
        "Yes. Together, λ₀ steadies small samples and λ₁ is what remains. Press = to set lambda1.",
    ),
    "log_loss": Question(
        "What about the log loss?",
        "A cross-entropy penalty gives the same closed forms: {entropy}. λ(p − m)² gives a cubic: "
        "{l2}. A penalty on the logit gives {logit}.",
        "Log loss, three penalties",
        Axis("estimate p"),
        "The penalty acts as extra values at m only if it has the same form as the loss.",
    ),
    "l1": Question(
        "What about L1?",
        "L1 moves the mean, {mean}, toward m but never past it. Version 0 moves it by λ/2n = "
        "{dead_zone}, to {version0}, and version 1 by λ/2, to {version1}. With the absolute loss, "
        "p is a weighted median, {absolute_loss}.",
        "L1 has a flat stretch",
        Axis("estimate p"),
        "While the mean is near m, L1 ignores it and answers exactly m. "
        "L2 always moves a little toward the data.",
    ),
}
_ROOMY = 70  # columns, in which every answer is written out
_LABELS = {"l1": "L1", "l2": "L2"}
_NEED_A_PENALTY = ("more_data", "when_each", "l1")  # their morals are about its effect

ASKED = Cursor[Run](
    "question", lambda run: len(QUESTIONS), lambda run, at: f"question {at + 1} of {len(QUESTIONS)}"
)


def listing(scene: Scene[Run]) -> Picture:
    lines: list[Line] = []
    follow, question_of_line = 0, []
    for index, (name, question) in enumerate(QUESTIONS.items()):
        chosen = index == scene.at["question"]
        shown = [_answer(scene.run, name), ""] if chosen or scene.width > _ROOMY else []
        answer = paragraphs(shown, scene.width - 4)
        follow = len(lines) + len(answer) // 2 if chosen else follow
        heading = f"{'▸' if chosen else ' '}{index + 1} {question.asks}"
        lines.append(inked(fit(heading, scene.width), "selected" if chosen else "bold"))
        lines += (["   ", line] for line in answer)
        question_of_line += [index] * (len(answer) + 1)
    hint, click = Span("↑↓ choose", "faint"), by_line("question", question_of_line)
    return Picture("Seven questions", lines, legend=hint, follow=follow, click=click)


def picture(scene: Scene[Run]) -> Picture:
    run = scene.run
    name, question = list(QUESTIONS.items())[scene.at["question"]]
    (across, x), *curves = run.answers[name].curves.items()
    if not curves:
        return message(scene, question.title, run.answers[name].problem)
    series = [
        Series(x, y, class_ink(i), _LABELS.get(label, label), CLASS_MARKERS[i])
        for i, (label, y) in enumerate(curves)
    ]
    label = {"n": "number of values n", "mean of the data": "the values' mean"}.get(across, across)
    now = {"lambda": run.settings.lam, "n": run.stream.n}.get(across, run.mean)
    rules = [Rule("now", x=now, ink="accent")]
    lines = chart(scene, series, Axis(label, log=across in ("lambda", "n")), question.y, rules)
    return Picture(question.title, lines, legend=legend(series))


def sentence(scene: Scene[Run]) -> Line:
    name, question = list(QUESTIONS.items())[scene.at["question"]]
    if name in _NEED_A_PENALTY and not scene.run.settings.lam:
        return "With lambda 0 there is no penalty, so there is nothing to compare. Press L."
    return asked(question.asks, question.moral)


def _answer(run: Run, name: str) -> str:
    answer, settings = run.answers[name], run.settings
    facts = answer.facts | {"lam": settings.lam, "lam1": settings.lambda1}
    shown = {
        key: "infinite" if value == float("inf") else figure(value) for key, value in facts.items()
    }
    return answer.problem or QUESTIONS[name].answer.format(**shown)
