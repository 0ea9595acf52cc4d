"""The command line."""

from foldbook.cli.dispatch import main

__all__ = ["main"]
