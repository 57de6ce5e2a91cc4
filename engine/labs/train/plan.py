"""How many rows, rivals and folds a run can afford, so that it is quick at any size."""

from dataclasses import replace

from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.folds import count_splits, most_folds
from engine.labs.common.sample import MOST_BY_DEFAULT, Sample
from engine.labs.common.trace import USUAL_FOLDS, choose_folds
from engine.labs.train.settings import Settings
from engine.models.mlp import MLP
from engine.models.network.network import Architecture

MOST_HIDDEN_VALUES = 32_000_000  # examples × hidden units, all of which the JSON lists
MOST_KEPT_WEIGHTS = 200_000_000  # over the recorded steps, which take 800 MB

# In the units of `work`:
STAGE = 1e10  # about half a second, for the trace or for one size of rival
_FILE_LOO = 4e9  # so that a small file takes no longer than a larger one does with ten folds
_NETWORK = 2e9  # for one network, on the rows that a file gives by default

_ALWAYS_LOO = 120  # rows
_FEWEST_ROWS = 2000  # of a file by default, however wide it is
_FEWER_FOLDS = 5


def work(net: MLP, data: Dataset) -> float:
    """Of training one network: each weight meets each row at each step."""
    return float(Architecture.of(net, data).weights) * len(data) * net.steps


def default_rows(data: Dataset) -> int:
    """Of a file. They suit the usual network, so that no other knob changes them."""
    usual = replace(Settings(data=""), **Settings(data="").suited(data)).network()
    affordable = round(_NETWORK * len(data) / work(usual, data), -2)
    return int(min(max(affordable, _FEWEST_ROWS), MOST_BY_DEFAULT))


def trace_plan(
    net: MLP, sample: Sample, asked: int | str | None
) -> tuple[int | str, tuple[str, ...]]:
    """The folds for the trace, and the notes that go with them."""
    data = sample.train
    usual, notes = choose_folds(data, asked)
    each, folds = work(net, data), usual
    if asked or len(data) <= _ALWAYS_LOO:
        return usual, notes
    if USUAL_FOLDS * each > STAGE:
        folds = max(min(_FEWER_FOLDS, most_folds(data)), 2)
    elif usual == "loo" and len(data) * each > (STAGE if sample.world else _FILE_LOO):
        folds = USUAL_FOLDS
    if folds == usual:
        return usual, notes
    note = f"To be quick, the trace is {folds}-fold; --folds sets another number, or loo."
    return folds, (note, *choose_folds(data, folds)[1])


def check_size(net: MLP, data: Dataset, folds: int | str, lambdas: int) -> None:
    """Refuse, before any training, a run whose results would not fit in memory."""
    n = len(data)
    if (values := n * sum(net.widths)) > MOST_HIDDEN_VALUES:
        raise InputError(
            f"{n:,} examples and {sum(net.widths):,} hidden units make {values:,} hidden values, "
            f"and the limit is {MOST_HIDDEN_VALUES:,}. Use a smaller --n, --hidden or --layers."
        )
    if (kept := len(net.stages) * Architecture.of(net, data).weights) > MOST_KEPT_WEIGHTS:
        raise InputError(
            f"Keeping this network at {len(net.stages)} steps takes {kept:,} weights, and the "
            f"limit is {MOST_KEPT_WEIGHTS:,}. Use a smaller --hidden or --layers."
        )
    net.check_size(data, 1, n // count_splits(data, folds))
    replace(net, record=()).check_size(data, lambdas, n)
