import numpy as np
import pandas as pd
import pytest

from engine import InputError
from engine.data.coerce import as_dataset

NAN = float("nan")


def test_a_data_frame_keeps_its_names_kinds_and_gaps():
    frame = pd.DataFrame(
        {
            "age": pd.array([30, None, 50], dtype="Int64"),
            "town": ["b", "a", None],
            "grade": pd.Categorical([3, 1, None]),
            "member": [True, False, True],
            "day": pd.to_datetime(["1970-01-02", None, "1970-01-04"]),
        },
        index=[7, 3, 5],
    )
    data = as_dataset(frame, pd.Series(["x", "y", "x"]))
    assert [(f.name, f.levels) for f in data.features[:3]] == [
        ("age", None),
        ("town", ("a", "b")),
        ("grade", ("1", "3")),
    ]
    expected = [[30, 1, 1, 1, 1], [NAN, 0, 0, 0, NAN], [50, NAN, NAN, 1, 3]]
    np.testing.assert_array_equal(data.X, expected)


def test_lists_that_mix_text_and_numbers_keep_both():
    data = as_dataset([[1.5, "a"], [NAN, NAN], [2, "b"]], [0, 1, 0])
    np.testing.assert_array_equal(data.X, [[1.5, 0], [NAN, NAN], [2, 1]])


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b"] * 20, "classification"),
        ([True, False] * 20, "classification"),
        ([-1.0, 1.0] * 20, "classification"),
        ([[0], [1]] * 20, "classification"),
        (list(range(8)), "classification"),
        (list(range(30)) * 3, "classification"),
        ([0.5, 1.0] * 20, "regression"),
        ([151, 75, 141, 206, 135], "regression"),
        (list(range(100)), "regression"),
        ([[0, 1], [1, 1]], "multilabel"),
    ],
)
def test_the_task_follows_from_the_targets(y, task):
    assert as_dataset(np.zeros((len(y), 1)), y).task == task


def test_whole_numbers_that_could_be_either_need_a_task():
    ages = np.arange(400) % 40 + 18
    with pytest.raises(InputError, match="task="):
        as_dataset(ages, ages)
    assert as_dataset(ages, ages, task="regression").y.tolist() == ages.tolist()


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1], [2]], [0, 1, 0], "2 rows but y has 3"),
        ([[1, 2], [3]], [0, 1], "differ in length"),
        ([[1], [np.inf]], [0, 1], "infinity"),
        ([[1], ["?"]], [0, 1], "mixes numbers with text such as '\\?'"),
        ([[1], [2]], ["a", None], "missing in 1 of the rows, first at index 1"),
        ([[1], [2]], ["a", "a"], "nothing to tell apart"),
        ([[1], [2]], [0.5, np.inf], "finite"),
        ([[1], [2]], [[0.5, 1], [1, 0]], "only 0 and 1"),
        (np.zeros((2, 2, 2)), [0, 1], "Flatten"),
        ([], [], "0 rows"),
        ("data.csv", [0, 1], "not a str"),
        ([[f"id{i}"] for i in range(1002)], [0, 1] * 501, "1,002 categories"),
    ],
)
def test_bad_arrays_are_refused_with_their_cause(X, y, message):
    with pytest.raises(InputError, match=message):
        as_dataset(X, y)
