"""The numbers behind the lecture's seven questions, for the values and lambda at hand."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.labs.shrink.settings import Settings
from engine.labs.shrink.stream import Stream
from engine.models.one_number import Objective, best_lambda, expected_error

Curves = dict[str, Floats | Ints]  # the first is the horizontal axis


@dataclass(frozen=True, eq=False)
class Answer:
    facts: dict[str, float]
    curves: Curves
    problem: str = ""  # why there is no answer for these values


def answer_all(settings: Settings, stream: Stream) -> dict[str, Answer]:
    """In the lecture's order. The first five are about the squared loss with the L2 penalty."""
    ask = _Questions(settings, stream)
    return {
        "out_of_the_sum": ask.out_of_the_sum(),
        "more_data": ask.more_data(),
        "best_lambdas": ask.best_lambdas(),
        "when_each": ask.when_each(),
        "both": ask.both(),
        "log_loss": ask.log_loss(),
        "l1": ask.l1(),
    }


class _Questions:
    def __init__(self, settings: Settings, stream: Stream) -> None:
        self.stream, self.values, self.n = stream, stream.values, stream.n
        self.m, self.lam, self.lam1 = settings.prior_mean, settings.lam, settings.lambda1
        self.plain, self.sizes = Objective(self.m), stream.sizes()
        self.lambdas = np.geomspace(0.01, 100 * self.n, 40)
        self.source = stream.mean - self.m, stream.variance

    def out_of_the_sum(self) -> Answer:
        return Answer(
            {"summed_lambda": self.n * self.lam, "estimate": self._at(self.n * self.lam)},
            {
                "lambda": self.lambdas,
                "version 0": self._along(self.plain, self.lambdas),
                "version 1": self._along(self.plain, self.n * self.lambdas),
            },
        )

    def more_data(self) -> Answer:
        lam, sizes = self.lam, self.sizes
        steady = np.full(len(sizes), lam / (lam + 1))
        return Answer(
            {
                "version0": lam / (lam + self.n),
                "version0_at_10n": lam / (lam + 10 * self.n),
                "version1": lam / (1 + lam),
            },
            {"n": sizes, "version 0": lam / (lam + sizes), "version 1": steady},
        )

    def best_lambdas(self) -> Answer:
        best, sizes = best_lambda(*self.source), self.sizes
        return Answer(
            {"version0": best, "version1": best / self.n},
            {"n": sizes, "version 0": np.full(len(sizes), best), "version 1": best / sizes},
        )

    def when_each(self) -> Answer:
        sizes = self.sizes.astype(float)
        return Answer(
            {"lasting_bias": abs(self.source[0]) * self.lam / (1 + self.lam)},
            {
                "n": sizes,
                "version 0": expected_error(*self.source, sizes, self.lam),
                "version 1": expected_error(*self.source, sizes, self.lam * sizes),
            },
        )

    def both(self) -> Answer:
        summed, sizes = self.lam + self.n * self.lam1, self.sizes
        return Answer(
            {"summed_lambda": summed, "estimate": self._at(summed)},
            {
                "n": sizes,
                "version 0": growth(self.plain, self.stream, self.lam, 0),
                "version 1": growth(self.plain, self.stream, 0, self.lam1),
                "both": growth(self.plain, self.stream, self.lam, self.lam1),
            },
        )

    def log_loss(self) -> Answer:
        forms = {name: Objective(self.m, "log", name) for name in ("entropy", "l2", "logit")}
        usable = {name: form for name, form in forms.items() if not form.problem(self.values)}
        return Answer(
            {
                name: usable[name].minimum(self.values, self.lam) if name in usable else np.nan
                for name in forms
            },
            {"lambda": self.lambdas}
            | {name: self._along(form, self.lambdas) for name, form in usable.items()},
            forms["l2"].problem(self.values),
        )

    def l1(self) -> Answer:
        soft, step = Objective(self.m, penalty="l1"), self.lam / (2 * self.n)
        mean = float(self.values.mean())
        means = self.m + np.linspace(-1, 1, 81) * (max(2 * step, 1.2 * abs(mean - self.m)) or 1)
        return Answer(
            {
                "mean": mean,
                "dead_zone": step,
                "version0": soft.minimum(self.values, self.lam),
                "version1": soft.minimum(self.values, self.n * self.lam),
                "absolute_loss": Objective(self.m, "absolute", "l1").minimum(self.values, self.lam),
            },
            {
                "mean of the data": means,
                "l2": self.plain.shrunk(means, self.lam / self.n),
                "l1": soft.shrunk(means, self.lam / self.n),
            },
        )

    def _at(self, lam: float) -> float:
        return self.plain.minimum(self.values, lam)

    def _along(self, objective: Objective, lambdas: Floats) -> Floats:
        return np.array([objective.minimum(self.values, lam) for lam in lambdas.tolist()])


def growth(objective: Objective, stream: Stream, once: float, each: float) -> Floats:
    """The estimate at each of the stream's sizes, with one lambda charged once and one each."""
    sizes = stream.sizes().tolist()
    return np.array([objective.minimum(stream.all_values[:n], once + n * each) for n in sizes])
