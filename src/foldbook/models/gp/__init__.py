"""Gaussian processes."""

from foldbook.models.gp.process import GaussianProcess, GaussianProcessClassifier, gp

__all__ = ["GaussianProcess", "GaussianProcessClassifier", "gp"]
