from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from engine.data.worlds import WORLDS
from engine.evaluation.calibration import reliability, true_reliability

BITS, VOWELS = WORLDS["bits"], WORLDS["vowels"]


def sharpened(chances, power):
    return chances**power / (chances**power).sum(-1, keepdims=True)


def test_bins_match_scikit_learn():
    data = BITS.sample(500, 0)
    yes = np.random.default_rng(0).random(500)
    found = reliability(data, np.column_stack([1 - yes, yes]))
    right, said = (yes > 0.5) == data.y, np.maximum(yes, 1 - yes)
    accuracy, confidence = calibration_curve(right, said, n_bins=10)
    assert found.accuracy == pytest.approx(accuracy)
    assert found.confidence == pytest.approx(confidence)
    assert found.mean_accuracy == pytest.approx(right.mean())


def test_the_truth_is_calibrated_and_distortions_of_it_are_not():
    stack = np.stack([sharpened(VOWELS.truth, power) for power in (1, 5, 0.3)])
    found = true_reliability(VOWELS, stack)
    assert found.calibration_error[0] == pytest.approx(0, abs=1e-12)
    assert [found[i].verdict for i in range(3)] == ["", "overconfident", "underconfident"]


def test_true_chances_on_few_rows_are_seldom_accused():
    samples = [VOWELS.sample(40, seed) for seed in range(200)]
    verdicts = [reliability(data, VOWELS.expected(data.X)).verdict for data in samples]
    assert np.mean([verdict != "" for verdict in verdicts]) < 0.08


def test_untested_rows_do_not_count_and_empty_bins_stay_undefined():
    data = BITS.sample(10, 0)
    predictions = np.eye(2)[data.y]
    predictions[:4] = np.nan
    found = reliability(data, predictions)
    assert (found.rows, found.share.tolist(), found.mean_accuracy) == (6, [0, 0, 0, 0, 1], 1)
    assert np.isnan(found.accuracy[:4]).all()


def test_each_of_many_targets_is_a_question_of_its_own():
    data = replace(BITS.sample(2, 0), y=np.array([[1, 0], [1, 1]]), task="multilabel")
    found = reliability(data, np.array([[0.9, 0.1], [0.1, 0.9]]))
    assert (found.rows, found.mean_accuracy) == (4, 0.75)
    assert found.mean_confidence == pytest.approx(0.9)
