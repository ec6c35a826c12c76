"""Folds, scores and intervals."""
