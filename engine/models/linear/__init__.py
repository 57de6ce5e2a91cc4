"""Linear, polynomial and logistic models, fitted for many folds and lambdas at once."""

from engine.models.linear.model import Fits, Linear

__all__ = ["Fits", "Linear"]
