"""Hierarchical clustering: join the two nearest clusters until one is left."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints

LINKAGES = ("average", "single", "complete", "ward")


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Points are clusters 0 to n - 1, and join i makes cluster n + i, as in scipy."""

    joins: Ints  # (n - 1, 2): first the cluster that holds the lower-numbered point
    heights: Floats  # (n - 1,), rising

    def members(self) -> list[list[int]]:
        """The points of every cluster. The last has them all, in an order with no crossings."""
        clusters = [[point] for point in range(len(self.joins) + 1)]
        for first, second in self.joins:
            clusters.append(clusters[first] + clusters[second])
        return clusters


def distances(points: Floats) -> Floats:
    """(..., n, n) Euclidean distances between (..., n, dimensions) points."""
    return np.linalg.norm(points[..., :, None, :] - points[..., None, :, :], axis=-1)


def cluster(points: Floats, linkage: str = "average") -> Hierarchy:
    """The hierarchy of (n, dimensions) points.

    >>> cluster(np.array([[0.0], [9.0], [1.0]])).members()[3:]
    [[0, 2], [0, 2, 1]]
    """
    n = len(points)
    gaps, sizes, names = distances(points.astype(float)), np.ones(n), np.arange(n)
    np.fill_diagonal(gaps, np.inf)
    joins, heights = np.empty((n - 1, 2), int), np.empty(n - 1)
    for join in range(n - 1):
        a, b = divmod(int(gaps.argmin()), n)  # a < b, and the joined cluster takes a's place
        joins[join], heights[join] = (names[a], names[b]), gaps[a, b]
        gaps[a] = gaps[:, a] = _gaps_to_union(gaps, sizes, a, b, linkage)
        gaps[b] = gaps[:, b] = gaps[a, a] = np.inf
        sizes[a], names[a] = sizes[a] + sizes[b], n + join
    return Hierarchy(joins, heights)


def _gaps_to_union(gaps: Floats, sizes: Floats, a: int, b: int, linkage: str) -> Floats:
    """Lance and Williams' formulas."""
    if linkage == "average":
        return (sizes[a] * gaps[a] + sizes[b] * gaps[b]) / (sizes[a] + sizes[b])
    if linkage == "ward":
        spread = (sizes + sizes[a]) * gaps[a] ** 2 + (sizes + sizes[b]) * gaps[b] ** 2
        return np.sqrt((spread - sizes * gaps[a, b] ** 2) / (sizes + sizes[a] + sizes[b]))
    return {"single": np.minimum, "complete": np.maximum}[linkage](gaps[a], gaps[b])
