"""Which rows train and which are scored."""

from foldbook.splits.folds import Fold, Folds
from foldbook.splits.inner import inner_splits
from foldbook.splits.planning import split
from foldbook.splits.scheme import Scheme

__all__ = ["Fold", "Folds", "Scheme", "inner_splits", "split"]
