import numpy as np
import pytest
from sklearn import metrics as oracle

from engine.data.coerce import as_dataset
from engine.data.worlds import WORLDS
from engine.evaluation import metrics


def guesses(classes, n=200):
    random = np.random.default_rng(classes)
    counts = random.integers(1, 6, (n, classes))  # few values, so that there are ties
    return as_dataset(np.zeros(n), np.arange(n) % classes), counts / counts.sum(1, keepdims=True)


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_agree_with_scikit_learn(classes):
    data, p = guesses(classes)
    called, ranked = p.argmax(1), p[:, 1] if classes == 2 else p
    assert metrics.row_errors(data, p).mean() == pytest.approx(oracle.zero_one_loss(data.y, called))
    assert metrics.row_losses(data, p, "log").mean() == pytest.approx(oracle.log_loss(data.y, p))
    squared = metrics.row_losses(data, p, "squared").mean()
    assert squared == pytest.approx(oracle.brier_score_loss(data.y, ranked))
    assert (metrics.confusion(data, p) == oracle.confusion_matrix(data.y, called)).all()
    balanced = oracle.balanced_accuracy_score(data.y, called)
    assert metrics.balanced_accuracy(data, p).value == pytest.approx(balanced)
    area = oracle.roc_auc_score(data.y, ranked, multi_class="ovr")
    assert metrics.auc(data, p).value == pytest.approx(area)


def test_several_targets_are_scored_one_by_one():
    data, p = as_dataset([0, 0], [[1, 0], [1, 1]]), np.array([[0.8, 0.6], [0.9, 0.7]])
    assert metrics.row_errors(data, p).tolist() == [0.5, 0]
    assert metrics.row_losses(data, p, "squared") == pytest.approx([0.4, 0.1])
    assert metrics.row_losses(data, p, "log") == pytest.approx(-np.log([0.32, 0.63]))


@pytest.mark.parametrize("loss", ["log", "squared"])
@pytest.mark.parametrize("name", ["bits", "vowels", "sine"])
def test_the_true_loss_is_the_mean_loss_of_a_large_sample(name, loss):
    world = WORLDS[name]
    sample = world.sample(100_000, 0)

    def predict(X):
        return 0.8 * world.expected(X) + 0.2 / sample.outputs

    measured = metrics.row_losses(sample, predict(sample.X), loss).mean()
    true = metrics.true_loss(world, predict(world.population.X), loss)
    assert true == pytest.approx(measured, rel=0.02)


def test_auc_within_folds_ignores_differences_between_the_folds_models():
    data, p = guesses(2)
    folds = np.arange(200) // 100
    each = [oracle.roc_auc_score(data.y[folds == i], p[folds == i, 1]) for i in (0, 1)]
    shifted = p + folds[:, None] * [-1, 1]
    assert metrics.auc(data, shifted, folds).value == pytest.approx(np.mean(each), abs=0.005)


def test_an_undefined_score_says_why():
    data, p = guesses(2)
    value, reason = metrics.auc(data, p, folds=np.arange(200))
    assert value is None
    assert "no fold" in reason
    assert metrics.balanced_accuracy(data.take(slice(0, None, 2)), p[::2]).value is None
