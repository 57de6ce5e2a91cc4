"""A data frame serves wherever a path does, and gives what its CSV would."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import engine


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    size = random.normal(size=60)
    return pd.DataFrame(
        {
            "customer_id": np.arange(1000, 1060),
            "size": np.where(np.arange(60) % 9, size, np.nan),
            "count": pd.array([None, *random.integers(5, size=59)], dtype="Int64"),
            "when": pd.date_range("2024-03-01 06:30", periods=60, freq="31h"),
            "town": random.choice(["Ayr", "St. Ives,\nCornwall", None], 60),
            "open": random.random(60) < 0.5,
            "y": np.where(size > 0, "yes", "no"),
        }
    )


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_a_frame_is_read_as_its_csv_is(frame, convert, tmp_path):
    frame.to_csv(tmp_path / "t.csv", index=False)
    ours, saved = engine.load_dataset(convert(frame)), engine.load_dataset(tmp_path / "t.csv")
    assert (ours.features, ours.classes, ours.notes) == (saved.features, saved.classes, saved.notes)
    np.testing.assert_array_equal(ours.X, saved.X)
    np.testing.assert_array_equal(ours.y, saved.y)


def test_a_categorical_column_of_numbers_is_a_category(frame):
    data = engine.load_dataset(frame.astype({"count": "category"}))
    assert data.features[1].levels == ("0", "1", "2", "3", "4")


@pytest.mark.parametrize("lab", ["data", "regularize", "tree"])
def test_labs_take_a_frame_and_never_take_one_for_another(frame, lab, tmp_path):
    for each in (frame, frame[:40]):
        each.to_csv(tmp_path / "t.csv", index=False)
        ours, saved = (engine.run_lab(lab, data=data) for data in (each, tmp_path / "t.csv"))
        assert ours["settings"]["data"] == "data frame"
        for result in (ours, saved):
            del result["settings"]
            result.pop("reading", None)
        assert ours == saved


@pytest.mark.parametrize(
    ("data", "words"), [(np.eye(3), "path, or a data frame"), (pd.DataFrame(), "empty")]
)
def test_anything_else_is_refused(data, words):
    with pytest.raises(engine.InputError, match=words):
        engine.run_lab("data", data=data)
