"""Judging learners: splitters, metrics, cross-validation, selection and intervals."""
