import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from engine import run_lab
from engine.errors import InputError
from engine.models.mlp import MLP


@pytest.fixture(scope="module")
def result():
    return run_lab("concepts")


def test_it_learns_every_fact(result):
    assert (result["facts"], result["missed"], result["invented"]) == (93, 0, 0)
    said = {answer["attribute"] for answer in result["answers"] if answer["output"] > 0.5}
    assert said == {"grow", "move", "fly", "sing"}


def test_the_snapshots_are_the_lectures_and_cluster_as_scipy_does(result):
    assert [snapshot["epoch"] for snapshot in result["snapshots"]] == [250, 750, 2500]
    for snapshot in result["snapshots"]:
        points = np.array(list(snapshot["activations"].values()))
        assert points.shape == (8, 8)
        heights = [cluster["distance"] for cluster in snapshot["clusters"]]
        np.testing.assert_allclose(heights, linkage(points, "average")[:, 2])


def test_concepts_part_in_the_lectures_order():
    def in_order(seed):
        parted = run_lab("concepts", seed=seed, steps=900)["parted"]
        broad, middling, fine = (epoch or np.inf for epoch in parted.values())
        return broad < middling < fine

    assert sum(map(in_order, range(10))) >= 8


def test_a_new_query_needs_no_training(monkeypatch):
    first = run_lab("concepts", steps=20)
    monkeypatch.delattr(MLP, "train")
    second = run_lab("concepts", steps=20, query="oak has", compare="tree/flower")
    assert second["snapshots"] == first["snapshots"]
    assert list(second["parted"]) == ["tree/flower"]
    facts = {answer["attribute"] for answer in second["answers"] if answer["fact"]}
    assert facts == {"roots", "bark", "branches", "leaves"}


def test_it_finds_the_groups_in_a_users_file(tmp_path):
    kinds = {"car": "land", "bus": "land", "boat": "sea", "ship": "sea"}
    lines = [
        f"{item},{relation},{attribute}"
        for item, kind in kinds.items()
        for relation, attribute in (
            ("isa", kind),
            ("has", f"{kind} gear"),
            ("can", f"go by {kind}"),
        )
    ]
    (tmp_path / "travel.csv").write_text("\n".join(lines))
    result = run_lab("concepts", data=tmp_path / "travel.csv", steps=1500, rate=0.3)
    assert (result["facts"], result["missed"]) == (12, 0)
    assert result["parted"]["land/sea"] is not None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"query": "canary"}, "an item, then a relation"),
        ({"compare": "bird"}, "pairs such as"),
        ({"compare": "bird/fsh"}, "Did you mean 'fish'"),
        ({"data": "living-thing"}, "Did you mean 'living-things'"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        run_lab("concepts", **settings)
