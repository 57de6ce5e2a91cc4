from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from engine import run_lab
from engine.data.images.drawn import drawn_faces
from engine.errors import InputError
from engine.labs import faces
from engine.labs.faces.protocol import divisions


def mean_of(field, seeds, **settings):
    return np.mean([run_lab("faces", seed=seed, **settings)[field] for seed in range(seeds)])


@pytest.mark.parametrize(("target", "least"), [("pose", 0.9), ("person", 0.95), ("eyes", 0.83)])
def test_accuracy_on_the_real_faces(real_data, target, least):
    """Each bound is at or under the least of the benchmark's ten seeds."""
    data = real_data / "faces/faces_4.tar.gz"
    assert mean_of("test_accuracy", 1, data=data, target=target) >= least


def test_real_strangers_are_much_harder(real_data):
    result = run_lab("faces", data=real_data / "faces/faces_4.tar.gz", group="Person")
    assert 0.55 < result["strangers"]["accuracy"] < 0.85 < result["usual_accuracy"]


def test_both_figures_beside_each_other_are_those_of_the_separate_runs():
    grouped, usual = (run_lab("faces", steps=60, n=120, group=group) for group in ("person", None))
    assert grouped["usual_accuracy"] == pytest.approx(usual["test_accuracy"], abs=0.01)
    found = grouped["strangers"]
    tested = np.mean([found["by_group"][name] for name in found["test_groups"]])
    assert tested == pytest.approx(grouped["test_accuracy"], abs=0.01)


def test_the_result_hangs_together():
    result = run_lab("faces")
    assert result["sizes"] == {"train": 384, "validation": 128, "test": 128}
    assert result["test_accuracy"] == np.trace(result["confusion"]) / 128 > 0.85
    assert len(result["mistakes"]) == 128 - np.trace(result["confusion"])
    assert all(m["label"] in m["name"] and m["label"] != m["predicted"] for m in result["mistakes"])
    curves = result["curves"]
    at = curves["step"].index(result["best_step"])
    assert curves["validation"][at] == min(curves["validation"])
    assert np.shape([unit["weights"] for unit in result["hidden_units"]]) == (3, 30, 32)


def test_test_pictures_influence_neither_the_weights_nor_the_stop(monkeypatch):
    before, images = run_lab("faces", steps=60), drawn_faces()
    pixels = images.pixels.copy()
    pixels[divisions(images.dataset("pose"), None, seed=0)[0].test] = 255
    monkeypatch.setattr(faces, "load_images", lambda *_: [replace(images, pixels=pixels)])
    after = run_lab("faces", steps=60)
    assert (after["hidden_units"], after["curves"]) == (before["hidden_units"], before["curves"])
    assert after["test_accuracy"] < before["test_accuracy"]


def test_divisions_keep_people_apart_and_test_everyone_once():
    data = drawn_faces().dataset("pose", "person")
    each = divisions(data, None, seed=3)
    assert sorted(np.concatenate([parts.test for parts in each])) == list(range(640))
    for parts, smaller in zip(each, divisions(data, 260, seed=3), strict=True):
        assert [len(set(data.groups[rows])) for rows in vars(parts).values()] == [12, 4, 4]
        assert len(set(data.groups[np.concatenate([*vars(parts).values()])])) == 20
        assert smaller.train.tolist() == parts.train[:260].tolist()


@pytest.mark.parametrize(("classes", "each"), [(2, 10), (3, 10), (12, 8)])
def test_the_defaults_learn_a_small_folder(tmp_path, classes, each):
    rng = np.random.default_rng(classes)
    for label in range(classes):
        (tmp_path / f"bar{label}").mkdir()
        for i in range(each):
            pixels = rng.integers(0, 60, (24, 24), np.uint8)
            pixels[2 * label : 2 * label + 2] += 150
            Image.fromarray(pixels).save(tmp_path / f"bar{label}/{i}.png")
    assert mean_of("test_accuracy", 3, data=tmp_path) >= 0.9


def test_too_large_an_n_is_lowered_and_said_so():
    result = run_lab("faces", n=5000, steps=1)
    assert result["settings"]["n"] == 384
    assert "Only 384 pictures" in result["notes"][-1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "person", "group": "person"}, "never seen"),
        ({"target": "poze"}, "Did you mean 'pose'"),
        ({"group": "eyes"}, "there are 2"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        run_lab("faces", **settings)


def test_a_strong_l1_penalty_holds_the_weights_at_the_prior_mean():
    settings = {"penalty": "l1", "prior_mean": 0.25, "penalty_version": 1, "lam": 10}
    last = faces.LAB.result(steps=5, size=8, **settings).training.frames[-1]
    assert (last.from_pixels == 0.25).all()
