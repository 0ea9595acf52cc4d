"""Free text as features."""

from foldbook.features.text.encoder import TextEncoder

__all__ = ["TextEncoder"]
