import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from engine import run_lab
from engine.errors import InputError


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


KINDS = {"plant", "animal", "tree", "flower", "bird", "fish"}


def ends_with_the_lectures_tree(result):
    return {cluster["name"] for cluster in result["snapshots"][-1]["clusters"]} >= KINDS


def test_concepts_part_in_the_lectures_order_and_end_in_its_tree():
    results = [run_lab("concepts", seed=seed) for seed in range(5)]
    epochs = [[epoch or np.inf for epoch in each["parted"].values()] for each in results]
    assert sum(broad < middling < fine for broad, middling, fine in epochs) >= 4
    assert sum(map(ends_with_the_lectures_tree, results)) == 5


def test_a_query_and_the_pairs_to_follow_can_be_named():
    result = run_lab("concepts", steps=20, query="oak has", compare="tree/flower")
    assert list(result["parted"]) == ["tree/flower"]
    facts = {answer["attribute"] for answer in result["answers"] if answer["fact"]}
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
