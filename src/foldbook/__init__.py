"""Train, score and track models on small, precious data."""

from foldbook.api import load, open_run, train

__all__ = ["load", "open_run", "train"]
