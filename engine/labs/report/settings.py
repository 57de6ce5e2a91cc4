"""The report's knobs."""

from dataclasses import dataclass

from engine.labs.common import knobs
from engine.labs.common.knob import Knob
from engine.labs.common.source import WorldOrFile

TRUST = Knob("trust", "Columns to accept as fair inputs, whatever they look like", str, many=True)
REPEATS = Knob(
    "repeats",
    "Keep rows with equal inputs in one fold (auto: if they look like copies)",
    str,
    words=("auto", "together", "apart"),
)
LAMBDAS = Knob(
    "lambdas",
    "The lambdas to try for the linear model and the network",
    low=0,
    high=1e12,
    many=True,
)
BOOSTED = Knob("boosted", "Also try gradient-boosted trees (needs scikit-learn)", bool)
PREDICT = Knob(
    "predict", "Refit the chosen model on all rows, and predict this file", str, is_input=True
)
PREDICT_SHEET = Knob("predict-sheet", "As --sheet, for the file to predict", str)
PREDICT_SKIP = Knob("predict-skip", "As --skip, for the file to predict", str, many=True)


@dataclass(frozen=True)
class Settings(WorldOrFile):
    data: str = knobs.DATA.at("circle")
    n: int | None = knobs.N.at(None, help="Use this many rows (default: all; 240 of a world)")
    folds: int | str | None = knobs.FOLDS.at(None, key="k", stops=(3, 5, 10))
    trust: tuple[str, ...] = TRUST.at(())
    repeats: str = REPEATS.at("auto")
    lambdas: tuple[float, ...] = LAMBDAS.at(())
    hidden: int = knobs.HIDDEN.at(16)
    steps: int | None = knobs.STEPS.at(None)
    boosted: bool = BOOSTED.at(False)
    predict: str | None = PREDICT.at(None)
    predict_sheet: str | None = PREDICT_SHEET.at(None)
    predict_skip: tuple[str, ...] = PREDICT_SKIP.at(())
