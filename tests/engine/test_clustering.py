import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from engine.models.clustering import LINKAGES, cluster


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("n", [2, 3, 8, 64])
def test_it_agrees_with_scipy(method, n):
    for seed in range(5):
        points = np.random.default_rng(seed).random((n, 1 + 2 * seed))
        ours, theirs = cluster(points, method), linkage(points, method)
        np.testing.assert_array_equal(np.sort(ours.joins), theirs[:, :2])
        np.testing.assert_allclose(ours.heights, theirs[:, 2])
        assert [len(members) for members in ours.members()[n:]] == theirs[:, 3].tolist()


@pytest.mark.parametrize("method", LINKAGES)
def test_equal_points_join_at_no_distance(method):
    tree = cluster(np.array([[0.3], [0.9]] * 3), method)
    assert tree.members()[-1] == [0, 2, 4, 1, 3, 5]
    assert tree.heights[:-1].tolist() == [0] * 4
