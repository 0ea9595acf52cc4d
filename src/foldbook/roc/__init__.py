"""ROC curves and their statistics."""

from foldbook.roc.errors import RocError
from foldbook.roc.influence import auc_influence

__all__ = ["RocError", "auc_influence"]
