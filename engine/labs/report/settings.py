"""The report's knobs."""

from dataclasses import dataclass

from engine.errors import InputError
from engine.evaluation.scoring import METRICS
from engine.labs.common import knobs
from engine.labs.common.knob import Knob
from engine.labs.common.source import WorldOrFile

METRIC = Knob(
    "metric",
    "What the headline measures, and the choice of a model goes by",
    str,
    words=("auto", *METRICS),
    key="y",
)
POSITIVE = Knob("positive", "The class to look for (default: yes, or the rarer of two)", str)
COST = Knob(
    "cost",
    "How many false alarms a missed positive is worth; sets the threshold",
    low=1e-4,
    high=1e6,
)
THRESHOLD = Knob(
    "threshold", "Call a row positive if its chance is above this", low=1e-6, high=0.999999
)
MODEL = Knob("model", "Also try your own estimator: FILE.py:NAME", str, many=True, runs_code=True)
ONLY = Knob(
    "only",
    "Try only these of the built-in models",
    str,
    words=("baseline", "linear", "log-linear", "lasso", "tree", "network", "forest", "boosted"),
    many=True,
)
TRUST = Knob("trust", "Columns to accept as fair inputs, whatever they look like", str, many=True)
IN_ORDER = Knob("in-order", "The rows are in time order: test each on earlier ones", bool)
ANY_ORDER = Knob("any-order", "The order of the rows means nothing: never suspect it", bool)
REPEATS = Knob(
    "repeats",
    "Keep equal rows in one fold (auto: if they look like copies), or drop made-up rows",
    str,
    words=("auto", "together", "apart", "drop"),
)
LAMBDAS = Knob(
    "lambdas",
    "The lambdas to try for the linear model and the network",
    low=0,
    high=1e12,
    many=True,
)
BOOSTED = Knob("boosted", "Try boosted trees even if --only leaves them out", bool)
PREDICT = Knob(
    "predict", "Refit the chosen model on all rows, and predict this file", str, is_input=True
)
PREDICT_SHEET = Knob("predict-sheet", "As --sheet, for the file to predict", str)
PREDICT_SKIP = Knob("predict-skip", "As --skip, for the file to predict", str, many=True)


@dataclass(frozen=True)
class Settings(WorldOrFile):
    data: str = knobs.DATA.at("circle")
    n: int | None = knobs.N.at(None, help="Use this many rows (default: all; 240 of a world)")
    metric: str = METRIC.at("auto")
    positive: str | None = POSITIVE.at(None)
    cost: float | None = COST.at(None)
    threshold: float | None = THRESHOLD.at(None)
    folds: int | str | None = knobs.FOLDS.at(None, key="k", stops=(3, 5, 10))
    trust: tuple[str, ...] = TRUST.at(())
    in_order: bool = IN_ORDER.at(False)
    any_order: bool = ANY_ORDER.at(False)
    repeats: str = REPEATS.at("auto")
    predict: str | None = PREDICT.at(None)
    predict_sheet: str | None = PREDICT_SHEET.at(None)
    predict_skip: tuple[str, ...] = PREDICT_SKIP.at(())
    model: tuple[str, ...] = MODEL.at(())
    only: tuple[str, ...] = ONLY.at(())
    boosted: bool = BOOSTED.at(False)
    lambdas: tuple[float, ...] = LAMBDAS.at(())
    hidden: int = knobs.HIDDEN.at(16)
    steps: int | None = knobs.STEPS.at(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cost and self.threshold:
            raise InputError("--cost chooses the threshold, so give it or --threshold, not both.")
        if self.in_order and (self.time or self.any_order):
            other = "--time" if self.time else "--any-order"
            raise InputError(f"--in-order and {other} both say how the rows are ordered. Give one.")
