"""Whether a hypothesis overfits: some rival is worse on the training set and better in truth.

A rival that is better in both shows underfitting. Rivals differ in step, lambda and capacity, and
the best of them decides. The bare definition would condemn nearly everything, so that rival must
win by a margin and, where held-out rows stand in for the truth, by more than luck.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from typing import Any, Literal

import numpy as np

from engine.arrays import ROUNDING, Floats
from engine.evaluation.intervals import Z, clusters, error_interval, paired_interval
from engine.evaluation.metrics import row_errors, row_losses
from engine.evaluation.rivals import Contest, Hypothesis, Tried

MARGIN = 0.03  # of the error rate
RELATIVE_MARGIN = 0.1  # of a squared error, which has no scale of its own
_LEAST_MARGIN = 1e-4  # of guessing's error: two fits that are all but exact are as good
_NEAR_GUESSING = 0.95  # of guessing's error
_FAR = 0.5  # of the way from the noise floor to guessing
SLIGHT = 0.8  # of guessing's error: a model that leaves more has only a slight edge
_SMALL_SHARE = 0.25  # of what the best hypothesis gains over guessing

# On held-out rows. The best of many rivals has had many chances, so these are stricter than usual.
FEWEST_ROWS = 30
_BEATS_RIVAL, _BEATS_GUESSING = 3, 4  # standard errors of a paired difference
_PROOF, _HINT = np.log(2000), np.log(20)  # likelihood ratios against guessing
_SHARED_LUCK = 20  # rows: the folds of a small table are lucky together, so it needs more proof
_RESOLUTION = 0.22  # to rule out a gain, the rows must know guessing's own error to this share

Kind = Literal["overfit", "underfit", "fits", "falls-short", "guessing", "cannot-tell"]
Way = tuple[tuple[str, bool], ...]  # to another hypothesis: each setting, and whether it goes up
_GO_ON: Way = (("step", True),)
_UP_IS_SIMPLER = {"lam": True, "hidden": False, "degree": False, "depth": False}


@dataclass(frozen=True)
class Verdict:
    """`error` is the true error on a world, and the held-out error on a file."""

    kind: Kind
    measure: Literal["error rate", "squared error", "Brier score"]  # of every figure here
    train: float
    error: float
    rival: Hypothesis  # of all the others, the one with the least error
    rival_train: float
    rival_error: float
    margin: float  # a rival that gains less is no real gain
    baseline: float  # the error of the best guess that ignores the inputs
    floor: float | None  # the least that is possible, on a world
    rows: int | None  # that were held out, on a file
    cures: tuple[Way, ...]  # of a fault: each leads toward a better hypothesis

    def results(self) -> dict[str, Any]:
        same = (
            "measure",
            "train",
            "error",
            "rival_train",
            "rival_error",
            "margin",
            "floor",
            "rows",
        )
        return {
            "kind": "falls-short" if self.kind == "guessing" else self.kind,
            "guessing": self.kind == "guessing",
            "rival": self.rival.name,
            "blind": self.baseline,
            **{name: getattr(self, name) for name in same},
        }


def judge(contest: Contest, tried: Tried, judged: Iterable[int]) -> tuple[Verdict, ...]:
    """The verdict on each of these hypotheses, with all the others as its rivals."""
    referee = _ByTruth(contest, tried) if contest.world else _ByHeldOutRows(contest, tried)
    return tuple(map(referee.verdict, judged))


class _Referee:
    """What is the same on a world and on a file."""

    baseline: float

    def __init__(self, contest: Contest, tried: Tried) -> None:
        self.contest, self.tried = contest, tried
        self.measure: Any = "error rate" if contest.test.classes else "squared error"
        self.train, self.errors = tried.train, _means(tried.errors)

    def kind(self, own: int, rival: int) -> Kind:
        raise NotImplementedError

    def margin(self, own: int) -> float:
        if self.measure == "error rate":
            return MARGIN
        return max(RELATIVE_MARGIN * float(self.errors[own]), _LEAST_MARGIN * self.baseline)

    def loses(self, own: int, rival: int) -> bool:
        lost = self.errors[own] - self.errors[rival]
        return bool(lost > 0 and lost >= self.margin(own))

    def fault(self, own: int, rival: int) -> Kind:
        """Training errors often tie, at 0 above all, and the training loss then decides."""
        ours, theirs = ((self.train[at], self.tried.train_loss[at]) for at in (own, rival))
        return "underfit" if theirs < ours else "overfit"

    def verdict(self, own: int) -> Verdict:
        world, errors = self.contest.world, self.errors
        rivals = [at for at in errors.argsort(kind="stable").tolist() if at != own] or [own]
        rival, kind = rivals[0], self.kind(own, rivals[0])
        return Verdict(
            kind,
            self.measure,
            float(self.train[own]),
            float(errors[own]),
            self.tried.hypotheses[rival],
            float(self.train[rival]),
            float(errors[rival]),
            self.margin(own),
            self.baseline,
            world.floor if world else None,
            None if world else len(self.contest.test),
            self._cures(own, rivals, kind) if kind in ("overfit", "underfit") else (),
        )

    def _cures(self, own: int, rivals: list[int], fault: Kind) -> tuple[Way, ...]:
        """Each setting that mends the fault by itself or, if none does, the way toward the best."""
        better = takewhile(partial(self.loses, own), rivals)
        ways = [self._moves(own, rival) for rival in better if self.fault(own, rival) == fault]
        alone: dict[str, Way] = {}
        for way in (each for each in ways if len(each) == 1 and _suiting(each, fault)):
            alone.setdefault(way[0][0], way)
        if alone.get("step") == _GO_ON:  # the other settings are judged by how their runs end
            return (_GO_ON,)
        toward = filter(None, (_suiting(way, fault) for way in ways))
        return tuple(alone.values()) or tuple(islice(toward, 1))

    def _moves(self, own: int, rival: int) -> Way:
        here, there = (self.tried.hypotheses[at].settings for at in (own, rival))
        return tuple((name, to > here[name]) for name, to in there.items() if to != here[name])


class _ByTruth(_Referee):
    def __init__(self, contest: Contest, tried: Tried) -> None:
        super().__init__(contest, tried)
        assert contest.world
        self.baseline, self.floor = contest.world.baseline, contest.world.floor

    def kind(self, own: int, rival: int) -> Kind:
        guessing, error = _NEAR_GUESSING * self.baseline, self.errors[own]
        if self.loses(own, rival):
            fault = self.fault(own, rival)
            if fault == "overfit" or self.errors[rival] <= guessing:
                return fault
        if error > guessing:
            return "guessing"
        is_far = error - self.floor > max(_FAR * (self.baseline - self.floor), self.margin(own))
        return "falls-short" if is_far else "fits"


class _ByHeldOutRows(_Referee):
    def __init__(self, contest: Contest, tried: Tried) -> None:
        super().__init__(contest, tried)
        test = contest.test
        self.rows, self.guess = tried.errors, row_errors(test, contest.guess)
        self.has_signal = self._is_useful(int(self.errors.argmin())) or self._is_useful(
            int(np.nan_to_num(tried.evidence, nan=-np.inf).argmax())
        )
        # With a rare class, a model can tell who is at risk and still never name that class.
        if test.classes and self.has_signal and self.errors.min() > SLIGHT * self.guess.mean():
            self.measure, self.train = "Brier score", tried.train_loss
            self.rows, self.guess = tried.losses, row_losses(test, contest.guess, "squared")
            self.errors = _means(self.rows)
        self.baseline = float(self.guess.mean())
        self.gain = max(self.baseline - float(self.errors.min()), 0) if self.has_signal else 0

    def margin(self, own: int) -> float:
        """Where there is little to gain, as with a rare class, a little counts."""
        usual = super().margin(own)
        return min(usual, _SMALL_SHARE * self.gain) if self.gain else usual

    def kind(self, own: int, rival: int) -> Kind:
        if len(self.contest.test) < FEWEST_ROWS:
            return "cannot-tell"
        gained = self.baseline - self.errors[own]
        if self.loses(own, rival):
            fault = self.fault(own, rival)
            # The signal is beyond luck, so a hypothesis that misses nearly all of it is at fault.
            misses_signal = self.gain > 0 and gained < _SMALL_SHARE * self.gain
            is_clear = misses_signal or self._beats(self.rows[rival], self.rows[own], _BEATS_RIVAL)
            if is_clear and (fault == "overfit" or self.has_signal):
                return fault
        elif gained > 0 and self._is_useful(own):
            return "fits"
        is_near = self.errors[own] > _NEAR_GUESSING * self.baseline
        return "guessing" if is_near and self._rules_out_a_signal() else "cannot-tell"

    def _is_useful(self, at: int) -> bool:
        """By its chances or, since an overconfident model's are poor, by its errors."""
        proof = _PROOF * (1 + _SHARED_LUCK / len(self.guess))
        return self.tried.evidence[at] > proof or self._beats(
            self.rows[at], self.guess, _BEATS_GUESSING
        )

    def _rules_out_a_signal(self) -> bool:
        if self.has_signal or (self.tried.evidence > _HINT).any():
            return False
        test = self.contest.test
        known = error_interval(self.guess, None, clusters(test), test.task)
        return known.low >= (1 - _RESOLUTION) * known.error > 0

    def _beats(self, winner: Floats, loser: Floats, standard_errors: float) -> bool:
        """Row by row. One wild miss would hide the rest, so none counts above guessing's worst."""
        worst, test = max(float(self.guess.max()), ROUNDING), self.contest.test
        task = test.task if self.measure == "error rate" else "regression"
        rows = np.fmin(loser, worst), np.fmin(winner, worst)
        gap = paired_interval(*rows, None, clusters(test), task)
        return gap.error > standard_errors / Z * (gap.error - gap.low)


def _suiting(way: Way, fault: Kind) -> Way:
    """The moves that simplify an overfit model, or free an underfit one. Others would mislead."""
    simplify = fault == "overfit"
    return tuple(
        (name, up)
        for name, up in way
        if name not in _UP_IS_SIMPLER or (up == _UP_IS_SIMPLER[name]) == simplify
    )


def _means(rows: Floats) -> Floats:
    """A hypothesis whose numbers have overflowed comes last."""
    return np.nan_to_num(rows.mean(-1, dtype=float), nan=np.inf, posinf=np.inf)
