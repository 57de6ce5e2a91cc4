"""Decision trees: ID3, C4.5 (release 8), their pruning and their rules."""

from engine.models.tree.learner import Tree

__all__ = ["Tree"]
