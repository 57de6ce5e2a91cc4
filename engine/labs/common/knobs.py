"""The knobs that mean the same in every lab that has them."""

from engine.data.catalogue import TABLES, WORLDS
from engine.labs.common.knob import Knob, log_grid

DATA = Knob("data", "A built-in name or a path", str, is_input=True, built_in=(*WORLDS, *TABLES))
TARGET = Knob("target", "The column to predict (default: the last)", str)
FEATURES = Knob("features", "Use only these columns as inputs", str, many=True)
IGNORE = Knob("ignore", "Leave these columns out", str, many=True)
GROUP = Knob("group", "Rows with one value in this column stay in one fold", str)
TIME = Knob("time", "Train on earlier rows by this column, and test on later ones", str)
TASK = Knob("task", "What kind of target it is", str, words=("classification", "regression"))
MISSING = Knob("missing", "What to do with rows that lack an input", str, words=("impute", "drop"))
KINDS = Knob(
    "kinds",
    "What columns are: COLUMN=number, category, date, text, day-first, decimal-comma...",
    str,
    many=True,
)
NA = Knob("na", "Values that mean missing: VALUE, or COLUMN=VALUE", str, many=True)
NOT_NA = Knob("not-na", "Values that are real, though they look missing", str, many=True)
SHEET = Knob("sheet", "The workbook's sheet (default: the largest)", str)
HEADER = Knob("header", "The line that names the columns", int, low=1, words=("none",))
SKIP = Knob("skip", "Lines of the file to leave out, as in 3,10-20,50-", str, many=True)

LAMBDA = Knob(
    "lambda", "Penalty strength", low=0, high=1e12, key="l", stops=(0, *log_grid(0.1, 100))
)
N = Knob(
    "n",
    "Number of training examples",
    int,
    low=2,
    high=1_000_000,
    key="n",
    stops=(8, 15, 30, 60, 120, 240, 480, 960, 1920, 3840),
)
VALIDATION = Knob(
    "validation", "Number of validation examples", int, low=1, high=100_000, key="v", stops=N.stops
)
NOISE = Knob(
    "noise",
    "A world's noise: the share of labels changed, or the deviation added",
    low=0,
    high=10,
    key="e",
    stops=(0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5),
)
SEED = Knob("seed", "Picks the sample and the starting weights", int, low=0, high=2**32, key="s")
HIDDEN = Knob(
    "hidden",
    "Hidden units",
    int,
    low=1,
    high=1024,
    key="h",
    stops=(1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64),
)
STEPS = Knob("steps", "Passes over the training examples", int, low=1, high=1_000_000)
RATE = Knob("rate", "Learning rate", low=1e-9, high=1e6)
MOMENTUM = Knob("momentum", "The share of the last move that is repeated", low=0, high=0.999)
DEGREE = Knob("degree", "Degree of the polynomial", int, low=1, high=30, key="d")
PENALTY = Knob("penalty", "Penalty on the weights", str, words=("l2", "l1", "elastic"), key="p")
L1_SHARE = Knob("l1-share", "The elastic penalty's share of L1", low=0, high=1)
PRIOR_MEAN = Knob("prior-mean", "The value m that the penalty pulls toward", low=-1e6, high=1e6)
VERSION = Knob("penalty-version", "0 charges lambda once, 1 once per example", int, low=0, high=1)
LOSS = Knob("loss", "The loss to minimise", str, words=("squared", "log"))
NO_SCALE = Knob("no-scale", "Do not standardise the inputs", bool)
NO_PRODUCTS = Knob("no-products", "Give a polynomial only the powers of each input", bool)
BY_ERROR = Knob("by-error", "For classes, choose by the error rate and not by a proper score", bool)
FOLDS = Knob("folds", "Number of folds, or leave-one-out", int, low=2, words=("loo",))
PLAIN = Knob("plain", "Train with the plain code in backprop.py, which is slower", bool)
