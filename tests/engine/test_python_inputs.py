"""One column, held in each of the ways that Python's libraries have, gives one result."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from scipy import sparse
from sklearn import model_selection
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import engine
from engine import InputError, Linear, Tree
from engine.data.coerce import as_dataset
from engine.sklearn import C45Classifier, MLPClassifier, MLPRegressor

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3))
Y = (X[:, 0] > 0).astype(int)
HIDDEN = RANDOM.random(X.shape) < 0.2

DAYS = RANDOM.permutation(60) + 19_000
DATES = [date(1970, 1, 1) + timedelta(int(day)) for day in DAYS]
MIDNIGHTS = [datetime.combine(day, time(), UTC) for day in DATES]
ZONED = [at.astimezone(timezone(timedelta(hours=i % 23 - 11))) for i, at in enumerate(MIDNIGHTS)]
SPANS = [timedelta(int(day)) for day in DAYS]
LATE = (DAYS >= 19_030).astype(int)

TIMES = {
    "dates": lambda: DATES,
    "dates beside datetimes": lambda: [*DATES[:30], *MIDNIGHTS[30:]],
    "several zones": lambda: ZONED,
    "ISO text": lambda: [at.isoformat() for at in ZONED],
    "timedeltas": lambda: SPANS,
    "numpy objects": lambda: np.array([np.datetime64(day, "s") for day in DATES], object),
    "pandas zone": lambda: pd.Series(MIDNIGHTS).dt.tz_convert("Asia/Tokyo"),
    "pandas periods": lambda: pd.Series(pd.to_datetime(DATES)).dt.to_period("D"),
    "pandas timedeltas": lambda: pd.Series(SPANS).astype(object),
    "pandas Arrow dates": lambda: pd.Series(DATES, dtype="date32[pyarrow]"),
    "pandas Arrow zone": lambda: pd.Series(MIDNIGHTS, dtype="timestamp[us, UTC][pyarrow]"),
    "pandas Arrow durations": lambda: pd.Series(SPANS, dtype="duration[s][pyarrow]"),
    "polars dates": lambda: pl.Series(DATES),
    "polars zone": lambda: pl.Series(MIDNIGHTS).dt.convert_time_zone("Asia/Tokyo"),
    "polars durations": lambda: pl.Series(SPANS),
    "Arrow dates": lambda: pa.array(DATES),
    "Arrow zone": lambda: pa.array(MIDNIGHTS, pa.timestamp("ms", "Asia/Tokyo")),
}
CODES = RANDOM.integers(1, 4, 60)
TEXT = [*map(str, CODES)]
CATEGORIES = {
    "pandas numbers": lambda: pd.Series(CODES, dtype="category"),
    "pandas digits": lambda: pd.Series(TEXT, dtype="category"),
    "pandas Arrow": lambda: CATEGORIES["Arrow dictionary"]().to_pandas(types_mapper=pd.ArrowDtype),
    "polars Enum": lambda: pl.Series(TEXT, dtype=pl.Enum(["3", "1", "2"])),
    "polars Categorical": lambda: pl.Series(TEXT, dtype=pl.Categorical),
    "Arrow dictionary": lambda: pa.array(CODES).dictionary_encode(),
}


def framed(column):
    """The column and another, in the table of its own library."""
    columns = {"a": column, "b": X[:, 1]}
    for kind, table in [(pd.Series, pd.DataFrame), (pl.Series, pl.DataFrame), (pa.Array, pa.table)]:
        if isinstance(column, kind):
            return table(columns)
    return [[a, b] for a, b in zip(column, X[:, 1], strict=True)]


@pytest.mark.parametrize("kind", TIMES)
def test_dates_and_durations_count_days(kind):
    column = TIMES[kind]()
    data = as_dataset(framed(column), LATE, time=column, groups=column)
    assert data.features[0].levels is None
    assert data.X[:, 0].tolist() == DAYS.tolist()
    assert data.time.tolist() == (DAYS - 19_000).tolist()
    assert len(set(data.groups)) == 60


@pytest.mark.parametrize("kind", [kind for kind in TIMES if kind != "ISO text"])
def test_a_date_or_duration_to_predict_is_a_number_of_days(kind):
    for model in (Linear(), LinearRegression()):
        found = engine.cross_validate(model, DAYS[:, None], TIMES[kind]())
        assert found.predictions[0, :, 0] == pytest.approx(DAYS)
    network = MLPRegressor(steps=5)
    assert network.fit(X, TIMES[kind]()).predict(X) == pytest.approx(
        network.fit(X, DAYS).predict(X)
    )


@pytest.mark.parametrize("kind", TIMES)
@pytest.mark.parametrize("estimator", [C45Classifier(), MLPClassifier(steps=5)], ids=repr)
def test_the_estimators_read_dates_as_days(kind, estimator):
    plain, table = np.c_[DAYS, X[:, 1]], framed(TIMES[kind]())
    expected = estimator.fit(plain, LATE).predict_proba(plain)
    assert estimator.fit(table, LATE).predict_proba(table) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("column", "days"),
    [
        ([date(1970, 1, 3), None], 2),
        ([time(6), None], 0.25),
        (pl.Series([time(6), None]), 0.25),
        (pd.Series([pd.Timestamp("1970-01-02", tz="Etc/GMT-12"), pd.NaT]), 0.5),
        (pd.Series(pd.PeriodIndex(["1970-02", None], freq="M")), 31),
        (pd.Series([date(1970, 1, 3), None], dtype="date32[pyarrow]"), 2),
        (pa.array([date(1970, 1, 3), None]), 2),
        (np.array([400, "NaT"], "timedelta64[Y]"), 146_097),
        (np.ma.array(np.array([2, 5], "datetime64[D]"), mask=[0, 1]), 2),
        ([Decimal("1.5"), None], 1.5),
    ],
)
def test_a_gap_among_dates_is_missing(column, days):
    np.testing.assert_array_equal(as_dataset(column, [0, 1]).X[:, 0], [days, np.nan])


@pytest.mark.parametrize("other", [3, "soon", timedelta(1)])
def test_dates_among_other_values_are_refused(other):
    with pytest.raises(InputError, match="mixes dates"):
        as_dataset([date(2024, 1, 1), other], [0, 1])


def test_times_a_nanosecond_apart_keep_their_order():
    times = pd.Series(pd.to_datetime(1_700_000_000 * 10**9 + np.array([2, 0, 1]), utc=True))
    assert as_dataset([1, 2, 3], [0, 1, 0], time=times).time.tolist() == [2, 0, 1]


@pytest.mark.parametrize("kind", CATEGORIES)
def test_declared_categories_of_digits_stay_categories(kind):
    column, middle = CATEGORIES[kind](), CODES == 2
    for table in (framed(column), column):
        assert as_dataset(table, middle).features[0].levels == ("1", "2", "3")
        assert engine.cross_validate(Linear(lam=0.1), table, middle).errors[0] == 0
    assert as_dataset(X, column).classes == ("1", "2", "3")
    assert "if a = 2 then True" in C45Classifier().fit(framed(column), middle).describe()
    network = MLPClassifier(steps=5).fit(framed(column), middle)
    assert len(network.network_.weights[0]) == 4  # a 0/1 input for each category, and b


def test_only_a_tree_takes_over_a_thousand_categories():
    names, y = [[f"id{i}"] for i in range(1002)], [0, 1] * 501
    assert C45Classifier().fit(names, y).predict(names[:1]).tolist() == [0]
    with pytest.raises(InputError, match="1,002 categories"):
        MLPClassifier().fit(names, y)


def test_a_frame_of_one_categorical_column_holds_classes():
    labels = pd.DataFrame({"y": pd.Categorical(np.arange(60) % 30 * 2.5)})
    assert len(as_dataset(X, labels).classes) == 30


@pytest.mark.parametrize(
    ("table", "levels"),
    [
        (pd.DataFrame({"zip": ["10", "20"]}), ("10", "20")),
        (pl.DataFrame({"zip": ["10", "20"]}), ("10", "20")),
        ([["01"], ["20"]], ("01", "20")),
        ([["10"], ["20"]], None),  # as the csv module gives every number
        (pd.DataFrame({"price": ["1.5", "20"]}), None),
    ],
)
def test_text_of_digits(table, levels):
    assert as_dataset(table, [0, 1]).features[0].levels == levels


def test_an_estimator_reads_new_rows_as_it_read_the_old():
    tree = C45Classifier().fit(framed(CATEGORIES["polars Enum"]()), CODES == 2)
    assert tree.predict(pd.DataFrame({"a": [2, 3], "b": 0.0})).tolist() == [True, False]
    with pytest.raises(ValueError, match="'b' held numbers"):
        tree.predict(pd.DataFrame({"a": [2], "b": "none"}))


MASKED = {
    "floats": lambda hidden: np.ma.array(np.where(HIDDEN, hidden, X), mask=HIDDEN),
    "objects": lambda hidden: MASKED["floats"](hidden).astype(object),
    "a list of rows": lambda hidden: list(MASKED["floats"](hidden)),
}


@pytest.mark.parametrize("kind", MASKED)
def test_masked_inputs_are_missing(kind):
    masked, gaps = MASKED[kind](1e6 * Y[:, None]), np.where(HIDDEN, np.nan, X)
    for model in (Linear(lam=1), Tree(), HistGradientBoostingClassifier(max_iter=2)):
        ours, expected = (engine.cross_validate(model, each, Y, 2) for each in (masked, gaps))
        assert ours.predictions == pytest.approx(expected.predictions)
    ours, expected = (engine.select(Tree(), each, Y, 3).predictions for each in (masked, gaps))
    assert ours == pytest.approx(expected)
    for estimator in (C45Classifier(), MLPClassifier(steps=5)):
        expected = estimator.fit(gaps, Y).predict_proba(gaps)
        assert estimator.fit(masked, Y).predict_proba(masked) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["y", "groups", "time"])
@pytest.mark.parametrize("kind", [int, float, str])
def test_a_masked_target_group_or_time_is_refused(name, kind):
    column = np.ma.array(Y.astype(kind), mask=np.arange(60) == 7)
    for function in (engine.cross_validate, engine.select):
        with pytest.raises(
            InputError, match=f"{name} is missing in 1 of the rows, first at index 7"
        ):
            function(Tree(), X, **{"y": Y, name: column})
    for estimator in (C45Classifier(), MLPClassifier(), MLPRegressor()):
        with pytest.raises(ValueError, match="masked"):
            estimator.fit(X, column)


def test_masked_errors_are_untested_rows():
    errors = np.ma.array([0, 0, 1, 1], mask=[0, 0, 0, 1])
    assert engine.error_interval(errors) == engine.error_interval([0, 0, 1])
    assert engine.paired_interval(errors, [1] * 4) == engine.paired_interval([0, 0, 1], [1] * 3)


@pytest.mark.parametrize(
    "cv", [engine.GroupKFold(3), engine.LeaveOneOut(), engine.ForwardSplit(3)], ids=repr
)
def test_splitters_get_their_groups_under_metadata_routing(cv):
    groups = DAYS % 6
    expected = model_selection.cross_val_score(Ridge(), X, X[:, 0], cv=cv, groups=groups)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = {"groups": groups}
        scores = model_selection.cross_val_score(Ridge(), X, X[:, 0], cv=cv, params=routed)
        search = model_selection.GridSearchCV(Ridge(), {"alpha": [1]}, cv=cv)
        assert search.fit(X, X[:, 0], **routed).best_score_ == pytest.approx(expected.mean())
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize(
    "cv",
    [
        engine.KFold(),
        engine.StratifiedKFold(),
        engine.RepeatedKFold(2, 2),
        engine.Holdout(),
        engine.LeaveOneOut(),
        engine.ForwardSplit(),
    ],
    ids=repr,
)
def test_splitters_need_no_groups_under_metadata_routing(cv):
    expected = model_selection.cross_val_score(SVC(), X, Y, cv=cv)
    with sklearn.config_context(enable_metadata_routing=True):
        assert model_selection.cross_val_score(SVC(), X, Y, cv=cv) == pytest.approx(expected)


class BySite:
    def split(self, X, y, groups):
        self.seen = X, y, groups
        north = np.asarray(X["site"]) == "north"
        yield from [(north, ~north), (~north, north)]


@pytest.mark.parametrize("function", [engine.cross_validate, engine.select])
@pytest.mark.parametrize("model", [Linear(), C45Classifier()], ids=repr)
def test_a_splitter_of_ones_own_sees_what_was_given(function, model):
    frame = pd.DataFrame({"x": X[:, 0], "site": np.where(X[:, 1] > 0, "north", "south")})
    labels, groups, cv = np.where(Y, "yes", "no"), [f"p{i}" for i in range(60)], BySite()
    found = function(model, frame, labels, cv=cv, groups=groups)
    assert (found.fold_numbers == (frame.site == "north")).all()
    assert cv.seen[0] is frame and cv.seen[1] is labels and cv.seen[2].tolist() == groups


@pytest.mark.parametrize(
    ("model", "table", "y"),
    [
        (SVC(kernel="precomputed"), X @ X.T, Y),
        (make_pipeline(SVC(kernel="precomputed")), pd.DataFrame(X @ X.T), Y),
        (KernelRidge(kernel="precomputed"), (X @ X.T).tolist(), X[:, 0]),
        (KNeighborsClassifier(metric="precomputed"), pairwise_distances(X), Y),
        (SVC(), sparse.coo_matrix(X), Y),
    ],
)
def test_precomputed_kernels_and_sparse_rows_are_cut_as_scikit_learn_cuts_them(model, table, y):
    cv, whole = engine.KFold(4), table if sparse.issparse(table) else np.array(table)
    expected = model_selection.cross_val_predict(model, whole, y, cv=cv)
    plain, nested = engine.cross_validate(model, table, y, cv), engine.select(model, table, y, cv)
    for predictions in (plain.predictions[0], nested.predictions):
        assert (predictions.argmax(1) if y is Y else predictions[:, 0]) == pytest.approx(expected)


def test_a_kernel_is_square_and_serves_no_other_kind_of_model():
    with pytest.raises(InputError, match="square"):
        engine.cross_validate(SVC(kernel="precomputed"), X, Y)
    with pytest.raises(InputError, match="separate calls"):
        engine.select([Linear(), SVC(kernel="precomputed")], X @ X.T, Y)
